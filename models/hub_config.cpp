#include "models/hub_config.h"

#include <algorithm>
#include <functional>

#include "models/plain_text.h"
#include "models/setting_text.h"
#include "runtime/base/errors.h"
#include "runtime/base/json_text.h"
#include "runtime/base/limits.h"
#include "runtime/base/paths.h"

namespace qtiqnn {
namespace {

using Json = nlohmann::json;
using Labels = std::vector<std::string>;

constexpr std::string_view remedy = "export the model to ONNX and use that file";

/// What both networks were trained with.
constexpr ChannelValues imagenet_mean{123.675F, 116.28F, 103.53F};
constexpr ChannelValues imagenet_std{58.395F, 57.12F, 57.375F};

/// Calls `read` with the file's JSON. It may leave values of the wrong type to nlohmann's throw.
template <typename Read>
auto read_json(const std::string& path, Read read) -> decltype(read(Json{})) {
  const std::string text = QTIQNN_TRY(read_plain_text(path));
  const JsonText json = QTIQNN_TRY(about(path, JsonText::parse(text, ErrorCode::invalid_model)));
  try {
    return about(path, read(json.root()));
  } catch (const Json::exception& failure) {
    const std::string_view what = failure.what();
    return fail(ErrorCode::invalid_model, "{}: {}", path, what.substr(what.find(' ') + 1));
  }
}

Result<Labels> labels_of(const Json& config) {
  Labels labels;
  if (config.contains("label_names")) labels = config["label_names"].get<Labels>();
  if (config.contains("id2label")) {
    for (const auto& [id, label] : config["id2label"].get<std::map<std::string, std::string>>()) {
      const std::size_t number =
          QTIQNN_TRY(about("id2label", parse_integer(id, 0, limits::most_labels - 1)));
      if (number >= labels.size()) labels.resize(number + 1);
      labels[number] = label;
    }
  }
  if (std::ssize(labels) > limits::most_labels)
    return fail(ErrorCode::unsupported, "it has more than {} labels", limits::most_labels);
  // ImageNet's labels are lists of synonyms, too long to draw on a picture.
  if (labels.size() >= 1000) {
    for (std::string& label : labels) label.resize(std::min(label.size(), label.find(", ")));
  }
  return labels;
}

/// None, unless it is a list of nothing else.
std::vector<double> numbers_in(const Json& list) {
  const bool are_numbers =
      list.is_array() && std::all_of(list.begin(), list.end(), std::mem_fn(&Json::is_number));
  return are_numbers ? list.get<std::vector<double>>() : std::vector<double>();
}

/// The hub's numbers are for pixels from 0 to 1.
Status read_normalisation(const Json& json, const char* mean_key, const char* std_key,
                          ModelDescription& description) {
  if (!json.contains(mean_key) || !json.contains(std_key)) return {};
  const std::vector<double> means = numbers_in(json[mean_key]);
  const std::vector<double> deviations = numbers_in(json[std_key]);
  if ((means.size() != 1 && means.size() != 3) || deviations.size() != means.size() ||
      std::ranges::count(deviations, 0.0) > 0) {
    return fail(ErrorCode::invalid_model,
                "{} and {} must have one number each or three, and no "
                "deviation of 0",
                mean_key, std_key);
  }
  for (std::size_t channel = 0; channel < 3; ++channel) {
    (*description.pixel_mean)[channel] = static_cast<float>(255 * means[channel % means.size()]);
    (*description.pixel_std)[channel] =
        static_cast<float>(255 * deviations[channel % means.size()]);
  }
  return {};
}

Status set_input_size(const Json& width, const Json& height, ModelDescription& description) {
  const std::string text = fmt::format("{}x{}", width.get<double>(), height.get<double>());
  description.input_size = QTIQNN_TRY(parse_input_size(text));
  return {};
}

ModelDescription classifier_description() {
  return {.pixel_mean = imagenet_mean,
          .pixel_std = imagenet_std,
          .resize = ModelDescription::Resize::crop,
          .input_size = InputSize{224, 224},
          .decoder = "classification"};
}

/// Refuses a setting that changes the computation but leaves no trace in the weights.
Status require(const Json& config, const char* key, const Json& supported) {
  if (!config.contains(key) || config[key] == supported) return {};
  return fail(ErrorCode::unsupported, "only {} is supported for {}; {}", supported.dump(), key,
              remedy);
}

Result<HubConfig> timm_network(const Json& config) {
  const auto name = config["architecture"].get<std::string>();
  std::string family = name;
  std::erase_if(family, [](char character) { return character >= '0' && character <= '9'; });
  if (family != "resnet" && family != "wide_resnet_" && family != "resnext_xd") {
    return fail(ErrorCode::unsupported,
                "timm's {} cannot be loaded from safetensors, as only its plain resnet, "
                "wide_resnet and resnext can; {}",
                name, remedy);
  }
  QTIQNN_TRY(require(config, "global_pool", "avg"));
  QTIQNN_TRY(require(config, "model_args", Json::object()));

  HubConfig hub{ResNetConfig{}, "timm " + name, classifier_description()};
  const Json& training = config.contains("pretrained_cfg") ? config["pretrained_cfg"] : config;
  QTIQNN_TRY(read_normalisation(training, "mean", "std", hub.description));
  if (training.contains("input_size")) {
    const Json& size = training["input_size"];
    QTIQNN_TRY(set_input_size(size.at(2), size.at(1), hub.description));
  }
  return hub;
}

Result<ResNetConfig> resnet_config(const Json& config) {
  QTIQNN_TRY(require(config, "hidden_act", "relu"));
  return ResNetConfig{.downsample_in_first_stage = config.value("downsample_in_first_stage", false),
                      .downsample_in_bottleneck = config.value("downsample_in_bottleneck", false)};
}

Result<HubConfig> detr_network(const Json& config) {
  QTIQNN_TRY(require(config, "activation_function", "relu"));
  QTIQNN_TRY(require(config, "position_embedding_type", "sine"));
  QTIQNN_TRY(require(config, "dilation", false));
  DetrConfig detr{.encoder_heads = config.value("encoder_attention_heads", 8),
                  .decoder_heads = config.value("decoder_attention_heads", 8)};
  if (std::min(detr.encoder_heads, detr.decoder_heads) < 1) {
    return fail(ErrorCode::invalid_model, "attention needs at least one head");
  }
  if (config.contains("backbone_config") && config["backbone_config"].is_object()) {
    detr.backbone = QTIQNN_TRY(resnet_config(config["backbone_config"]));
  }
  // DETR learnt padding only together with a mask of it, so the picture fills the input. The
  // hub's own size, 800 on the short side, is four times the work.
  return HubConfig{detr,
                   "transformers detr",
                   {.pixel_mean = imagenet_mean,
                    .pixel_std = imagenet_std,
                    .resize = ModelDescription::Resize::stretch,
                    .input_size = InputSize{512, 384},
                    .decoder = "detr"}};
}

Result<HubConfig> network_of(const Json& config) {
  if (config.contains("architecture")) return timm_network(config);
  const std::string type = lower_case(config.value("model_type", ""));
  if (type == "detr") return detr_network(config);
  if (type == "resnet") {
    const ResNetConfig resnet = QTIQNN_TRY(resnet_config(config));
    return HubConfig{resnet, "transformers resnet", classifier_description()};
  }
  return fail(
      ErrorCode::unsupported,
      "model_type \"{}\" cannot be loaded from safetensors, as only resnet and detr can; {}", type,
      remedy);
}

Status read_preprocessor(const Json& json, HubConfig& hub) {
  QTIQNN_TRY(read_normalisation(json, "image_mean", "image_std", hub.description));
  if (!json.value("do_normalize", true)) {
    hub.description.pixel_mean = {0, 0, 0};
    hub.description.pixel_std = {255, 255, 255};
  }
  if (!std::holds_alternative<ResNetConfig>(hub.network) || !json.contains("size")) return {};
  const Json& size = json["size"];
  if (size.contains("width"))
    return set_input_size(size["width"], size.at("height"), hub.description);
  const Json& side = size.is_object() ? size.at("shortest_edge") : size;
  return set_input_size(side, side, hub.description);
}

}  // namespace

Result<HubConfig> read_hub_config(const std::string& path) {
  HubConfig hub = QTIQNN_TRY(read_json(path, [](const Json& config) -> Result<HubConfig> {
    Result<HubConfig> network = network_of(config);
    const Result<Labels> labels = labels_of(config);
    if (!labels) return labels.error();
    if (network && !labels->empty()) network->description.labels = *labels;
    return network;
  }));
  const std::string preprocessor = path_in(folder_of(path), "preprocessor_config.json");
  if (path_exists(preprocessor)) {
    QTIQNN_TRY(
        read_json(preprocessor, [&](const Json& json) { return read_preprocessor(json, hub); }));
  }
  return hub;
}

Result<Labels> read_hub_labels(const std::string& path) {
  if (!lower_case(path).ends_with(".json")) return Labels{};
  return read_json(path, labels_of);
}

}  // namespace qtiqnn
