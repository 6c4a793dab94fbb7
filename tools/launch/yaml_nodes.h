#pragma once

#include <yaml-cpp/yaml.h>

#include <span>
#include <string>
#include <string_view>

namespace qtiqnn {

// Each reports a mistake as yaml-cpp does: it throws a YAML::Exception, which has the line.

[[noreturn]] void refuse_at(const YAML::Node& place, const std::string& message);

YAML::Node required_key(const YAML::Node& map, const char* key);
void allow_only(const YAML::Node& map, std::span<const std::string_view> keys);

/// `node` itself. `what` names it in the mistake.
YAML::Node list_at(const YAML::Node& node, std::string_view what);
std::string scalar_in(const YAML::Node& node);

/// A list of values, or of lists of them, as in <<1,2>,<3,4>>.
std::string array_text_of(const YAML::Node& list);

}  // namespace qtiqnn
