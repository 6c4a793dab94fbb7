#pragma once

#include <glib.h>

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace qtiqnn {

/// How many characters at the start are ASCII letters, digits or one of `others`.
inline std::size_t span_of(std::string_view text, std::string_view others) {
  const auto belongs = [&](char each) {
    return g_ascii_isalnum(each) || others.find(each) != std::string_view::npos;
  };
  return std::ranges::find_if_not(text, belongs) - text.begin();
}

/// Whether all of them are.
inline bool has_only(std::string_view text, std::string_view others) {
  return span_of(text, others) == text.size();
}

}  // namespace qtiqnn
