#pragma once

#include <algorithm>
#include <cstdint>
#include <random>

#include "runtime/graph/operators/spatial.h"

namespace qtiqnn::test {

/// A convolution, a transposed one, a pool or a resizing, of a geometry that nobody chose.
struct RandomLayer {
  explicit RandomLayer(unsigned seed) {
    std::mt19937 random(seed);
    const auto pick = [&](std::int64_t least, std::int64_t most) {
      return least + static_cast<std::int64_t>(random() % (most - least + 1));
    };
    // Most layers are plain in most ways, and the fast paths are for those.
    const auto seldom = [&](std::int64_t usual, std::int64_t most) {
      return pick(0, 2) == 0 ? pick(usual, most) : usual;
    };
    const ops::Pair taps{pick(1, 4), pick(1, 5)};
    const ops::Pair strides{seldom(1, 3), seldom(1, 4)};
    const ops::Pair dilations{seldom(1, 3), seldom(1, 3)};
    const std::int64_t kind = pick(0, 5);
    const bool is_depthwise = kind == 0;
    const std::int64_t groups = is_depthwise ? pick(1, 40) : seldom(1, 3);
    weights = {taps[0], taps[1], is_depthwise ? 1 : pick(1, 12),
               groups * (is_depthwise ? seldom(1, 2) : pick(1, 20))};
    input = {seldom(1, 2), 0, 0, groups * weights[2]};
    ops::Pads pads{};
    for (std::size_t axis = 0; axis < 2; ++axis) {
      const std::int64_t reach = (taps[axis] - 1) * dilations[axis] + 1;
      // A convolution's window may lie wholly in the padding.
      const std::int64_t most = kind <= 2 ? reach + 1 : (reach - 1) / 2;
      pads[axis] = pick(0, most);
      pads[axis + 2] = pick(0, most);
      input[axis + 1] = std::max<std::int64_t>(reach - pads[axis] - pads[axis + 2], 1) + pick(0, 9);
    }

    if (kind <= 2) op = ops::Conv2d{strides, dilations, pads, groups};
    if (kind == 3) op = ops::TransposeConv2d{strides, dilations, pads, {pick(0, 1), 0}, groups};
    if (kind >= 4) weights.clear();
    if (kind == 4) {
      op = ops::Pool2d{static_cast<ops::PoolKind>(pick(0, 1)),
                       taps,
                       strides,
                       {1, 1},
                       {pads[0] % taps[0], pads[1] % taps[1], pads[2] % taps[0], pads[3] % taps[1]},
                       pick(0, 1) == 1,
                       pick(0, 1) == 1};
      input[1] += taps[0];
      input[2] += taps[1];
    }
    if (kind == 5) {
      op = ops::Resize{.size = {pick(1, 20), pick(1, 20)},
                       .interpolation = static_cast<ops::Interpolation>(pick(0, 1)),
                       .coordinates = static_cast<ops::Coordinates>(pick(0, 3))};
    }
  }

  Operator op = ops::Conv2d{};
  Shape input;
  /// Empty if it has none.
  Shape weights;
};

}  // namespace qtiqnn::test
