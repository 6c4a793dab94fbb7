#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

#include "tests/fuzz/targets.h"

namespace qtiqnn::fuzz {

/// The last has all the rest, and any that are missing are empty.
template <std::size_t count>
std::array<std::string_view, count> parts_of(std::string_view input) {
  std::array<std::string_view, count> parts;
  for (std::size_t index = 0; index + 1 < count; ++index) {
    parts[index] = input.substr(0, input.find(part_separator));
    input.remove_prefix(std::min(parts[index].size() + part_separator.size(), input.size()));
  }
  parts.back() = input;
  return parts;
}

}  // namespace qtiqnn::fuzz
