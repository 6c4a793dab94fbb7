#pragma once

#include <qtiqnn/backend.h>
#include <qtiqnn/model.h>
#include <qtiqnn/result.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/context_cache.h"
#include "models/description.h"
#include "models/description_file.h"

namespace qtiqnn {

/// Where a model comes from, with its description. It is immutable, cheap to copy, and holds no
/// weights. Every error names the file.
class ModelSource {
 public:
  /// `model` is what the user typed:
  ///  - a model file;
  ///  - a hub's folder, with config.json and model.safetensors, or one from AI Hub;
  ///  - a `.modelinfo` file that names its model, or a folder with a model.modelinfo that does;
  ///  - a name from the catalogue that has been fetched, unless a file has that name.
  ///
  /// `model_info` names the description. Without it, one is looked for beside the model. `graph`
  /// takes the place of the description's. A description that the user names may refer to any
  /// file. One that is found has come with the model, and may refer only to files that did too.
  static Result<ModelSource> resolve(const std::string& model, const std::string& model_info = {},
                                     const std::string& graph = {});

  /// An ONNX or TFLite model or a context binary, which outlives the source.
  static Result<ModelSource> in_memory(std::span<const std::byte> content,
                                       const std::string& graph = {});

  /// The source for "cpu", "htp" or "gpu". That is this one, unless the user gave a description as
  /// the model: then it is what its key for that backend names, else what its `model` does.
  Result<ModelSource> for_backend(std::string_view backend_name) const;

  /// The same, and read with that backend's system library.
  Result<ModelSource> for_backend(const Backend& backend) const;
  /// Whether the user's description has a key for just that backend.
  bool names_model_for(std::string_view backend_name) const;
  /// For a model of Qualcomm's that is read with no backend.
  ModelSource with_system_library(std::string path) const;

  /// Whether it is a `.qctx` file.
  bool is_binary() const { return is_binary_; }
  /// Whether it is a QNN context binary, a DLC or a model library. Only its signature tells an
  /// EPContext model.
  bool is_native() const { return is_native_; }

  /// The absolute path of the file that holds the weights.
  const std::string& path() const { return path_; }

  /// The absolute path of the `.modelinfo` file, or empty if there is none.
  const std::string& description_path() const { return description_path_; }

  /// What the `.modelinfo` file says, and then what the model itself or the hub's files do. Never
  /// null.
  const std::shared_ptr<const ModelDescription>& description() const { return description_; }

  /// Equal for sources of the same network and weights, by whatever name they were reached, and
  /// different once a file has changed. It leaves the description out: to share a loaded model,
  /// add the input size and the outputs.
  const std::string& key() const { return key_; }

  /// Changes with the content of any of its files but the description. Fails for memory.
  Result<std::string> digest(const ContextCache& cache) const;

  /// What the model declares of the chosen graph, or of each, even if it cannot be loaded.
  Result<ModelSignature> inspect() const;
  Result<std::vector<ModelSignature>> inspect_all() const;

  /// The model with all its outputs: selecting those of the description is left to the caller.
  /// The image input gets `input_size`, else the description's, as `shape_at` says. A model with
  /// no image input loads too, if it is given no size.
  Result<Model> load(std::optional<InputSize> input_size = std::nullopt) const;
  /// The same, for one who has inspected it, at the description's input size. `batch_size` is as
  /// for `shape_at`.
  Result<Model> load(const ModelSignature& signature, const ModelDescription& description,
                     int batch_size, LoadOptions options, const CallOptions& call = {}) const;

  /// Leaves the reading to the backend: for a `.qctx` file, or any format of Qualcomm's.
  Result<Context> load_whole(const Backend& backend, const LoadOptions& load,
                             const ContextOptions& options, const CallOptions& call) const;

 private:
  ModelSource() = default;

  Status open_named(const NamedModel& model);
  Status open(const std::string& file_or_folder, bool may_be_library);
  /// `magic` is the first bytes of the model.
  Status describe(std::string_view magic);
  /// After reading the file: else the weights might be a mixture, or not those that are described.
  Status check_unchanged() const;

  /// The description that the user gave as the model, or empty, and what it names.
  std::string naming_path_;
  std::vector<NamedModel> named_models_;
  /// Whether that description, and the one at `description_path_`, were named and not found.
  bool is_naming_users_ = false;
  bool is_description_users_ = false;
  /// Which of those models this is.
  std::string named_key_;
  /// The user's own choice, or empty.
  std::string graph_;

  std::string path_;
  std::optional<std::span<const std::byte>> content_;
  bool is_binary_ = false;
  bool is_native_ = false;
  std::string system_library_;
  /// The config.json of a network that is composed from hub weights, else empty.
  std::string config_path_;
  std::string description_path_;
  /// The description beside a backend's model, or empty.
  std::string inner_description_path_;
  std::shared_ptr<const ModelDescription> description_;
  std::string key_;
};

}  // namespace qtiqnn
