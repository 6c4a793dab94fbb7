#pragma once

#include <gmock/gmock.h>

#include <array>
#include <string>
#include <utility>

#include "gst/meta/frame_results.h"
#include "gst/overlay/palette.h"
#include "tests/gst/rig/frames.h"
#include "tests/gst/rig/harness.h"

namespace qtiqnn::test {

using Pixel = std::array<int, 3>;

inline constexpr Pixel background{90, 120, 140};
inline const std::string boxes_only =
    "qtiqnnoverlay name=overlay draw-labels=false draw-scores=false ";
inline const std::string no_boxes = boxes_only + "draw-boxes=false ";
inline const std::string rgb_caps = video_caps("RGB", 200, 100);

class OverlayOnEveryFormat : public testing::TestWithParam<std::string> {};

inline FrameResults one_object(const Box& box, const std::string& label = "cat") {
  return {.stages = {"net"}, .objects = {{1, "net", label, 1, 0.9, box}}};
}

/// Something of each kind, at every edge.
inline FrameResults busy_results() {
  FrameResults results = one_object({0, 0, 1, 1});
  results.objects.push_back(
      {2, "net", "a long label for so small a frame", 2, 0.8, {0.8, 0.9, 0.5, 0.5}});
  results.objects.push_back(
      {3, "net", "face", 3, 0.7, {-0.2, 0.4, 0.5, 0.3}, {{0, 0, 1}, {1, 1, 1}, {0.5, 0.5, 1}}});
  results.objects[1].corners = {{{0.5, -0.2}, {1.2, 0.5}, {0.5, 1.2}, {-0.2, 0.5}}};
  results.objects[2].mask = {{0.6, 0.6, 0.5, 0.5}, 2, 2, {0, 255, 255, 255}};
  results.classifications = {{"scene", "street", 4, 0.6}};
  return results;
}

inline Owned<GstBuffer> with(Owned<GstBuffer> frame, const FrameResults& results) {
  add_results(frame.get(), results);
  return frame;
}

inline Owned<GstBuffer> plain_frame(const std::string& caps) {
  return painted_frame(caps, solid(background));
}

inline Owned<GstBuffer> drawn(const std::string& launch, const std::string& caps,
                              const FrameResults& results) {
  return Harness(launch, caps).process(with(plain_frame(caps), results));
}

/// Reads the pixels of a packed RGB frame.
inline Painter pixels_of(GstBuffer* frame, const std::string& caps = rgb_caps) {
  return [bytes = bytes_of(frame), stride = video_info(caps).stride[0]](int x, int y) {
    const std::uint8_t* pixel = &bytes.at(y * stride + 3 * x);
    return Pixel{pixel[0], pixel[1], pixel[2]};
  };
}

/// Matches `color` over the background.
inline auto is_tinted(const Color& color, double opacity = 1) {
  const auto near = [&](int i) {
    const double expected = opacity * 255 * color[i] + (1 - opacity) * background[i];
    return testing::AllOf(testing::Ge(expected - 1.5), testing::Le(expected + 1.5));
  };
  return testing::ElementsAre(near(0), near(1), near(2));
}

}  // namespace qtiqnn::test
