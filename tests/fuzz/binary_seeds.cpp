// Writes the seeds that only the runtime can: fuzz-binary-seeds FOLDER. Each model in FOLDER/onnx
// and FOLDER/tflite becomes a context binary in FOLDER/qctx, and sections go to FOLDER/section.

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include "runtime/base/shared_bytes.h"
#include "runtime/binary/safety_record.h"
#include "tests/fuzz/trial.h"
#include "tests/fuzz/updatable_context.h"
#include "tests/support/results.h"

namespace {

namespace fs = std::filesystem;
using namespace qtiqnn;
using test::must;

void write_seed(const fs::path& path, const std::vector<std::byte>& content) {
  fs::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << as_text(content);
}

std::vector<std::byte> portable_binary(const Context& context) {
  return must(context.binary({.targets = std::vector<InstructionSet>()}));
}

void write_sections(const fs::path& folder) {
  Context context = fuzz::updatable_context({});
  write_seed(folder / "qctx/updatable", portable_binary(context));
  write_seed(folder / "qctx/packed", must(context.binary()));

  const auto zeros = [](DataType type, Shape shape) {
    return must(Tensor::allocate({.type = type, .shape = std::move(shape)}));
  };
  const Tensor answer = zeros(DataType::float32, {2});
  const binary::SafetyRecord record{"graph", {{{.type = "Relu"}}}, {answer}, {answer}, 0.5};
  write_seed(folder / "qctx/record", must(binary::safety_file({}, {record})));

  must(must(context.graph("bytes"))
           .update_tensors({{"w", zeros(DataType::int8, {3, 3, 4, 2}), {{{3, 4}, {0, 1}, 3}}},
                            {"x", {}, Quantization{{0.125}, {128}}},
                            {"y", {}, Quantization{{0.004F}, {0}}}}));
  must(must(context.graph("floats")).update_tensors({{"picks", zeros(DataType::int64, {3})}}));
  must(context.update_tensors({{"shared", zeros(DataType::float32, {2, 2})}}));
  must(context.finalize());
  for (const SectionKind kind :
       {SectionKind::updatable, SectionKind::weights, SectionKind::quantization}) {
    write_seed(folder / "section" / std::to_string(static_cast<int>(kind)),
               must(context.section(kind)));
  }
}

Result<std::vector<Tensor>> noise_for(const Graph& graph) {
  std::vector<Tensor> inputs = QTIQNN_TRY(graph.allocate_inputs());
  for (fuzz::Trial trial(graph.name()); const Tensor& input : inputs) trial.fill(input);
  return inputs;
}

/// The first model of each kind is also prepared for safety mode.
void write_binaries(const fs::path& model, const fs::path& seed) {
  const Result<Context> context =
      fuzz::cpu_backend().load(model, {}, {.threads = 1, .savable = true});
  if (!context) return;
  write_seed(seed, portable_binary(*context));
  if (!model.native().ends_with("_0")) return;
  if (const auto prepared = context->binary({.known_answers = KnownAnswerOptions{noise_for}}))
    write_seed(seed.native() + "-safety", *prepared);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    fmt::print(stderr, "usage: {} FOLDER\n", argv[0]);
    return 2;
  }
  const fs::path folder = argv[1];
  write_sections(folder);
  for (const char* format : {"onnx", "tflite"}) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder / format)) {
      const std::string name = entry.path().filename();
      write_binaries(entry.path(), folder / "qctx" / fmt::format("{}-{}", format, name));
    }
  }
}
