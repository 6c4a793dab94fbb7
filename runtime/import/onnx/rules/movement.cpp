#include "runtime/graph/operators/movement.h"

#include <algorithm>

#include "runtime/base/errors.h"
#include "runtime/import/onnx/rules.h"
#include "runtime/import/padding.h"

namespace qtiqnn::onnx {
namespace {

Outputs identity(Call& call) {
  return std::vector{*call.arguments().front()};
}

Term reshape(Call& call) {
  const Value& x = call.input(0);
  const Shape asked = QTIQNN_TRY(call.constant_integers(1));
  const bool zero_copies = !call.flag("allowzero");
  const auto misfit = [&] {
    return fail(ErrorCode::invalid_model,
                "{} cannot take the shape {}; the model may need another input size",
                to_string(x.shape), to_string(asked));
  };

  Shape shape = asked;
  for (std::size_t axis = 0; zero_copies && axis < std::min(shape.size(), x.shape.size()); ++axis) {
    if (shape[axis] == 0) shape[axis] = x.shape[axis];
  }
  const auto inferred = std::ranges::find(shape, -1);
  if (inferred != shape.end()) *inferred = 1;
  if (!byte_size({.type = DataType::uint8, .shape = shape})) return misfit();
  if (const std::int64_t others = element_count(shape); inferred != shape.end() && others != 0) {
    *inferred = element_count(x.shape) / others;
  }
  if (element_count(shape) != element_count(x.shape)) return misfit();
  Term y = call.reshape(x, shape);
  if (!y || !x.is_padded()) return y;
  // The padded axis must be the one whose size was left to follow the input's.
  const std::int64_t from = x.padding->axis;
  const std::int64_t to = y->padding->axis;
  const bool is_copied = zero_copies && from < std::ssize(asked) && asked[from] == 0;
  return (is_copied ? to == from : asked[to] == -1) ? y : padding_error();
}

Term flatten(Call& call) {
  const Value& x = call.input(0);
  std::int64_t axis = call.integer("axis", 1);
  if (axis != x.rank()) axis = QTIQNN_TRY(resolve_axis(axis, x.rank()));
  return call.reshape(x, {x.extent(0, axis), x.extent(axis, x.rank())});
}

Term squeeze(Call& call) {
  const Integers axes = QTIQNN_TRY(call.attribute_or_input("axes", 1)).value_or(Integers());
  return call.squeeze(call.input(0), axes);
}

Term unsqueeze(Call& call) {
  const Value& x = call.input(0);
  Integers axes = QTIQNN_TRY(call.attribute_or_input("axes", 1)).value_or(Integers());
  axes = QTIQNN_TRY(resolve_axes(axes, x.rank() + std::ssize(axes)));
  std::ranges::sort(axes);
  Shape shape = x.shape;
  for (const std::int64_t axis : axes) shape.insert(shape.begin() + axis, 1);
  return call.reshape(x, shape);
}

Term transpose(Call& call) {
  const Value& x = call.input(0);
  Integers reversed = axis_range(0, x.rank());
  std::ranges::reverse(reversed);
  const Integers permutation = QTIQNN_TRY(resolve_axes(call.integers("perm", reversed), x.rank()));
  return call.transpose(x, permutation);
}

Term concat(Call& call) {
  const Values parts = call.inputs();
  const std::int64_t axis =
      QTIQNN_TRY(call.axis(1, std::ranges::max(parts, {}, &Value::rank).rank()));
  return call.concat(parts, axis);
}

Term expand(Call& call) {
  const Value& x = call.input(0);
  Shape shape = QTIQNN_TRY(call.constant_integers(1));
  if (shape.size() < x.shape.size()) shape.insert(shape.begin(), x.shape.size() - shape.size(), 1);
  auto size = shape.end() - x.rank();
  for (const std::int64_t own : x.shape) {
    if (*size == 1) *size = own;
    ++size;
  }
  return call.broadcast(x, shape);
}

Term tile(Call& call) {
  Value x = call.input(0);
  const Integers repeats = QTIQNN_TRY(call.constant_integers(1));
  if (repeats.size() != x.shape.size()) {
    return fail(ErrorCode::invalid_model, "it has {} repeats for {} axes", repeats.size(),
                x.rank());
  }
  for (std::int64_t axis = x.rank() - 1; axis >= 0; --axis) {
    if (repeats[axis] == 1) continue;
    const std::int64_t outer = x.extent(0, axis);
    const std::int64_t inner = x.extent(axis, x.rank());
    const Value copies = QTIQNN_TRY(
        call.broadcast(call.reshape(x, {outer, 1, inner}), {outer, repeats[axis], inner}));
    Shape shape = x.shape;
    shape[axis] *= repeats[axis];
    x = QTIQNN_TRY(call.reshape(copies, shape));
  }
  return x;
}

/// Narrows one axis of `op` as Python would.
void slice_axis(ops::Slice& op, std::int64_t axis, std::int64_t start, std::int64_t end,
                std::int64_t step) {
  const std::int64_t length = op.sizes[axis];
  if (length == 0) return;
  if (start < 0) start += length;
  if (end < 0) end += length;
  step = std::clamp(step, -length, length);
  const std::int64_t last = step > 0 ? length : length - 1;
  start = std::clamp<std::int64_t>(start, 0, last);
  end = std::clamp<std::int64_t>(end, step > 0 ? 0 : -1, last);
  const std::int64_t distance = step > 0 ? end - start : start - end;
  op.sizes[axis] = distance > 0 ? (distance - 1) / std::abs(step) + 1 : 0;
  op.starts[axis] = op.sizes[axis] > 0 ? start : 0;
  op.steps[axis] = op.sizes[axis] > 1 ? step : 1;
}

Term slice(Call& call) {
  const Value& x = call.input(0);
  const Integers starts = QTIQNN_TRY(call.attribute_or_input("starts", 1)).value_or(Integers());
  const Integers ends = QTIQNN_TRY(call.attribute_or_input("ends", 2)).value_or(Integers());
  auto axes = QTIQNN_TRY(call.attribute_or_input("axes", 3));
  axes = QTIQNN_TRY(resolve_axes(axes.value_or(axis_range(0, std::ssize(starts))), x.rank()));
  Integers steps(starts.size(), 1);
  if (call.has_input(4)) steps = QTIQNN_TRY(call.constant_integers(4));
  if (ends.size() != starts.size() || axes->size() != starts.size() ||
      steps.size() != starts.size()) {
    return fail(ErrorCode::invalid_model, "its starts, ends, axes and steps differ in number");
  }
  if (std::ranges::count(steps, 0) > 0) return fail(ErrorCode::invalid_model, "a step is 0");

  ops::Slice op{Integers(x.rank(), 0), x.shape, Integers(x.rank(), 1)};
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const bool from_end = starts[i] < 0 || ends[i] < 0 || steps[i] < 0;
    if (from_end && x.is_padded() && x.padding->axis == (*axes)[i]) return padding_error();
    slice_axis(op, (*axes)[i], starts[i], ends[i], steps[i]);
  }
  return call.emit(std::move(op), {x});
}

/// The amounts in `op` may be negative, which crops.
Term crop_and_pad(Call& call, const Value& x, ops::Pad op) {
  Term cropped = x;
  bool pads = false;
  for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
    const std::int64_t length = x.shape[axis];
    const std::int64_t head = -std::clamp<std::int64_t>(op.before[axis], -length - 1, 0);
    const std::int64_t tail = -std::clamp<std::int64_t>(op.after[axis], -length - 1, 0);
    if (head + tail > length) {
      return fail(ErrorCode::unsupported, "it crops more than all of axis {} of {}", axis,
                  to_string(x.shape));
    }
    cropped = call.slice(cropped, axis, head, length - head - tail);
    op.before[axis] += head;
    op.after[axis] += tail;
    pads = pads || op.before[axis] > 0 || op.after[axis] > 0;
  }
  return pads ? call.emit(std::move(op), {cropped}) : cropped;
}

