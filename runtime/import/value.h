#pragma once

#include <qtiqnn/parameters.h>
#include <qtiqnn/result.h>
#include <qtiqnn/tensor.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "runtime/graph/graph_form.h"

namespace qtiqnn::importing {

/// Says that only the first entries along an axis are real, and that the data decides how many.
struct Padding {
  std::int64_t axis;
  /// An int64 [1] of the graph. It may exceed an axis that has been cut short.
  TensorId count;

  bool operator==(const Padding&) const = default;
};

/// A tensor during import: a constant, or a tensor of the graph. A constant enters the graph only
/// when a node reads it, so those that folding supersedes never do.
struct Value {
  DataType type = DataType::float32;
  Shape shape;
  /// With this, `shape` is the largest that the value can have.
  std::optional<Padding> padding;
  /// Null unless the elements are known.
  Tensor constant;
  /// Meaningless for a constant.
  TensorId id = -1;
  /// Of a constant whose file gives it so few. It is held in bytes.
  bool has_4_bits = false;

  bool is_padded() const { return padding.has_value(); }
  std::int64_t rank() const { return std::ssize(shape); }
  /// The elements in the axes from `first` up to `last`.
  std::int64_t extent(std::int64_t first, std::int64_t last) const;
};

using Values = std::vector<Value>;

/// What a name stands for: a tensor, or a sequence of tensors whose length is known.
using Binding = std::variant<Value, Values>;

/// A value, or why it could not be made. A function that takes terms gives the first error among
/// them, so an expression is checked once, as a whole.
using Term = Result<Value>;

Term constant(const Result<Tensor>& tensor);
Term integer_constant(Shape shape, const Integers& elements);
/// Of float32.
Term real_constant(Shape shape, const Reals& elements);

/// Fails if `list` has too many elements for an operator to read it as a parameter.
Status check_list_length(std::string_view name, const Value& list);

/// `axis` counted from the front.
Result<std::int64_t> resolve_axis(std::int64_t axis, std::int64_t rank);
/// The same for distinct axes, in their order.
Result<Integers> resolve_axes(Integers axes, std::int64_t rank);
/// `first` up to `last`.
Integers axis_range(std::int64_t first, std::int64_t last);

}  // namespace qtiqnn::importing
