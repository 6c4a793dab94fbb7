#include "tools/launch/launch.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "models/plain_text.h"
#include "runtime/base/errors.h"
#include "tools/gstreamer_start.h"
#include "tools/launch/check.h"
#include "tools/launch/launch_line.h"
#include "tools/launch/pipeline_folders.h"
#include "tools/launch/player.h"
#include "tools/launch/reporter.h"
#include "tools/launch/script_file.h"
#include "tools/printing.h"

namespace qtiqnn {
namespace {

// A value without its name may be a password, so the error gives only its place.
Result<std::vector<GivenValue>> split_values(const std::vector<std::string>& arguments) {
  std::vector<GivenValue> given;
  for (const std::string& argument : arguments) {
    const std::size_t end = argument.find_first_of("=:/ ");
    if (end == 0 || end == std::string::npos || argument[end] != '=') {
      return fail(ErrorCode::invalid_argument,
                  "value {} after the file is not of the form NAME=VALUE", given.size() + 1);
    }
    given.push_back({argument.substr(0, end), argument.substr(end + 1)});
  }
  return given;
}

std::string usage_of(const ScriptParameter& parameter) {
  if (parameter.values.empty()) return parameter.name + "=...";
  const bool is_empty = parameter.values.size() == 1 && parameter.values[0].empty();
  return fmt::format("{}={}", parameter.name,
                     is_empty ? "\"\"" : fmt::to_string(fmt::join(parameter.values, " ")));
}

class Launch {
 public:
  explicit Launch(const LaunchArguments& arguments) : arguments_(arguments) {}

  LaunchOutcome run() {
    const Result<std::vector<GivenValue>> given = split_values(arguments_.values);
    if (!given) return wrong_call({given.error().message});
    if (const Status read = read_file(*given); !read) return failure(read.error().message);
    if (report(script_.mistakes)) return LaunchOutcome::failure;
    if (!script_.wrong_values.empty()) return wrong_call(script_.wrong_values);
    if (arguments_.help) return describe();
    if (!arguments_.check && !lacking_values().empty()) return wrong_call(lacking_values());

    const CheckReport checked = check_script(script_);
    const bool has_mistakes = report(checked.mistakes);
    if (arguments_.check) return conclude_check(checked.missing, has_mistakes);
    if (has_mistakes) return LaunchOutcome::failure;
    if (arguments_.print) return print();

    for (const MissingElement& element : checked.missing) reporter_.say(text_of(element));
    const Owned<GstElement> pipeline = checked.missing.empty() ? build() : nullptr;
    return pipeline && play_pipeline(pipeline.get(), reporter_) ? LaunchOutcome::success
                                                                : LaunchOutcome::failure;
  }

 private:
  Status read_file(const std::vector<GivenValue>& given) {
    QTIQNN_TRY(start_gstreamer());
    script_ = QTIQNN_TRY(read_script(QTIQNN_TRY(find_pipeline_file(arguments_.file)), given));
    reporter_.learn_passwords(script_, given);
    return {};
  }

  LaunchOutcome failure(const std::string& message) {
    reporter_.say("qtiqnn: " + message);
    return LaunchOutcome::failure;
  }

  LaunchOutcome wrong_call(const std::vector<std::string>& messages) {
    for (const std::string& message : messages) reporter_.say("qtiqnn: " + message);
    reporter_.say(fmt::format("See qtiqnn launch {} --help", arguments_.file));
    return LaunchOutcome::wrong_call;
  }

  /// Says each once, since a loop repeats its lines. Gives whether there were any.
  bool report(const std::vector<Mistake>& mistakes) {
    std::set<std::string> said;
    for (const auto& [line, message] : mistakes) {
      const std::string text = fmt::format("{}: {}", to_string(line), message);
      if (said.insert(text).second) reporter_.say(text);
    }
    return !mistakes.empty();
  }

  std::vector<std::string> lacking_values() const {
    std::vector<std::string> messages;
    for (const ScriptParameter& parameter : script_.parameters) {
      if (!parameter.values.empty()) continue;
      messages.push_back(fmt::format("{} is needed{}{}", usage_of(parameter),
                                     parameter.help.empty() ? "" : ": ", parameter.help));
    }
    return messages;
  }

  static std::string text_of(const MissingElement& element) {
    return fmt::format("{}: this machine lacks {}{}", to_string(element.line), element.name,
                       element.nearest.empty() ? "" : fmt::format(" (it has {})", element.nearest));
  }

  Owned<GstElement> build() {
    Result<Owned<GstElement>> pipeline = build_pipeline(script_.words);
    if (pipeline) return *std::move(pipeline);
    report({{{script_.file}, pipeline.error().message}});
    return nullptr;
  }

  static void print_line(std::string_view text) { fmt::print("{}\n", printable(text)); }

  LaunchOutcome describe() const {
    for (const std::string_view line : split_at(script_.summary, '\n')) {
      if (!script_.summary.empty()) print_line(line);
    }
    for (const ScriptParameter& parameter : script_.parameters) {
      std::string help = parameter.help;
      if (!parameter.choices.empty())
        help += fmt::format(" ({})", fmt::join(parameter.choices, ", "));
      if (parameter.is_list) help += " (give it once for each)";
      print_line(fmt::format("  {:<24} {}", reporter_.censored(usage_of(parameter)), help));
    }
    return LaunchOutcome::success;
  }

  LaunchOutcome conclude_check(const std::vector<MissingElement>& missing, bool has_mistakes) {
    for (const MissingElement& element : missing) print_line(text_of(element));
    const std::vector<std::string> lacking = lacking_values();
    for (const std::string& message : lacking) print_line("To run it, " + message);
    if (has_mistakes || (missing.empty() && lacking.empty() && !build()))
      return LaunchOutcome::failure;
    print_line(script_.file + ": no mistakes found");
    return LaunchOutcome::success;
  }

  LaunchOutcome print() {
    fmt::print("{}\n", shell_line_of(script_.words));
    if (reporter_.knows_a_password()) reporter_.say("warning: that line holds a password");
    return LaunchOutcome::success;
  }

  const LaunchArguments& arguments_;
  LaunchReporter reporter_;
  Script script_;
};

}  // namespace

LaunchOutcome launch(const LaunchArguments& arguments) {
  return Launch(arguments).run();
}

void list_installed_pipelines() {
  const char* heading = "Installed pipelines:\n";
  for (const auto& [name, path] : installed_pipelines()) {
    const Result<Script> script = read_script(path, {});
    const std::string summary = script ? script->summary.substr(0, script->summary.find('\n')) : "";
    fmt::print("{}  {:<16}{}\n", std::exchange(heading, ""), printable(name), printable(summary));
  }
}

}  // namespace qtiqnn
