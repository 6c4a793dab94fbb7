#pragma once

#include <yaml-cpp/yaml.h>

#include <string_view>

namespace qtiqnn {

/// YAML, which takes in JSON and Python's lists and dictionaries too. Throws `YAML::Exception`,
/// also for what is too large or too deep.
YAML::Node load_yaml(std::string_view text);

}  // namespace qtiqnn
