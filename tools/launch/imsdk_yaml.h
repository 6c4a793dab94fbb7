#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/launch/script.h"

namespace qtiqnn {

/// Whether the file is named as YAML, or its text opens as IM SDK's does.
bool is_imsdk_yaml(std::string_view text, const std::string& file);

/// A pipeline in the YAML of Qualcomm's IM SDK. Its parameters are the `$NAME`s and `${NAME}`s in
/// its properties' values, and their defaults are the environment's.
Script read_imsdk_yaml(const std::string& text, const std::string& file,
                       const std::vector<GivenValue>& given);

}  // namespace qtiqnn
