#include "runtime/import/tflite/call.h"

#include <algorithm>
#include <limits>

#include "runtime/base/errors.h"

namespace qtiqnn::tflite {

Term Call::input_of_rank(std::size_t index, std::int64_t rank) const {
  if (input(index).rank() == rank) return input(index);
  return fail(ErrorCode::invalid_model, "its input \"{}\" must have {} axes, but is {}",
              argument(index).declared.name, rank, to_string(input(index).shape));
}

Values Call::inputs() const {
  Values values;
  for (const std::optional<Argument>& given : arguments_) {
    if (given) values.push_back(given->value);
  }
  return values;
}

Result<Tensor> Call::constant_input(std::size_t index, DataType type) const {
  const Argument& given = argument(index);
  const Value& stored = given.stored;
  if (!stored.constant) {
    return fail(ErrorCode::unsupported,
                "its input \"{}\" must be constant, but depends on the model's inputs",
                given.declared.name);
  }
  QTIQNN_TRY(check_list_length(given.declared.name, stored));
  const TensorInfo info{given.declared.name, stored.type, stored.shape,
                        given.declared.quantization};
  return convert(QTIQNN_TRY(Tensor::wrap(info, stored.constant.bytes())), type);
}

Status Call::check_count(std::size_t index, std::int64_t count) const {
  if (element_count(input(index).shape) == count) return {};
  return fail(ErrorCode::invalid_model, "its input \"{}\" must have {} elements, but is {}",
              argument(index).declared.name, count, to_string(input(index).shape));
}

Result<Integers> Call::constant_integers(std::size_t index) const {
  using Limits = std::numeric_limits<std::int32_t>;
  const Tensor tensor = QTIQNN_TRY(constant_input(index, DataType::int64));
  Integers values;
  for (const std::int64_t value : tensor.values<std::int64_t>()) {
    values.push_back(std::clamp<std::int64_t>(value, Limits::min(), Limits::max()));
  }
  return values;
}

Result<Integers> Call::constant_integers(std::size_t index, std::int64_t count) const {
  QTIQNN_TRY(check_count(index, count));
  return constant_integers(index);
}

Result<std::int64_t> Call::constant_integer(std::size_t index) const {
  return QTIQNN_TRY(constant_integers(index, 1)).front();
}

Result<double> Call::constant_real(std::size_t index) const {
  QTIQNN_TRY(check_count(index, 1));
  const Tensor tensor = QTIQNN_TRY(constant_input(index, DataType::float32));
  return double{tensor.values<float>().front()};
}

Result<std::int64_t> Call::constant_axis(std::size_t index, std::int64_t rank) const {
  return resolve_axis(QTIQNN_TRY(constant_integer(index)), rank);
}

Term Call::fused_activation(const Term& x, int function) {
  constexpr int none = 0;
  return function == none ? x : emit(QTIQNN_TRY(clamping_activation(function)), {x});
}

Result<ops::Activation> clamping_activation(int function) {
  enum { relu = 1, relu_n1_to_1, relu6 };
  switch (function) {
    case relu:
      return ops::Activation{ops::ActivationKind::relu};
    case relu_n1_to_1:
      return ops::Activation{ops::ActivationKind::clamp, -1, 1};
    case relu6:
      return ops::Activation{ops::ActivationKind::clamp, 0, 6};
    default:
      return fail(ErrorCode::unsupported, "fused activation {} is not supported", function);
  }
}

}  // namespace qtiqnn::tflite
