#include <algorithm>
#include <cstdint>
#include <sstream>
#include <string>

#include "models/description_file.h"
#include "models/loaded_model.h"
#include "runtime/import/native_format.h"
#include "tests/fuzz/parts.h"
#include "tests/fuzz/targets.h"
#include "tests/fuzz/trial.h"
#include "tests/support/onnx_writer.h"
#include "tests/support/temporary_folder.h"
#include "vision/conversion_choice.h"
#include "vision/described_decoder.h"
#include "vision/further_inputs.h"

namespace qtiqnn::fuzz {
namespace {

Reporter silence() {
  return {[](const std::string&) {}, [](const Error&) {}};
}

void decode(const ModelDescription& description, const OutputSignature& signature,
            std::span<const Tensor> outputs) {
  Result<DescribedDecoder> decoder = DescribedDecoder::create(
      "model", std::make_shared<ModelDescription>(description), signature, {}, silence());
  const FrameMapping mapping{
      {1.0 / signature.input_width, 0, 0, 0, 1.0 / signature.input_height, 0}, 640, 480};
  if (decoder && decoder->decode("stage", outputs, mapping, {})) count_completion();
}

/// As the element does, or else as `qtiqnn run` does.
Result<LoadedModel> load(const ModelSource& source, const ModelDescription& description,
                         bool for_frames, Trial& trial) {
  return load_model(source, description, cpu_backend(),
                    {.for_frames = for_frames, .context = trial.context_options()});
}

std::vector<TensorInfo> outputs_listed_in(std::string_view text) {
  std::vector<TensorInfo> outputs;
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    TensorInfo info;
    int type = 0;
    words >> info.name >> type;
    info.type = static_cast<DataType>(type);
    for (std::int64_t size = 0; words >> size;) info.shape.push_back(size);
    if (info.type == DataType::uint8) info.quantization = {{1.0F / 64}, {16}};
    outputs.push_back(std::move(info));
  }
  return outputs;
}

}  // namespace

void run_model(std::string_view input) {
  // Those go to Qualcomm's libraries, and not to a parser of ours.
  if (!native_format::of_memory(bytes_of(input)).empty()) return;
  Trial trial(input);
  const Result<ModelSource> source = ModelSource::in_memory(bytes_of(input));
  if (!source) return;
  Result<LoadedModel> model = load(*source, *source->description(), trial.one_in(4), trial);
  if (!model) model = load(*source, {}, false, trial);
  if (!model) return;
  trial.execute(model->context);
  if (!trial.one_in(2)) return;
  if (const Result<Model> imported = Model::load(bytes_of(input))) trial.translate(*imported);
}

void run_hub_folder(std::string_view input) {
  static const test::TemporaryFolder folder;
  const auto [config, preprocessor, header, data] = parts_of<4>(input);
  const std::uint64_t size = header.size();
  const std::string_view start(reinterpret_cast<const char*>(&size), size > 0 ? sizeof size : 0);
  folder.write("config.json", config);
  folder.write("preprocessor_config.json", preprocessor);
  folder.write("model.safetensors", std::string(start).append(header).append(data));

  Trial trial(input);
  const Result<ModelSource> source = ModelSource::resolve(folder.path());
  if (!source) return;
  const Result<LoadedModel> model = load(*source, {.input_size = InputSize{9, 7}}, true, trial);
  if (model) trial.execute(model->context);
}

void run_description(std::string_view input) {
  static const test::TemporaryFolder folder;
  [[maybe_unused]] static const std::string files[] = {
      folder.write("labels.txt", "cat\ndog\n"),
      folder.write("model.onnx", test::OnnxWriter()
                                     .input("image", {1, 3, free_dimension, free_dimension})
                                     .input("state", {1, 2})
                                     .constant("rows", {1, 1, 6}, {1, 1, 5, 5, 0.9F, 1})
                                     .node("Relu", {"image"}, "map")
                                     .node("Sigmoid", {"state"}, "scores")
                                     .node("Identity", {"rows"}, "boxes")
                                     .output("map", {1, 3, free_dimension, free_dimension})
                                     .output("scores", {1, 2})
                                     .output("boxes", {1, 1, 6})
                                     .bytes())};
  const auto [text, metadata] = parts_of<2>(input);
  folder.write(folder_description_name, text);
  folder.write("metadata.json", metadata);

  Trial trial(input);
  const Result<ModelSource> source = ModelSource::resolve(folder.path());
  if (!source) return;
  const ModelDescription& description = *source->description();
  description_text(description);
  const Result<LoadedModel> model = load(*source, description, true, trial);
  if (!model || !model->image) return;
  const Graph& graph = model->graph;
  const std::vector<TensorInfo> results = result_infos(description, graph);
  choose_conversion(description, *model->image, results, false, silence());
  Result<FurtherInputs> further = FurtherInputs::create(description, graph, *model->image);
  const Result<std::vector<Tensor>> inputs = graph.allocate_inputs();
  Result<std::vector<Tensor>> outputs = graph.allocate_outputs();
  if (!further || !inputs || !outputs) return;
  trial.fill((*inputs)[model->image->index]);
  if (!further->write(*inputs, 0, {640, 480}) || !graph.execute(*inputs, *outputs)) return;
  std::erase_if(*outputs, [&](const Tensor& output) {
    return std::ranges::count(results, output.info().name, &TensorInfo::name) == 0;
  });
  decode(description, signature_for(*model->image, results), *outputs);
}

void run_decoder(std::string_view input) {
  const auto [text, listed, data] = parts_of<3>(input);
  const Result<DescriptionFile> file = parse_description(text, "description");
  if (!file || file->description.labels_file) return;
  const InputSize size = file->description.input_size.value_or(InputSize{64, 64});
  const OutputSignature signature{outputs_listed_in(listed), static_cast<std::int32_t>(size.width),
                                  static_cast<std::int32_t>(size.height)};
  Trial trial(input);
  std::vector<Tensor> outputs;
  std::span<const std::byte> rest = bytes_of(data);
  for (const TensorInfo& info : signature.outputs) {
    const Result<Tensor> tensor = Tensor::allocate(info);
    if (!tensor) return;
    trial.fill(*tensor);
    if (info.type != DataType::boolean) {
      const std::size_t given = std::min(rest.size(), tensor->bytes().size());
      std::ranges::copy(rest.first(given), tensor->bytes().begin());
      rest = rest.subspan(given);
    }
    outputs.push_back(*tensor);
  }
  decode(file->description, signature, outputs);
}

}  // namespace qtiqnn::fuzz
