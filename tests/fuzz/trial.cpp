#include "tests/fuzz/trial.h"

#include <algorithm>

#include "runtime/base/checksum.h"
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

}  // namespace qtiqnn::fuzz
