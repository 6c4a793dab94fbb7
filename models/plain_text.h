#pragma once

#include <qtiqnn/result.h>

#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/limits.h"

namespace qtiqnn {

/// A file that a person wrote, as UTF-8 with no byte order mark and with "\n" between lines,
/// however their editor saved it.
Result<std::string> read_plain_text(const std::string& path,
                                    std::size_t largest = limits::largest_text);

std::string_view trimmed(std::string_view text);

/// Changes ASCII letters only, in every locale.
std::string lower_case(std::string_view text);

/// The pieces between separators, empty ones too. There is at least one.
std::vector<std::string_view> split_at(std::string_view text, char separator);

}  // namespace qtiqnn
