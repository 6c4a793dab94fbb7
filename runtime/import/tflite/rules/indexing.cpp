// Operators that pick elements, and those that make shapes and indices.

#include "runtime/graph/operators/indexing.h"

#include <algorithm>
#include <cmath>

#include "runtime/base/errors.h"
#include "runtime/graph/input_checks.h"
#include "runtime/graph/operators/movement.h"
#include "runtime/import/padding.h"
#include "runtime/import/tflite/rules.h"

namespace qtiqnn::tflite {
namespace {

ops::Slice whole_slice(const Value& x) {
  return {Integers(x.rank(), 0), x.shape, Integers(x.rank(), 1)};
}

Term slice(Call& call) {
  const Value& x = call.input(0);
  ops::Slice op = whole_slice(x);
  op.starts = QTIQNN_TRY(call.constant_integers(1, x.rank()));
  op.sizes = QTIQNN_TRY(call.constant_integers(2, x.rank()));
  for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
    if (op.sizes[axis] == -1) op.sizes[axis] = x.shape[axis] - op.starts[axis];
  }
  return call.emit(op, {x});
}

/// Narrows a whole axis of `op` as Python's [begin:end:step] would.
void narrow(ops::Slice& op, std::int64_t axis, std::optional<std::int64_t> begin,
            std::optional<std::int64_t> end, std::int64_t step) {
  const std::int64_t length = op.sizes[axis];
  const std::int64_t lowest = step > 0 ? 0 : -1;
  const std::int64_t highest = lowest + length;
  const auto resolve = [&](std::optional<std::int64_t> index, std::int64_t fallback) {
    return index ? std::clamp(*index < 0 ? *index + length : *index, lowest, highest) : fallback;
  };
  const std::int64_t first = resolve(begin, step > 0 ? lowest : highest);
  const std::int64_t last = resolve(end, step > 0 ? highest : lowest);
  const std::int64_t distance = step > 0 ? last - first : first - last;
  op.starts[axis] = first;
  op.sizes[axis] = distance > 0 ? (distance - 1) / std::abs(step) + 1 : 0;
  op.steps[axis] = step;
}

Term strided_slice(Call& call) {
  enum : Field { begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_mask, end_is_offset };
  constexpr std::int64_t mask_bits = 32;
  const Value& x = call.input(0);
  const Integers begins = QTIQNN_TRY(call.constant_integers(1));
  const std::int64_t count = std::ssize(begins);
  const Integers ends = QTIQNN_TRY(call.constant_integers(2, count));
  const Integers steps = QTIQNN_TRY(call.constant_integers(3, count));
  const auto is_set = [&](Field mask, std::int64_t entry) {
    return entry < mask_bits && (call.options().integer(mask) >> entry & 1) != 0;
  };
  const auto bound = [&](Field mask, std::int64_t entry, std::int64_t index) {
    return is_set(mask, entry) ? std::nullopt : std::optional(index);
  };

  std::int64_t unnamed_axes = x.rank();
  for (std::int64_t entry = 0; entry < count; ++entry) {
    if (!is_set(ellipsis_mask, entry) && !is_set(new_axis_mask, entry)) --unnamed_axes;
  }
  if (unnamed_axes < 0 || std::ranges::count(steps, 0) > 0) {
    return fail(ErrorCode::invalid_model, "strides {} do not suit {}", ops::list_text(steps),
                to_string(x.shape));
  }

  ops::Slice op = whole_slice(x);
  Shape shape;
  std::int64_t axis = 0;
  const auto keep_unnamed_axes = [&] {
    for (; unnamed_axes > 0; --unnamed_axes) shape.push_back(x.shape[axis++]);
  };
  for (std::int64_t entry = 0; entry < count; ++entry) {
    if (is_set(ellipsis_mask, entry)) {
      keep_unnamed_axes();
    } else if (is_set(new_axis_mask, entry)) {
      shape.push_back(1);
    } else if (is_set(shrink_mask, entry)) {
      narrow(op, axis, bound(begin_mask, entry, begins[entry]), std::nullopt, 1);
      op.sizes[axis++] = 1;
    } else {
      const std::int64_t origin = call.options().flag(end_is_offset) ? begins[entry] : 0;
      narrow(op, axis, bound(begin_mask, entry, begins[entry]),
             bound(end_mask, entry, origin + ends[entry]), steps[entry]);
      shape.push_back(op.sizes[axis++]);
    }
  }
  keep_unnamed_axes();
  return call.reshape(call.emit(op, {x}), shape);
}

Term reverse(Call& call) {
  const Value& x = call.input(0);
  const Integers axes = QTIQNN_TRY(call.constant_integers(1));
  ops::Slice op = whole_slice(x);
  for (const std::int64_t axis : QTIQNN_TRY(resolve_axes(axes, x.rank()))) {
    narrow(op, axis, std::nullopt, std::nullopt, -1);
  }
  return call.emit(op, {x});
}

Term gather(Call& call) {
  enum : Field { axis_field, batch_dims };
  const Value& data = call.input(0);
  const Value& indices = call.input(1);
  const std::int64_t axis =
      QTIQNN_TRY(resolve_axis(call.options().integer(axis_field), data.rank()));
  std::int64_t batch_axes = call.options().integer(batch_dims);
  if (batch_axes < 0) batch_axes += indices.rank();
  if (batch_axes == 0) return call.emit(ops::Gather{axis}, {data, indices});
  QTIQNN_TRY(ops::check_range("batch_dims", batch_axes, 0, std::min(axis, indices.rank())));

  const std::int64_t batch = data.extent(0, batch_axes);
  const std::int64_t outer = data.extent(batch_axes, axis);
  const std::int64_t inner = data.extent(axis + 1, data.rank());
  const std::int64_t picked = indices.extent(batch_axes, indices.rank());
  const Term elements = call.emit(ops::GatherElements{2},
                                  {call.reshape(data, {batch, outer, data.shape[axis], inner}),
                                   call.broadcast(call.reshape(indices, {batch, 1, picked, 1}),
                                                  {batch, outer, picked, inner})});
  Shape shape = data.shape;
  shape.insert(shape.erase(shape.begin() + axis), indices.shape.begin() + batch_axes,
               indices.shape.end());
  return call.reshape(elements, shape);
}

Term gather_nd(Call& call) {
  return call.emit(ops::GatherNd{}, {call.input(0), call.input(1)});
}

Term embedding_lookup(Call& call) {
  return call.emit(ops::Gather{}, {call.input(1), call.input(0)});
}

Term scatter_nd(Call& call) {
  const Value& updates = call.input(1);
  const Shape shape = QTIQNN_TRY(call.constant_integers(2));
  return call.emit(ops::ScatterNd{ops::ScatterKind::add},
                   {call.broadcast(call.scalar(0, updates), shape), call.input(0), updates});
}

Term one_hot(Call& call) {
  enum : Field { axis_field };
  const Value& indices = call.input(0);
  const std::int64_t depth = QTIQNN_TRY(call.constant_integer(1));
  const std::int64_t axis =
      QTIQNN_TRY(resolve_axis(call.options().integer(axis_field), indices.rank() + 1));
  Shape spaced = indices.shape;
  spaced.insert(spaced.begin() + axis, 1);
  Shape along_axis(spaced.size(), 1);
  along_axis[axis] = depth;
  const Term classes = call.reshape(call.cast(call.counting(depth), indices.type), along_axis);
  const Term is_hot = call.binary(ops::BinaryKind::equal, call.reshape(indices, spaced), classes);
  return call.select(is_hot, call.input(2), call.input(3));
}

Term where(Call& call) {
  return counted_rows(call, ops::NonZero{}, {call.input(0)});
}

Term shape_of(Call& call) {
  return integer_constant({call.input(0).rank()}, call.input(0).shape);
}

Term rank_of(Call& call) {
  return integer_constant({}, {call.input(0).rank()});
}

Term broadcast_args(Call& call) {
  const Shape a = QTIQNN_TRY(call.constant_integers(0));
  const Shape b = QTIQNN_TRY(call.constant_integers(1));
  const Shape shape = QTIQNN_TRY(ops::broadcast_shapes(a, b));
  return integer_constant({std::ssize(shape)}, shape);
}

Term fill(Call& call) {
  return call.broadcast(call.input(1), QTIQNN_TRY(call.constant_integers(0)));
}

Term zeros_like(Call& call) {
  return call.broadcast(call.scalar(0, call.input(0)), call.input(0).shape);
}

Term range(Call& call) {
  const double start = QTIQNN_TRY(call.constant_real(0));
  const double limit = QTIQNN_TRY(call.constant_real(1));
  const double delta = QTIQNN_TRY(call.constant_real(2));
  // In float32 as in LiteRT: more digits can give one more element.
  const float count = std::ceil(static_cast<float>(limit - start) / static_cast<float>(delta));
  const bool is_countable = count >= 0 && count < 0x1p31F;
  if (!is_countable) {
    return fail(ErrorCode::invalid_model, "steps of {} do not lead from {} to {}", delta, start,
                limit);
  }
  const Term steps = call.cast(call.counting(static_cast<std::int64_t>(count)), call.input(0).type);
  return call.add(call.multiply(steps, delta), start);
}

}  // namespace

Rules indexing_rules() {
  static constexpr Rule rules[] = {
      {"BROADCAST_ARGS", 2, 2, broadcast_args},
      {"EMBEDDING_LOOKUP", 2, 2, embedding_lookup},
      {"FILL", 2, 2, fill},
      {"GATHER", 2, 2, gather},
      {"GATHER_ND", 2, 2, gather_nd},
      {"ONE_HOT", 4, 4, one_hot},
      {"RANGE", 3, 3, range},
      {"RANK", 1, 1, rank_of},
      {"REVERSE_V2", 2, 2, reverse},
      {"SCATTER_ND", 3, 3, scatter_nd},
      {"SHAPE", 1, 1, shape_of},
      {"SLICE", 3, 3, slice},
      {"STRIDED_SLICE", 4, 4, strided_slice},
      {"WHERE", 1, 1, where},
      {"ZEROS_LIKE", 1, 1, zeros_like},
  };
  return rules;
}

}  // namespace qtiqnn::tflite
