#include <algorithm>
#include <cmath>

#include "runtime/base/errors.h"
#include "runtime/import/onnx/rules.h"
#include "runtime/import/onnx/tensor_decoder.h"

namespace qtiqnn::onnx {
namespace {

Term literal(Call& call) {
  if (call.has("value")) return call.tensor("value");
  if (call.has("value_int")) return integer_constant({}, {call.integer("value_int", 0)});
  if (call.has("value_float")) return real_constant({}, {call.real("value_float", 0)});
  if (call.has("value_ints")) {
    const Integers values = call.integers("value_ints");
    return integer_constant({std::ssize(values)}, values);
  }
  if (call.has("value_floats")) {
    const Reals values = call.reals("value_floats");
    return real_constant({std::ssize(values)}, values);
  }
  QTIQNN_TRY(call.check_attributes(true));
  return fail(ErrorCode::invalid_model, "it has no value");
}

Term constant_of_shape(Call& call) {
  const Shape shape = QTIQNN_TRY(call.constant_integers(0));
  if (!call.has("value")) return call.filled(shape, 0);
  return call.broadcast(call.reshape(call.tensor("value"), {}), shape);
}

Term shape(Call& call) {
  const Value& x = call.input(0);
  const auto position = [&](std::int64_t given) {
    return std::clamp<std::int64_t>(given < 0 ? given + x.rank() : given, 0, x.rank());
  };
  const std::int64_t start = position(call.integer("start", 0));
  const std::int64_t end = std::max(start, position(call.integer("end", x.rank())));
  return integer_constant({end - start}, Integers(x.shape.begin() + start, x.shape.begin() + end));
}

Term size(Call& call) {
  return integer_constant({}, {element_count(call.input(0).shape)});
}

Term range(Call& call) {
  call.accept({"stash_type"});
  const DataType type = call.input(0).type;
  Reals bounds;
  for (std::size_t i = 0; i < 3; ++i) {
    const double bound = type == DataType::float32
                             ? QTIQNN_TRY(call.constant_real(i))
                             : static_cast<double>(QTIQNN_TRY(call.constant_integer(i)));
    bounds.push_back(bound);
  }
  double steps = (bounds[1] - bounds[0]) / bounds[2];
  // The ends were rounded to float32, which must not add a step: 0 to 0.3 by 0.1 has three.
  if (type == DataType::float32) steps = static_cast<float>(steps);
  if (std::isnan(steps) || steps > 1e15) {
    return fail(ErrorCode::invalid_model, "{} to {} in steps of {} has no end", bounds[0],
                bounds[1], bounds[2]);
  }
  const Term indices = call.counting(static_cast<std::int64_t>(std::ceil(std::max(steps, 0.0))));
  const Term offsets = call.multiply(call.cast(indices, type), call.reshape(call.input(2), {}));
  return call.add(offsets, call.reshape(call.input(0), {}));
}

/// For each element of the last two axes, how far right of the main diagonal it is.
Term diagonal_numbers(Call& call, const Value& x) {
  if (x.rank() < 2) {
    return fail(ErrorCode::invalid_model, "its input {} is no matrix", to_string(x.shape));
  }
  const std::int64_t rows = x.shape[x.rank() - 2];
  return call.subtract(call.counting(x.shape.back()), call.reshape(call.counting(rows), {rows, 1}));
}

Term eye_like(Call& call) {
  const Value& x = call.input(0);
  DataType type = x.type;
  if (call.has("dtype")) type = QTIQNN_TRY(computed_type(call.integer("dtype", 0)));
  const Term diagonal = integer_constant({}, {call.integer("k", 0)});
  return call.cast(call.binary(ops::BinaryKind::equal, diagonal_numbers(call, x), diagonal), type);
}

Term trilu(Call& call) {
  const Value& x = call.input(0);
  const Term edge = call.has_input(1) ? call.reshape(call.input(1), {}) : integer_constant({}, {0});
  const auto kept =
      call.flag("upper", true) ? ops::BinaryKind::greater_equal : ops::BinaryKind::less_equal;
  return call.select(call.binary(kept, diagonal_numbers(call, x), edge), x, call.scalar(0, x));
}

}  // namespace

Rules constant_rules() {
  static constexpr Rule rules[] = {
      {"Constant", 0, 0, literal}, {"ConstantOfShape", 1, 1, constant_of_shape},
      {"EyeLike", 1, 1, eye_like}, {"Range", 3, 3, range},
      {"Shape", 1, 1, shape},      {"Size", 1, 1, size},
      {"Trilu", 1, 2, trilu},
  };
  return rules;
}

}  // namespace qtiqnn::onnx
