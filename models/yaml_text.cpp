#include "models/yaml_text.h"

#include <fmt/format.h>

#include <charconv>
#include <optional>
#include <string>

namespace qtiqnn {
namespace {

constexpr std::size_t escape_size = 6;

/// The ten bits of a "\uXXXX" at the start of `text`, if it is among the 1024 from `first`.
std::optional<unsigned> surrogate_at(std::string_view text, unsigned first) {
  if (text.size() < escape_size || !text.starts_with("\\u")) return std::nullopt;
  unsigned unit = 0;
  std::from_chars(text.begin() + 2, text.begin() + escape_size, unit, 16);
  return (unit & ~0x3FFU) == first ? std::optional(unit - first) : std::nullopt;
}

}  // namespace

// JSON escapes a character beyond U+FFFF as two halves, which yaml-cpp refuses.
YAML::Node load_yaml(std::string_view text) {
  std::string yaml;
  yaml.reserve(text.size());
  while (!text.empty()) {
    const std::optional<unsigned> high = surrogate_at(text, 0xD800);
    const auto low = high ? surrogate_at(text.substr(escape_size), 0xDC00) : std::nullopt;
    if (high && low) {
      yaml += fmt::format("\\U{:08X}", 0x10000 + (*high << 10) + *low);
      text.remove_prefix(2 * escape_size);
    } else {
      const std::size_t size = text.starts_with("\\\\") ? 2 : 1;
      yaml += text.substr(0, size);
      text.remove_prefix(size);
    }
  }
  return YAML::Load(yaml);
}

}  // namespace qtiqnn