Term pad(Call& call) {
  const Value& x = call.input(0);
  const Integers pads = QTIQNN_TRY(call.attribute_or_input("pads", 1)).value_or(Integers());
  Integers axes = axis_range(0, x.rank());
  if (call.has_input(3)) axes = QTIQNN_TRY(call.constant_integers(3));
  axes = QTIQNN_TRY(resolve_axes(axes, x.rank()));
  if (pads.size() != 2 * axes.size()) {
    return fail(ErrorCode::invalid_model, "it has {} pads for {} axes", pads.size(), axes.size());
  }

  ops::Pad op{Integers(x.rank(), 0), Integers(x.rank(), 0)};
  for (std::size_t i = 0; i < axes.size(); ++i) {
    op.before[axes[i]] = pads[i];
    op.after[axes[i]] = pads[axes.size() + i];
  }
  op.mode = QTIQNN_TRY(call.choice<ops::PadMode>("mode", {{"constant", ops::PadMode::constant},
                                                          {"reflect", ops::PadMode::reflect},
                                                          {"edge", ops::PadMode::edge},
                                                          {"wrap", ops::PadMode::wrap}}));
  op.value = call.real("value", 0);
  if (call.has_input(2) && element_count(call.input(2).shape) != 0) {
    if (x.type == DataType::float32) {
      op.value = QTIQNN_TRY(call.constant_real(2));
    } else {
      op.value = static_cast<double>(QTIQNN_TRY(call.constant_integer(2)));
    }
  }
  return crop_and_pad(call, x, std::move(op));
}

Term center_crop_pad(Call& call) {
  const Value& x = call.input(0);
  const Shape sizes = QTIQNN_TRY(call.constant_integers(1));
  const Integers axes =
      QTIQNN_TRY(resolve_axes(call.integers("axes", axis_range(0, x.rank())), x.rank()));
  if (sizes.size() != axes.size() || !byte_size({.shape = sizes})) {
    return fail(ErrorCode::invalid_model, "{} is no size for {} axes", to_string(sizes),
                axes.size());
  }
  ops::Pad op{Integers(x.rank(), 0), Integers(x.rank(), 0)};
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::int64_t growth = sizes[i] - x.shape[axes[i]];
    op.before[axes[i]] = growth / 2;
    op.after[axes[i]] = growth - growth / 2;
  }
  return crop_and_pad(call, x, std::move(op));
}

}  // namespace

Rules movement_rules() {
  static constexpr Rule rules[] = {
      {"CenterCropPad", 2, 2, center_crop_pad},
      {"Concat", 1, Rule::many, concat},
      {"Expand", 2, 2, expand},
      {"Flatten", 1, 1, flatten},
      {"Identity", 1, 1, identity, true},
      {"Pad", 1, 4, pad},
      {"Reshape", 2, 2, reshape},
      {"Slice", 1, 5, slice},
      {"Squeeze", 1, 2, squeeze},
      {"Tile", 2, 2, tile},
      {"Transpose", 1, 1, transpose},
      {"Unsqueeze", 1, 2, unsqueeze},
  };
  return rules;
}

}  // namespace qtiqnn::onnx
