// Operators that reshape, join, split, repeat or pad tensors.

#include "runtime/graph/operators/movement.h"

#include <algorithm>

#include "runtime/base/errors.h"
#include "runtime/import/padding.h"
#include "runtime/import/tflite/rules.h"

namespace qtiqnn::tflite {
namespace {

Term reshape(Call& call) {
  enum : Field { new_shape };
  const Value& x = call.input(0);
  Shape shape = call.options().integers(new_shape);
  // How old converters wrote a scalar's shape.
  if (shape == Shape{0}) shape.clear();
  if (call.has_input(1) && call.input(1).rank() == 1) shape = QTIQNN_TRY(call.constant_integers(1));
  const auto free = std::ranges::find(shape, -1);
  if (free != shape.end()) {
    *free = 1;
    QTIQNN_TRY(byte_size({.name = "result", .shape = shape}));
    *free = element_count(x.shape) / std::max<std::int64_t>(element_count(shape), 1);
  }
  Value y = QTIQNN_TRY(call.reshape(x, shape));
  // A padded axis must be the one whose size was left to follow the input's.
  if (y.is_padded() && y.padding->axis != free - shape.begin()) return padding_error();
  return y;
}

Term insert_axis(Call& call, const Value& x, std::int64_t axis) {
  Shape shape = x.shape;
  shape.insert(shape.begin() + QTIQNN_TRY(resolve_axis(axis, x.rank() + 1)), 1);
  return call.reshape(x, shape);
}

Term expand_dims(Call& call) {
  return insert_axis(call, call.input(0), QTIQNN_TRY(call.constant_integer(1)));
}

Term squeeze(Call& call) {
  enum : Field { squeeze_dims };
  return call.squeeze(call.input(0), call.options().integers(squeeze_dims));
}

Term transpose(Call& call) {
  const Integers axes = QTIQNN_TRY(call.constant_integers(1));
  return call.transpose(call.input(0), QTIQNN_TRY(resolve_axes(axes, call.input(0).rank())));
}

Term concatenate(Call& call) {
  enum : Field { axis, function };
  const FlatTable& options = call.options();
  const std::int64_t along = QTIQNN_TRY(resolve_axis(options.integer(axis), call.input(0).rank()));
  return call.fused_activation(call.concat(call.inputs(), along), options.choice(function));
}

Term pack(Call& call) {
  enum : Field { axis = 1 };
  const std::int64_t along =
      QTIQNN_TRY(resolve_axis(call.options().integer(axis), call.input(0).rank() + 1));
  Values parts = call.inputs();
  for (Value& part : parts) part = QTIQNN_TRY(insert_axis(call, part, along));
  return call.concat(parts, along);
}

/// One size may be -1, for what the others leave.
Outputs split_into(Call& call, const Value& x, std::int64_t axis, Integers sizes) {
  std::int64_t rest = x.shape[axis];
  for (const std::int64_t size : sizes) rest -= size;
  if (const auto free = std::ranges::find(sizes, -1); free != sizes.end()) {
    *free += std::exchange(rest, 0);
  }
  if (rest != 0) {
    return fail(ErrorCode::invalid_model, "its {} parts do not make up axis {} of {}", sizes.size(),
                axis, to_string(x.shape));
  }
  Values parts;
  std::int64_t start = 0;
  for (const std::int64_t size : sizes) {
    Value part = QTIQNN_TRY(call.slice(x, axis, start, size));
    parts.push_back(std::move(part));
    start += size;
  }
  return parts;
}

Outputs split(Call& call) {
  const Value& x = call.input(1);
  const std::int64_t axis = QTIQNN_TRY(call.constant_axis(0, x.rank()));
  const std::int64_t count = call.output_count();
  return split_into(call, x, axis, Integers(count, x.shape[axis] / count));
}

Outputs split_by_sizes(Call& call) {
  const Value& x = call.input(0);
  const std::int64_t axis = QTIQNN_TRY(call.constant_axis(2, x.rank()));
  return split_into(call, x, axis, QTIQNN_TRY(call.constant_integers(1, call.output_count())));
}

Outputs unpack(Call& call) {
  enum : Field { axis = 1 };
  const Value& x = call.input(0);
  const std::int64_t along = QTIQNN_TRY(resolve_axis(call.options().integer(axis), x.rank()));
  Values parts = QTIQNN_TRY(split_into(call, x, along, Integers(call.output_count(), 1)));
  Shape shape = x.shape;
  shape.erase(shape.begin() + along);
  for (Value& part : parts) part = QTIQNN_TRY(call.reshape(part, shape));
  return parts;
}

Term broadcast_to(Call& call) {
  return call.broadcast(call.input(0), QTIQNN_TRY(call.constant_integers(1)));
}

Term tile(Call& call) {
  const Value& x = call.input(0);
  const Integers repeats = QTIQNN_TRY(call.constant_integers(1, x.rank()));
  Shape spaced;
  Shape repeated;
  for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
    spaced.insert(spaced.end(), {1, x.shape[axis]});
    repeated.insert(repeated.end(), {repeats[axis], x.shape[axis]});
  }
  const Value copies = QTIQNN_TRY(call.broadcast(call.reshape(x, spaced), repeated));
  Shape shape = x.shape;
  for (std::int64_t axis = 0; axis < x.rank(); ++axis) shape[axis] *= repeats[axis];
  return call.reshape(copies, shape);
}

/// From an input that has a pair of amounts for each of `count` axes, starting at `first`.
Result<ops::Pad> read_pad(const Call& call, std::size_t index, std::int64_t first,
                          std::int64_t count) {
  const Integers pairs = QTIQNN_TRY(call.constant_integers(index, 2 * count));
  const Integers none(call.input(0).rank(), 0);
  ops::Pad op{none, none};
  for (std::int64_t axis = 0; axis < count; ++axis) {
    op.before[first + axis] = pairs[2 * axis];
    op.after[first + axis] = pairs[2 * axis + 1];
  }
  return op;
}

Term pad(Call& call) {
  ops::Pad op = QTIQNN_TRY(read_pad(call, 1, 0, call.input(0).rank()));
  if (call.has_input(2)) op.value = QTIQNN_TRY(call.constant_real(2));
  return call.emit(op, {call.input(0)});
}

Term mirror_pad(Call& call) {
  enum : Field { repeats_the_edge };
  Value x = call.input(0);
  ops::Pad op = QTIQNN_TRY(read_pad(call, 1, 0, x.rank()));
  op.mode = ops::PadMode::reflect;
  if (!call.options().flag(repeats_the_edge)) return call.emit(op, {x});
  for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
    const Value before = QTIQNN_TRY(call.slice(x, axis, op.before[axis] - 1, op.before[axis], -1));
    const Value after = QTIQNN_TRY(call.slice(x, axis, x.shape[axis] - 1, op.after[axis], -1));
    x = QTIQNN_TRY(call.concat({before, x, after}, axis));
  }
  return x;
}

