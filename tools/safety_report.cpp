#include "tools/safety_report.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "runtime/base/errors.h"
#include "runtime/core/safety/preparation.h"
#include "runtime/import/native_format.h"
#include "runtime/qnn/operator_audit.h"

namespace qtiqnn {
namespace {

using binary::OperatorUse;

Result<std::vector<OperatorUse>> operators_of(const ModelSource& source,
                                              const ModelSignature& signature,
                                              const ModelArguments& arguments) {
  if (!native_format::includes(signature.format)) {
    BackendRequest ordinary = arguments.backend;
    ordinary.options.safety.reset();
    const Backend backend = QTIQNN_TRY(ordinary.open());
    return safety::audit(QTIQNN_TRY(import_graph(source, arguments, backend, {})));
  }
  if (signature.format == native_format::context) {
    for (const binary::SafetyRecord& record : QTIQNN_TRY(safety::records_beside(source.path()))) {
      if (record.graph == signature.name && record.operators) return *record.operators;
    }
  }
  return fail(ErrorCode::unsupported,
              "they cannot be seen in a file of Qualcomm's tools; audit the model that it was made "
              "from");
}

Json describe_use(const OperatorUse& use) {
  Json json{{"type", use.type},
            {"count", use.count},
            {"allowed", qnn::is_allowed_in_safety_mode(use)},
            {"float", use.has_floats},
            {"float_groups", use.float_groups},
            {"first_node", use.node}};
  if (!use.package.empty()) json["package"] = use.package;
  return json;
}

std::string_view risk_of(std::int64_t float_group) {
  if (float_group == 2) return "group 2, may overflow or saturate";
  return float_group == 3 ? "group 3, may give NaN" : "group 4, is undefined for NaN";
}

std::string counted(const Json& use) {
  return fmt::format("{} x {}", use["count"].get<std::int64_t>(), use["type"].get<std::string>());
}

void print_operators(const Json& uses) {
  std::vector<std::string> all;
  std::map<std::int64_t, std::vector<std::string>> by_group;
  for (const Json& use : uses) {
    all.push_back(counted(use));
    for (const Json& group : use["float_groups"]) by_group[group].push_back(counted(use));
  }
  print_field("Operators", fmt::to_string(fmt::join(all, ", ")));
  for (const Json& use : uses) {
    if (use["allowed"] && !use.contains("package")) continue;
    print_field(use["allowed"] ? "Custom" : "Not listed",
                fmt::format("{}, first at {}", counted(use), use["first_node"].get<std::string>()));
  }
  std::string_view label = "Float risks";
  if (by_group.empty()) print_field(label, "no operator of groups 2 to 4");
  for (const auto& [group, members] : by_group)
    print_field(std::exchange(label, ""),
                fmt::format("{}: {}", risk_of(group), fmt::join(members, ", ")));
}

}  // namespace

Json safety_report(const ModelSource& source, const ModelSignature& signature,
                   const ModelArguments& arguments) {
  Json report;
  if (const auto uses = operators_of(source, signature, arguments)) {
    report["operators"] = Json::array();
    for (const OperatorUse& use : *uses) report["operators"].push_back(describe_use(use));
  } else {
    report["operators_error"] = uses.error().message;
  }
  const Status loaded = arguments.assign([&](const Assignment& assignment) -> Status {
    QTIQNN_TRY(make_ready(assignment, arguments));
    return {};
  });
  report["loads"] = loaded.ok();
  if (!loaded) report["load_error"] = loaded.error().message;
  return report;
}

void print_safety_report(const Json& report) {
  if (report.contains("operators")) {
    print_operators(report["operators"]);
  } else {
    print_field("Operators", "not audited: " + report["operators_error"].get<std::string>());
  }
  print_field("Safety mode", report["loads"]
                                 ? "it loads, and gives its known answer. Nothing is certified."
                                 : "refused: " + report["load_error"].get<std::string>());
}

}  // namespace qtiqnn
