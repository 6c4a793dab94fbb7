#include "models/loaded_model.h"

#include <algorithm>
#include <utility>

#include "models/setting_text.h"
#include "runtime/base/checksum.h"
#include "runtime/base/errors.h"
#include "runtime/import/native_format.h"

namespace qtiqnn {
namespace {

Result<ImageInput> only_input(const std::vector<TensorInfo>& inputs,
                              const ModelDescription& description) {
  ImageInput image = QTIQNN_TRY(find_image_input(inputs, description));
  for (const TensorInfo& input : inputs) {
    if (input.name == image.info.name || is_fed(input, description)) continue;
    return fail(
        ErrorCode::unsupported,
        "besides the image \"{0}\" it takes \"{1}\" {2}{3}, which has no value; give it one in the "
        "description or the property, as in inputs=\"{1}=1\"",
        image.info.name, input.name, to_string(input.type), to_string(input.shape));
  }
  return image;
}

/// The ways from a source to a context, which differ in how much is already done.
class Loader {
 public:
  Loader(const ModelSource& source, const ModelDescription& description, const Backend& backend,
         const LoadingSettings& settings)
      : source_(source), description_(description), backend_(backend), settings_(settings) {}

  Result<LoadedModel> load() const {
    if (!settings_.context.enabled_graphs.empty()) {
      return fail(ErrorCode::invalid_config,
                  "a model is one graph, so it takes no enabled graphs; choose it with the setting "
                  "graph=NAME");
    }
    if (backend_.safety()) return load_prepared();
    if (source_.is_binary()) {
      const ModelSignature signature = QTIQNN_TRY(source_.inspect());
      QTIQNN_TRY(check_inputs(signature));
      if (!description_.outputs && backend_.is_embedded()) return load_binary(signature);
    }
    return load_portable();
  }

 private:
  /// These options are about the user's own file, and not about a copy.
  bool may_use_cache() const {
    const ContextOptions& options = settings_.context;
    return settings_.cache && !options.savable && !options.persistent_binary &&
           !options.validated_binary && options.compatibility != Compatibility::strict;
  }

  /// What the model declares is checked first, since loading it may take seconds.
  Status check_inputs(const ModelSignature& signature) const {
    if (!settings_.for_frames && !description_.input_size) return {};
    const auto find = [&] {
      return settings_.for_frames ? only_input(signature.inputs, description_)
                                  : find_image_input(signature.inputs, description_);
    };
    const ImageInput image = QTIQNN_TRY(about(source_.path(), find()));
    QTIQNN_TRY(
        about(source_.path(), shape_at(image, description_.input_size, settings_.batch_size)));
    return {};
  }

  /// Safety mode takes the user's binary as it is, and nothing but its own load may read that.
  Result<LoadedModel> load_prepared() const {
    LoadOptions load{.graph = description_.graph.value_or("")};
    const auto outputs =
        description_.outputs ? outputs_to_compute(description_) : std::vector<std::string>();
    if (source_.is_native()) load.outputs = outputs;
    Context context =
        QTIQNN_TRY(source_.load_whole(backend_, load, settings_.context, settings_.call));
    const Graph graph = QTIQNN_TRY(context.graph());
    if (!outputs.empty() && !std::ranges::equal(graph.outputs(), outputs, {}, &TensorInfo::name)) {
      return fail(ErrorCode::not_permitted,
                  "{}: in safety mode its outputs are fixed; choose them when compiling the model",
                  source_.path());
    }
    QTIQNN_TRY(check_inputs({.inputs = graph.inputs()}));
    return described(std::move(context), false);
  }

  /// As it is, if it is packed for this engine. If not, the cache saves packing it at every start.
  Result<LoadedModel> load_binary(const ModelSignature& signature) const {
    ContextOptions options = settings_.context;
    options.enabled_graphs = {signature.name};
    const std::string packing = QTIQNN_TRY(backend_.packing(options));
    if (may_use_cache() && std::ranges::count(signature.packed_for, packing) == 0) {
      return load_portable();
    }
    return described(QTIQNN_TRY(source_.load_whole(backend_, {}, options, settings_.call)), false);
  }

  Result<LoadedModel> load_portable() const {
    const std::optional<std::string> key = key_if_cached();
    // Only what we import is adapted, and a source's first bytes tell a DLC or a model library.
    const bool is_adapted = settings_.for_frames && !source_.is_native();
    if (auto cached = key ? from_cache(*key) : std::nullopt)
      return described(*std::move(cached), is_adapted);
    const ModelSignature signature = QTIQNN_TRY(source_.inspect());
    QTIQNN_TRY(check_inputs(signature));
    if (native_format::is_compiled(signature.format))
      return described(QTIQNN_TRY(build(signature, settings_.context)), false);
    if (key && settings_.cache->can_store() && QTIQNN_TRY(store(*key, signature))) {
      // Loaded again, so that the weights are held once, in pages that other processes share.
      if (auto cached = from_cache(*key)) return described(*std::move(cached), is_adapted);
    }
    return described(QTIQNN_TRY(build(signature, settings_.context)), is_adapted);
  }

