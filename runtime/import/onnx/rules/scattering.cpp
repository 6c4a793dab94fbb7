#include <algorithm>

#include "runtime/base/errors.h"
#include "runtime/graph/operators/indexing.h"
#include "runtime/import/onnx/rules.h"

// The operators that put what windows have taken back into an image.
namespace qtiqnn::onnx {
namespace {

/// Whether all are at least `least`, and so small that no product of two of them overflows.
bool are_sizes(const Integers& values, std::int64_t least) {
  constexpr std::int64_t largest = std::int64_t{1} << 30;
  return std::ranges::all_of(values, [&](std::int64_t v) { return v >= least && v <= largest; });
}

/// How the blocks of Col2Im lie along one spatial axis.
struct BlockAxis {
  std::int64_t size;
  std::int64_t block;
  std::int64_t stride;
  std::int64_t dilation;
  std::int64_t before;
  std::int64_t after;

  std::int64_t padded() const { return before + size + after; }
  std::int64_t reach() const { return (block - 1) * dilation + 1; }
  std::int64_t count() const { return (padded() - reach()) / stride + 1; }
  /// Whether each place is in exactly one block.
  bool is_tiled() const { return stride == block && dilation == 1 && padded() % block == 0; }
};

Result<std::vector<BlockAxis>> read_block_axes(Call& call) {
  const Integers image = QTIQNN_TRY(call.constant_integers(1));
  const std::size_t rank = image.size();
  const auto checked = [&](std::string_view name, const Integers& values, std::size_t count,
                           std::int64_t least) -> Result<Integers> {
    if (count > 0 && values.size() == count && are_sizes(values, least)) return values;
    return fail(ErrorCode::invalid_model, "its {} {} is wrong for an image of {} axes", name,
                to_string(values), rank);
  };
  const auto attribute = [&](std::string_view name, std::size_t count, std::int64_t least) {
    return checked(name, call.integers(name, Integers(count, least)), count, least);
  };
  const Integers sizes = QTIQNN_TRY(checked("image_shape", image, rank, 1));
  const Integers given_block = QTIQNN_TRY(call.constant_integers(2));
  const Integers block = QTIQNN_TRY(checked("block_shape", given_block, rank, 1));
  const Integers strides = QTIQNN_TRY(attribute("strides", rank, 1));
  const Integers dilations = QTIQNN_TRY(attribute("dilations", rank, 1));
  const Integers pads = QTIQNN_TRY(attribute("pads", 2 * rank, 0));

  std::vector<BlockAxis> axes;
  for (std::size_t i = 0; i < rank; ++i) {
    axes.push_back({sizes[i], block[i], strides[i], dilations[i], pads[i], pads[rank + i]});
    if (axes.back().reach() > axes.back().padded()) {
      return fail(ErrorCode::invalid_model, "its blocks {} do not fit into its image {}",
                  to_string(block), to_string(image));
    }
  }
  return axes;
}

/// Splits `x` into [N,C,places in a block...,blocks...].
Term split_blocks(Call& call, const Value& x, const std::vector<BlockAxis>& axes) {
  if (x.rank() == 3) {
    Shape shape{x.shape[0], x.shape[1]};
    for (const BlockAxis& axis : axes) {
      shape[1] /= axis.block;
      shape.push_back(axis.block);
    }
    std::int64_t blocks = x.shape[2];
    for (const BlockAxis& axis : axes) {
      blocks = blocks % axis.count() == 0 ? blocks / axis.count() : 0;
      shape.push_back(axis.count());
    }
    if (blocks == 1) return call.reshape(x, shape);
  }
  return fail(ErrorCode::invalid_model, "its input {} does not hold the blocks of its image",
              to_string(x.shape));
}

/// The padded image, for blocks that only have to be laid side by side.
Term tile_blocks(Call& call, const Value& blocks, const std::vector<BlockAxis>& axes) {
  const std::int64_t rank = std::ssize(axes);
  Integers order{0, 1};
  Shape padded{blocks.shape[0], blocks.shape[1]};
  for (std::int64_t i = 0; i < rank; ++i) {
    order.push_back(2 + rank + i);
    order.push_back(2 + i);
    padded.push_back(axes[i].padded());
  }
  return call.reshape(call.transpose(blocks, order), padded);
}

/// The padded image, for blocks that overlap or leave gaps.
Term sum_blocks(Call& call, const Value& blocks, const std::vector<BlockAxis>& axes) {
  const std::int64_t rank = std::ssize(axes);
  Shape places(blocks.shape.begin() + 2, blocks.shape.end());
  places.push_back(1);
  const auto multiples = [&](std::int64_t axis, std::int64_t step) {
    Shape along(places.size() - axis, 1);
    along.front() = places[axis];
    return call.multiply(call.reshape(call.counting(places[axis]), along),
                         integer_constant({}, {step}));
  };
  Values coordinates;
  Shape padded;
  for (std::int64_t i = 0; i < rank; ++i) {
    const Term sum = call.add(multiples(i, axes[i].dilation), multiples(rank + i, axes[i].stride));
    coordinates.push_back(QTIQNN_TRY(call.broadcast(sum, places)));
    padded.push_back(axes[i].padded());
  }

  // With N and C last, one index serves all planes.
  padded.insert(padded.end(), {blocks.shape[0], blocks.shape[1]});
  const auto rotation = [](std::int64_t count, std::int64_t first) {
    Integers order = axis_range(0, count);
    std::ranges::rotate(order, order.begin() + first);
    return order;
  };
  const Term image =
      call.emit(ops::ScatterNd{ops::ScatterKind::add},
                {call.broadcast(call.scalar(0, blocks), padded), call.concat(coordinates, 2 * rank),
                 call.transpose(blocks, rotation(blocks.rank(), 2))});
  return call.transpose(image, rotation(rank + 2, rank));
}

Term col2im(Call& call) {
  const std::vector<BlockAxis> axes = QTIQNN_TRY(read_block_axes(call));
  const Value blocks = QTIQNN_TRY(split_blocks(call, call.input(0), axes));
  Term image = std::ranges::all_of(axes, &BlockAxis::is_tiled) ? tile_blocks(call, blocks, axes)
                                                               : sum_blocks(call, blocks, axes);
  for (std::int64_t i = 0; i < std::ssize(axes); ++i)
    image = call.slice(image, 2 + i, axes[i].before, axes[i].size);
  return image;
}

Term max_unpool(Call& call) {
  const Value& x = call.input(0);
  const Integers kernel = call.integers("kernel_shape");
  const std::size_t axes = kernel.size();
  const Integers strides = call.integers("strides", Integers(axes, 1));
  const Integers pads = call.integers("pads", Integers(2 * axes, 0));
  if (x.shape.size() != axes + 2 || strides.size() != axes || pads.size() != 2 * axes ||
      !are_sizes(kernel, 1) || !are_sizes(strides, 1) || !are_sizes(pads, 0) ||
      !are_sizes(x.shape, 1)) {
    return fail(ErrorCode::invalid_model, "its window does not fit its input {}",
                to_string(x.shape));
  }
  Shape shape = x.shape;
  for (std::size_t i = 0; i < axes; ++i) {
    shape[i + 2] = (shape[i + 2] - 1) * strides[i] + kernel[i] - pads[i] - pads[axes + i];
  }
  // ONNX's test data and ONNX Runtime disagree on what the indices mean in any other shape.
  if (call.has_input(2) && QTIQNN_TRY(call.constant_integers(2)) != shape) {
    return fail(ErrorCode::unsupported, "an output_shape other than {} is not supported",
                to_string(shape));
  }
  QTIQNN_TRY(byte_size({.type = x.type, .shape = shape}));
  const Shape flat{element_count(x.shape)};
  const Term image =
      call.emit(ops::ScatterElements{}, {call.broadcast(call.scalar(0, x), {element_count(shape)}),
                                         call.reshape(call.input(1), flat), call.reshape(x, flat)});
  return call.reshape(image, shape);
}

}  // namespace

Rules scattering_rules() {
  static constexpr Rule rules[] = {
      {"Col2Im", 3, 3, col2im},
      {"MaxUnpool", 2, 3, max_unpool},
  };
  return rules;
}

}  // namespace qtiqnn::onnx
