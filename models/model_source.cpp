#include "models/model_source.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>
#include <variant>

#include "models/ai_hub_folder.h"
#include "models/catalogue.h"
#include "models/description_file.h"
#include "models/file_identity.h"
#include "models/hub_config.h"
#include "models/image_input.h"
#include "models/onnx_properties.h"
#include "models/plain_text.h"
#include "models/safetensors.h"
#include "models/setting_text.h"
#include "models/tflite_properties.h"
#include "models/ultralytics.h"
#include "runtime/base/errors.h"
#include "runtime/base/failed_download.h"
#include "runtime/base/paths.h"
#include "runtime/base/read_file.h"
#include "runtime/import/file_kind.h"
#include "runtime/import/native_format.h"

namespace qtiqnn {
namespace {

constexpr const char* hub_weights_name = "model.safetensors";
constexpr const char* hub_config_name = "config.json";

constexpr std::string_view binary_magic = "QCTX";
constexpr std::string_view elf_magic = "\177ELF";

/// Enough to tell its format.
Result<std::string> start_of(const std::string& path) {
  std::string start = QTIQNN_TRY(QTIQNN_TRY(InputFile::open(path)).text(0, download_check_size));
  QTIQNN_TRY(about(path, check_download(start)));
  return start;
}

bool has_extension(std::string_view path, std::string_view extension) {
  return lower_case(path).ends_with(extension);
}

/// It travels with the model, so it may name no file.
Result<ModelDescription> stored_description(const ModelNotes& notes, const std::string& path) {
  ModelDescription description;
  if (!notes.description.empty()) {
    description =
        QTIQNN_TRY(parse_description(notes.description, "the description in " + path)).description;
  }
  if (description.labels_file) {
    return fail(ErrorCode::invalid_model,
                "the description in {} names a labels-file; store the labels instead", path);
  }
  if (!notes.labels.empty()) description.labels = notes.labels;
  return description;
}

/// The file or folder that the user means.
Result<std::string> locate(const std::string& model) {
  if (model.empty()) return fail(ErrorCode::invalid_argument, "no model was named");
  if (path_exists(model) && !is_folder(model)) return model;
  const bool holds_model = path_exists(path_in(model, folder_description_name)) ||
                           path_exists(path_in(model, hub_weights_name)) || is_ai_hub_folder(model);
  if (holds_model) return model;

  // A folder with no model in it, such as one for a model's results, does not hide that model.
  const Result<CatalogueEntry> entry = find_in_catalogue(model);
  if (entry && entry->is_fetched()) return entry->folder();
  if (entry) {
    return fail(ErrorCode::not_found, "{0} has not been downloaded; run: qtiqnn fetch {0}", model);
  }
  if (is_folder(model)) {
    return fail(ErrorCode::invalid_model,
                "{} is a folder with no {}, no {} and no metadata from AI Hub; name the model's "
                "file itself",
                model, hub_weights_name, folder_description_name);
  }
  const Result<FileIdentity> identity = identity_of(model);
  if (identity) return model;
  if (model.find_first_of("./") != std::string::npos) return identity.error();
  return fail(ErrorCode::not_found, "{}, and {}", identity.error().message, entry.error().message);
}

/// For a file that a model's own files name, which are `owners`. The first of them names it.
Status check_in_folder(const std::string& path, const std::vector<std::string>& owners,
                       std::string_view other_way) {
  if (lies_with(path, owners)) return {};
  return fail(ErrorCode::invalid_model,
              "{} names {}, which lies outside its folder; copy that file there, or {}", owners[0],
              path, other_way);
}

/// The model's file, for a file or for the folder of either hub.
Result<std::string> model_file_at(const std::string& path) {
  if (!is_folder(path)) return path;
  std::string weights = path_in(path, hub_weights_name);
  if (path_exists(weights) || !is_ai_hub_folder(path)) return weights;
  std::string listed = QTIQNN_TRY(find_ai_hub_model(path));
  const std::string metadata = QTIQNN_TRY(ai_hub_metadata_path(path));
  QTIQNN_TRY(check_in_folder(listed, {metadata}, "give it as the model"));
  return listed;
}

/// A board may have been given only its own model, so one whose file is there comes first.
const NamedModel& default_model(const std::vector<NamedModel>& models) {
  return *std::ranges::min_element(models, {}, [](const NamedModel& model) {
    return std::tuple(!path_exists(model.path), model.key != "model", model.key != "model-cpu");
  });
}

/// Replaces a `labels-file` that is a hub's config.json with the labels in it. Any other file, and
/// any fault in it, is left to whoever needs the labels.
void take_hub_labels(ModelDescription& description) {
  if (!description.labels_file) return;
  Result<std::vector<std::string>> labels = read_hub_labels(*description.labels_file);
  if (!labels || labels->empty()) return;
  description.labels = *std::move(labels);
  description.labels_file.reset();
}

/// The shape for the image input, if it needs one.
using Shapes = std::map<std::string, Shape>;

Result<Shapes> free_shapes(const ModelSignature& signature, const ModelDescription& description,
                           int batch_size) {
  const Result<ImageInput> image = find_image_input(signature.inputs, description);
  if (!image) return description.input_size ? Result<Shapes>(image.error()) : Shapes();
  Shapes shapes;
  Shape shape = QTIQNN_TRY(shape_at(*image, description.input_size, batch_size));
  if (shape != image->info.shape) shapes[image->info.name] = std::move(shape);
  for (const TensorInfo& input : signature.inputs) {
    if (batch_size > 1 && is_fed(input, description) && !input.shape.empty() &&
        input.shape[0] == free_dimension) {
      (shapes[input.name] = input.shape)[0] = batch_size;
    }
  }
  return shapes;
}

}  // namespace

Result<ModelSource> ModelSource::resolve(const std::string& model, const std::string& model_info,
                                         const std::string& graph) {
  const std::string located = QTIQNN_TRY(locate(model));
  const std::string in_folder = path_in(located, folder_description_name);
  const bool is_described =
      path_exists(in_folder) && !path_exists(path_in(located, hub_weights_name));
  const std::string path = is_described ? in_folder : located;
  ModelSource source;
  source.graph_ = graph;
  source.is_naming_users_ = !is_described && has_extension(path, description_extension);
  source.is_description_users_ = !model_info.empty() || source.is_naming_users_;
  if (!model_info.empty()) source.description_path_ = absolute_path(model_info);
  if (!has_extension(path, description_extension)) {
    QTIQNN_TRY(source.open(path, !is_folder(path)));
    return source;
  }

  source.named_models_ = QTIQNN_TRY(read_description_file(path)).models;
  source.naming_path_ = absolute_path(path);
  if (model_info.empty()) source.description_path_ = source.naming_path_;
  if (!source.named_models_.empty()) {
    QTIQNN_TRY(source.open_named(default_model(source.named_models_)));
  } else if (is_ai_hub_folder(located)) {
    QTIQNN_TRY(source.open(located, false));
  } else {
    return fail(ErrorCode::invalid_model,
                "{}: it does not say which model it describes; name the model's file instead, or "
                "add model=FILE under [qtiqnn]",
                path);
  }
  return source;
}

Result<ModelSource> ModelSource::for_backend(std::string_view backend_name) const {
  if (named_models_.empty()) return *this;
  const std::string own_key = fmt::format("model-{}", backend_name);
  auto named = std::ranges::find(named_models_, own_key, &NamedModel::key);
  if (named == named_models_.end()) {
    named = std::ranges::find(named_models_, "model", &NamedModel::key);
  }
  if (named == named_models_.end()) {
    std::vector<std::string> keys(named_models_.size());
    std::ranges::transform(named_models_, keys.begin(), &NamedModel::key);
    return fail(ErrorCode::not_found,
                "{} names no model for the {} backend, as it has only {}; add {}=FILE under "
                "[qtiqnn], or choose one of those backends",
                naming_path_, backend_name, fmt::join(keys, " and "),
                is_model_key(own_key) ? own_key : "model");
  }
  ModelSource source = *this;
  if (named->key != named_key_) QTIQNN_TRY(source.open_named(*named));
  return source;
}

Result<ModelSource> ModelSource::for_backend(const Backend& backend) const {
  return QTIQNN_TRY(for_backend(backend.name())).with_system_library(backend.system_library());
}

bool ModelSource::names_model_for(std::string_view backend_name) const {
  return std::ranges::count(named_models_, fmt::format("model-{}", backend_name),
                            &NamedModel::key) > 0;
}

ModelSource ModelSource::with_system_library(std::string path) const {
  ModelSource source = *this;
  source.system_library_ = std::move(path);
  return source;
}

Status ModelSource::open_named(const NamedModel& model) {
  named_key_ = model.key;
  if (!is_naming_users_) {
    QTIQNN_TRY(
        check_in_folder(model.path, {naming_path_}, "give the description itself as the model"));
  }
  return about(fmt::format("{} of {}", model.key, naming_path_), open(model.path, false));
}

Status ModelSource::open(const std::string& file_or_folder, bool may_be_library) {
  const std::string path = QTIQNN_TRY(model_file_at(file_or_folder));
  path_ = absolute_path(path);
  key_ = QTIQNN_TRY(identity_of(path_)).text;
  const std::string magic = QTIQNN_TRY(start_of(path_));
  // Descriptions and folders are downloaded and passed around as data.
  if (!may_be_library && magic.starts_with(elf_magic)) {
    return fail(ErrorCode::invalid_model,
                "{} is a library, and loading it would run its code; if you trust it, give the "
                "file itself as the model",
                path_);
  }

  inner_description_path_.clear();
  if (const std::string found = find_description_file(path_); !found.empty()) {
    if (description_path_.empty()) description_path_ = found;
    if (named_key_.starts_with("model-") && found != naming_path_) inner_description_path_ = found;
  }
  config_path_.clear();
  if (has_extension(path, ".safetensors") || Safetensors::recognises(path)) {
    config_path_ = path_in(folder_of(path_), hub_config_name);
    const Result<FileIdentity> config_key = identity_of(config_path_);
    if (!config_key) {
      return about(path + " holds only weights, and needs its config.json", config_key.error());
    }
    key_ += "+" + config_key->text;
  }
  return describe(magic);
}

Result<ModelSource> ModelSource::in_memory(std::span<const std::byte> content,
                                           const std::string& graph) {
  ModelSource source;
  source.path_ = "the model in memory";
  source.content_ = content;
  source.graph_ = graph;
  QTIQNN_TRY(source.describe(as_text(content)));
  return source;
}

Status ModelSource::describe(std::string_view magic) {
  is_binary_ = magic.starts_with(binary_magic);
  is_native_ =
      !(content_ ? native_format::of_memory(*content_) : native_format::of_file(path_)).empty();
  ModelDescription description;
  for (const std::string& path : {description_path_, inner_description_path_}) {
    if (path.empty()) continue;
    const ModelDescription read = QTIQNN_TRY(read_description_file(path)).description;
    if (read.labels_file && !(is_description_users_ && path == description_path_)) {
      QTIQNN_TRY(check_in_folder(*read.labels_file, {path, path_},
                                 "name the description with model-info"));
    }
    description = with_fallback(std::move(description), read);
  }
  take_hub_labels(description);
  if (!config_path_.empty()) {
    const HubConfig hub = QTIQNN_TRY(read_hub_config(config_path_));
    description = with_fallback(std::move(description), hub.description);
  }
  if (!content_) {
    const ModelDescription read = QTIQNN_TRY(read_ai_hub_description(path_));
    if (read.labels_file) {
      const std::string metadata = QTIQNN_TRY(ai_hub_metadata_path(folder_of(path_)));
      QTIQNN_TRY(check_in_folder(*read.labels_file, {metadata, path_}, "remove the link to it"));
    }
    description = with_fallback(std::move(description), read);
  }
  const auto properties_in = [&](const auto& model) {
    return starts_as_tflite(magic) ? tflite_properties(model) : onnx_properties(model);
  };
  const ModelProperties properties =
      content_ ? properties_in(*content_) : properties_in(QTIQNN_TRY(InputFile::open(path_)));
  description = with_fallback(std::move(description), ultralytics_description(properties));
  if (!graph_.empty()) description.graph = graph_;
  description_ = std::make_shared<const ModelDescription>(description);
  // No other format holds a description, and inspecting it would read the whole file.
  if (!is_binary_ && !starts_as_tflite(magic)) return {};
  const ModelDescription stored =
      QTIQNN_TRY(stored_description(QTIQNN_TRY(inspect()).notes, path_));
  description_ =
      std::make_shared<const ModelDescription>(with_fallback(std::move(description), stored));
  return {};
}

Result<std::string> ModelSource::digest(const ContextCache& cache) const {
  if (content_) return fail(ErrorCode::unsupported, "a model in memory is not cached");
  std::string digest =
      QTIQNN_TRY(cache.digest_of(path_, config_path_.empty() && !is_binary_ && !is_native_));
  if (!config_path_.empty()) digest += QTIQNN_TRY(cache.digest_of(config_path_, false));
  QTIQNN_TRY(check_unchanged());
  return digest;
}

Result<std::vector<ModelSignature>> ModelSource::inspect_all() const {
  if (content_) return Model::inspect(*content_, system_library_);
  if (config_path_.empty()) return Model::inspect(path_, system_library_);
  const HubConfig hub = QTIQNN_TRY(read_hub_config(config_path_));
  const Safetensors weights = QTIQNN_TRY(Safetensors::open(path_));
  const auto read = [&](const auto& network) { return signature_of(network, weights); };
  ModelSignature signature = QTIQNN_TRY(about(path_, std::visit(read, hub.network)));
  signature.format = "safetensors";
  signature.version = hub.architecture;
  signature.metadata = weights.metadata();
  return std::vector{signature};
}

Result<ModelSignature> ModelSource::inspect() const {
  std::vector<std::string> names;
  for (ModelSignature& signature : QTIQNN_TRY(inspect_all())) {
    if (description_->graph.value_or(signature.name) == signature.name) return std::move(signature);
    names.push_back(signature.name);
  }
  return fail(ErrorCode::not_found, R"({} has no graph "{}", only "{}")", path_,
              *description_->graph, fmt::join(names, R"(", ")"));
}

Result<Model> ModelSource::load(std::optional<InputSize> input_size) const {
  return load(QTIQNN_TRY(inspect()), with_fallback({.input_size = input_size}, *description_), 0,
              {});
}

Result<Model> ModelSource::load(const ModelSignature& signature,
                                const ModelDescription& description, int batch_size,
                                LoadOptions options, const CallOptions& call) const {
  const std::optional<InputSize>& input_size = description.input_size;
  options.input_shapes.merge(
      QTIQNN_TRY(about(path_, free_shapes(signature, description, batch_size))));
  options.graph = signature.name;
  if (config_path_.empty()) {
    Result<Model> model =
        content_ ? Model::load(*content_, options, call) : Model::load(path_, options, call);
    QTIQNN_TRY(check_unchanged());
    if (model || !input_size || options.input_shapes.empty() ||
        model.error().code != ErrorCode::invalid_argument) {
      return model;
    }
    return fail(ErrorCode::invalid_argument,
                "{}. The input-size of {} may not suit it: many need multiples of 32",
                model.error().message, to_string(*input_size));
  }

  const HubConfig hub = QTIQNN_TRY(read_hub_config(config_path_));
  const Safetensors weights = QTIQNN_TRY(Safetensors::open(path_));
  // A hub's network has one input, whose size is always free.
  const Shape& shape = options.input_shapes.begin()->second;
  const auto build = [&](const auto& network) { return compose(network, weights, shape); };
  Result<Model> model = catching_allocation_failure([&] { return std::visit(build, hub.network); });
  QTIQNN_TRY(check_unchanged());
  return about(path_, std::move(model));
}

Result<Context> ModelSource::load_whole(const Backend& backend, const LoadOptions& load,
                                        const ContextOptions& options,
                                        const CallOptions& call) const {
  Result<Context> context = content_ ? backend.load(*content_, load, options, call)
                                     : backend.load(path_, load, options, call);
  QTIQNN_TRY(check_unchanged());
  return context;
}

Status ModelSource::check_unchanged() const {
  if (content_ || key_.starts_with(QTIQNN_TRY(identity_of(path_)).text)) return {};
  return fail(ErrorCode::io, "{} changed while it was being loaded; try again once it is whole",
              path_);
}

}  // namespace qtiqnn