  /// Nothing if the cache is no help.
  std::optional<std::string> key_if_cached() const {
    if (!may_use_cache() || (source_.is_native() && backend_.is_embedded())) return {};
    const Result<std::string> key = cache_key();
    return key ? std::optional(*key) : std::nullopt;
  }

  std::optional<Context> from_cache(const std::string& key) const {
    return settings_.cache->load(key, backend_, settings_.context, settings_.call);
  }

  /// Gives whether it could. It fails only if the model does.
  Result<bool> store(const std::string& key, const ModelSignature& signature) const {
    ContextOptions options = settings_.context;
    options.savable = true;
    options.defer_finalize = false;
    const Context context = QTIQNN_TRY(build(signature, options));
    // A file that changed meanwhile must not be filed under its old content.
    return key_if_cached() == key && settings_.cache->store(key, context, backend_);
  }

  Result<std::string> cache_key() const {
    Checksum key;
    key.add_field(QTIQNN_TRY(source_.digest(*settings_.cache)));
    key.add_field(backend_.name());
    key.add_field(QTIQNN_TRY(backend_.packing(settings_.context)));
    key.add_field(description_.graph.value_or(""));
    key.add_field(description_.input_size ? to_string(*description_.input_size) : "");
    key.add_field(description_.inputs ? to_string(*description_.inputs) : "");
    key.add_field(std::to_string(settings_.batch_size));
    key.add_field(settings_.for_frames ? "frames" : "");
    for (const OpPackage& package : backend_.op_packages())
      key.add_field(package.sha256() + package.provider());
    key.add_field("outputs");
    for (const std::string& output : description_.outputs.value_or(std::vector<std::string>()))
      key.add_field(output);
    return key.digest();
  }

  Result<Context> build(const ModelSignature& signature, ContextOptions options) const {
    if (native_format::includes(signature.format)) {
      LoadOptions load{.graph = signature.name};
      if (description_.outputs) load.outputs = outputs_to_compute(description_);
      return source_.load_whole(backend_, load, options, settings_.call);
    }
    const bool deferred = std::exchange(options.defer_finalize, false);
    Context context = QTIQNN_TRY(backend_.create_context(options));
    Model model = QTIQNN_TRY(source_.load(signature, description_, settings_.batch_size,
                                          {.op_packages = backend_.op_packages()}, settings_.call));
    model = QTIQNN_TRY(about(source_.path(), adapted(std::move(model))));
    QTIQNN_TRY(context.add_graph(std::move(model)));
    if (!deferred) QTIQNN_TRY(about(source_.path(), context.finalize({}, settings_.call)));
    return context;
  }

  Result<Model> adapted(Model model) const {
    if (description_.outputs)
      model = QTIQNN_TRY(model.with_outputs(outputs_to_compute(description_)));
    if (!settings_.for_frames) return model;
    const ImageInput image = QTIQNN_TRY(only_input(model.inputs(), description_));
    model = QTIQNN_TRY(model.with_quantized_input(image.info.name));
    if (image.channel_last || image.info.shape.size() != 4) return model;
    return model.with_channel_last_input(image.info.name);
  }

  /// A shape alone cannot always tell which axis has the channels, but `adapted` has put them last.
  Result<LoadedModel> described(Context context, bool is_adapted) const {
    Graph graph = QTIQNN_TRY(context.graph());
    const std::vector<TensorInfo> inputs = graph.inputs();
    std::optional<ImageInput> image;
    const auto unfed = std::ranges::find_if(
        inputs, [&](const TensorInfo& input) { return !is_fed(input, description_); });
    if (is_adapted && unfed->shape.size() == 4) {
      const Shape& shape = unfed->shape;
      image = {static_cast<std::size_t>(unfed - inputs.begin()),
               *unfed,
               true,
               shape[3],
               {shape[2], shape[1]}};
    } else if (const Result<ImageInput> found = find_image_input(inputs, description_)) {
      image = *found;
    }
    return LoadedModel{std::move(context), std::move(graph), std::move(image)};
  }

  const ModelSource& source_;
  const ModelDescription& description_;
  const Backend& backend_;
  const LoadingSettings& settings_;
};

}  // namespace

Result<LoadedModel> load_model(const ModelSource& source, const ModelDescription& description,
                               const Backend& backend, const LoadingSettings& settings) {
  return Loader(source, description, backend, settings).load();
}

}  // namespace qtiqnn
