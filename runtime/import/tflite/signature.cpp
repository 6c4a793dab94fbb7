#include "runtime/import/tflite/signature.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "runtime/base/errors.h"
#include "runtime/base/limits.h"
#include "runtime/import/tflite/tensor_decoder.h"
#include "runtime/import/tflite/zip_archive.h"

namespace qtiqnn::tflite {
namespace {

// The fields of a tensor's metadata.
enum : Field { process_units = 4, associated_files = 6 };

Result<std::vector<TensorInfo>> describe_all(const Subgraph& graph, const Integers& indices) {
  if (indices.size() > limits::most_named_parts) {
    return fail(ErrorCode::unsupported, "the graph has more than {} inputs or outputs",
                limits::most_named_parts);
  }
  std::vector<TensorInfo> infos;
  for (const std::int64_t index : indices) {
    TensorInfo info = QTIQNN_TRY(describe(graph.tensors[index]));
    infos.push_back(std::move(info));
  }
  return infos;
}

bool takes_real_pixels(const TensorInfo& input) {
  const bool is_float = input.type == DataType::float32 || input.type == DataType::float16;
  return input.shape.size() >= 3 && (is_float || input.quantization);
}

bool is_per_channel(const std::vector<float>& values) {
  return (values.size() == 1 || values.size() == 3) &&
         std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

/// As the text of a description, or empty.
std::string read_normalization(const FlatTable& input) {
  enum : Field { options_type, options };
  enum : Field { mean, deviation };
  constexpr int normalization = 1;
  for (const FlatTable& unit : input.tables(process_units)) {
    if (unit.choice(options_type) != normalization) continue;
    const std::vector<float> means = unit.table(options).numbers<float>(mean);
    const std::vector<float> deviations = unit.table(options).numbers<float>(deviation);
    if (is_per_channel(means) && is_per_channel(deviations) &&
        std::ranges::count(deviations, 0.0F) == 0) {
      return fmt::format("[qtiqnn]\npixel-mean={}\npixel-std={}\n", fmt::join(means, ","),
                         fmt::join(deviations, ","));
    }
  }
  return {};
}

/// The first is the default, and any others are its translations. Empty if there is none.
std::string_view label_file_name(const std::vector<FlatTable>& outputs) {
  enum : Field { name, type = 2 };
  enum { labels_of_axis = 2, labels_of_values };
  for (const FlatTable& output : outputs) {
    for (const FlatTable& file : output.tables(associated_files)) {
      const int kind = file.choice(type);
      if (kind == labels_of_axis || kind == labels_of_values) return file.text(name);
    }
  }
  return {};
}

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    lines.emplace_back(line.substr(0, line.find_last_not_of(" \t\r") + 1));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

void add_graph_metadata(const FlatTable& graph, Bytes file, ModelSignature& signature) {
  enum : Field { input_metadata = 2, output_metadata };
  const std::vector<FlatTable> inputs = graph.tables(input_metadata);
  const std::size_t image =
      std::ranges::find_if(signature.inputs, takes_real_pixels) - signature.inputs.begin();
  if (image < std::min(inputs.size(), signature.inputs.size())) {
    signature.notes.description = read_normalization(inputs[image]);
  }

  const std::string_view name = label_file_name(graph.tables(output_metadata));
  if (name.empty()) return;
  // A tool that rewrites a model drops the archive, and the model is of use without it.
  const Result<std::string_view> labels = find_archived_file(as_text(file), name);
  if (!labels) {
    signature.metadata["unread_labels"] = labels.error().message;
  } else if (std::ranges::count(*labels, '\n') > limits::most_labels) {
    signature.metadata["unread_labels"] =
        fmt::format("{} has more than {} lines", name, limits::most_labels);
  } else {
    signature.notes.labels = lines_of(*labels);
  }
}

Status add_metadata(const ModelRecord& model, std::size_t subgraph, ModelSignature& signature) {
  enum : Field { name, description, version, subgraphs, author, license };
  const auto found = model.metadata.find("TFLITE_METADATA");
  if (found == model.metadata.end()) return {};
  const FlatTable root = FlatTable::root(found->second);
  const std::pair<const char*, Field> texts[] = {
      {"name", name}, {"description", description}, {"author", author}, {"license", license}};
  for (const auto& [key, field] : texts) {
    if (!root.text(field).empty()) signature.metadata[key] = root.text(field);
  }
  signature.notes.version = root.text(version);
  const std::vector<FlatTable> graphs = root.tables(subgraphs);
  if (subgraph < graphs.size()) add_graph_metadata(graphs[subgraph], model.file, signature);
  if (!root.is_damaged()) return {};
  return fail(ErrorCode::invalid_model, "the TFLite model's metadata is damaged");
}

}  // namespace

Result<ModelSignature> signature_of(const ModelRecord& model, std::size_t subgraph) {
  const Subgraph& graph = model.subgraphs[subgraph];
  ModelSignature signature{
      .format = "tflite", .version = fmt::format("schema {}", model.version), .name = graph.name};
  if (!model.description.empty()) signature.version += fmt::format(", {}", model.description);
  signature.inputs = QTIQNN_TRY(describe_all(graph, graph.inputs));
  signature.outputs = QTIQNN_TRY(describe_all(graph, graph.outputs));
  QTIQNN_TRY(add_metadata(model, subgraph, signature));
  return signature;
}

}  // namespace qtiqnn::tflite
