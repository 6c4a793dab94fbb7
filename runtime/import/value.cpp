#include "runtime/import/value.h"

#include <algorithm>
#include <numeric>

#include "runtime/base/errors.h"
#include "runtime/base/limits.h"

namespace qtiqnn::importing {

std::int64_t Value::extent(std::int64_t first, std::int64_t last) const {
  return element_count(Shape(shape.begin() + first, shape.begin() + last));
}

Term constant(const Result<Tensor>& tensor) {
  if (!tensor) return tensor.error();
  return Value{.type = tensor->info().type, .shape = tensor->info().shape, .constant = *tensor};
}

Term integer_constant(Shape shape, const Integers& elements) {
  return constant(Tensor::copy_of({.type = DataType::int64, .shape = std::move(shape)},
                                  std::as_bytes(std::span(elements))));
}

Term real_constant(Shape shape, const Reals& elements) {
  const std::vector<float> floats(elements.begin(), elements.end());
  return constant(Tensor::copy_of({.shape = std::move(shape)}, std::as_bytes(std::span(floats))));
}

Status check_list_length(std::string_view name, const Value& list) {
  if (element_count(list.shape) <= limits::longest_list) return {};
  return fail(ErrorCode::unsupported, "its input \"{}\" lists {} numbers, and the limit is {}",
              name, element_count(list.shape), limits::longest_list);
}

Result<std::int64_t> resolve_axis(std::int64_t axis, std::int64_t rank) {
  if (axis < -rank || axis >= rank) {
    return fail(ErrorCode::invalid_model, "there is no axis {} among {}", axis, rank);
  }
  return axis < 0 ? axis + rank : axis;
}

Result<Integers> resolve_axes(Integers axes, std::int64_t rank) {
  std::vector<bool> seen(rank);
  for (std::int64_t& axis : axes) {
    axis = QTIQNN_TRY(resolve_axis(axis, rank));
    if (seen[axis]) return fail(ErrorCode::invalid_model, "axis {} is named twice", axis);
    seen[axis] = true;
  }
  return axes;
}

Integers axis_range(std::int64_t first, std::int64_t last) {
  Integers axes(std::max<std::int64_t>(last - first, 0));
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

}  // namespace qtiqnn::importing
