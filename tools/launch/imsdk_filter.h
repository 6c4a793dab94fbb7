#pragma once

#include <yaml-cpp/yaml.h>

#include <string>

namespace qtiqnn {

/// The caps that an element of IM SDK's type `filter` stands for. It throws as yaml_nodes.h does.
std::string caps_of_imsdk_filter(const YAML::Node& filter);

}  // namespace qtiqnn
