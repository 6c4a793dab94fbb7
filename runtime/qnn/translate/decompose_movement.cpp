#include <algorithm>

#include "runtime/qnn/translate/decomposition_rules.h"
#include "runtime/rewrite/permutation.h"

namespace qtiqnn::qnn {
namespace {

bool may_be_negative(const Decomposer& graph, TensorId indices) {
  if (const Tensor values = graph.constant(indices)) {
    const auto is_negative = [](std::int64_t index) { return index < 0; };
    return values.info().type == DataType::int64
               ? std::ranges::any_of(values.values<std::int64_t>(), is_negative)
               : std::ranges::any_of(values.values<std::int32_t>(), is_negative);
  }
  return graph.maker<ops::ArgReduce>(indices) == nullptr &&
         graph.maker<ops::TopK>(indices) == nullptr;
}

/// QNN's indices do not count from the end. They are along `count` axes of the data, from `first`.
Parts counting_from_start(Decomposer& graph, const Operator& op, Ids inputs, std::int64_t first,
                          std::int64_t count) {
  const TensorId indices = inputs[1];
  if (!may_be_negative(graph, indices)) return {};
  const Shape shape = graph.shape(inputs[0]);
  const auto like_indices = [&](const Integers& values) {
    return graph.add(ops::Cast{graph.info(indices).type}, {graph.indices(values)});
  };
  const TensorId lengths = like_indices({shape.begin() + first, shape.begin() + first + count});
  const TensorId is_negative = graph.binary(ops::BinaryKind::less, indices, like_indices({0}));
  inputs[1] = graph.add(ops::Select{}, {is_negative, graph.sum(indices, lengths), indices});
  return graph.keep(op, inputs);
}

}  // namespace

Parts parts_of(Decomposer& graph, const ops::Gather& op, const Ids& inputs) {
  if (!graph.shape(inputs[1]).empty()) return counting_from_start(graph, op, inputs, op.axis, 1);
  Shape shape = graph.shape(inputs[0]);
  shape.erase(shape.begin() + op.axis);
  return {graph.reshape(graph.add(op, {inputs[0], graph.reshape(inputs[1], {1})}), shape)};
}

Parts parts_of(Decomposer& graph, const ops::GatherElements& op, const Ids& inputs) {
  return counting_from_start(graph, op, inputs, op.axis, 1);
}

Parts parts_of(Decomposer& graph, const ops::GatherNd& op, const Ids& inputs) {
  return counting_from_start(graph, op, inputs, op.batch_dims, graph.shape(inputs[1]).back());
}

// QNN's backends take the indices to span all of the data's other axes.
Parts parts_of(Decomposer& graph, const ops::ScatterElements& op, const Ids& inputs) {
  const Shape whole = graph.shape(inputs[0]);
  const Shape spanned = graph.shape(inputs[1]);
  for (std::int64_t axis = 0; axis < std::ssize(whole); ++axis) {
    const std::int64_t size = spanned[axis];
    if (axis == op.axis || size == whole[axis]) continue;
    const TensorId changed =
        graph.add(op, {graph.slice(inputs[0], axis, 0, size), inputs[1], inputs[2]});
    return {graph.add(ops::Concat{axis},
                      {changed, graph.slice(inputs[0], axis, size, whole[axis] - size)})};
  }
  return counting_from_start(graph, op, inputs, op.axis, 1);
}

Parts parts_of(Decomposer& graph, const ops::ScatterNd& op, const Ids& inputs) {
  return counting_from_start(graph, op, inputs, 0, graph.shape(inputs[1]).back());
}

// Tile keeps the rank.
Parts parts_of(Decomposer& graph, const ops::Broadcast& op, const Ids& inputs) {
  Shape shape = graph.shape(inputs[0]);
  if (shape.size() == op.shape.size()) return shape == op.shape ? inputs : Parts{};
  shape.insert(shape.begin(), op.shape.size() - shape.size(), 1);
  return {graph.add(op, {graph.reshape(inputs[0], shape)})};
}

Parts parts_of(Decomposer& graph, const ops::Pad& op, const Ids& inputs) {
  const Shape shape = graph.shape(inputs[0]);
  if (op.mode == ops::PadMode::constant || op.mode == ops::PadMode::edge) return {};
  bool is_one_reflection = op.mode == ops::PadMode::reflect;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    is_one_reflection &= std::max(op.before[axis], op.after[axis]) < shape[axis];
  if (is_one_reflection || element_count(shape) == 0) return {};

  TensorId x = inputs[0];
  for (std::int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    if (op.before[axis] == 0 && op.after[axis] == 0) continue;
    const std::int64_t length = shape[axis];
    Integers picks;
    for (std::int64_t i = -op.before[axis]; i < length + op.after[axis]; ++i)
      picks.push_back(op.source_of(i, length));
    x = graph.pick(x, axis, picks);
  }
  return {x};
}

Parts parts_of(Decomposer& graph, const ops::Reshape& op, const Ids& inputs) {
  if (graph.maker<ops::Reshape>(inputs[0]) == nullptr) return {};
  return {graph.reshape(inputs[0], op.shape)};
}

// An end before the first element has no spelling in StridedSlice.
Parts parts_of(Decomposer& graph, const ops::Slice& op, const Ids& inputs) {
  const auto backward = std::ranges::find_if(op.steps, [](std::int64_t step) { return step < 0; });
  if (backward == op.steps.end())
    return op.sizes == graph.shape(inputs[0]) && element_count(op.sizes) == 1 ? inputs : Parts{};
  const std::int64_t axis = backward - op.steps.begin();
  Integers picks = rewrite::identity(op.sizes[axis]);
  for (std::int64_t& index : picks) index = op.starts[axis] + index * *backward;
  ops::Slice rest = op;
  rest.starts[axis] = 0;
  rest.steps[axis] = 1;
  const TensorId picked = graph.pick(inputs[0], axis, picks);
  const bool is_all = rest.sizes == graph.shape(picked) && std::ranges::min(rest.steps) > 0;
  return {is_all ? picked : graph.add(rest, {picked})};
}

// HTP has at most five axes, so those that stay side by side are joined.
Parts parts_of(Decomposer& graph, const ops::Transpose& op, const Ids& inputs) {
  constexpr std::size_t most_axes = 5;
  const Shape shape = graph.shape(inputs[0]);
  if (shape.size() <= most_axes) return {};
  const Integers moved = rewrite::long_axes(shape, op.permutation);
  const Integers ordered = rewrite::long_axes(shape, rewrite::identity(shape.size()));
  Shape joined;
  Integers places;
  for (auto last = moved.end(); const std::int64_t axis : ordered) {
    const auto place = std::ranges::find(moved, axis);
    if (place - last == 1) {
      joined.back() *= shape[axis];
    } else {
      joined.push_back(shape[axis]);
      places.push_back(place - moved.begin());
    }
    last = place;
  }
  if (joined.size() == shape.size()) return {};
  Integers permutation = rewrite::identity(joined.size());
  std::ranges::sort(permutation, {}, [&](std::int64_t axis) { return places[axis]; });
  return {graph.reshape(graph.transpose(graph.reshape(inputs[0], joined), permutation),
                        rewrite::permuted(shape, op.permutation))};
}

}  // namespace qtiqnn::qnn
