#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "runtime/graph/operators/spatial.h"

namespace qtiqnn::reference {

/// The input's coordinate, along a spatial axis, under a tap of the window at an output's `place`.
template <typename Op>
std::int64_t tap_source(const Op& op, std::size_t axis, std::int64_t place, std::int64_t tap) {
  return place * op.strides[axis] + tap * op.dilations[axis] - op.pads[axis];
}

/// Negative where the tap falls between input pixels.
template <std::size_t axes>
std::int64_t tap_source(const ops::TransposeConv<axes>& op, std::size_t axis, std::int64_t place,
                        std::int64_t tap) {
  const std::int64_t spread = place + op.pads[axis] - tap * op.dilations[axis];
  return spread % op.strides[axis] == 0 ? spread / op.strides[axis] : -1;
}

/// The first tap whose source is at or after `position`, or `taps` if none is. A pool's window can
/// be far larger than its input, so that trying each tap would take for ever.
template <typename Op>
std::int64_t first_tap_from(const Op& op, std::size_t axis, std::int64_t place,
                            std::int64_t position, std::int64_t taps) {
  const std::int64_t distance = position - tap_source(op, axis, place, 0);
  return distance <= 0 ? 0 : std::min((distance - 1) / op.dilations[axis] + 1, taps);
}

/// The window of `Op` at each pixel of its output. Pixels are numbered through the whole batch.
template <typename Op>
class Windows {
 public:
  using Sizes = decltype(Op::strides);
  static constexpr std::size_t axes = std::tuple_size_v<Sizes>;

  struct Place {
    std::int64_t item;
    Sizes coordinates;
  };

  Windows(const Op& op, const Sizes& kernel, const Shape& in, const Shape& out)
      : op_(op), kernel_(kernel), pixels_(element_count(out) / out.back()) {
    std::copy_n(in.begin() + 1, axes, in_.begin());
    std::copy_n(out.begin() + 1, axes, out_.begin());
  }

  /// Calls `visit(pixel, place)`.
  template <typename Visit>
  void for_each(const Visit& visit) const {
    for (std::int64_t pixel = 0; pixel < pixels_; ++pixel) {
      Place place{pixel, {}};
      for (std::size_t axis = axes; axis-- > 0; place.item /= out_[axis]) {
        place.coordinates[axis] = place.item % out_[axis];
      }
      visit(pixel, place);
    }
  }

  /// Calls `visit(tap, pixel)` for the taps that lie on the input.
  template <typename Visit>
  void for_each_tap(const Place& place, const Visit& visit) const {
    walk_taps<0>(place, 0, place.item, visit);
  }

  /// How many taps lie on the input, or on the input and its padding.
  double count_taps(const Place& place, bool with_padding) const {
    double product = 1;
    for (std::size_t axis = 0; axis < axes; ++axis) {
      const auto [first, end] =
          taps_between(place, axis, with_padding ? -op_.pads[axis] : 0,
                       in_[axis] + (with_padding ? op_.pads[axes + axis] : 0));
      product *= static_cast<double>(end - first);
    }
    return product;
  }

 private:
  /// The taps whose sources lie from `begin` up to `end`. A transposed convolution's are in no
  /// order, so it gets them all.
  std::pair<std::int64_t, std::int64_t> taps_between(const Place& place, std::size_t axis,
                                                     std::int64_t begin, std::int64_t end) const {
    const std::int64_t taps = kernel_[axis];
    if constexpr (requires { op_.output_padding; }) return {0, taps};
    return {first_tap_from(op_, axis, place.coordinates[axis], begin, taps),
            first_tap_from(op_, axis, place.coordinates[axis], end, taps)};
  }

  template <std::size_t axis, typename Visit>
  void walk_taps(const Place& place, std::int64_t tap, std::int64_t pixel,
                 const Visit& visit) const {
    if constexpr (axis == axes) {
      visit(tap, pixel);
    } else {
      const auto [first, end] = taps_between(place, axis, 0, in_[axis]);
      for (std::int64_t k = first; k < end; ++k) {
        const std::int64_t source = tap_source(op_, axis, place.coordinates[axis], k);
        if (source < 0 || source >= in_[axis]) continue;
        walk_taps<axis + 1>(place, tap * kernel_[axis] + k, pixel * in_[axis] + source, visit);
      }
    }
  }

  Op op_;
  Sizes kernel_;
  Sizes in_{};
  Sizes out_{};
  std::int64_t pixels_;
};

}  // namespace qtiqnn::reference
