#include <algorithm>
#include <cmath>

#include "runtime/base/errors.h"
#include "runtime/graph/operators/spatial.h"
#include "runtime/import/onnx/rules.h"

namespace qtiqnn::onnx {
namespace {

using ops::Coordinates;
using ops::Interpolation;
using ops::Rounding;

/// What becomes of one axis.
struct Stretch {
  std::int64_t size;
  /// As in `ops::Resize::scales`.
  double scale = 0;
};

using Stretches = std::vector<Stretch>;

Result<Stretch> scaled(double size, double scale) {
  if (scale > 0 && size < 1e15) return Stretch{static_cast<std::int64_t>(size), scale};
  return fail(ErrorCode::invalid_model, "it cannot scale by {}", scale);
}

Stretches unchanged(const Value& x) {
  Stretches stretches;
  for (const std::int64_t size : x.shape) stretches.push_back({size});
  return stretches;
}

Result<Stretches> by_scales(const Value& x, const Integers& axes, const Reals& scales) {
  if (scales.size() != axes.size()) {
    return fail(ErrorCode::invalid_model, "it has {} scales for {} axes", scales.size(),
                axes.size());
  }
  Stretches stretches = unchanged(x);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    // In float32, as exporters mean it: 10 * 0.7f is 7 there, and just under 7 in double.
    const float size = static_cast<float>(x.shape[axes[i]]) * static_cast<float>(scales[i]);
    if (scales[i] != 1) stretches[axes[i]] = QTIQNN_TRY(scaled(size, scales[i]));
  }
  return stretches;
}

Result<Stretches> by_sizes(Call& call, const Integers& axes, const Integers& sizes) {
  enum class Policy { stretch, not_larger, not_smaller };
  const Value& x = call.input(0);
  const Policy policy = QTIQNN_TRY(
      call.choice<Policy>("keep_aspect_ratio_policy", {{"stretch", Policy::stretch},
                                                       {"not_larger", Policy::not_larger},
                                                       {"not_smaller", Policy::not_smaller}}));
  if (sizes.size() != axes.size()) {
    return fail(ErrorCode::invalid_model, "it has {} sizes for {} axes", sizes.size(), axes.size());
  }
  Stretches stretches = unchanged(x);
  Reals ratios;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    stretches[axes[i]].size = sizes[i];
    ratios.push_back(static_cast<double>(sizes[i]) / static_cast<double>(x.shape[axes[i]]));
  }
  if (policy == Policy::stretch) return stretches;
  const double scale =
      policy == Policy::not_larger ? std::ranges::min(ratios) : std::ranges::max(ratios);
  for (const std::int64_t axis : axes) {
    const double size = std::round(scale * static_cast<double>(x.shape[axis]));
    stretches[axis] = QTIQNN_TRY(scaled(size, scale));
  }
  return stretches;
}

/// Resizes any axes: as one picture where they are a picture's, and else one at a time.
Term resample(Call& call, ops::Resize op, const Stretches& stretches) {
  const DataType type = call.input(0).type;
  Value x = QTIQNN_TRY(call.cast(call.input(0), DataType::float32));
  const auto changes = [&](std::int64_t axis) {
    const auto [size, scale] = stretches[axis];
    return size != x.shape[axis] || (scale != 0 && scale != 1);
  };
  const auto resize_picture = [&](const Term& picture, Stretch height, Stretch width) {
    op.size = {height.size, width.size};
    op.scales = {height.scale, width.scale};
    return call.emit(op, {picture});
  };

  if (x.rank() == 4 && !changes(0) && !changes(1)) {
    x = QTIQNN_TRY(
        call.channels_first(resize_picture(call.channels_last(x), stretches[2], stretches[3])));
  } else if (x.rank() == 4 && !changes(0) && !changes(3)) {
    x = QTIQNN_TRY(resize_picture(x, stretches[1], stretches[2]));
  } else {
    for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
      if (!changes(axis)) continue;
      Shape shape = x.shape;
      const Term row =
          call.reshape(x, {x.extent(0, axis), 1, shape[axis], x.extent(axis + 1, x.rank())});
      shape[axis] = stretches[axis].size;
      x = QTIQNN_TRY(call.reshape(resize_picture(row, {1}, stretches[axis]), shape));
    }
  }
  return call.cast(x, type);
}

