// MediaPipe's custom operators.

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "runtime/base/errors.h"
#include "runtime/graph/operators/indexing.h"
#include "runtime/graph/operators/movement.h"
#include "runtime/graph/operators/spatial.h"
#include "runtime/import/tflite/custom_options.h"
#include "runtime/import/tflite/rules.h"
#include "runtime/import/tflite/rules/window.h"

namespace qtiqnn::tflite {
namespace {

using ops::BinaryKind;

// The layers' options are the bytes of a C struct, which starts with these.
struct StrideOptions {
  std::int32_t padding;
  std::int32_t stride_w;
  std::int32_t stride_h;

  Window<2> window(ops::Pair kernel) const {
    constexpr std::int32_t pads_same = 1;
    return {padding == pads_same, kernel, {stride_h, stride_w}};
  }
};

struct PoolOptions {
  StrideOptions strides;
  std::int32_t filter_width;
  std::int32_t filter_height;
  std::int32_t function;
};

template <typename Options>
Result<Options> read_struct(const Call& call) {
  const Bytes bytes = call.record().custom_options;
  if (bytes.size() < sizeof(Options))
    return fail(ErrorCode::invalid_model, "its options are cut short");
  Options options{};
  std::memcpy(&options, bytes.data(), sizeof(options));
  return options;
}

Term transposed_convolution_with_bias(Call& call) {
  const Value x = QTIQNN_TRY(call.input_of_rank(0, 4));
  const Value weights = QTIQNN_TRY(call.transpose(call.input_of_rank(1, 4), {1, 2, 3, 0}));
  const Window<2> window =
      QTIQNN_TRY(read_struct<StrideOptions>(call)).window({weights.shape[0], weights.shape[1]});
  // Unlike TRANSPOSE_CONV, it finds its padding from the size of its input.
  const ops::TransposeConv2d op{.strides = window.strides,
                                .pads = QTIQNN_TRY(window.pads_for(x.shape))};
  return call.emit(op, {x, weights, call.input(2)});
}

Result<Window<2>> tiling_window(const PoolOptions& options) {
  const Window<2> window = options.strides.window({options.filter_height, options.filter_width});
  if (window.kernel == window.strides && std::ranges::min(window.kernel) > 0) return window;
  return fail(ErrorCode::unsupported, "its strides must equal its window");
}

/// The second result is each maximum's place in its window, row by row, as a float.
Outputs max_pool_with_argmax(Call& call) {
  // MediaPipe adds this so that truncating the place is safe.
  constexpr double margin = 0.1;
  const Value x = QTIQNN_TRY(call.input_of_rank(0, 4));
  const PoolOptions options = QTIQNN_TRY(read_struct<PoolOptions>(call));
  const Window<2> window = QTIQNN_TRY(tiling_window(options));
  const ops::Pads pads = QTIQNN_TRY(window.pads_for(x.shape));
  const ops::Pool2d pool{.kernel = window.kernel, .strides = window.strides, .pads = pads};
  const Value maxima = QTIQNN_TRY(call.fused_activation(call.emit(pool, {x}), options.function));

  const auto [kh, kw] = window.kernel;
  const Shape& y = maxima.shape;
  const ops::Pad pad{.before = {0, pads[0], pads[1], 0},
                     .after = {0, pads[2], pads[3], 0},
                     .value = std::numeric_limits<float>::lowest()};
  const Term covered =
      call.slice(call.slice(call.emit(pad, {x}), 1, 0, y[1] * kh), 2, 0, y[2] * kw);
  const Term windows =
      call.transpose(call.reshape(covered, {y[0], y[1], kh, y[2], kw, y[3]}), {0, 1, 3, 2, 4, 5});
  const Term best = call.emit(ops::ArgReduce{.axis = 3, .keep_dims = false},
                              {call.reshape(windows, {y[0], y[1], y[2], kh * kw, y[3]})});
  const Value places = QTIQNN_TRY(call.add(call.cast(best, DataType::float32), margin));
  return Values{maxima, places};
}

Term max_unpool(Call& call) {
  const Shape x = QTIQNN_TRY(call.input_of_rank(0, 4)).shape;
  const PoolOptions options = QTIQNN_TRY(read_struct<PoolOptions>(call));
  const auto [kh, kw] = QTIQNN_TRY(tiling_window(options)).kernel;
  const Shape spaced{x[0], x[1], 1, x[2], 1, x[3]};
  const Term places = call.reshape(call.cast(call.input(1), DataType::int64), spaced);
  const Term is_chosen =
      call.binary(BinaryKind::equal, places, call.reshape(call.counting(kh * kw), {kh, 1, kw, 1}));
  const Term values = call.reshape(call.input(0), spaced);
  const Value windows = QTIQNN_TRY(call.select(is_chosen, values, call.scalar(0, values)));
  return call.reshape(windows, {x[0], x[1] * kh, x[2] * kw, x[3]});
}

/// A constant x and y.
Term point(double x, double y) {
  return real_constant({2}, {x, y});
}

Term size_of_image(const Value& image) {
  return point(static_cast<double>(image.shape[2]), static_cast<double>(image.shape[1]));
}

/// Interpolates at points that are in pixels, with zeros around the image.
Term sample(Call& call, const Value& image, const Term& points) {
  const Term from_edge = call.multiply(call.add(points, 0.5), 2);
  const Term grid = call.add(call.divide(from_edge, size_of_image(image)), -1);
  return call.emit(ops::GridSample{}, {image, grid});
}

Term resample(Call& call) {
  return sample(call, QTIQNN_TRY(call.input_of_rank(0, 4)), call.input(1));
}

/// The first versions of the operators below have other shapes, options and pixel centres.
Status check_second_version(const Call& call) {
  if (call.record().version == 2) return {};
  return fail(ErrorCode::unsupported, "only version 2 is supported, not {}", call.record().version);
}

/// Applies a 4x4 matrix to points whose last axis is x and y.
Term transform(Call& call, const Value& matrix, const Term& points) {
  const Term rows = call.slice(call.reshape(matrix, {4, 4}), 0, 0, 2);
  const Term turned = call.matmul(points, call.transpose(call.slice(rows, 1, 0, 2), {1, 0}));
  return call.add(turned, call.reshape(call.slice(rows, 1, 3, 1), {2}));
}

Term transform_landmarks(Call& call) {
  QTIQNN_TRY(check_second_version(call));
  const Value landmarks = QTIQNN_TRY(call.input_of_rank(0, 3));
  const Value moved = QTIQNN_TRY(transform(call, call.input(1), call.slice(landmarks, 2, 0, 2)));
  const Value depths = QTIQNN_TRY(call.slice(landmarks, 2, 2, landmarks.shape[2] - 2));
  return call.concat({moved, depths}, 2);
}

/// [1,height,width,2]: the x and y of each pixel's centre.
Term pixel_centers(Call& call, std::int64_t height, std::int64_t width) {
  const auto along = [&](std::int64_t count, const Shape& shape) {
    const Term centers = call.add(call.cast(call.counting(count), DataType::float32), 0.5);
    return call.broadcast(call.reshape(centers, shape), {1, height, width, 1});
  };
  const Value x = QTIQNN_TRY(along(width, {width, 1}));
  const Value y = QTIQNN_TRY(along(height, {height, 1, 1}));
  return call.concat({x, y}, 3);
}

Term transform_tensor(Call& call) {
  QTIQNN_TRY(check_second_version(call));
  const CustomOptions options = QTIQNN_TRY(CustomOptions::parse(call.record().custom_options));
  const std::int64_t height = QTIQNN_TRY(options.integer("output_height"));
  const std::int64_t width = QTIQNN_TRY(options.integer("output_width"));
  const Value image = QTIQNN_TRY(call.input_of_rank(0, 4));
  const Term points =
      call.add(transform(call, call.input(1), pixel_centers(call, height, width)), -0.5);
  // Beyond the outermost centres it gives zero at once, and does not fade.
  const Term is_within =
      call.binary(BinaryKind::logical_and, call.binary(BinaryKind::greater_equal, points, 0),
                  call.binary(BinaryKind::less_equal, points, call.add(size_of_image(image), -1)));
  return call.select(call.reduce(ops::ReduceKind::min, is_within, {3}), sample(call, image, points),
                     call.scalar(0, image));
}

/// The 2x2 rotation by the slope of the line between two of `points`, less the wanted slope.
Term rotation_of(Call& call, const CustomOptions& options, const Term& points) {
  const std::int64_t left = QTIQNN_TRY(options.integer("left_rotation_idx"));
  const std::int64_t right = QTIQNN_TRY(options.integer("right_rotation_idx"));
  const double target = QTIQNN_TRY(options.real("target_rotation_radians"));
  const Term line = call.subtract(call.slice(points, 0, right, 1), call.slice(points, 0, left, 1));
  const Term angle =
      call.add(angle_of(call, call.slice(line, 1, 1, 1), call.slice(line, 1, 0, 1)), -target);
  return call.add(
      call.multiply(call.unary(ops::UnaryKind::cos, angle), real_constant({2, 2}, {1, 0, 0, 1})),
      call.multiply(call.unary(ops::UnaryKind::sin, angle), real_constant({2, 2}, {0, -1, 1, 0})));
}

/// The matrix from the pixels of a crop to the rotated box around some of the landmarks.
Term landmarks_to_matrix(Call& call) {
  QTIQNN_TRY(check_second_version(call));
  const CustomOptions options = QTIQNN_TRY(CustomOptions::parse(call.record().custom_options));
  if (QTIQNN_TRY(options.real("multiplier", 1)) != 1) {
    return fail(ErrorCode::unsupported, "the option \"multiplier\" is not supported");
  }
  const Integers subset = QTIQNN_TRY(options.integers("subset_idxs"));
  const double scale_x = QTIQNN_TRY(options.real("scale_x"));
  const double scale_y = QTIQNN_TRY(options.real("scale_y"));
  const double width = QTIQNN_TRY(options.real("output_width"));
  const double height = QTIQNN_TRY(options.real("output_height"));

  const Value& landmarks = call.input(0);
  const Term points =
      call.slice(call.reshape(landmarks, {element_count(landmarks.shape) / 3, 3}), 1, 0, 2);
  const Term rotation = rotation_of(call, options, points);
  const Term upright = call.matmul(
      call.emit(ops::Gather{}, {points, integer_constant({std::ssize(subset)}, subset)}), rotation);
  const Term low = call.reduce(ops::ReduceKind::min, upright, {0});
  const Term high = call.reduce(ops::ReduceKind::max, upright, {0});
  const Term size = call.multiply(call.subtract(high, low), point(scale_x, scale_y));
  const Term corner = call.multiply(call.subtract(call.add(low, high), size), 0.5);

  const Value linear = QTIQNN_TRY(call.multiply(rotation, call.divide(size, point(width, height))));
  const Value shift = QTIQNN_TRY(call.matmul(rotation, call.reshape(corner, {2, 1})));
  const Value from_depth = QTIQNN_TRY(call.filled({2, 1}, 0));
  const Value upper = QTIQNN_TRY(call.concat({linear, from_depth, shift}, 1));
  const Value lower = QTIQNN_TRY(real_constant({2, 4}, {0, 0, 1, 0, 0, 0, 0, 1}));
  return call.reshape(call.concat({upper, lower}, 0), {1, 4, 4});
}

}  // namespace

Rules mediapipe_rules() {
  static constexpr Rule rules[] = {
      {"Convolution2DTransposeBias", 3, 3, transposed_convolution_with_bias},
      {"Landmarks2TransformMatrix", 1, 1, landmarks_to_matrix},
      {"MaxPoolingWithArgmax2D", 1, 1, max_pool_with_argmax},
      {"MaxUnpooling2D", 2, 2, max_unpool},
      {"Resampler", 2, 2, resample},
      {"TransformLandmarks", 2, 2, transform_landmarks},
      {"TransformTensorBilinear", 2, 2, transform_tensor},
  };
  return rules;
}

}  // namespace qtiqnn::tflite
