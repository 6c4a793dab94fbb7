#include "models/yaml_text.h"

#include <fmt/format.h>

#include <charconv>
#include <optional>
#include <string>

#include "runtime/base/limits.h"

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

/// An alias shares its anchor's nodes, so a reader would meet them again, or even for ever.
void check_written_out(const YAML::Node& node, int depth, std::size_t& size) {
  if (depth > limits::deepest_nesting) {
    throw YAML::Exception(node.Mark(),
                          fmt::format("it is nested more than {} deep", limits::deepest_nesting));
  }
  size += 1 + node.Scalar().size();
  if (size > 2 * limits::largest_document) {
    throw YAML::Exception(node.Mark(), fmt::format("its aliases stand for more than {} MiB",
                                                   2 * limits::largest_document / limits::mib));
  }
  for (const auto& item : node) {
    if (node.IsMap()) check_written_out(item.first, depth + 1, size);
    check_written_out(node.IsMap() ? item.second : YAML::Node(item), depth + 1, size);
  }
}

}  // namespace

// JSON escapes a character beyond U+FFFF as two halves, which yaml-cpp refuses.
YAML::Node load_yaml(std::string_view text) {
  if (text.size() > limits::largest_document) {
    throw YAML::Exception(YAML::Mark(),
                          fmt::format("it has {} bytes, and the limit is {} MiB", text.size(),
                                      limits::largest_document / limits::mib));
  }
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
  const YAML::Node root = YAML::Load(yaml);
  std::size_t size = 0;
  check_written_out(root, 0, size);
  return root;
}

}  // namespace qtiqnn