/// Upsample, and Resize in opset 10.
Term upsample(Call& call) {
  const Value& x = call.input(0);
  ops::Resize op{.coordinates = Coordinates::asymmetric, .rounding = Rounding::floor};
  op.interpolation =
      QTIQNN_TRY(call.choice<Interpolation>("mode", {{"nearest", Interpolation::nearest},
                                                     {"linear", Interpolation::linear},
                                                     {"bilinear", Interpolation::linear}}));
  const Reals scales =
      call.has_input(1) ? QTIQNN_TRY(call.constant_reals(1)) : call.reals("scales");
  // These versions round up on an axis that shrinks.
  if (op.interpolation == Interpolation::nearest &&
      std::ranges::any_of(scales, [](double scale) { return scale < 1; })) {
    if (std::ranges::max(scales) > 1) {
      return fail(ErrorCode::unsupported,
                  "growing one axis and shrinking another needs opset 11 or later");
    }
    op.rounding = Rounding::ceil;
  }
  const Stretches stretches = QTIQNN_TRY(by_scales(x, axis_range(0, x.rank()), scales));
  return resample(call, op, stretches);
}

Result<ops::Resize> read_method(Call& call) {
  constexpr std::string_view coordinates = "coordinate_transformation_mode";
  ops::Resize op{.cubic_coefficient = call.real("cubic_coeff_a", -0.75),
                 .exclude_outside = call.flag("exclude_outside"),
                 .antialias = call.flag("antialias")};
  op.interpolation =
      QTIQNN_TRY(call.choice<Interpolation>("mode", {{"nearest", Interpolation::nearest},
                                                     {"linear", Interpolation::linear},
                                                     {"cubic", Interpolation::cubic}}));
  op.rounding =
      QTIQNN_TRY(call.choice<Rounding>("nearest_mode", {{"round_prefer_floor", Rounding::half_down},
                                                        {"round_prefer_ceil", Rounding::half_up},
                                                        {"floor", Rounding::floor},
                                                        {"ceil", Rounding::ceil}}));
  const auto rule = QTIQNN_TRY(call.choice<std::optional<Coordinates>>(
      coordinates, {{"half_pixel", Coordinates::half_pixel},
                    {"half_pixel_symmetric", Coordinates::half_pixel_symmetric},
                    {"pytorch_half_pixel", Coordinates::pytorch_half_pixel},
                    {"align_corners", Coordinates::align_corners},
                    {"asymmetric", Coordinates::asymmetric},
                    {"tf_half_pixel_for_nn", std::nullopt}}));
  if (rule) {
    op.coordinates = *rule;
  } else if (op.interpolation == Interpolation::nearest && op.rounding == Rounding::floor) {
    // TensorFlow's rule lies half a pixel on from half_pixel, so its floor is that one's rounding.
    op.rounding = Rounding::half_up;
  } else {
    return Call::unsupported_value(coordinates, "tf_half_pixel_for_nn without nearest and floor");
  }
  return op;
}

/// ONNX aligns the corners of a fractional size, and ONNX Runtime those of the whole one.
Status check_whole_sizes(const Value& x, const Stretches& stretches) {
  for (std::size_t axis = 0; const auto [size, scale] : stretches) {
    const float exact = static_cast<float>(x.shape[axis++]) * static_cast<float>(scale);
    if (exact <= static_cast<float>(size)) continue;
    return fail(ErrorCode::unsupported,
                "runtimes disagree on align_corners for the fractional size {}; export it with "
                "sizes in place of scales",
                exact);
  }
  return {};
}