/// The size of a block along each axis after the batch, for as many as have one.
Result<Integers> read_block(const Call& call) {
  Integers block = QTIQNN_TRY(call.constant_integers(1));
  const bool fits = std::ssize(block) < call.input(0).rank() && std::ranges::count(block, 0) == 0 &&
                    byte_size({.shape = block});
  if (fits) return block;
  return fail(ErrorCode::invalid_model, "blocks of {} do not suit {}", to_string(block),
              to_string(call.input(0).shape));
}

Term space_to_batch(Call& call) {
  const Integers block = QTIQNN_TRY(read_block(call));
  const std::int64_t axes = std::ssize(block);
  const ops::Pad padding = QTIQNN_TRY(read_pad(call, 2, 1, axes));
  const Value x = QTIQNN_TRY(call.emit(padding, {call.input(0)}));

  // [N, H/BH, BH, W/BW, BW, C] becomes [BH, BW, N, H/BH, W/BW, C].
  Shape shape = x.shape;
  Shape parted{x.shape[0]};
  Integers order(2 * axes + 2);
  for (std::int64_t axis = 0; axis < axes; ++axis) {
    shape[axis + 1] /= block[axis];
    parted.insert(parted.end(), {shape[axis + 1], block[axis]});
    order[axis] = 2 * axis + 2;
    order[axes + 1 + axis] = 2 * axis + 1;
  }
  parted.push_back(x.extent(axes + 1, x.rank()));
  order.back() = 2 * axes + 1;
  const Value moved = QTIQNN_TRY(call.transpose(call.reshape(x, parted), order));
  shape[0] = moved.extent(0, axes + 1);
  return call.reshape(moved, shape);
}

Term batch_to_space(Call& call) {
  const Value& x = call.input(0);
  const Integers block = QTIQNN_TRY(read_block(call));
  const std::int64_t axes = std::ssize(block);
  const ops::Pad crops = QTIQNN_TRY(read_pad(call, 2, 1, axes));

  // [BH, BW, N, H, W, C] becomes [N, H, BH, W, BW, C].
  Shape shape = x.shape;
  shape[0] /= element_count(block);
  Shape parted = block;
  parted.insert(parted.end(), shape.begin(), shape.begin() + axes + 1);
  parted.push_back(x.extent(axes + 1, x.rank()));
  Integers order{axes};
  for (std::int64_t axis = 0; axis < axes; ++axis) {
    order.insert(order.end(), {axes + 1 + axis, axis});
    shape[axis + 1] *= block[axis];
  }
  order.push_back(2 * axes + 1);
  const Term whole = call.reshape(call.transpose(call.reshape(x, parted), order), shape);

  for (std::int64_t axis = 1; axis <= axes; ++axis)
    shape[axis] -= crops.before[axis] + crops.after[axis];
  return call.emit(ops::Slice{crops.before, shape, Integers(x.rank(), 1)}, {whole});
}

}  // namespace

Rules movement_rules() {
  static constexpr Rule rules[] = {
      {"BATCH_TO_SPACE_ND", 3, 3, batch_to_space},
      {"BROADCAST_TO", 2, 2, broadcast_to},
      {"CONCATENATION", 1, Rule::many, concatenate},
      {"EXPAND_DIMS", 2, 2, expand_dims},
      {"MIRROR_PAD", 2, 2, mirror_pad},
      {"PACK", 1, Rule::many, pack},
      {"PAD", 2, 3, pad},
      {"PADV2", 2, 3, pad},
      {"RESHAPE", 1, 2, reshape},
      {"SPACE_TO_BATCH_ND", 3, 3, space_to_batch},
      {"SPLIT", 2, 2, split},
      {"SPLIT_V", 3, 3, split_by_sizes},
      {"SQUEEZE", 1, 1, squeeze},
      {"TILE", 2, 2, tile},
      {"TRANSPOSE", 2, 2, transpose},
      {"UNPACK", 1, 1, unpack},
  };
  return rules;
}

}  // namespace qtiqnn::tflite
