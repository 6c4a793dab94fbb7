#include "runtime/reference/reference.h"

#include <algorithm>
#include <memory>

#include "runtime/base/aligned_memory.h"
#include "runtime/base/errors.h"
#include "runtime/base/limits.h"
#include "runtime/graph/operator_list.h"
#include "runtime/graph/operators/custom.h"
#include "runtime/graph/operators/integer.h"
#include "runtime/reference/make_kernel.h"

namespace qtiqnn::reference {
namespace {

using IntegerOperators =
    OperatorList<ops::Integer<ops::Binary>, ops::Integer<ops::Conv2d>, ops::Integer<ops::MatMul>,
                 ops::Integer<ops::Pool2d>, ops::Integer<ops::Resize>, ops::Integer<ops::Softmax>,
                 ops::Integer<ops::TransposeConv2d>, ops::Lookup>;

template <typename... Ops>
Kernel find_kernel(OperatorList<Ops...> /*list*/, const Operator& op, InputInfos inputs,
                   InputInfos outputs) {
  Kernel kernel;
  const auto try_as = [&](const auto* typed) {
    if (typed != nullptr) kernel = make_kernel(*typed, inputs, outputs);
  };
  (try_as(op.as<Ops>()), ...);
  try_as(op.as<ops::Custom>());
  return kernel;
}

bool is_empty(const TensorInfo& info) {
  return element_count(info.shape) == 0;
}

}  // namespace

Result<Kernel> prepare(const Operator& op, InputInfos inputs, InputInfos outputs) {
  // This spares each kernel the null pointers and zero divisors of empty outputs.
  if (std::ranges::all_of(outputs, is_empty)) return infallible([](const Operands&) {});
  return catching_allocation_failure([&]() -> Result<Kernel> {
    Kernel kernel = find_kernel(AllOperators{}, op, inputs, outputs);
    if (!kernel.run) kernel = find_kernel(IntegerOperators{}, op, inputs, outputs);
    if (!kernel.run) return fail(ErrorCode::unsupported, "{} is not registered", op.name());
    return kernel;
  });
}

Result<std::vector<Tensor>> evaluate(const Operator& op, std::span<const Tensor> inputs) {
  std::vector<TensorInfo> input_infos;
  std::vector<const std::byte*> sources;
  for (const Tensor& tensor : inputs) {
    input_infos.push_back(tensor.info());
    sources.push_back(tensor.bytes().data());
  }
  const std::vector<TensorInfo> output_infos = QTIQNN_TRY(op.infer(input_infos));

  std::vector<Tensor> outputs;
  if (op.as<ops::Reshape>() != nullptr) {
    const auto owner = std::make_shared<Tensor>(inputs[0]);
    outputs.push_back(QTIQNN_TRY(Tensor::wrap(output_infos[0], inputs[0].bytes(), owner)));
    return outputs;
  }

  std::vector<std::byte*> targets;
  for (const TensorInfo& info : output_infos) {
    if (QTIQNN_TRY(byte_size(info)) > limits::largest_computed_constant) {
      return fail(ErrorCode::out_of_memory, "it gives a constant of shape {}, which is over {} GiB",
                  to_string(info.shape), limits::largest_computed_constant / limits::gib);
    }
    outputs.push_back(QTIQNN_TRY(Tensor::allocate(info)));
    targets.push_back(outputs.back().bytes().data());
  }
  const Kernel kernel = QTIQNN_TRY(prepare(op, input_infos, output_infos));
  const AlignedMemory memory = QTIQNN_TRY(AlignedMemory::allocate(kernel.scratch_bytes));
  QTIQNN_TRY(kernel.run({sources, targets, memory.data()}));
  return outputs;
}

}  // namespace qtiqnn::reference
