#pragma once

#include <qtiqnn/result.h>

#include <string>

namespace qtiqnn {

/// A text file's bytes as UTF-8, with no byte order mark and with "\n" between lines, however an
/// editor saved them. The caller names the file.
Result<std::string> as_plain_text(std::string bytes);

}  // namespace qtiqnn
