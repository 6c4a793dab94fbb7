#include "tools/launch/parameter_values.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "models/plain_text.h"
#include "runtime/base/errors.h"
#include "runtime/base/nearest_name.h"

namespace qtiqnn {

ParameterValues::ParameterValues(const std::vector<GivenValue>& given) {
  for (const auto& [name, value] : given) supplies_[lower_case(name)].values.push_back(value);
}

Status ParameterValues::set(const std::string& name, std::string value, const SourceLine& line) {
  if (indices_.contains(name))
    return fail(ErrorCode::invalid_argument, "set {} before the line that declares it", name);
  Supply& supply = supplies_.try_emplace(name, Supply{{}, line}).first->second;
  if (supply.line.file == line.file) supply.values.push_back(std::move(value));
  return {};
}

void ParameterValues::declare(ScriptParameter parameter) {
  if (!indices_.emplace(parameter.name, declared_.size()).second) return;
  ScriptParameter& declared = declared_.emplace_back(std::move(parameter));
  const auto supply = supplies_.find(declared.name);
  if (supply == supplies_.end()) return;

  const auto& [values, line] = supply->second;
  if (values.size() > 1 && !declared.is_list) {
    complaints_.push_back(
        {line, fmt::format("{} takes one value, not {}", declared.name, values.size())});
  } else if (declared.choices.empty()) {
    declared.values = values;
  } else if (const auto choice =
                 std::ranges::find(declared.choices, lower_case(values[0]), lower_case);
             choice != declared.choices.end()) {
    declared.values = {*choice};
  } else {
    complaints_.push_back({line, fmt::format("{} is one of {}, not \"{}\"", declared.name,
                                             fmt::join(declared.choices, ", "), values[0])});
  }
}

std::vector<std::string_view> ParameterValues::names() const {
  std::vector<std::string_view> all;
  all.reserve(declared_.size());
  for (const ScriptParameter& parameter : declared_) all.emplace_back(parameter.name);
  return all;
}

Result<const ScriptParameter*> ParameterValues::find(const std::string& name) const {
  if (const auto found = indices_.find(name); found != indices_.end())
    return &declared_[found->second];
  const std::optional<std::string_view> nearest = nearest_name(name, names());
  return fail(ErrorCode::not_found, "there is no parameter {}; {}", name,
              nearest ? fmt::format("did you mean \"{}\"?", *nearest)
                      : fmt::format("declare it above, with @parameter {}", name));
}

void ParameterValues::finish(Script& script) && {
  const bool has_choices = std::ranges::any_of(
      declared_, [](const ScriptParameter& each) { return !each.choices.empty(); });
  const bool is_sound = script.mistakes.empty() && complaints_.empty();
  for (const auto& [name, supply] : supplies_) {
    if (!is_sound || indices_.contains(name)) continue;
    complaints_.push_back(
        {supply.line,
         fmt::format("{} has no parameter {}{}",
                     has_choices ? "with these choices, the pipeline" : "this pipeline", name,
                     declared_.empty() ? "" : "; " + suggestion_for(name, names()))});
  }
  for (Mistake& complaint : complaints_) {
    if (complaint.line.file.empty()) {
      script.wrong_values.push_back(std::move(complaint.message));
    } else {
      script.mistakes.push_back(std::move(complaint));
    }
  }
  script.parameters = std::move(declared_);
}

}  // namespace qtiqnn
