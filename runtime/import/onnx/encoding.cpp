#include "runtime/import/onnx/encoding.h"

#include <optional>

#include "runtime/base/errors.h"
#include "runtime/graph/operators/indexing.h"

namespace qtiqnn::onnx {
namespace {

bool is_single(const Value& value) {
  return element_count(value.shape) == 1;
}

/// The encoding in the graph's own terms, if it has any for it.
std::optional<Quantization> fixed_form(Emitter& emitter, const Encoding& encoding, const Value& x) {
  const auto& [scale, zero_point, axis, block] = encoding;
  if (!scale.constant || !zero_point.constant || scale.type != DataType::float32) return {};
  Quantization quantization;
  if (!is_single(scale)) {
    const Result<std::int64_t> resolved = resolve_axis(axis, x.rank());
    if (block > 0 || scale.rank() != 1 || !resolved) return {};
    quantization.axis = static_cast<std::int32_t>(*resolved);
  }
  const Term zero_points = emitter.broadcast(
      emitter.reshape(emitter.cast(zero_point, DataType::int32), {element_count(zero_point.shape)}),
      {element_count(scale.shape)});
  if (!zero_points) return {};
  const auto reals = scale.constant.values<float>();
  const auto integers = zero_points->constant.values<std::int32_t>();
  quantization.scales.assign(reals.begin(), reals.end());
  quantization.zero_points.assign(integers.begin(), integers.end());
  if (!validate({"", zero_point.type, x.shape, quantization})) return {};
  return quantization;
}

/// The scale or the zero point as floats that broadcast to `x`.
Term spread(Emitter& emitter, const Encoding& encoding, const Value& values, const Value& x) {
  const Term reals = emitter.cast(values, DataType::float32);
  if (is_single(values)) return emitter.reshape(reals, {});
  const std::int64_t axis = QTIQNN_TRY(resolve_axis(encoding.axis, x.rank()));
  if (encoding.block <= 0) {
    Shape shape = values.shape;
    if (values.rank() == 1) shape.resize(x.rank() - axis, 1);
    return emitter.reshape(reals, shape);
  }
  const Term blocks =
      emitter.divide(emitter.counting(x.shape[axis]), integer_constant({}, {encoding.block}));
  return emitter.emit(ops::Gather{axis}, {reals, blocks});
}

}  // namespace

Result<Encoding> Encoding::read(Call& call, std::size_t index, DataType fallback,
                                std::int64_t axis) {
  if (!call.has_input(index)) return fail(ErrorCode::invalid_model, "input {} is missing", index);
  const Term zero_point = call.has_input(index + 1)
                              ? call.input(index + 1)
                              : call.cast(integer_constant({}, {0}), fallback);
  return Encoding{call.input(index), QTIQNN_TRY(zero_point), axis};
}

Term Encoding::quantize(Emitter& emitter, const Term& x) const {
  Value reals = QTIQNN_TRY(emitter.cast(x, DataType::float32));
  const DataType type = zero_point.type;
  const Term step = spread(emitter, *this, scale, reals);
  const Term zero = spread(emitter, *this, zero_point, reals);
  if (zero_point.has_4_bits) {
    const double lowest = type == DataType::int8 ? -8 : 0;
    const auto real_of = [&](double stored) {
      return emitter.multiply(emitter.subtract(emitter.scalar(stored, zero), zero), step);
    };
    reals = QTIQNN_TRY(emitter.binary(ops::BinaryKind::maximum, reals, real_of(lowest)));
    reals = QTIQNN_TRY(emitter.binary(ops::BinaryKind::minimum, reals, real_of(lowest + 15)));
  }
  if (const auto fixed = fixed_form(emitter, *this, reals))
    return emitter.quantize(reals, type, *fixed);
  const Term steps = emitter.unary(ops::UnaryKind::round, emitter.divide(reals, step));
  return emitter.cast(emitter.add(steps, zero), type);
}

Term Encoding::dequantize(Emitter& emitter, const Term& x) const {
  if (!x) return x;
  if (x->type != zero_point.type) {
    return fail(ErrorCode::invalid_model, "a tensor of {} has a zero point of {}",
                to_string(x->type), to_string(zero_point.type));
  }
  if (const auto fixed = fixed_form(emitter, *this, *x)) return emitter.dequantize(x, *fixed);
  const Term steps =
      emitter.subtract(emitter.cast(x, DataType::float32), spread(emitter, *this, zero_point, *x));
  return emitter.multiply(steps, spread(emitter, *this, scale, *x));
}

Term real_input(Call& call, std::size_t index, std::int64_t axis) {
  if (!call.has_input(index)) return fail(ErrorCode::invalid_model, "input {} is missing", index);
  const Value& x = call.input(index);
  return QTIQNN_TRY(Encoding::read(call, index + 1, x.type, axis)).dequantize(call, x);
}

}  // namespace qtiqnn::onnx
