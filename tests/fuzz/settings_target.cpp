#include <string>
#include <tuple>

#include "runtime/qnn/generator_config.h"
#include "runtime/qnn/settings.h"
#include "runtime/quantizer/quantizer.h"
#include "tests/fuzz/targets.h"
#include "tests/fuzz/trial.h"
#include "tests/support/onnx_writer.h"
#include "tests/support/results.h"

namespace qtiqnn::fuzz {
namespace {

Result<Model> small_classifier(const std::vector<std::string>& outputs,
                               const std::vector<std::string>& updatable) {
  static const std::string file = test::OnnxWriter()
                                      .input("x", {1, 2, 2, 2})
                                      .constant("w", {2, 2, 1, 1}, {1, -2, 0.5F, 3})
                                      .constant("b", {2}, {0.25F, -1})
                                      .constant("v", {2, 3}, {1, 2, 3, -4, 5, -6})
                                      .node("Conv", {"x", "w", "b"}, "sums")
                                      .node("Relu", {"sums"}, "map")
                                      .node("MatMul", {"map", "v"}, "y")
                                      .output("y", {1, 2, 2, 3})
                                      .bytes();
  LoadOptions options{.updatable = updatable, .outputs = outputs};
  if (!outputs.empty()) options.outputs.insert(options.outputs.begin(), "y");
  return Model::load(bytes_of(file), options);
}

Status quantize_with(std::string_view text) {
  static const Model model = test::must(small_classifier({}, {}));
  const quantizer::Options options{.overrides = QTIQNN_TRY(quantizer::parse_overrides(text)),
                                   .reimport = small_classifier,
                                   .threads = 1};
  const Tensor sample = QTIQNN_TRY(Tensor::allocate(model.inputs()[0]));
  Trial(text).fill(sample);
  const auto load = [&](std::size_t /*index*/) { return std::vector{sample}; };
  QTIQNN_TRY(quantizer::quantize(model, {.count = 1, .load = load}, options));
  return {};
}

Status configure_with(std::string_view text) {
  // Any other text would be taken for a path.
  if (!text.starts_with('{')) return fail(ErrorCode::invalid_config, "it is no object");
  const Log log([](LogLevel /*level*/, std::string_view /*message*/) {}, LogLevel::debug);
  qnn::Settings settings;
  QTIQNN_TRY(qnn::read_generator_config(std::string(text), log, settings));
  std::ignore = settings.for_graph("main");
  std::ignore = settings.compiled_with();
  return {};
}

}  // namespace

void run_settings(std::string_view input) {
  const bool is_overrides = input.find("_encodings") != std::string_view::npos;
  if (is_overrides ? quantize_with(input) : configure_with(input)) count_completion();
}

}  // namespace qtiqnn::fuzz
