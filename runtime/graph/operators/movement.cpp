#include "runtime/graph/operators/movement.h"

#include <algorithm>
#include <numeric>

#include "runtime/graph/input_checks.h"

namespace qtiqnn::ops {
namespace {

// More than any tensor's dimension, and small enough to add up.
constexpr std::int64_t largest_amount = std::int64_t{1} << 40;

Status check_one_per_axis(std::string_view role, const Integers& values, const Shape& shape) {
  if (values.size() == shape.size()) return {};
  return invalid("{} {} must have one entry for each axis of {}", role, list_text(values),
                 to_string(shape));
}

Status check_target_shape(DataType type, const Shape& shape) {
  if (std::ranges::any_of(shape, [](std::int64_t dimension) { return dimension < 0; })) {
    return invalid("shape {} has a negative dimension; give each in full", list_text(shape));
  }
  const TensorInfo result{.name = "result", .type = type, .shape = shape};
  QTIQNN_TRY(byte_size(result));
  return {};
}

bool slice_fits(std::int64_t start, std::int64_t size, std::int64_t step, std::int64_t length) {
  if (size == 0) return true;
  std::int64_t reach = 0;
  if (size < 0 || start < 0 || start >= length) return false;
  if (__builtin_mul_overflow(size - 1, step, &reach)) return false;
  return reach >= -start && reach < length - start;
}

}  // namespace

Inferred Reshape::infer(InputInfos inputs) const {
  QTIQNN_TRY(check_count(inputs, 1, 1));
  QTIQNN_TRY(check_target_shape(inputs[0].type, shape));
  if (element_count(shape) != element_count(inputs[0].shape)) {
    return invalid("{} has {} elements, but {} has {}", to_string(inputs[0].shape),
                   element_count(inputs[0].shape), to_string(shape), element_count(shape));
  }
  return moved(inputs[0], shape);
}

Inferred Transpose::infer(InputInfos inputs) const {
  QTIQNN_TRY(check_count(inputs, 1, 1));
  Integers axes(inputs[0].shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  if (!std::ranges::is_permutation(permutation, axes)) {
    return invalid("permutation {} must name each axis of {} once", list_text(permutation),
                   to_string(inputs[0].shape));
  }
  Shape shape;
  for (const std::int64_t axis : permutation) shape.push_back(inputs[0].shape[axis]);
  return moved(inputs[0], std::move(shape));
}

Inferred Concat::infer(InputInfos inputs) const {
  if (inputs.empty()) return invalid("takes at least 1 input");
  Shape shape = inputs[0].shape;
  QTIQNN_TRY(check_axis(axis, shape));
  for (const TensorInfo& input : inputs.subspan(1)) {
    QTIQNN_TRY(check_same_type(inputs[0], input));
    Shape others = input.shape;
    if (others.size() == shape.size()) others[axis] = shape[axis];
    if (others != shape) {
      return invalid("{} and {} may differ only along axis {}", to_string(inputs[0].shape),
                     to_string(input.shape), axis);
    }
    shape[axis] += input.shape[axis];
    QTIQNN_TRY(check_range("the joined axis", shape[axis], 0, largest_amount));
  }
  const bool are_alike = std::ranges::count(inputs, inputs[0].quantization,
                                            &TensorInfo::quantization) == std::ssize(inputs);
  return are_alike ? moved(inputs[0], std::move(shape))
                   : one_output(inputs[0].type, std::move(shape));
}

Inferred Slice::infer(InputInfos inputs) const {
  QTIQNN_TRY(check_count(inputs, 1, 1));
  const Shape& shape = inputs[0].shape;
  QTIQNN_TRY(check_one_per_axis("starts", starts, shape));
  QTIQNN_TRY(check_one_per_axis("sizes", sizes, shape));
  QTIQNN_TRY(check_one_per_axis("steps", steps, shape));
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (steps[axis] == 0) return invalid("steps {} must not have a 0", list_text(steps));
    if (!slice_fits(starts[axis], sizes[axis], steps[axis], shape[axis])) {
      return invalid("{} elements from {} in steps of {} do not lie within axis {} of {}",
                     sizes[axis], starts[axis], steps[axis], axis, to_string(shape));
    }
  }
  return moved(inputs[0], sizes);
}

Inferred Broadcast::infer(InputInfos inputs) const {
  QTIQNN_TRY(check_count(inputs, 1, 1));
  QTIQNN_TRY(check_target_shape(inputs[0].type, shape));
  const Result<Shape> both = broadcast_shapes(inputs[0].shape, shape);
  if (!both || *both != shape) {
    return invalid("{} does not broadcast to {}", to_string(inputs[0].shape), to_string(shape));
  }
  return moved(inputs[0], shape);
}

std::int64_t Pad::source_of(std::int64_t index, std::int64_t length) const {
  if (mode == PadMode::edge || length == 1) return std::clamp<std::int64_t>(index, 0, length - 1);
  const std::int64_t period = mode == PadMode::wrap ? length : 2 * (length - 1);
  const std::int64_t phase = (index % period + period) % period;
  return phase < length ? phase : period - phase;
}

Inferred Pad::infer(InputInfos inputs) const {
  QTIQNN_TRY(check_count(inputs, 1, 1));
  Shape shape = inputs[0].shape;
  QTIQNN_TRY(check_one_per_axis("before", before, shape));
  QTIQNN_TRY(check_one_per_axis("after", after, shape));
  QTIQNN_TRY(check_range("before", before, 0, largest_amount));
  QTIQNN_TRY(check_range("after", after, 0, largest_amount));
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::int64_t added = before[axis] + after[axis];
    if (mode != PadMode::constant && shape[axis] == 0 && added > 0) {
      return invalid("axis {} is empty, so only a constant can pad it", axis);
    }
    shape[axis] += added;
  }
  return moved(inputs[0], std::move(shape));
}

}  // namespace qtiqnn::ops
