#include "tests/fuzz/trial.h"

#include <algorithm>
#include <tuple>

#include "runtime/base/checksum.h"
#include "runtime/base/internals.h"
#include "runtime/graph/graph_source.h"
#include "runtime/qnn/translate/translate.h"
#include "runtime/quantizer/quantizer.h"
#include "tests/fuzz/targets.h"
#include "tests/support/results.h"

namespace qtiqnn::fuzz {
namespace {

std::uint32_t seed_of(std::string_view input) {
  Checksum checksum;
  checksum.add(bytes_of(input));
  return static_cast<std::uint32_t>(checksum.value());
}

}  // namespace

const Backend& cpu_backend() {
  static const Backend backend = test::must(Backend::open("cpu"));
  return backend;
}

Trial::Trial(std::string_view input) : random_(seed_of(input)) {}

ContextOptions Trial::context_options() {
  static const std::vector<InstructionSet> sets = supported_instruction_sets();
  return {.threads = 1,
          .instruction_set = sets[random_() % sets.size()],
          .precision = one_in(8) ? Precision::fast : Precision::full};
}

void Trial::fill(const Tensor& tensor) {
  const auto fill_with = [&]<typename T>(T lowest, unsigned steps, T step) {
    for (T& value : tensor.values<T>()) value = lowest + static_cast<T>(random_() % steps) * step;
  };
  const DataType type = tensor.info().type;
  const bool is_tame = !one_in(4);
  if (type == DataType::boolean) {
    fill_with(std::uint8_t{0}, 2, std::uint8_t{1});
  } else if (is_tame && type == DataType::float32) {
    fill_with(-2.0F, 64, 0.0625F);
  } else if (is_tame && type == DataType::int32) {
    fill_with(std::int32_t{0}, 2, std::int32_t{1});
  } else if (is_tame && type == DataType::int64) {
    fill_with(std::int64_t{0}, 2, std::int64_t{1});
  } else {
    // The bytes of which infinities and the ends of the integers are made.
    constexpr std::uint8_t extremes[] = {0, 0, 0x7F, 0x80, 0xFF, 0xFF};
    for (std::uint8_t& byte : tensor.values<std::uint8_t>())
      byte = one_in(4) ? random_() >> 8 : extremes[random_() % std::size(extremes)];
  }
}

void Trial::execute(const Context& context) {
  for (const Graph& graph : context.graphs()) {
    const Result<std::vector<Tensor>> inputs = graph.allocate_inputs();
    const Result<std::vector<Tensor>> outputs = graph.allocate_outputs();
    if (!inputs || !outputs) continue;
    for (const Tensor& input : *inputs) fill(input);
    if (graph.execute(*inputs, *outputs)) count_completion();
  }
}

void Trial::translate(Model model) {
  const auto load = [&](std::size_t /*index*/) -> Result<std::vector<Tensor>> {
    std::vector<Tensor> inputs;
    for (const TensorInfo& info : model.inputs()) {
      Tensor input = QTIQNN_TRY(Tensor::allocate(info));
      fill(inputs.emplace_back(std::move(input)));
    }
    return inputs;
  };
  if (one_in(4)) {
    const quantizer::Scheme scheme{
        .activation_bits = one_in(2) ? 8 : 16, .equalize = one_in(2), .correct_biases = one_in(2)};
    const auto quantized = quantizer::quantize(model, {1, load}, {.scheme = scheme, .threads = 1});
    if (quantized) model = quantized->model;
  }
  // The first has no floats, and the last no fixed point.
  constexpr qnn::Dialect dialects[] = {
      {qnn::abi::BackendId::htp, 68}, {qnn::abi::BackendId::htp, 73}, {qnn::abi::BackendId::gpu}};
  std::ignore =
      qnn::translate(Internals::state(model)->form, dialects[random_() % std::size(dialects)]);
}

}  // namespace qtiqnn::fuzz
