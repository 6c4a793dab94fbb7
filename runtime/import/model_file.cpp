#include "runtime/import/model_file.h"

#include "runtime/base/errors.h"
#include "runtime/base/failed_download.h"
#include "runtime/binary/context_file.h"
#include "runtime/import/file_kind.h"
#include "runtime/import/native_format.h"
#include "runtime/import/onnx/importer.h"
#include "runtime/import/onnx/node_order.h"
#include "runtime/import/onnx/proto.h"
#include "runtime/import/onnx/signature.h"
#include "runtime/import/tflite/importer.h"
#include "runtime/rewrite/simplify.h"

namespace qtiqnn {
namespace {

using binary::ByteSource;
using binary::ContextFile;

/// The model refers to `content`.
Result<onnx::ModelProto> parse_onnx(std::string_view content) {
  if (content.empty()) return fail(ErrorCode::invalid_model, "the file is empty");
  Result<onnx::ModelProto> model = onnx::parse_model(content);
  if (model) return model;
  QTIQNN_TRY(check_download(content));
  constexpr std::string_view unknown = "not an ONNX model, a TFLite model or a context binary";
  if (const auto kind = guess_file_kind(content)) {
    return fail(ErrorCode::invalid_model, "{}: it seems to be {}", unknown, *kind);
  }
  if (onnx::starts_like_model(content)) return model;
  return fail(ErrorCode::invalid_model, "{}", unknown);
}

Result<std::vector<ModelSignature>> inspect(const ByteSource& source) {
  if (starts_as(binary::context_file_kind, source)) {
    const ContextFile file = QTIQNN_TRY(ContextFile::open(source));
    return file.graphs();
  }
  const SharedBytes content = QTIQNN_TRY(source.read(0, source.size()));
  if (starts_as_tflite(as_text(content.bytes))) return tflite::inspect_model(content.bytes);
  const onnx::ModelProto model = QTIQNN_TRY(parse_onnx(as_text(content.bytes)));
  ModelSignature signature = QTIQNN_TRY(onnx::signature_of(model));
  if (onnx::is_compiled(model)) signature.format = native_format::ep_context;
  return std::vector{signature};
}

Result<GraphSource> import_binary(const ByteSource& source, const LoadOptions& options,
                                  const Watch& watch) {
  QTIQNN_TRY(check_options_for_binary(options));
  const ContextFile file = QTIQNN_TRY(ContextFile::open(source));
  const std::size_t index = QTIQNN_TRY(file.index_of(options.graph));
  return file.read_source(index, true, options.op_packages, watch);
}

Result<GraphSource> import_onnx(std::string_view content, const std::string& path,
                                const LoadOptions& options, const Watch& watch) {
  onnx::ModelProto model = QTIQNN_TRY(parse_onnx(content));
  if (onnx::is_compiled(model)) return native_format::refusal(native_format::ep_context);
  if (!options.outputs.empty()) QTIQNN_TRY(onnx::cut_at(model.graph, options.outputs));
  if (!options.graph.empty() && options.graph != onnx::graph_name(model)) {
    return fail(ErrorCode::not_found, R"(it has no graph "{}", only "{}")", options.graph,
                onnx::graph_name(model));
  }
  GraphSource imported{.form = QTIQNN_TRY(onnx::import_model(model, path, options, watch)),
                       .notes = {.version = onnx::version_of(model)}};
  for (const auto& [key, value] : model.metadata) imported.metadata.emplace(key, value);
  return imported;
}

/// The file's bytes are gone by the time that this returns.
Result<GraphSource> translate(const ByteSource& source, const LoadOptions& options,
                              const Watch& watch) {
  const SharedBytes content = QTIQNN_TRY(source.read(0, source.size()));
  const std::string_view text = as_text(content.bytes);
  if (starts_as_tflite(text)) return tflite::import_model(content.bytes, options, watch);
  return import_onnx(text, source.path(), options, watch);
}

Result<GraphSource> import(const ByteSource& source, const LoadOptions& options,
                           const Watch& watch) {
  if (starts_as(binary::context_file_kind, source)) return import_binary(source, options, watch);
  if (const std::string_view format = native_format::of(source); !format.empty())
    return native_format::refusal(format);
  const PageRecycling recycling;
  GraphSource imported = QTIQNN_TRY(translate(source, options, watch));
  return settle(std::move(imported), watch);
}

}  // namespace

Result<std::vector<ModelSignature>> inspect_model_file(const ByteSource& source) {
  return source.named(catching_allocation_failure([&] { return inspect(source); }));
}

Result<GraphSource> import_model_file(const ByteSource& source, const LoadOptions& options,
                                      const Watch& watch) {
  return source.named(catching_allocation_failure([&] { return import(source, options, watch); }));
}

Status check_options_for_binary(const LoadOptions& options) {
  if (options.input_shapes.empty() && options.updatable.empty() && !options.layer_outputs &&
      options.outputs.empty()) {
    return {};
  }
  return fail(ErrorCode::invalid_config,
              "a context binary's shapes, updatable tensors and outputs are fixed; set them when "
              "compiling the model");
}

}  // namespace qtiqnn
