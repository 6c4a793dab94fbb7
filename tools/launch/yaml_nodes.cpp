#include "tools/launch/yaml_nodes.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/base/nearest_name.h"

namespace qtiqnn {

void refuse_at(const YAML::Node& place, const std::string& message) {
  throw YAML::Exception(place.Mark(), message);
}

YAML::Node required_key(const YAML::Node& map, const char* key) {
  if (!map.IsMap() || !map[key]) refuse_at(map, fmt::format("\"{}:\" is missing here", key));
  return map[key];
}

void allow_only(const YAML::Node& map, std::span<const std::string_view> keys) {
  if (map.IsNull()) return;
  if (!map.IsMap()) refuse_at(map, "keys with values are expected here");
  for (const auto& entry : map) {
    const std::string key = scalar_in(entry.first);
    if (std::ranges::count(keys, key) == 0)
      refuse_at(entry.first,
                fmt::format("there is no key {} here; {}", key, suggestion_for(key, keys)));
  }
}

YAML::Node list_at(const YAML::Node& node, std::string_view what) {
  if (!node.IsSequence()) refuse_at(node, fmt::format("{} must be a list", what));
  return node;
}

std::string scalar_in(const YAML::Node& node) {
  if (!node.IsScalar()) refuse_at(node, "one value is expected here");
  if (node.Scalar().find('\0') != std::string::npos) refuse_at(node, "a value cannot hold a NUL");
  return node.Scalar();
}

std::string array_text_of(const YAML::Node& list) {
  constexpr std::size_t longest = 1 << 16;
  const auto joined = [](const YAML::Node& items, const auto& text_of_item) {
    std::string text;
    for (const YAML::Node& item : items) {
      text += (text.empty() ? "" : ",") + text_of_item(item);
      if (text.size() > longest) refuse_at(items, "this list is too long");
    }
    return "<" + text + ">";
  };
  return joined(list, [&](const YAML::Node& item) {
    return item.IsSequence() ? joined(item, scalar_in) : scalar_in(item);
  });
}

}  // namespace qtiqnn
