#include <qtiqnn/model.h>

#include "runtime/base/errors.h"
#include "runtime/base/internals.h"
#include "runtime/core/call.h"
#include "runtime/import/model_file.h"
#include "runtime/import/native_format.h"
#include "runtime/qnn/native_model.h"
#include "runtime/rewrite/boundary.h"
#include "runtime/rewrite/quantized_inputs.h"
#include "runtime/rewrite/simplify.h"

namespace qtiqnn {
namespace {

using binary::ByteSource;

Model model_of(GraphSource source) {
  return Internals::make<Model>(std::make_shared<const GraphSource>(std::move(source)));
}

Result<Model> load_from(const ByteSource& source, const LoadOptions& options,
                        const CallOptions& call) {
  const auto start = Watch::Clock::now();
  const Call begun = QTIQNN_TRY(Call::begin(call));
  Model model = model_of(QTIQNN_TRY(import_model_file(source, options, begun.watch())));
  begun.record(EventKind::load, source.path().empty() ? model.name() : source.path(), start);
  return model;
}

Result<std::vector<ModelSignature>> inspect_any(const ByteSource& source,
                                                const std::string& system_library) {
  if (native_format::of(source).empty()) {
    Result<std::vector<ModelSignature>> graphs = inspect_model_file(source);
    // Without Qualcomm's library, the wrapper of a compiled model still tells much.
    if (!graphs || graphs->front().format != native_format::ep_context ||
        !qnn::SystemLibrary::open(system_library)) {
      return graphs;
    }
  }
  return source.named(catching_allocation_failure([&]() -> Result<std::vector<ModelSignature>> {
    return QTIQNN_TRY(qnn::NativeModel::read(source, {}, system_library, nullptr)).signatures();
  }));
}

/// `source` with the form that `rewrite` gives.
template <typename Rewrite, typename... Arguments>
Result<Model> rewritten(const GraphSource& source, const Rewrite& rewrite,
                        const Arguments&... arguments) {
  return catching_allocation_failure([&]() -> Result<Model> {
    GraphSource changed{QTIQNN_TRY(rewrite(source.form, arguments...)), source.output_layers,
                        source.metadata, source.notes};
    return model_of(QTIQNN_TRY(settle(std::move(changed))));
  });
}

}  // namespace

Result<std::vector<ModelSignature>> Model::inspect(const std::string& path,
                                                   const std::string& system_library) {
  return inspect_any(QTIQNN_TRY(ByteSource::reading(path)), system_library);
}

Result<std::vector<ModelSignature>> Model::inspect(std::span<const std::byte> content,
                                                   const std::string& system_library) {
  return inspect_any(ByteSource::in_place(content, nullptr), system_library);
}

Result<Model> Model::load(const std::string& path, const LoadOptions& options,
                          const CallOptions& call) {
  return load_from(QTIQNN_TRY(ByteSource::reading(path)), options, call);
}

Result<Model> Model::load(std::span<const std::byte> content, const LoadOptions& options,
                          const CallOptions& call) {
  return load_from(ByteSource::copying(content), options, call);
}

const std::string& Model::name() const {
  return state_->form.name();
}

std::vector<TensorInfo> Model::inputs() const {
  return state_->form.input_infos();
}

std::vector<TensorInfo> Model::outputs() const {
  return state_->form.output_infos();
}

const ModelNotes& Model::notes() const {
  return state_->notes;
}

Model Model::with_name(std::string name) const {
  GraphSource source = *state_;
  source.form.rename(std::move(name));
  return model_of(std::move(source));
}

Model Model::with_notes(ModelNotes notes) const {
  GraphSource source = *state_;
  source.notes = std::move(notes);
  return model_of(std::move(source));
}

Result<Model> Model::with_outputs(const std::vector<std::string>& names) const {
  return rewritten(*state_, select_outputs, names);
}

Result<Model> Model::with_layer_outputs() const {
  return rewritten(*state_, expose_layers);
}

Result<Model> Model::with_channel_last_input(const std::string& name) const {
  return rewritten(*state_, move_input_channels, name, ChannelAxis::last);
}

Result<Model> Model::with_channel_first_input(const std::string& name) const {
  return rewritten(*state_, move_input_channels, name, ChannelAxis::first);
}

Result<Model> Model::with_channel_last_output(const std::string& name) const {
  return rewritten(*state_, move_output_channels, name, ChannelAxis::last);
}

Result<Model> Model::with_channel_first_output(const std::string& name) const {
  return rewritten(*state_, move_output_channels, name, ChannelAxis::first);
}

Result<Model> Model::with_quantized_input(const std::string& name) const {
  return rewritten(*state_, make_input_quantized, name);
}

}  // namespace qtiqnn
