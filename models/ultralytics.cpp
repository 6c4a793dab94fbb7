#include "models/ultralytics.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/label_file.h"
#include "models/setting_text.h"
#include "models/yaml_text.h"

namespace qtiqnn {
namespace {

/// The values are Python's lists and dictionaries, which are YAML too. Null if it is not there.
YAML::Node python_value(const ModelProperties& properties, const char* key) {
  const auto found = properties.find(key);
  try {
    return found != properties.end() ? load_yaml(found->second) : YAML::Node();
  } catch (const YAML::Exception&) {
    return {};
  }
}

/// Whether the export was given this argument as true.
bool was_exported_with(const ModelProperties& properties, const char* argument) {
  const YAML::Node arguments = python_value(properties, "args");
  return arguments.IsMap() && arguments[argument].as<bool>(false);
}

/// The two items of a list with `separator` between them, the second first if `swapped`.
std::string pair_in(const YAML::Node& list, char separator, bool swapped) {
  if (!list.IsSequence() || list.size() != 2) return {};
  return list[swapped ? 1 : 0].Scalar() + separator + list[swapped ? 0 : 1].Scalar();
}

template <typename T>
std::optional<T> if_readable(Result<T> result) {
  return result ? std::optional(*std::move(result)) : std::nullopt;
}

std::optional<std::vector<std::string>> class_names(const ModelProperties& properties) {
  const auto names = properties.find("names");
  if (names == properties.end()) return std::nullopt;
  auto labels = if_readable(parse_label_data(names->second));
  return labels && !labels->empty() ? labels : std::nullopt;
}

bool is_rt_detr(const ModelProperties& properties) {
  const auto description = properties.find("description");
  return python_value(properties, "head").Scalar() == "RTDETRDecoder" ||
         (description != properties.end() &&
          description->second.find("Ultralytics rtdetr") != std::string::npos);
}

ModelDescription::Resize resize_of(const ModelProperties& properties) {
  using Resize = ModelDescription::Resize;
  const std::string task = python_value(properties, "task").Scalar();
  if (task == "classify") return Resize::crop;
  return task == "depth" || is_rt_detr(properties) ? Resize::stretch : Resize::letterbox;
}

std::optional<std::string> decoder_of(const ModelProperties& properties) {
  const std::string task = python_value(properties, "task").Scalar();
  if (task == "detect") {
    if (is_rt_detr(properties)) return "rt-detr";
    const YAML::Node end_to_end = python_value(properties, "end2end");
    if (end_to_end.as<bool>(false) || was_exported_with(properties, "nms"))
      return "yolo-end-to-end";
    // Releases that do not say also export YOLOv10, which only its shape tells from YOLOv8.
    return end_to_end.IsNull() ? std::nullopt : std::optional<std::string>("yolov8");
  }
  const std::map<std::string, std::string> decoders{
      {"classify", "classification"}, {"segment", "yolo-seg"},
      {"pose", "yolo-pose"},          {"obb", "yolo-obb"},
      {"semantic", "segmentation"},   {"depth", "depth"}};
  const auto found = decoders.find(task);
  return found != decoders.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace

ModelDescription ultralytics_description(const ModelProperties& properties) {
  if (python_value(properties, "author").Scalar() != "Ultralytics") return {};
  ModelDescription description{
      .pixel_mean = ChannelValues{0, 0, 0},
      .pixel_std = ChannelValues{255, 255, 255},
      .channel_order = ModelDescription::ChannelOrder::rgb,
      .resize = resize_of(properties),
      .pad_value = 114,
      .decoder = decoder_of(properties),
      .labels = class_names(properties),
      .keypoint_shape = if_readable(
          parse_keypoint_shape(pair_in(python_value(properties, "kpt_shape"), ',', false))),
  };
  // Only for free dimensions: fixed ones may have been edited since the export.
  if (was_exported_with(properties, "dynamic")) {
    description.input_size =
        if_readable(parse_input_size(pair_in(python_value(properties, "imgsz"), 'x', true)));
  }
  return description;
}

}  // namespace qtiqnn
