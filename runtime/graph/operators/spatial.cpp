#include "runtime/graph/operators/spatial.h"

#include <algorithm>
#include <cmath>

#include "runtime/graph/input_checks.h"

namespace qtiqnn::ops {
namespace {

// So that the product of a parameter and any dimension fits in 64 bits.
constexpr std::int64_t largest_parameter = std::int64_t{1} << 24;

Status check_image(InputInfos inputs, std::size_t least, std::size_t most, std::size_t axes = 2) {
  QTIQNN_TRY(check_floats(inputs, least, most));
  const Shape& x = inputs[0].shape;
  if (x.size() == axes + 2 && std::count(x.begin() + 1, x.end() - 1, 0) == 0) return {};
  return invalid("x must be [N,{}H,W,C] with at least one pixel, not {}", axes == 3 ? "D," : "",
                 to_string(x));
}

template <typename Op>
Status check_window(const Op& op, std::span<const std::int64_t> kernel) {
  QTIQNN_TRY(check_range("the kernel's size", kernel, 1, largest_parameter));
  QTIQNN_TRY(check_range("strides", op.strides, 1, largest_parameter));
  QTIQNN_TRY(check_range("dilations", op.dilations, 1, largest_parameter));
  return check_range("pads", op.pads, 0, largest_parameter);
}

/// The weights' shape starts with the kernel's.
template <typename Convolution>
Status check_convolution(const Convolution& op, InputInfos inputs) {
  const std::size_t axes = op.strides.size();
  QTIQNN_TRY(check_image(inputs, 2, 3, axes));
  QTIQNN_TRY(check_range("groups", op.groups, 1, largest_parameter));
  const Shape& x = inputs[0].shape;
  const Shape& weights = inputs[1].shape;
  if (weights.size() != x.size() || weights[axes] * op.groups != x.back() ||
      weights.back() % op.groups != 0 || x.back() == 0 || weights.back() == 0) {
    return invalid(
        "weights {} do not fit x {} with groups = {}: x is [N,{}H,W,C], weights are "
        "[{}KH,KW,C/groups,M], and C and M are positive multiples of groups",
        to_string(weights), to_string(x), op.groups, axes == 3 ? "D," : "", axes == 3 ? "KD," : "");
  }
  if (inputs.size() == 3) QTIQNN_TRY(check_shape("the bias", inputs[2], {weights.back()}));
  return check_window(op, std::span(weights).first(axes));
}

std::int64_t extent_of(std::int64_t kernel, std::int64_t dilation) {
  return (kernel - 1) * dilation + 1;
}

/// An image with a pixel for each place of the window on `x`.
template <typename Op>
Inferred slide_window(const Op& op, const Shape& x, std::span<const std::int64_t> kernel,
                      bool ceil_mode, std::int64_t channels) {
  constexpr std::string_view axis_names[] = {"depth", "height", "width"};
  const std::size_t axes = op.strides.size();
  Shape shape = x;
  shape.back() = channels;
  for (std::size_t i = 0; i < axes; ++i) {
    const std::int64_t extent = extent_of(kernel[i], op.dilations[i]);
    const std::int64_t padded = op.pads[i] + x[i + 1] + op.pads[i + axes];
    const std::int64_t room = padded - extent + (ceil_mode ? op.strides[i] - 1 : 0);
    if (room < 0) {
      return invalid("a window of {} does not fit in the padded {} of {}; use a larger input",
                     extent, std::span(axis_names).last(axes)[i], padded);
    }
    const std::int64_t last = room / op.strides[i];
    const bool starts_in_padding = ceil_mode && last * op.strides[i] >= op.pads[i] + x[i + 1];
    shape[i + 1] = starts_in_padding ? last : last + 1;
  }
  return one_output(DataType::float32, std::move(shape));
}

Status check_blocks(InputInfos inputs, std::int64_t block) {
  QTIQNN_TRY(check_count(inputs, 1, 1));
  if (inputs[0].shape.size() != 4) {
    return invalid("x must be [N,H,W,C], not {}", to_string(inputs[0].shape));
  }
  return check_range("block", block, 1, 4096);
}

}  // namespace

template <std::size_t axes>
Inferred Conv<axes>::infer(InputInfos inputs) const {
  QTIQNN_TRY(check_convolution(*this, inputs));
  const Shape& weights = inputs[1].shape;
  return slide_window(*this, inputs[0].shape, weights, false, weights.back());
}

template <std::size_t axes>
Inferred TransposeConv<axes>::infer(InputInfos inputs) const {
  QTIQNN_TRY(check_convolution(*this, inputs));
  QTIQNN_TRY(check_range("output_padding", output_padding, 0, largest_parameter));
  const Shape& weights = inputs[1].shape;
  Shape shape = inputs[0].shape;
  for (std::size_t i = 0; i < axes; ++i) {
    shape[i + 1] = (shape[i + 1] - 1) * strides[i] + extent_of(weights[i], dilations[i]) +
                   output_padding[i] - pads[i] - pads[i + axes];
    if (shape[i + 1] < 1) return invalid("pads {} leave no output", list_text(pads));
  }
  shape.back() = weights.back();
  return one_output(DataType::float32, std::move(shape));
}

template <std::size_t axes>
Inferred Pool<axes>::infer(InputInfos inputs) const {
  QTIQNN_TRY(check_image(inputs, 1, 1, axes));
  QTIQNN_TRY(check_window(*this, kernel));
  // A window's taps are numbered as a tensor's elements are.
  if (!byte_size({.type = DataType::uint8, .shape = {kernel.begin(), kernel.end()}}))
    return invalid("kernel {} has more taps than any input has pixels", list_text(kernel));
  for (std::size_t side = 0; side < pads.size(); ++side) {
    if (pads[side] >= extent_of(kernel[side % axes], dilations[side % axes])) {
      return invalid("pads {} must be smaller than kernel {}", list_text(pads), list_text(kernel));
    }
  }
  return slide_window(*this, inputs[0].shape, kernel, ceil_mode, inputs[0].shape.back());
}

template struct Conv<2>;
template struct Conv<3>;
template struct TransposeConv<2>;
template struct TransposeConv<3>;
template struct Pool<2>;
template struct Pool<3>;

Inferred Resize::infer(InputInfos inputs) const {
  QTIQNN_TRY(check_image(inputs, 1, 1));
  QTIQNN_TRY(check_range("size", size, 1, largest_parameter));
  if (!std::isfinite(cubic_coefficient)) return invalid("cubic_coefficient must be finite");
  const Shape& x = inputs[0].shape;
  for (std::size_t i = 0; i < 2; ++i) {
    // Rounding the scaled size cannot change it by more than a factor of two.
    const double ratio = scales[i] * static_cast<double>(x[i + 1]) / static_cast<double>(size[i]);
    const bool is_near = ratio > 0.49 && ratio <= 2;
    if (scales[i] != 0 && !is_near) {
      return invalid("a scale of {} does not take {} pixels to {}", scales[i], x[i + 1], size[i]);
    }
  }
  return one_output(DataType::float32, {x[0], size[0], size[1], x[3]});
}

Inferred GridSample::infer(InputInfos inputs) const {
  QTIQNN_TRY(check_image(inputs, 2, 2));
  const Shape& x = inputs[0].shape;
  const Shape& grid = inputs[1].shape;
  if (grid.size() != 4 || grid[0] != x[0] || grid[3] != 2) {
    return invalid("the grid must be [{},OH,OW,2], not {}", x[0], to_string(grid));
  }
  return one_output(DataType::float32, {x[0], grid[1], grid[2], x[3]});
}

Inferred RoiAlign::infer(InputInfos inputs) const {
  constexpr DataType image_index_types[] = {DataType::int64};
  // Models take 2 or 4.
  constexpr std::int64_t most_fixed_samples = 64;
  QTIQNN_TRY(check_count(inputs, 3, 3));
  QTIQNN_TRY(check_image(inputs.first(2), 2, 2));
  QTIQNN_TRY(check_range("size", size, 1, largest_parameter));
  QTIQNN_TRY(check_range("samples", samples, 0, most_fixed_samples));
  const Shape& regions = inputs[1].shape;
  if (regions.size() != 2 || regions[1] != 4) {
    return invalid("the regions must be [R,4], not {}", to_string(regions));
  }
  QTIQNN_TRY(check_type("the regions' images", inputs[2], image_index_types));
  QTIQNN_TRY(check_shape("the regions' images", inputs[2], {regions[0]}));
  return one_output(DataType::float32, {regions[0], size[0], size[1], inputs[0].shape[3]});
}

Inferred ExtractGlimpse::infer(InputInfos inputs) const {
  QTIQNN_TRY(check_image(inputs, 2, 2));
  QTIQNN_TRY(check_range("size", size, 1, largest_parameter));
  const Shape& x = inputs[0].shape;
  QTIQNN_TRY(check_shape("the centres", inputs[1], {x[0], 2}));
  return one_output(DataType::float32, {x[0], size[0], size[1], x[3]});
}

Inferred DepthToSpace::infer(InputInfos inputs) const {
  QTIQNN_TRY(check_blocks(inputs, block));
  const Shape& x = inputs[0].shape;
  if (x[3] % (block * block) != 0) {
    return invalid("{} channels do not divide into blocks of {}x{}", x[3], block, block);
  }
  return moved(inputs[0], {x[0], x[1] * block, x[2] * block, x[3] / (block * block)});
}

Inferred SpaceToDepth::infer(InputInfos inputs) const {
  QTIQNN_TRY(check_blocks(inputs, block));
  const Shape& x = inputs[0].shape;
  if (x[1] % block != 0 || x[2] % block != 0) {
    return invalid("{}x{} pixels do not divide into blocks of {}x{}", x[2], x[1], block, block);
  }
  return moved(inputs[0], {x[0], x[1] / block, x[2] / block, x[3] * block * block});
}

}  // namespace qtiqnn::ops
