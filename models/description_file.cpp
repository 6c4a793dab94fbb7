#include "models/description_file.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "models/key_file.h"
#include "models/plain_text.h"
#include "models/setting_text.h"
#include "runtime/base/errors.h"
#include "runtime/base/nearest_name.h"
#include "runtime/base/paths.h"
#include "runtime/base/read_file.h"

namespace qtiqnn {
namespace {

template <auto Member, auto Parse>
Status set(DescriptionFile& file, const KeyFileEntry& entry) {
  auto value = QTIQNN_TRY(Parse(entry.value));
  file.description.*Member = std::move(value);
  return {};
}

Status add_model(DescriptionFile& file, const KeyFileEntry& entry) {
  file.models.push_back({entry.key, entry.value});
  return {};
}

Result<std::string> parse_text(const std::string& text) {
  return text;
}

Result<std::string> parse_decoder(const std::string& text) {
  return lower_case(text);
}

/// Any text is a label, so nothing else would notice a comment.
Result<std::vector<std::string>> parse_labels(const std::string& text) {
  if (text.find(" # ") == std::string::npos) return parse_name_list(text);
  return fail(ErrorCode::invalid_model,
              "\" # \" may start a comment or be part of a name; give a comment its own line, and "
              "such names a labels-file");
}

Result<int> parse_pad_value(const std::string& text) {
  return parse_integer(text, 0, 255);
}

Result<int> parse_max_detections(const std::string& text) {
  return parse_integer(text, 1, std::numeric_limits<int>::max());
}

struct Key {
  std::string_view name;
  Status (*read)(DescriptionFile& file, const KeyFileEntry& entry);
};

using D = ModelDescription;
constexpr std::array<Key, 22> known_keys{{
    {"model", add_model},
    {"model-cpu", add_model},
    {"model-htp", add_model},
    {"model-gpu", add_model},
    {"graph", set<&D::graph, parse_text>},
    {"inputs", set<&D::inputs, parse_input_feeds>},
    {"outputs", set<&D::outputs, parse_name_list>},
    {"pixel-mean", set<&D::pixel_mean, parse_pixel_mean>},
    {"pixel-std", set<&D::pixel_std, parse_pixel_std>},
    {"channel-order", set<&D::channel_order, parse_channel_order>},
    {"resize", set<&D::resize, parse_resize>},
    {"pad-value", set<&D::pad_value, parse_pad_value>},
    {"input-size", set<&D::input_size, parse_input_size>},
    {"decoder", set<&D::decoder, parse_decoder>},
    {"labels-file", set<&D::labels_file, parse_text>},
    {"labels", set<&D::labels, parse_labels>},
    {"score-threshold", set<&D::score_threshold, parse_fraction>},
    {"iou-threshold", set<&D::iou_threshold, parse_fraction>},
    {"max-detections", set<&D::max_detections, parse_max_detections>},
    {"anchors", set<&D::anchors, parse_anchors>},
    {"box-form", set<&D::box_form, parse_box_form>},
    {"keypoint-shape", set<&D::keypoint_shape, parse_keypoint_shape>},
}};

const Key* find_key(std::string_view name) {
  const auto* found = std::ranges::find(known_keys, name, &Key::name);
  return found == known_keys.end() ? nullptr : found;
}

Status read_own_entry(const KeyFileEntry& entry, DescriptionFile& file) {
  const Key* key = find_key(entry.key);
  if (key == nullptr) {
    std::vector<std::string_view> names(known_keys.size());
    std::ranges::transform(known_keys, names.begin(), &Key::name);
    return fail(ErrorCode::invalid_model, "[qtiqnn] has no key \"{}\"; {}", entry.key,
                suggestion_for(entry.key, names));
  }
  if (entry.value.empty()) {
    return fail(ErrorCode::invalid_model, "{} has no value; give one or remove it", entry.key);
  }
  if (entry.value.starts_with('"') && entry.value.ends_with('"'))
    return fail(ErrorCode::invalid_model, "{} takes its value without quotes", entry.key);
  QTIQNN_TRY(about(entry.key, key->read(file, entry)));
  if (file.description.labels && file.description.labels_file) {
    return fail(ErrorCode::invalid_model, "labels and labels-file are both set; keep one");
  }
  return {};
}

/// Each range is what a channel's pixels 0 and 255 become.
Status read_ranges(std::string_view text, ModelDescription& description) {
  const Error mistake = fail(ErrorCode::invalid_model,
                             "\"{}\" is not one range or three, as in 0,1 or -1,1;-1,1;-1,1", text);
  if (text.ends_with(';')) text.remove_suffix(1);
  const std::vector<std::string_view> ranges = split_at(text, ';');
  if (ranges.size() != 1 && ranges.size() != 3) return mistake;
  ChannelValues means{};
  ChannelValues deviations{};
  for (std::size_t channel = 0; channel < means.size(); ++channel) {
    const std::vector<std::string_view> ends = split_at(ranges[channel % ranges.size()], ',');
    const Result<float> low = parse_number(ends.front());
    const Result<float> high = parse_number(ends.back());
    if (ends.size() != 2 || !low || !high || !std::isnormal(*high - *low)) return mistake;
    deviations[channel] = 255 / (*high - *low);
    means[channel] = (0 - *low) * deviations[channel];
    if (!std::isfinite(means[channel])) return mistake;
  }
  description.pixel_mean = means;
  description.pixel_std = deviations;
  return {};
}

// "yolox-out" is not our "yolox": it has boxes in pixels, where ours has offsets from a grid.
constexpr auto upstream_decoders = std::to_array<std::pair<const char*, const char*>>({
    {"classification-generic-out", "classification"},
    {"classification-generic-softmaxed-out", "classification"},
    {"yolo-v8-out", "yolov8"},
    {"yolo-v8-segmentation-out", "yolo-seg"},
    {"ssd-mobilenet-v1-variant-1-out", "ssd"},
});

/// GStreamer ignores keys that it does not know, and adds more in each release.
Status read_upstream_entry(const KeyFileEntry& entry, const KeyFileGroup& group,
                           ModelDescription& description) {
  if (find_key(entry.key) != nullptr) {
    return fail(ErrorCode::invalid_model, "{} belongs under [qtiqnn], not under [{}]", entry.key,
                group.name);
  }
  constexpr std::array<std::string_view, 2> read_keys{"ranges", "group-id"};
  if (const auto meant = nearest_name(entry.key, read_keys); meant && meant != entry.key) {
    return fail(ErrorCode::invalid_model, "[{}] has no key \"{}\"; {}", group.name, entry.key,
                suggestion_for(entry.key, read_keys));
  }
  if (entry.key == "dir" && lower_case(entry.value) != "input" &&
      lower_case(entry.value) != "output") {
    return fail(ErrorCode::invalid_model, "dir: \"{}\" is not input or output", entry.value);
  }
  if (entry.key == "version" && lower_case(group.name) == "modelinfo" &&
      split_at(entry.value, '.').front() != "1") {
    return fail(ErrorCode::unsupported, "this is version {} of the format, and only 1.x is known",
                entry.value);
  }
  for (const auto& [id, decoder] : upstream_decoders) {
    if ((entry.key == "id" || entry.key == "group-id") && lower_case(entry.value) == id)
      description.decoder = decoder;
  }
  const KeyFileEntry* direction = group.find("dir");
  const bool is_input = direction == nullptr || lower_case(direction->value) == "input";
  if (entry.key == "ranges" && is_input && !description.pixel_mean) {
    return about(entry.key, read_ranges(entry.value, description));
  }
  return {};
}

}  // namespace

Result<DescriptionFile> parse_description(std::string_view text, const std::string& path) {
  const std::vector<KeyFileGroup> groups = QTIQNN_TRY(parse_key_file(text, path));

  DescriptionFile file;
  ModelDescription upstream;
  bool has_own_group = false;
  bool has_header = false;
  for (const KeyFileGroup& group : groups) {
    const bool is_own = lower_case(group.name) == "qtiqnn";
    if (is_own && has_own_group) {
      return at_line(path, group.line,
                     fail(ErrorCode::invalid_model, "this is a second [qtiqnn]; merge the two"));
    }
    if (constexpr std::array<std::string_view, 1> own{"qtiqnn"};
        !is_own && nearest_name(group.name, own)) {
      return at_line(path, group.line,
                     fail(ErrorCode::invalid_model, "there is no group [{}]; {}", group.name,
                          suggestion_for(group.name, own)));
    }
    has_own_group |= is_own;
    has_header |= lower_case(group.name) == "modelinfo";
    for (const KeyFileEntry& entry : group.entries) {
      const Status read =
          is_own ? read_own_entry(entry, file) : read_upstream_entry(entry, group, upstream);
      if (!read) return at_line(path, entry.line, read.error());
    }
  }
  if (!has_own_group && !has_header) {
    return fail(ErrorCode::invalid_model, "{}: it has no [qtiqnn] group and no [modelinfo] group",
                path);
  }

  file.description = with_fallback(std::move(file.description), upstream);
  return file;
}

Result<DescriptionFile> read_description_file(const std::string& path) {
  const std::string text = QTIQNN_TRY(read_plain_text(path));
  DescriptionFile file = QTIQNN_TRY(parse_description(text, path));
  const std::string folder = folder_of(absolute_path(path));
  for (NamedModel& model : file.models) model.path = absolute_path(path_in(folder, model.path));
  if (std::optional<std::string>& labels_file = file.description.labels_file) {
    labels_file = absolute_path(path_in(folder, *labels_file));
  }
  return file;
}

bool is_model_key(std::string_view key) {
  const Key* known = find_key(key);
  return known != nullptr && known->read == add_model;
}

std::string description_text(const ModelDescription& description) {
  std::string text = "[qtiqnn]\n";
  const auto add = [&](std::string_view key, const auto& setting) {
    if (!setting) return;
    if constexpr (requires { to_string(*setting); }) {
      text += fmt::format("{}={}\n", key, to_string(*setting));
    } else {
      text += fmt::format("{}={}\n", key, *setting);
    }
  };
  add("inputs", description.inputs);
  add("pixel-mean", description.pixel_mean);
  add("pixel-std", description.pixel_std);
  add("channel-order", description.channel_order);
  add("resize", description.resize);
  add("pad-value", description.pad_value);
  add("decoder", description.decoder);
  add("score-threshold", description.score_threshold);
  add("iou-threshold", description.iou_threshold);
  add("max-detections", description.max_detections);
  add("anchors", description.anchors);
  add("box-form", description.box_form);
  add("keypoint-shape", description.keypoint_shape);
  return text;
}

std::string find_description_file(const std::string& model_path) {
  const std::size_t dot = model_path.find_last_of("./");
  const bool has_extension = dot != std::string::npos && model_path[dot] == '.';
  for (std::string path : {model_path, has_extension ? model_path.substr(0, dot) : model_path}) {
    path += description_extension;
    // A shell makes an empty one before "qtiqnn info --template" can write to it.
    const Result<InputFile> file = InputFile::open(path);
    if (file ? file->size() > 0 : path_exists(path)) return path;
  }
  return {};
}

}  // namespace qtiqnn
