#include <algorithm>
#include <functional>
#include <iterator>
#include <numeric>

#include "runtime/base/errors.h"
#include "runtime/graph/operators/indexing.h"
#include "runtime/graph/operators/spatial.h"
#include "runtime/import/onnx/rules.h"

// Convolution and pooling, with `axes` as the spatial axes of the graph's operator: 2 or 3. One
// spatial axis is the width of a picture of one row.
namespace qtiqnn::onnx {
namespace {

using ops::Sizes;

enum class AutoPad { none, same_upper, same_lower };

/// With sizes up to this, no product of two of them overflows.
constexpr std::int64_t largest_size = std::int64_t{1} << 30;

/// The spatial sizes of an [N,C,...] shape.
Integers spatial(const Shape& shape) {
  return {shape.begin() + 2, shape.end()};
}

template <typename... Parts>
Integers joined(const Parts&... parts) {
  Integers all;
  (std::ranges::copy(parts, std::back_inserter(all)), ...);
  return all;
}

/// From one value for each spatial axis of the node's input.
template <std::size_t axes>
Result<Sizes<axes>> to_sizes(const Call& call, std::string_view name,
                             std::span<const std::int64_t> values, std::int64_t least) {
  const auto fits = [&](std::int64_t value) { return value >= least && value <= largest_size; };
  if (std::ssize(values) != call.input(0).rank() - 2 || !std::ranges::all_of(values, fits)) {
    return fail(ErrorCode::invalid_model, "its {} {} is wrong for the input {}", name,
                to_string(Shape(values.begin(), values.end())), to_string(call.input(0).shape));
  }
  Sizes<axes> sizes{least};
  std::ranges::copy_backward(values, sizes.end());
  return sizes;
}

template <std::size_t axes>
Result<Sizes<axes>> sizes_attribute(Call& call, std::string_view name, std::int64_t least) {
  const Integers values = call.integers(name, Integers(call.input(0).rank() - 2, least));
  return to_sizes<axes>(call, name, values, least);
}

template <std::size_t axes>
struct Window {
  Sizes<axes> input{};
  Sizes<axes> kernel{};
  Sizes<axes> strides{};
  Sizes<axes> dilations{};
  ops::Margins<axes> pads{};
  AutoPad auto_pad = AutoPad::none;

  std::int64_t reach(std::size_t axis) const { return (kernel[axis] - 1) * dilations[axis] + 1; }

  void spread_padding(std::size_t axis, std::int64_t total) {
    pads[axis] = auto_pad == AutoPad::same_upper ? total / 2 : total - total / 2;
    pads[axis + axes] = total - pads[axis];
  }

