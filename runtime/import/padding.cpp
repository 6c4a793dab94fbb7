#include "runtime/import/padding.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "runtime/base/errors.h"
#include "runtime/graph/operator_list.h"

namespace qtiqnn::importing {
namespace {

/// An axis of 1 would broadcast, and could not be told from others in a new shape.
constexpr std::int64_t shortest_padded_axis = 2;

/// The padded axis of an output, if the operator keeps the entries along it apart and in order.
using Axis = std::optional<std::int64_t>;

Axis axis_if(bool is_kept, std::int64_t axis) {
  return is_kept ? Axis(axis) : std::nullopt;
}

/// Inputs line up at their last axes. Those that are not padded must not vary along that axis.
Axis broadcast_axis(const Values& inputs, const Value& padded, const Shape& output) {
  const std::int64_t from_end = padded.rank() - padded.padding->axis;
  const auto lines_up = [&](const Value& input) {
    const std::int64_t axis = input.rank() - from_end;
    return input.padding ? input.padding->axis == axis : axis < 0 || input.shape[axis] == 1;
  };
  return axis_if(std::ranges::all_of(inputs, lines_up), std::ssize(output) - from_end);
}

Axis reshaped_axis(const Value& x, const Shape& output) {
  const std::int64_t own = x.padding->axis;
  std::int64_t outer = 1;
  for (std::int64_t axis = 0; axis < std::ssize(output); outer *= output[axis++]) {
    if (outer == x.extent(0, own) && output[axis] == x.shape[own]) return axis;
  }
  return {};
}

Axis reduced_axis(std::int64_t axis, const Integers& reduced, bool keep_dims) {
  const auto place = std::ranges::lower_bound(reduced, axis);
  return axis_if(place == reduced.end() || *place != axis,
                 keep_dims ? axis : axis - (place - reduced.begin()));
}

Axis gathered_axis(const ops::Gather& op, const Value& data, const Value& indices) {
  if (indices.padding) return axis_if(!data.padding, op.axis + indices.padding->axis);
  const std::int64_t axis = data.padding->axis;
  return axis_if(axis != op.axis, axis < op.axis ? axis : axis + indices.rank() - 1);
}

/// `padded` is the first of the inputs that is.
Axis output_axis(const Operator& op, const Values& inputs, const Value& padded,
                 const Shape& output) {
  const std::int64_t axis = padded.padding->axis;
  const auto is_alike = [&](const Value& input) { return input.padding == padded.padding; };
  if (op.as<ops::Unary>() || op.as<ops::Activation>() || op.as<ops::Cast>() ||
      op.as<ops::Binary>() || op.as<ops::Select>()) {
    return broadcast_axis(inputs, padded, output);
  }
  if (op.as<ops::Reshape>()) return reshaped_axis(padded, output);
  if (const auto* transpose = op.as<ops::Transpose>()) {
    return std::ranges::find(transpose->permutation, axis) - transpose->permutation.begin();
  }
  if (const auto* slice = op.as<ops::Slice>()) {
    return axis_if(slice->starts[axis] == 0 && slice->steps[axis] == 1, axis);
  }
  if (const auto* concat = op.as<ops::Concat>()) {
    return axis_if(concat->axis != axis && std::ranges::all_of(inputs, is_alike), axis);
  }
  if (const auto* reduce = op.as<ops::Reduce>()) {
    return reduced_axis(axis, reduce->axes, reduce->keep_dims);
  }
  if (const auto* reduce = op.as<ops::ArgReduce>()) {
    return reduced_axis(axis, {reduce->axis}, reduce->keep_dims);
  }
  if (const auto* gather = op.as<ops::Gather>())
    return gathered_axis(*gather, inputs[0], inputs[1]);
  if (const auto* gather = op.as<ops::GatherNd>()) {
    return axis_if(!inputs[0].padding && axis >= gather->batch_dims && axis < padded.rank() - 1,
                   axis);
  }
  if (op.as<ops::RoiAlign>()) {
    return axis_if(!inputs[0].padding && axis == 0 && is_alike(inputs[1]) && is_alike(inputs[2]),
                   0);
  }
  return {};
}

/// What an input's padding must hold, if some values there would fail the execution.
std::optional<double> harmless_filler(const Operator& op, std::size_t index, DataType type) {
  using enum ops::BinaryKind;
  if (index == 0) return {};
  if (op.as<ops::Gather>() || op.as<ops::GatherNd>() || op.as<ops::RoiAlign>()) return 0;
  const auto* binary = op.as<ops::Binary>();
  const bool may_divide = binary && (binary->kind == divide || binary->kind == modulo ||
                                     binary->kind == fmod || binary->kind == power);
  if (may_divide && type != DataType::float32) return 1;
  return {};
}

Value counter_of(const Padding& padding) {
  return {.type = DataType::int64, .shape = {1}, .id = padding.count};
}

}  // namespace

Term counted_rows(Emitter& emitter, const Operator& op, const Values& inputs) {
  const Values outputs = QTIQNN_TRY(emitter.emit_all(op, inputs));
  Value rows = outputs[0];
  const Value& count = outputs[1];
  if (count.constant) return emitter.slice(rows, 0, 0, count.constant.values<std::int64_t>()[0]);
  if (rows.shape[0] < shortest_padded_axis) {
    const ops::Pad lengthen{{0, 0}, {shortest_padded_axis - rows.shape[0], 0}};
    rows = QTIQNN_TRY(emitter.emit(lengthen, {rows}));
  }
  rows.padding = {.axis = 0, .count = count.id};
  return rows;
}

Result<Values> emit_padded(Emitter& emitter, const Operator& op, const Values& inputs) {
  Values plain;
  for (Value input : inputs) {
    const std::optional<double> filler = harmless_filler(op, plain.size(), input.type);
    if (input.padding && filler) input = QTIQNN_TRY(fill_padding(emitter, input, *filler));
    input.padding.reset();
    plain.push_back(std::move(input));
  }
  Values outputs = QTIQNN_TRY(emitter.emit_all(op, plain));

  const Value& padded = *std::ranges::find_if(inputs, &Value::is_padded);
  const TensorId count = padded.padding->count;
  const auto counts_alike = [&](const Value& x) { return !x.padding || x.padding->count == count; };
  const Axis axis = output_axis(op, inputs, padded, outputs[0].shape);
  if (!axis || outputs[0].shape[*axis] < shortest_padded_axis ||
      !std::ranges::all_of(inputs, counts_alike)) {
    return padding_error();
  }
  for (Value& output : outputs) output.padding = {*axis, count};
  return outputs;
}

Term real_count(Emitter& emitter, const Value& x) {
  return emitter.binary(ops::BinaryKind::minimum, counter_of(*x.padding),
                        integer_constant({}, {x.shape[x.padding->axis]}));
}

Term fill_padding(Emitter& emitter, Value x, double filler) {
  const Padding padding = *std::exchange(x.padding, {});
  Shape along_axis(x.rank() - padding.axis, 1);
  along_axis.front() = x.shape[padding.axis];
  const Term places = emitter.reshape(emitter.counting(along_axis.front()), along_axis);
  const Term is_real = emitter.binary(ops::BinaryKind::less, places, counter_of(padding));
  return emitter.select(is_real, x, emitter.scalar(filler, x));
}

Error padding_error() {
  return fail(ErrorCode::unsupported,
              "it would need the true size of an input whose size depends on the data; cut the "
              "model before this node, or export it without its NonMaxSuppression or NonZero");
}

}  // namespace qtiqnn::importing
