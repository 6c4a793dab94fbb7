#pragma once

#include <algorithm>
#include <cmath>

#include "gst/meta/frame_size.h"
#include "postprocess/results.h"

namespace qtiqnn {

/// A box as other vendors' metas hold it: the nearest whole pixels of the frame, and at least one.
struct PixelBox {
  PixelBox(const Box& box, FrameSize frame)
      : x(std::min(edge(box.x, frame.width), std::max(frame.width - 1, 0))),
        y(std::min(edge(box.y, frame.height), std::max(frame.height - 1, 0))),
        width(std::max(edge(double{box.x} + box.width, frame.width) - x, 1)),
        height(std::max(edge(double{box.y} + box.height, frame.height) - y, 1)) {}

  int x;
  int y;
  int width;
  int height;

 private:
  static int edge(double relative, int size) {
    return static_cast<int>(std::lround(std::fmin(std::fmax(relative, 0.0), 1.0) * size));
  }
};

}  // namespace qtiqnn
