#include "tools/model_arguments.h"

#include <cstdio>

#include "models/description_file.h"
#include "models/label_file.h"
#include "models/plain_text.h"
#include "runtime/base/errors.h"
#include "tools/printing.h"

namespace qtiqnn {
namespace {

/// A context binary or a hub's network has no named tensors but its inputs and outputs.
bool names_its_tensors(const ModelSignature& signature) {
  return signature.format != "qctx" && signature.format != "safetensors";
}

/// Empty for all that the model declares.
std::vector<std::string> outputs_for(const ModelSignature& signature,
                                     const ModelDescription& description,
                                     const ImportSettings& settings) {
  if (settings.layer_outputs) return {};
  std::vector<std::string> names;
  if (description.outputs) {
    names = outputs_to_compute(description);
  } else if (!settings.further_outputs.empty()) {
    for (const TensorInfo& output : signature.outputs) names.push_back(output.name);
  }
  names.insert(names.end(), settings.further_outputs.begin(), settings.further_outputs.end());
  return names;
}

}  // namespace

// An error is the command's last word anyway.
void log_to_terminal(LogLevel level, std::string_view message) {
  if (level == LogLevel::error) return;
  // fmt::print would throw into the runtime's threads if standard error is full.
  std::fprintf(stderr, "qtiqnn: %s%s\n", level == LogLevel::warning ? "warning: " : "",
               printable(message).c_str());
}

Result<ModelNotes> notes_for(std::string version, const ModelDescription& description) {
  ModelNotes notes{std::move(version), description_text(description),
                   description.labels.value_or(std::vector<std::string>())};
  if (description.labels_file) notes.labels = QTIQNN_TRY(read_label_file(*description.labels_file));
  return notes;
}

Result<ModelSource> ModelArguments::source() const {
  return QTIQNN_TRY(ModelSource::resolve(model, model_info, graph))
      .with_system_library(backend.options.system_library);
}

ModelDescription ModelArguments::description(const ModelSource& source) const {
  return with_fallback(settings, *source.description());
}

Status ModelArguments::assign(const std::function<Status(const Assignment&)>& attempt) const {
  const std::string passed_over = QTIQNN_TRY(assign_model(
      QTIQNN_TRY(source()), backend, {.threads = threads, .precision = precision}, attempt));
  if (backend.options.log_level < LogLevel::info || passed_over.empty()) return {};
  for (const std::string_view line : split_at(passed_over, '\n'))
    log_to_terminal(LogLevel::info, fmt::format("passed over {}", line));
  return {};
}

Result<LoadedModel> make_ready(const Assignment& assignment, const ModelArguments& arguments) {
  return load_model(assignment.source, arguments.description(assignment.source), assignment.backend,
                    {.context = assignment.context});
}

Result<Model> import_graph(const ModelSource& source, const ModelArguments& arguments,
                           const Backend& backend, const ImportSettings& settings) {
  ModelDescription description = arguments.description(source);
  ModelSignature signature = QTIQNN_TRY(source.inspect());
  const std::vector<std::string> outputs = outputs_for(signature, description, settings);
  const bool has_names = names_its_tensors(signature);
  LoadOptions options{.updatable = settings.updatable,
                      .layer_outputs = settings.layer_outputs && has_names,
                      .op_packages = backend.op_packages()};
  // A description only selects among the declared outputs, as it does for the element.
  const bool cuts = arguments.settings.outputs || !settings.further_outputs.empty();
  if (cuts && has_names) options.outputs = outputs;
  options.input_shapes =
      QTIQNN_TRY(about(source.path(), arguments.boundary.fix_shapes(signature.inputs)));
  if (const Result<ImageInput> image = find_image_input(signature.inputs, description);
      image && options.input_shapes.contains(image->info.name)) {
    description.input_size = arguments.settings.input_size;
  }

  Model model = QTIQNN_TRY(source.load(signature, description, 0, options, settings.call));
  if (settings.layer_outputs && !has_names)
    model = QTIQNN_TRY(about(source.path(), model.with_layer_outputs()));
  if (options.outputs != outputs)
    model = QTIQNN_TRY(about(source.path(), model.with_outputs(outputs)));
  model = QTIQNN_TRY(about(source.path(), arguments.boundary.set_layouts(model, signature.format)));
  if (!settings.for_saving) return model;
  return model.with_notes(QTIQNN_TRY(notes_for(model.notes().version, description)));
}

Result<std::vector<Model>> import_graphs(const ModelSource& source, const ModelArguments& arguments,
                                         const Backend& backend, const ImportSettings& settings) {
  std::vector<ModelSource> sources{source};
  if (source.is_binary() && !source.description()->graph) {
    sources.clear();
    for (const ModelSignature& graph : QTIQNN_TRY(source.inspect_all())) {
      ModelSource one = QTIQNN_TRY(
          QTIQNN_TRY(ModelSource::resolve(arguments.model, arguments.model_info, graph.name))
              .for_backend(backend));
      sources.push_back(std::move(one));
    }
  }
  std::vector<Model> models;
  for (const ModelSource& each : sources) {
    Model model = QTIQNN_TRY(import_graph(each, arguments, backend, settings));
    models.push_back(std::move(model));
  }
  return models;
}

}  // namespace qtiqnn
