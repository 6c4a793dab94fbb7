#pragma once

#include <qtiqnn/result.h>

#include <string>
#include <vector>

#include "tools/launch/script.h"

namespace qtiqnn {

/// Reads a pipeline file, ours or IM SDK's. It fails only where the file cannot be read as text.
Result<Script> read_script(const std::string& path, const std::vector<GivenValue>& given);

}  // namespace qtiqnn
