#include "tools/sample_inputs.h"

#include <random>

#include "runtime/base/errors.h"
#include "tools/input_list.h"

namespace qtiqnn {
namespace {

/// Zero for wider integers, which are usually indices and must stay in range.
float largest_input(DataType type) {
  if (type == DataType::float32 || type == DataType::float16) return 1;
  return type == DataType::uint8 ? 255 : type == DataType::int8 ? 127 : 0;
}

Result<std::vector<Tensor>> seeded_inputs(const Graph& graph) {
  std::minstd_rand engine;
  std::uniform_real_distribution<float> fraction;
  std::vector<Tensor> inputs;
  for (const TensorInfo& info : graph.inputs()) {
    const Tensor numbers = QTIQNN_TRY(Tensor::allocate({.name = info.name, .shape = info.shape}));
    for (float& number : numbers.values<float>()) {
      number = fraction(engine) * largest_input(info.type);
    }
    Tensor input = QTIQNN_TRY(convert(numbers, info.type));
    inputs.push_back(std::move(input));
  }
  return inputs;
}

}  // namespace

Result<std::vector<Tensor>> sample_inputs(const Graph& graph, const std::string& list) {
  if (list.empty()) return seeded_inputs(graph);
  return QTIQNN_TRY(InputList::read(list, graph.inputs(), InputType::float32)).load(0);
}

}  // namespace qtiqnn
