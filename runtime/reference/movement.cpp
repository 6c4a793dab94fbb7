#include <algorithm>
#include <array>
#include <cstring>

#include "runtime/graph/operators/movement.h"
#include "runtime/graph/operators/spatial.h"
#include "runtime/reference/cast.h"
#include "runtime/reference/make_kernel.h"
#include "runtime/reference/strided_copy.h"

namespace qtiqnn::reference {
namespace {

/// Fills the output, seen as `shape`, from a view of the input.
Kernel copy_view(DataType type, const Shape& shape, const View& from) {
  return infallible(
      [copy = StridedCopy(type, shape, from, {dense_strides(shape)})](const Operands& operands) {
        copy(operands.inputs[0], operands.outputs[0]);
      });
}

Kernel transposed(DataType type, const Shape& shape, const Integers& permutation) {
  const Strides strides = dense_strides(shape);
  Shape result;
  View from;
  for (const std::int64_t axis : permutation) {
    result.push_back(shape[axis]);
    from.strides.push_back(strides[axis]);
  }
  return copy_view(type, result, from);
}

/// Fills the padding of one axis from the `length` elements between.
void fill_border(const ops::Pad& op, std::size_t axis, std::int64_t length,
                 const AroundAxis& around, std::byte* memory, std::size_t element_size) {
  const auto slab = static_cast<std::int64_t>(around.inner * element_size);
  for (std::int64_t o = 0; o < around.outer; ++o) {
    std::byte* first = memory + (o * around.length + op.before[axis]) * slab;
    const auto fill = [&](std::int64_t i) {
      std::memcpy(first + i * slab, first + op.source_of(i, length) * slab, slab);
    };
    for (std::int64_t i = -op.before[axis]; i < 0; ++i) fill(i);
    for (std::int64_t i = length; i < length + op.after[axis]; ++i) fill(i);
  }
}

}  // namespace

template <>
Kernel make_kernel(const ops::Reshape& op, InputInfos inputs, InputInfos /*outputs*/) {
  return copy_view(inputs[0].type, op.shape, {dense_strides(op.shape)});
}

template <>
Kernel make_kernel(const ops::Transpose& op, InputInfos inputs, InputInfos /*outputs*/) {
  return transposed(inputs[0].type, inputs[0].shape, op.permutation);
}

template <>
Kernel make_kernel(const ops::Broadcast& op, InputInfos inputs, InputInfos /*outputs*/) {
  return copy_view(inputs[0].type, op.shape, {broadcast_strides(inputs[0].shape, op.shape.size())});
}

template <>
Kernel make_kernel(const ops::Slice& op, InputInfos inputs, InputInfos /*outputs*/) {
  View from{dense_strides(inputs[0].shape)};
  for (std::size_t axis = 0; axis < op.sizes.size(); ++axis) {
    from.offset += op.starts[axis] * from.strides[axis];
    // A step that is never taken may be of any size.
    if (op.sizes[axis] > 1) from.strides[axis] *= op.steps[axis];
  }
  return copy_view(inputs[0].type, op.sizes, from);
}

template <>
Kernel make_kernel(const ops::Concat& op, InputInfos inputs, InputInfos outputs) {
  std::vector<StridedCopy> copies;
  View to{dense_strides(outputs[0].shape)};
  for (const TensorInfo& part : inputs) {
    copies.emplace_back(part.type, part.shape, View{dense_strides(part.shape)}, to);
    to.offset += part.shape[op.axis] * to.strides[op.axis];
  }
  return infallible([copies = std::move(copies)](const Operands& operands) {
    for (std::size_t i = 0; i < copies.size(); ++i)
      copies[i](operands.inputs[i], operands.outputs[0]);
  });
}

template <>
Kernel make_kernel(const ops::Pad& op, InputInfos inputs, InputInfos outputs) {
  const DataType type = inputs[0].type;
  const Shape& shape = inputs[0].shape;
  const Shape& padded = outputs[0].shape;
  View inside{dense_strides(padded)};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    inside.offset += op.before[axis] * inside.strides[axis];
  }
  const StridedCopy copy(type, shape, {dense_strides(shape)}, inside);

  if (op.mode == ops::PadMode::constant) {
    std::array<std::byte, sizeof(std::int64_t)> value{};
    store_as(type, op.value, value.data());
    const StridedCopy fill(type, padded, {Strides(padded.size())}, {dense_strides(padded)});
    return infallible([=](const Operands& operands) {
      fill(value.data(), operands.outputs[0]);
      copy(operands.inputs[0], operands.outputs[0]);
    });
  }
  std::vector<AroundAxis> axes;
  axes.reserve(padded.size());
  for (std::int64_t axis = 0; axis < std::ssize(padded); ++axis) axes.emplace_back(padded, axis);
  // A corner is right once the last of its axes has been filled.
  return infallible([=](const Operands& operands) {
    copy(operands.inputs[0], operands.outputs[0]);
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      if (padded[axis] > shape[axis])
        fill_border(op, axis, shape[axis], axes[axis], operands.outputs[0], size_of(type));
    }
  });
}

template <>
Kernel make_kernel(const ops::DepthToSpace& op, InputInfos inputs, InputInfos outputs) {
  const auto [batch, height, width, depth] = Image(inputs[0].shape);
  const std::int64_t channels = outputs[0].shape[3];
  const std::int64_t block = op.block;
  if (op.order == ops::BlockOrder::dcr) {
    return transposed(inputs[0].type, {batch, height, width, block, block, channels},
                      {0, 1, 3, 2, 4, 5});
  }
  return transposed(inputs[0].type, {batch, height, width, channels, block, block},
                    {0, 1, 4, 2, 5, 3});
}

template <>
Kernel make_kernel(const ops::SpaceToDepth& op, InputInfos inputs, InputInfos outputs) {
  const auto [batch, height, width, depth] = Image(outputs[0].shape);
  const Shape blocks{batch, height, op.block, width, op.block, inputs[0].shape[3]};
  if (op.order == ops::BlockOrder::dcr)
    return transposed(inputs[0].type, blocks, {0, 1, 3, 2, 4, 5});
  return transposed(inputs[0].type, blocks, {0, 1, 3, 5, 2, 4});
}

}  // namespace qtiqnn::reference