Term resize(Call& call) {
  if (call.opset() < 11) return upsample(call);
  // This and the region in input 1 serve only tf_crop_and_resize, which is refused.
  call.accept({"extrapolation_value"});
  const Value& x = call.input(0);
  const ops::Resize op = QTIQNN_TRY(read_method(call));
  const Integers axes =
      QTIQNN_TRY(resolve_axes(call.integers("axes", axis_range(0, x.rank())), x.rank()));
  Stretches stretches;
  if (call.has_input(3) && element_count(call.input(3).shape) != 0) {
    const Integers sizes = QTIQNN_TRY(call.constant_integers(3));
    stretches = QTIQNN_TRY(by_sizes(call, axes, sizes));
  } else {
    call.accept({"keep_aspect_ratio_policy"});  // It is about sizes only.
    const Reals scales = QTIQNN_TRY(call.constant_reals(2));
    stretches = QTIQNN_TRY(by_scales(x, axes, scales));
    if (op.coordinates == Coordinates::align_corners) QTIQNN_TRY(check_whole_sizes(x, stretches));
  }
  return resample(call, op, stretches);
}

Error grid_rank_error() {
  return fail(ErrorCode::unsupported, "only grids of two spatial axes are supported");
}

Term grid_sample(Call& call) {
  using ops::SamplePadding;
  if (call.input(0).rank() != 4) return grid_rank_error();
  ops::GridSample op{.align_corners = call.flag("align_corners")};
  op.interpolation =
      QTIQNN_TRY(call.choice<Interpolation>("mode", {{"linear", Interpolation::linear},
                                                     {"bilinear", Interpolation::linear},
                                                     {"nearest", Interpolation::nearest},
                                                     {"cubic", Interpolation::cubic},
                                                     {"bicubic", Interpolation::cubic}}));
  op.padding = QTIQNN_TRY(
      call.choice<SamplePadding>("padding_mode", {{"zeros", SamplePadding::zeros},
                                                  {"border", SamplePadding::border},
                                                  {"reflection", SamplePadding::reflection}}));
  return call.channels_first(call.emit(op, {call.channels_last(call.input(0)), call.input(1)}));
}

Term affine_grid(Call& call) {
  const Shape size = QTIQNN_TRY(call.constant_integers(1));
  if (size.size() != 4) return grid_rank_error();
  QTIQNN_TRY(byte_size({.shape = size}));
  const std::int64_t height = size[2];
  const std::int64_t width = size[3];
  const bool align_corners = call.flag("align_corners");
  const auto centers = [&](std::int64_t count, const Shape& shape) {
    const auto length = static_cast<double>(count);
    const double step = 2 / std::max(align_corners ? length - 1 : length, 1.0);
    const Term offsets = call.multiply(call.cast(call.counting(count), DataType::float32), step);
    const Term line = call.add(offsets, align_corners ? -1 : step / 2 - 1);
    return call.broadcast(call.reshape(line, shape), {height, width, 1});
  };
  const Value x = QTIQNN_TRY(centers(width, {width, 1}));
  const Value y = QTIQNN_TRY(centers(height, {height, 1, 1}));
  const Value ones = QTIQNN_TRY(call.filled({height, width, 1}, 1));
  const Term points = call.reshape(call.concat({x, y, ones}, 2), {height * width, 3});
  return call.reshape(call.matmul(points, call.transpose(call.input(0), {0, 2, 1})),
                      {size[0], height, width, 2});
}

template <typename Op>
Term move_blocks(Call& call) {
  using ops::BlockOrder;
  const BlockOrder order = QTIQNN_TRY(
      call.choice<BlockOrder>("mode", {{"DCR", BlockOrder::dcr}, {"CRD", BlockOrder::crd}}));
  const Op op{call.integer("blocksize", 0), order};
  return call.channels_first(call.emit(op, {call.channels_last(call.input(0))}));
}

}  // namespace

Rules resampling_rules() {
  static constexpr Rule rules[] = {
      {"AffineGrid", 2, 2, affine_grid},
      {"DepthToSpace", 1, 1, move_blocks<ops::DepthToSpace>},
      {"GridSample", 2, 2, grid_sample},
      {"Resize", 1, 4, resize},
      {"SpaceToDepth", 1, 1, move_blocks<ops::SpaceToDepth>},
      {"Upsample", 1, 2, upsample},
  };
  return rules;
}

}  // namespace qtiqnn::onnx
