#include "tools/launch/imsdk_filter.h"

#include <fmt/format.h>
#include <gst/video/video.h>

#include <algorithm>
#include <array>
#include <vector>

#include "gst/owners.h"
#include "models/plain_text.h"
#include "models/setting_text.h"
#include "tools/launch/yaml_nodes.h"

namespace qtiqnn {
namespace {

struct FilterKind {
  const char* key;
  std::string_view media_type;
  std::vector<std::string_view> fields;
};

const std::vector<FilterKind>& filter_kinds() {
  static const std::vector<FilterKind> kinds{
      {"video",
       "video/x-raw",
       {"format", "width", "height", "framerate", "colorimetry", "range", "interlace",
        "pixel_aspect_ratio", "add"}},
      {"image", "video/x-raw", {"format", "width", "height", "framerate", "add"}},
      {"h264",
       "video/x-h264",
       {"width", "height", "framerate", "profile", "level", "stream_format", "alignment", "set",
        "add"}},
      {"tensor", "neural-network/tensors", {"type", "dimensions", "add"}},
      {"text", "text/x-raw", {"add"}},
      {"audio", "audio/x-raw", {"format", "channels", "rate", "layout", "add"}},
  };
  return kinds;
}

std::string string_field(std::string_view name, const std::string& value) {
  g_auto(GValue) text = G_VALUE_INIT;
  g_value_set_string(g_value_init(&text, G_TYPE_STRING), value.c_str());
  return fmt::format(",{}=(string){}", name, take_string(gst_value_serialize(&text)));
}

/// From 30, 29.97, 30000/1001 or [30000, 1001].
std::string fraction_in(const YAML::Node& node) {
  if (node.IsSequence() && node.size() == 2) return scalar_in(node[0]) + "/" + scalar_in(node[1]);
  std::string text = scalar_in(node);
  if (text.find('/') != std::string::npos) return text;
  constexpr float largest = 1e6F;
  const Result<float> number = parse_number(text);
  if (!number || *number < 0 || *number > largest)
    refuse_at(node, "a rate or a ratio is expected here");
  int numerator = 0;
  int denominator = 1;
  gst_util_double_to_fraction(*number, &numerator, &denominator);
  return fmt::format("{}/{}", numerator, denominator);
}

/// A picture's format also decides its media type.
std::string picture_caps(const std::string& format) {
  const std::string lower = lower_case(format);
  if (lower == "jpeg" || lower == "image/jpeg") return "image/jpeg";
  constexpr std::array mosaics{"bggr", "rggb", "gbrg", "grbg", "mono"};
  if (std::ranges::count(mosaics, lower) > 0)
    return "video/x-bayer" + string_field("format", lower);
  const bool is_known = gst_video_format_from_string(format.c_str()) != GST_VIDEO_FORMAT_UNKNOWN;
  return "video/x-raw" +
         string_field("format", is_known ? format : take_string(g_ascii_strup(format.c_str(), -1)));
}

std::string added_fields(const YAML::Node& list) {
  std::string fields;
  for (const YAML::Node& field : list_at(list, "add")) fields += "," + scalar_in(field);
  return fields;
}

std::string field_of(std::string key, const YAML::Node& value) {
  if (key == "add") return added_fields(value);
  if (key == "set") {
    if (!value.IsMap()) refuse_at(value, "set must have keys with values");
    std::string fields;
    for (const auto& entry : value)
      fields += string_field(scalar_in(entry.first), scalar_in(entry.second));
    return fields;
  }
  if (key == "dimensions") {
    const bool has_several = list_at(value, key).size() > 0 && value[0].IsSequence();
    return fmt::format(",dimensions=(int){}",
                       has_several ? array_text_of(value) : "<" + array_text_of(value) + ">");
  }
  std::ranges::replace(key, '_', '-');
  if (key == "framerate" || key == "pixel-aspect-ratio")
    return fmt::format(",{}=(fraction){}", key, fraction_in(value));
  if (key == "width" || key == "height" || key == "channels" || key == "rate")
    return fmt::format(",{}=(int){}", key, scalar_in(value));
  return string_field(key == "interlace" ? "interlace-mode" : key, scalar_in(value));
}

std::string caps_of(const FilterKind& kind, const YAML::Node& fields) {
  allow_only(fields, kind.fields);
  std::string head(kind.media_type);
  std::string rest;
  for (const auto& entry : fields) {
    const std::string key = scalar_in(entry.first);
    if (key == "format" && kind.media_type == "video/x-raw") {
      head = picture_caps(scalar_in(entry.second));
    } else {
      rest += field_of(key, entry.second);
    }
  }
  return head + rest;
}

}  // namespace

std::string caps_of_imsdk_filter(const YAML::Node& filter) {
  std::vector<std::string_view> keys{"type", "name", "add", "caps"};
  for (const FilterKind& kind : filter_kinds()) keys.emplace_back(kind.key);
  allow_only(filter, keys);

  const std::string added = filter["add"] ? added_fields(filter["add"]) : "";
  for (const FilterKind& kind : filter_kinds()) {
    if (filter[kind.key]) return caps_of(kind, filter[kind.key]) + added;
  }
  if (!filter["caps"])
    refuse_at(filter, "a filter needs one of video, image, h264, tensor, text, audio and caps");
  return scalar_in(filter["caps"]) + added;
}

}  // namespace qtiqnn
