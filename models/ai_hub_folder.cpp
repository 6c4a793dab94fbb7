#include "models/ai_hub_folder.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <optional>
#include <vector>

#include "models/plain_text.h"
#include "models/setting_text.h"
#include "models/yaml_text.h"
#include "runtime/base/errors.h"
#include "runtime/base/paths.h"

namespace qtiqnn {
namespace {

struct HubMetadata {
  std::string path;
  std::string text;
};

bool is_shortage(const Error& error) {
  return error.code == ErrorCode::out_of_memory || error.native_code == EMFILE ||
         error.native_code == ENFILE;
}

/// Other exporters write files of these names too, so one that cannot be read is passed over. But
/// not if the cause is a shortage, which would then change how the model is fed.
Result<std::optional<HubMetadata>> find_metadata(const std::string& folder) {
  for (const char* name : {"metadata.json", "metadata.yaml"}) {
    const std::string path = path_in(folder, name);
    if (!path_exists(path)) continue;
    const Result<std::string> text = read_plain_text(path);
    if (!text && is_shortage(text.error())) return text.error();
    if (text && (text->find("model_files") != std::string::npos ||
                 text->find("modelFiles") != std::string::npos)) {
      return std::optional(HubMetadata{path, *text});
    }
  }
  return std::optional<HubMetadata>();
}

/// Null if it is missing. Protobuf's JSON may spell `value_range` as `valueRange`.
YAML::Node field_of(const YAML::Node& map, std::string key) {
  if (!map.IsMap()) return {};
  if (map[key]) return map[key];
  for (std::size_t at = key.find('_'); at != std::string::npos; at = key.find('_'))
    key.replace(at, 2, 1, static_cast<char>(key[at + 1] - 'a' + 'A'));
  return map[key] ? map[key] : YAML::Node();
}

/// Protobuf's JSON spells "bgr" as "COLOR_FORMAT_BGR".
bool is_choice(const YAML::Node& node, std::string_view choice) {
  return lower_case(node.Scalar()).ends_with(choice);
}

/// Assigning to a `YAML::Node` changes the document, so these are never reordered.
struct NamedEntry {
  std::string name;
  YAML::Node fields;
};

/// From a map by name, or from a list whose entries hold their names.
std::vector<NamedEntry> entries_of(const YAML::Node& node, const char* name_key) {
  std::vector<NamedEntry> entries;
  for (const auto& entry : node) {
    entries.push_back(node.IsMap() ? NamedEntry{entry.first.Scalar(), entry.second}
                                   : NamedEntry{field_of(entry, name_key).Scalar(), entry});
  }
  return entries;
}

/// Calls `read` with the model files. As YAML, the JSON may have Python's `Infinity` in it.
template <typename Read>
auto read_model_files(const HubMetadata& metadata, Read read)
    -> decltype(read(std::vector<NamedEntry>())) {
  try {
    const YAML::Node root = load_yaml(metadata.text);
    return about(metadata.path, read(entries_of(field_of(root, "model_files"), "filename")));
  } catch (const YAML::Exception& failure) {
    return fail(ErrorCode::invalid_model, "{}:{}: {}; download or export the model again",
                metadata.path, std::max(failure.mark.line, 0) + 1, failure.msg);
  }
}

Result<std::string> path_within(const std::string& folder, const std::string& name) {
  if (name.empty() || name == "." || name == ".." || name.find('/') != std::string::npos)
    return fail(ErrorCode::invalid_model, "\"{}\" is not the name of a file in its folder", name);
  return path_in(folder, name);
}

/// The first that is marked as a picture, or else, since early releases mark none, shaped like one.
YAML::Node picture_among(const std::vector<NamedEntry>& inputs) {
  for (const NamedEntry& input : inputs) {
    if (is_choice(field_of(input.fields, "io_type"), "image")) return input.fields;
  }
  for (const NamedEntry& input : inputs) {
    if (field_of(input.fields, "shape").size() == 4) return input.fields;
  }
  return {};
}

/// What the pixels 0 and 255 become.
struct PixelRange {
  float low = 0;
  float high = 1;
};

/// Nothing for a range that is unbounded, which is how some releases leave it out.
std::optional<PixelRange> range_in(const YAML::Node& owner) {
  const YAML::Node range = field_of(owner, "value_range");
  const YAML::Node bounds = field_of(range, "double_r");
  const bool is_pair = range.IsSequence() && range.size() == 2;
  if (!is_pair && !bounds.IsMap()) return std::nullopt;
  // Protobuf leaves out a zero.
  const auto bound = [&](const char* key) {
    return field_of(bounds, key).IsScalar() ? field_of(bounds, key).Scalar() : "0";
  };
  const Result<float> low = parse_number(is_pair ? range[0].Scalar() : bound("min"));
  const Result<float> high = parse_number(is_pair ? range[1].Scalar() : bound("max"));
  return low && high ? std::optional(PixelRange{*low, *high}) : std::nullopt;
}

/// AI Hub's pictures run from 0 to 1 unless they say otherwise, as integers do that span far more.
std::optional<PixelRange> range_of(const YAML::Node& picture) {
  if (const auto range = range_in(picture)) return range;
  if (const auto range = range_in(field_of(picture, "image_metadata"))) return range;
  const Result<float> scale =
      parse_number(field_of(field_of(picture, "quantization_parameters"), "scale").Scalar());
  const float steps = is_choice(field_of(picture, "dtype"), "16") ? 65535 : 255;
  return scale && *scale * steps > 1.5F ? std::nullopt : std::optional(PixelRange{});
}

Status read_picture(const YAML::Node& picture, ModelDescription& description) {
  const bool is_bgr =
      is_choice(field_of(field_of(picture, "image_metadata"), "color_format"), "bgr");
  description.channel_order =
      is_bgr ? ModelDescription::ChannelOrder::bgr : ModelDescription::ChannelOrder::rgb;
  const std::optional<PixelRange> range = range_of(picture);
  if (!range) return {};
  const float deviation = 255 / (range->high - range->low);
  const float mean = (0 - range->low) * deviation;
  if (!std::isnormal(deviation) || !std::isfinite(mean)) {
    return fail(ErrorCode::invalid_model, "the picture's value_range, from {} to {}, is no range",
                range->low, range->high);
  }
  description.pixel_mean = {mean, mean, mean};
  description.pixel_std = {deviation, deviation, deviation};
  return {};
}

Result<ModelDescription> description_of(const YAML::Node& file, const std::string& folder) {
  ModelDescription description;
  const YAML::Node picture = picture_among(entries_of(field_of(file, "inputs"), "name"));
  if (picture.IsMap()) QTIQNN_TRY(read_picture(picture, description));

  // An output may name the list that labels.txt was copied from.
  std::vector<std::string> names;
  for (const NamedEntry& output : entries_of(field_of(file, "outputs"), "name")) {
    const std::string name = field_of(output.fields, "labels_file").Scalar();
    if (!name.empty()) names.push_back(name);
  }
  names.emplace_back("labels.txt");
  for (const std::string& name : names) {
    const std::string path = QTIQNN_TRY(path_within(folder, name));
    if (!description.labels_file && path_exists(path)) description.labels_file = path;
  }
  return description;
}

}  // namespace

bool is_ai_hub_folder(const std::string& folder) {
  // Reading it again will tell of the shortage.
  const Result<std::optional<HubMetadata>> metadata = find_metadata(folder);
  return !metadata || metadata->has_value();
}

Result<std::string> ai_hub_metadata_path(const std::string& folder) {
  return QTIQNN_TRY(find_metadata(folder)).value_or(HubMetadata{}).path;
}

Result<std::string> find_ai_hub_model(const std::string& folder) {
  const std::optional<HubMetadata> metadata = QTIQNN_TRY(find_metadata(folder));
  if (!metadata) return fail(ErrorCode::not_found, "{} has no metadata from AI Hub", folder);
  return read_model_files(
      *metadata, [&](const std::vector<NamedEntry>& files) -> Result<std::string> {
        if (files.empty()) return fail(ErrorCode::invalid_model, "it lists no model_files");
        if (files.size() == 1) return path_within(folder, files[0].name);
        std::vector<std::string> names(files.size());
        std::ranges::transform(files, names.begin(), &NamedEntry::name);
        return fail(ErrorCode::invalid_argument,
                    "it lists several models: {}. Give one of those files as the model",
                    fmt::join(names, ", "));
      });
}

Result<ModelDescription> read_ai_hub_description(const std::string& model_path) {
  const std::string folder = folder_of(model_path);
  const std::optional<HubMetadata> metadata = QTIQNN_TRY(find_metadata(folder));
  if (!metadata) return ModelDescription{};
  return read_model_files(*metadata,
                          [&](const std::vector<NamedEntry>& files) -> Result<ModelDescription> {
                            for (const NamedEntry& file : files) {
                              if (path_in(folder, file.name) == model_path)
                                return description_of(file.fields, folder);
                            }
                            return ModelDescription{};
                          });
}

}  // namespace qtiqnn