  /// Applies `auto_pad` for a window that slides over the input.
  void pad_to_same_size() {
    for (std::size_t axis = 0; auto_pad != AutoPad::none && axis < axes; ++axis) {
      const std::int64_t last_start = (input[axis] - 1) / strides[axis] * strides[axis];
      spread_padding(axis, std::max<std::int64_t>(last_start + reach(axis) - input[axis], 0));
    }
  }
};

/// The kernel is that of the weights, where there are any.
template <std::size_t axes>
Result<Window<axes>> read_window(Call& call) {
  const Value& x = call.input(0);
  if (x.rank() < 3 || x.shape.size() > axes + 2) {
    return fail(ErrorCode::unsupported,
                "its input is {}, but only one to three spatial axes are supported",
                to_string(x.shape));
  }
  Integers kernel = call.integers("kernel_shape");
  if (call.has_input(1)) {
    const Shape& weights = call.input(1).shape;
    if (weights.size() != x.shape.size() || (!kernel.empty() && kernel != spatial(weights))) {
      return fail(ErrorCode::invalid_model, "its weights {} do not fit its input {} and its kernel",
                  to_string(weights), to_string(x.shape));
    }
    kernel = spatial(weights);
  }

  Window<axes> window;
  window.input = QTIQNN_TRY(to_sizes<axes>(call, "size", spatial(x.shape), 1));
  window.kernel = QTIQNN_TRY(to_sizes<axes>(call, "kernel_shape", kernel, 1));
  window.strides = QTIQNN_TRY(sizes_attribute<axes>(call, "strides", 1));
  window.dilations = QTIQNN_TRY(sizes_attribute<axes>(call, "dilations", 1));
  window.auto_pad =
      QTIQNN_TRY(call.choice<AutoPad>("auto_pad", {{"NOTSET", AutoPad::none},
                                                   {"", AutoPad::none},
                                                   {"VALID", AutoPad::none},
                                                   {"SAME_UPPER", AutoPad::same_upper},
                                                   {"SAME_LOWER", AutoPad::same_lower}}));
  const Integers pads = call.integers("pads", Integers(2 * kernel.size(), 0));
  const std::size_t half = pads.size() / 2;
  const auto before = QTIQNN_TRY(to_sizes<axes>(call, "pads", std::span(pads).first(half), 0));
  const auto after = QTIQNN_TRY(to_sizes<axes>(call, "pads", std::span(pads).subspan(half), 0));
  std::ranges::copy(joined(before, after), window.pads.begin());
  return window;
}

/// Applies a channel-last operator to `x`, which is shaped like the node's input.
Term slide(Call& call, const Operator& op, const Term& x, const Values& parameters = {}) {
  const Shape& shape = call.input(0).shape;
  const bool is_row = shape.size() == 3;
  Values inputs = parameters;
  Value picture = QTIQNN_TRY(call.channels_last(x));
  if (is_row) picture = QTIQNN_TRY(call.reshape(picture, {shape[0], 1, shape[2], shape[1]}));
  inputs.insert(inputs.begin(), picture);
  const Value y = QTIQNN_TRY(call.emit_all(op, inputs)).front();
  return call.channels_first(is_row ? call.reshape(y, {y.shape[0], y.shape[2], y.shape[3]}) : y);
}

Term convolve(Call& call, const Operator& op, const Term& weights) {
  if (!weights) return weights;
  Values parameters{*weights};
  if (call.has_input(2)) parameters.push_back(call.input(2));
  return slide(call, op, call.input(0), parameters);
}

template <std::size_t axes>
Term conv(Call& call) {
  Window<axes> window = QTIQNN_TRY(read_window<axes>(call));
  window.pad_to_same_size();
  const Shape& stored = call.input(1).shape;  // [M,C/groups,...]
  const Term planes =
      call.reshape(call.input(1), joined(Shape{stored[0], stored[1]}, window.kernel));
  const ops::Conv<axes> op{window.strides, window.dilations, window.pads, call.integer("group", 1)};
  return convolve(call, op,
                  call.transpose(planes, joined(axis_range(2, 2 + axes), Integers{1, 0})));
}

template <std::size_t axes>
Term conv_transpose(Call& call) {
  Window<axes> window = QTIQNN_TRY(read_window<axes>(call));
  Sizes<axes> extra = QTIQNN_TRY(sizes_attribute<axes>(call, "output_padding", 0));
  if (call.has("output_shape") || window.auto_pad != AutoPad::none) {
    Sizes<axes> size{};
    std::ranges::transform(window.input, window.strides, size.begin(), std::multiplies());
    if (Integers asked = call.integers("output_shape"); !asked.empty()) {
      if (asked.size() == call.input(0).shape.size()) asked = spatial(asked);
      size = QTIQNN_TRY(to_sizes<axes>(call, "output_shape", asked, 1));
    }
    for (std::size_t axis = 0; axis < axes; ++axis) {
      const std::int64_t excess = (window.input[axis] - 1) * window.strides[axis] +
                                  window.reach(axis) + extra[axis] - size[axis];
      window.spread_padding(axis, std::max<std::int64_t>(excess, 0));
      extra[axis] -= std::min<std::int64_t>(excess, 0);
    }
  }

  const Shape& stored = call.input(1).shape;  // [C,M/groups,...]
  const std::int64_t groups = call.integer("group", 1);
  if (groups <= 0 || groups > stored[0] || stored[0] % groups != 0) {
    return fail(ErrorCode::invalid_model, "its weights {} have no {} groups", to_string(stored),
                groups);
  }
  const std::int64_t depth = stored[0] / groups;
  const std::int64_t taps = element_count(spatial(stored));
  const Term grouped = call.reshape(call.input(1), {groups, depth, stored[1], taps});
  const Term weights = call.reshape(call.transpose(grouped, {3, 1, 0, 2}),
                                    joined(window.kernel, Shape{depth, groups * stored[1]}));
  return convolve(
      call, ops::TransposeConv<axes>{window.strides, window.dilations, window.pads, extra, groups},
      weights);
}

template <std::size_t axes>
Result<ops::Pool<axes>> read_pool(Call& call, ops::PoolKind kind) {
  Window<axes> window = QTIQNN_TRY(read_window<axes>(call));
  window.pad_to_same_size();
  return ops::Pool<axes>{kind,        window.kernel,         window.strides, window.dilations,
                         window.pads, call.flag("ceil_mode")};
}

/// The input's coordinates under the taps of each of `places` windows along an axis of `size`, as
/// [places,taps]. A tap in the padding repeats the nearest that is not.
template <std::size_t axes>
Term tap_coordinates(Call& call, const ops::Pool<axes>& op, std::size_t axis, std::int64_t size,
                     std::int64_t places) {
  const Shape shape{places, op.kernel[axis]};
  QTIQNN_TRY(call.afford({.type = DataType::int64, .shape = shape}));
  const std::int64_t step = op.dilations[axis];
  Integers coordinates;
  for (std::int64_t place = 0; place < places; ++place) {
    const std::int64_t start = place * op.strides[axis] - op.pads[axis];
    const std::int64_t first = start < 0 ? (step - 1 - start) / step : 0;
    const std::int64_t last = (size - 1 - start) / step;
    for (std::int64_t tap = 0; tap < op.kernel[axis]; ++tap) {
      coordinates.push_back(
          std::min(start + std::max(std::min(tap, last), first) * step, size - 1));
    }
  }
  return integer_constant(shape, coordinates);
}

/// Where in its plane each tap of each window lies, as [windows,taps].
template <std::size_t axes>
Term tap_offsets(Call& call, const ops::Pool<axes>& op, const Value& y, bool column_major) {
  const Value& x = call.input(0);
  const std::int64_t count = x.rank() - 2;
  Term offsets = integer_constant({}, {0});
  for (std::int64_t i = 0; i < count; ++i) {
    const std::size_t axis = axes - count + i;
    Shape shape(2 * count, 1);
    shape[i] = y.shape[2 + i];
    shape[count + i] = op.kernel[axis];
    const std::int64_t stride = column_major ? x.extent(2, 2 + i) : x.extent(3 + i, x.rank());
    const Term coordinates =
        call.reshape(tap_coordinates(call, op, axis, x.shape[2 + i], shape[i]), shape);
    offsets = call.add(offsets, call.multiply(coordinates, integer_constant({}, {stride})));
  }
  if (!offsets) return offsets;
  return call.reshape(offsets, {offsets->extent(0, count), offsets->extent(count, 2 * count)});
}

/// The number of the first largest element of each window, counted through the whole input.
template <std::size_t axes>
Term max_indices(Call& call, const ops::Pool<axes>& op, const Value& y, bool column_major) {
  const Value& x = call.input(0);
  const std::int64_t planes = x.extent(0, 2);
  const std::int64_t plane_size = x.extent(2, x.rank());
  const Value offsets = QTIQNN_TRY(tap_offsets(call, op, y, false));
  const Term rows = call.reshape(call.cast(x, DataType::float32), {planes, plane_size});
  const Term best = call.emit(ops::ArgReduce{.axis = 2, .keep_dims = false},
                              {call.emit(ops::Gather{1}, {rows, offsets})});
  const auto multiples = [&](std::int64_t count, std::int64_t step) {
    return call.multiply(call.counting(count), integer_constant({}, {step}));
  };
  const Term table = call.reshape(tap_offsets(call, op, y, column_major), {offsets.extent(0, 2)});
  const Term in_plane = call.emit(
      ops::Gather{0}, {table, call.add(best, multiples(offsets.shape[0], offsets.shape[1]))});
  return call.reshape(call.add(in_plane, call.reshape(multiples(planes, plane_size), {planes, 1})),
                      y.shape);
}

template <std::size_t axes>
Outputs max_pool(Call& call) {
  const bool column_major = call.flag("storage_order");
  const Value& x = call.input(0);
  const ops::Pool<axes> op = QTIQNN_TRY(read_pool<axes>(call, ops::PoolKind::max));
  const Value y = QTIQNN_TRY(call.cast(slide(call, op, call.cast(x, DataType::float32)), x.type));
  if (!call.wants_output(1)) return outputs_of({y});
  return outputs_of({y, max_indices(call, op, y, column_major)});
}

template <std::size_t axes>
Term average_pool(Call& call) {
  ops::Pool<axes> op = QTIQNN_TRY(read_pool<axes>(call, ops::PoolKind::average));
  op.count_padding = call.flag("count_include_pad");
  return slide(call, op, call.input(0));
}

template <std::size_t axes>
Term lp_pool(Call& call) {
  ops::Pool<axes> op = QTIQNN_TRY(read_pool<axes>(call, ops::PoolKind::average));
  if (op.ceil_mode) return Call::unsupported_value("ceil_mode", "1");
  op.count_padding = true;
  const auto p = static_cast<double>(call.integer("p", 2));
  const Term magnitudes = call.unary(ops::UnaryKind::abs, call.input(0));
  const Term means = slide(call, op, call.binary(ops::BinaryKind::power, magnitudes, p));
  const double taps =
      std::accumulate(op.kernel.begin(), op.kernel.end(), 1.0, std::multiplies<double>());
  return call.binary(ops::BinaryKind::power, call.multiply(means, taps), 1 / p);
}

template <auto planar, auto solid>
auto by_rank(Call& call) -> decltype(planar(call)) {
  return call.input(0).rank() > 4 ? solid(call) : planar(call);
}

}  // namespace

Rules window_rules() {
  static constexpr Rule rules[] = {
      {"AveragePool", 1, 1, by_rank<average_pool<2>, average_pool<3>>},
      {"Conv", 2, 3, by_rank<conv<2>, conv<3>>},
      {"ConvTranspose", 2, 3, by_rank<conv_transpose<2>, conv_transpose<3>>},
      {"LpPool", 1, 1, by_rank<lp_pool<2>, lp_pool<3>>},
      {"MaxPool", 1, 1, by_rank<max_pool<2>, max_pool<3>>},
  };
  return rules;
}

}  // namespace qtiqnn::onnx
