#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "tests/gst/overlay/fixture.h"

namespace qtiqnn::test {
namespace {

using testing::HasSubstr;

// The smallest rectangle around all that differs from the background, in an RGB frame.
PixelRectangle changed_area(GstBuffer* frame, const std::string& caps) {
  const GstVideoInfo info = video_info(caps);
  const std::vector<std::uint8_t> bytes = bytes_of(frame);
  std::set<int> columns;
  std::set<int> rows;
  for (int y = 0; y < info.height; ++y) {
    for (int x = 0; x < info.width; ++x) {
      if (std::equal(background.begin(), background.end(), &bytes[y * info.stride[0] + 3 * x]))
        continue;
      columns.insert(x);
      rows.insert(y);
    }
  }
  if (rows.empty()) return {};
  return {*columns.begin(), *rows.begin(), *columns.rbegin() - *columns.begin() + 1,
          *rows.rbegin() - *rows.begin() + 1};
}

INSTANTIATE_TEST_SUITE_P(Formats, OverlayOnEveryFormat,
                         testing::Values("NV12", "NV21", "NV16", "I420", "YV12", "YUY2", "UYVY",
                                         "Y42B", "Y444", "P010_10LE", "I420_10LE", "RGB", "BGR",
                                         "RGBx", "BGRx", "xRGB", "xBGR", "RGBA", "BGRA", "ARGB",
                                         "ABGR", "GRAY8"),
                         [](const auto& test) { return test.param; });

// A colour's 8-bit samples by ITU-T H.273.
std::array<double, 3> encoded(const Color& color, const GstVideoInfo& info) {
  if (GST_VIDEO_INFO_IS_GRAY(&info)) return {255, 0, 0};
  if (GST_VIDEO_INFO_IS_RGB(&info)) return {255 * color[0], 255 * color[1], 255 * color[2]};
  double kr = 0;
  double kb = 0;
  gst_video_color_matrix_get_Kr_Kb(info.colorimetry.matrix, &kr, &kb);
  const double luma = kr * color[0] + (1 - kr - kb) * color[1] + kb * color[2];
  const bool full = info.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255;
  const double half_span = full ? 127.5 : 112;
  return {full ? 255 * luma : 16 + 219 * luma, 128 + half_span * (color[2] - luma) / (1 - kb),
          128 + half_span * (color[0] - luma) / (1 - kr)};
}

TEST_P(OverlayOnEveryFormat, DrawsABoxInItsClassColour) {
  const bool is_yuv = GST_VIDEO_FORMAT_INFO_IS_YUV(video_info(video_caps(GetParam(), 2, 2)).finfo);
  for (const std::string colorimetry : {"bt601", "bt709", "bt2020", "1:4:5:1"}) {
    const std::string caps =
        video_caps(GetParam(), 64, 48, is_yuv ? "colorimetry=(string)" + colorimetry : "");
    const Owned<GstBuffer> frame = drawn(boxes_only, caps, one_object({0.25, 0.25, 0.5, 0.5}));
    const std::array expected = encoded(class_color(1), video_info(caps));
    for (const auto& [x, y] :
         {std::pair{16, 12}, {47, 35}, {30, 13}, {17, 24}, {46, 24}, {30, 34}}) {
      const Pixel pixel = pixel_at(frame.get(), caps, x, y);
      for (int i = 0; i < 3; ++i)
        EXPECT_NEAR(pixel[i], expected[i], 1) << caps << " at " << x << "," << y;
    }
    const Pixel untouched = pixel_at(plain_frame(caps).get(), caps, 0, 0);
    for (const auto& [x, y] : {std::pair{14, 24}, {19, 24}, {49, 24}, {30, 10}, {30, 37}}) {
      EXPECT_EQ(pixel_at(frame.get(), caps, x, y), untouched) << x << "," << y;
    }
  }
}

TEST_P(OverlayOnEveryFormat, DrawsTheSameOnPaddedFramesAndLeavesThePaddingAlone) {
  for (const auto& [width, height] : {std::pair{66, 34}, {65, 37}, {1, 1}}) {
    const std::string caps = video_caps(GetParam(), width, height);
    const std::size_t planes = video_info(caps).finfo->n_planes;
    std::vector<std::size_t> offsets{640, 20'000, 40'000};
    offsets.resize(planes);
    const auto padded = [&](const Painter& painter) {
      return padded_frame(caps, painter, std::vector(planes, 320), offsets);
    };
    Harness harness("qtiqnnoverlay blur=face", caps);
    const Owned<GstBuffer> packed = harness.process(with(plain_frame(caps), busy_results()));
    ASSERT_NE(bytes_of(packed.get()), bytes_of(plain_frame(caps).get()));
    const Owned<GstBuffer> frame = harness.process(with(padded(solid(background)), busy_results()));

    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) {
        ASSERT_EQ(pixel_at(frame.get(), caps, x, y), pixel_at(packed.get(), caps, x, y))
            << x << "," << y;
      }
    }
    const std::vector<std::uint8_t> before = bytes_of(padded(solid(background)).get());
    const std::vector<std::uint8_t> after = bytes_of(frame.get());
    const GstVideoInfo info = video_info(caps);
    for (std::size_t i = 0; i < before.size(); ++i) {
      if (before[i] == after[i]) continue;
      const int plane = std::ranges::upper_bound(offsets, i) - offsets.begin() - 1;
      ASSERT_GE(plane, 0);
      ASSERT_LT((i - offsets[plane]) % 320, info.stride[plane]);
      ASSERT_LT((i - offsets[plane]) / 320, GST_VIDEO_INFO_COMP_HEIGHT(&info, plane));
    }
  }
}

TEST(Overlay, DrawsInPlaceOnAFrameOfItsOwn) {
  Harness harness("qtiqnnoverlay", rgb_caps);
  Owned<GstBuffer> frame = with(plain_frame(rgb_caps), busy_results());
  const GstMemory* memory = gst_buffer_peek_memory(frame.get(), 0);
  frame = harness.process(std::move(frame));
  EXPECT_EQ(gst_buffer_peek_memory(frame.get(), 0), memory);
  EXPECT_EQ(changed_area(frame.get(), rgb_caps), (PixelRectangle{0, 0, 200, 100}));
}

TEST(Overlay, DrawsOnACopyWhileAnotherBranchHoldsTheFrame) {
  const std::string caps = video_caps("NV12", 66, 34);
  const Owned<GstBuffer> expected = drawn("qtiqnnoverlay", caps, busy_results());
  const Owned<GstBuffer> held =
      with(padded_frame(caps, solid(background), {128, 128}, {0, 8192}), busy_results());
  GST_BUFFER_PTS(held.get()) = 77;
  const std::vector<std::uint8_t> before = bytes_of(held.get());
  Harness harness("qtiqnnoverlay", caps);
  // The buffer itself may be shared, or only its memory.
  for (GstBuffer* shared : {gst_buffer_ref(held.get()), gst_buffer_copy(held.get())}) {
    const Owned<GstBuffer> frame = harness.process(Owned<GstBuffer>(shared));
    EXPECT_EQ(bytes_of(held.get()), before);
    EXPECT_NE(frame->pool, nullptr);
    EXPECT_EQ(GST_BUFFER_PTS(frame.get()), 77);
    EXPECT_EQ(results_of(frame.get()), busy_results());
    for (int i = 0; i < 66 * 34; ++i) {
      ASSERT_EQ(pixel_at(frame.get(), caps, i % 66, i / 66),
                pixel_at(expected.get(), caps, i % 66, i / 66));
    }
  }
}

TEST(Overlay, PassesEvenASharedFrameOnWhenThereIsNothingToDraw) {
  Harness harness(boxes_only + "draw-boxes=false", rgb_caps);
  for (const Owned<GstBuffer>& held :
       {plain_frame(rgb_caps), with(plain_frame(rgb_caps), {.stages = {"net"}}),
        with(plain_frame(rgb_caps), one_object({0, 0, 1, 1}))}) {
    GST_BUFFER_FLAG_SET(held.get(), GST_BUFFER_FLAG_DISCONT);
    EXPECT_EQ(harness.process(Owned<GstBuffer>(gst_buffer_ref(held.get()))).get(), held.get());
  }
}

TEST(Overlay, HoldsResultsBrieflyOverFramesThatWereNotInferred) {
  Harness harness(boxes_only, rgb_caps);
  const auto shows = [&](GstClockTime time, const std::optional<FrameResults>& results = {}) {
    Owned<GstBuffer> frame =
        results ? with(plain_frame(rgb_caps), *results) : plain_frame(rgb_caps);
    GST_BUFFER_PTS(frame.get()) = time;
    return pixel_at(harness.process(std::move(frame)).get(), rgb_caps, 0, 0) != background;
  };
  FrameResults found = one_object({0, 0, 1, 1});
  found.objects[0].stage = "net";
  EXPECT_TRUE(shows(0, found));
  EXPECT_TRUE(shows(1, FrameResults{.stages = {"another"}}));
  EXPECT_TRUE(shows(GST_SECOND));
  EXPECT_FALSE(shows(GST_SECOND + 1));

  EXPECT_TRUE(shows(2 * GST_SECOND, found));
  EXPECT_FALSE(shows(2 * GST_SECOND + 1, FrameResults{.stages = {"net"}}));

  EXPECT_TRUE(shows(GST_CLOCK_TIME_NONE, found));
  for (int i = 0; i < 30; ++i) EXPECT_TRUE(shows(GST_CLOCK_TIME_NONE));
  EXPECT_FALSE(shows(GST_CLOCK_TIME_NONE));

  EXPECT_TRUE(shows(3 * GST_SECOND, found));
  harness.flush();
  EXPECT_FALSE(shows(3 * GST_SECOND + 1));
}

TEST(Overlay, StaysInsideTheCrop) {
  const std::string caps = video_caps("RGB", 120, 60);
  for (const bool shared : {false, true}) {
    Owned<GstBuffer> frame =
        with(padded_frame(rgb_caps, solid(background), {600}, {0}), busy_results());
    GstVideoCropMeta* crop = gst_buffer_add_video_crop_meta(frame.get());
    std::tie(crop->x, crop->y, crop->width, crop->height) = std::tuple(31, 17, 120, 60);
    const Owned<GstBuffer> held(shared ? gst_buffer_ref(frame.get()) : nullptr);
    Harness harness("qtiqnnoverlay", caps);
    frame = harness.process(std::move(frame));
    EXPECT_EQ(changed_area(frame.get(), rgb_caps), (PixelRectangle{31, 17, 120, 60}));
    EXPECT_NE(gst_buffer_get_video_crop_meta(frame.get()), nullptr);
  }
}

TEST(Overlay, DrawsUprightOnATaggedStream) {
  // The upright frame is 100x200. Turned clockwise, stored (x, y) is seen at (99 - y, x).
  const std::string upright_caps = video_caps("RGB", 100, 200);
  const Owned<GstBuffer> upright =
      drawn("qtiqnnoverlay", upright_caps, one_object({0.1, 0.25, 0.7, 0.5}));
  Harness harness("qtiqnnoverlay", rgb_caps);
  harness.push(Owned<GstEvent>(
      gst_event_new_tag(gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION, "rotate-90", nullptr))));
  const Owned<GstBuffer> stored =
      harness.process(with(plain_frame(rgb_caps), one_object({0.25, 0.2, 0.5, 0.7})));
  const std::vector<std::uint8_t> ours = bytes_of(stored.get());
  const std::vector<std::uint8_t> expected = bytes_of(upright.get());
  for (int y = 0; y < 100; ++y) {
    for (int x = 0; x < 200; ++x)
      ASSERT_EQ(ours[y * 600 + 3 * x], expected[x * 300 + 3 * (99 - y)]) << x << "," << y;
  }
}

TEST(Overlay, PutsALabelAboveItsBoxOrElseInsideIt) {
  const std::string labels_only = "qtiqnnoverlay draw-boxes=false";
  const PixelRectangle above =
      changed_area(drawn(labels_only, rgb_caps, one_object({0.1, 0.5, 0.5, 0.4})).get(), rgb_caps);
  EXPECT_EQ(above.x, 20);
  EXPECT_EQ(above.y + above.height, 52);
  const PixelRectangle corner =
      changed_area(drawn(labels_only, rgb_caps, one_object({0.95, 0, 0.05, 1})).get(), rgb_caps);
  EXPECT_EQ(corner, (PixelRectangle{200 - above.width, 0, above.width, above.height}));
}

TEST(Overlay, WritesTextThatStandsOutFromItsPlate) {
  const Owned<GstBuffer> frame =
      drawn("qtiqnnoverlay font-size=24", rgb_caps,
            {.stages = {"net"}, .classifications = {{"net", "HHH", 0, 1}}});
  const PixelRectangle plate = changed_area(frame.get(), rgb_caps);
  std::set<int> greens;
  for (int x = plate.x; x < plate.x + plate.width; ++x)
    greens.insert(pixel_at(frame.get(), rgb_caps, x, plate.y + plate.height / 2)[1]);
  EXPECT_EQ(*greens.begin(), 0);
  EXPECT_GT(*greens.rbegin(), 200);
}

TEST(Overlay, DrawsTheKeypointsThatTheModelSaw) {
  FrameResults results = one_object({0, 0, 1, 1});
  results.objects[0].keypoints = {{0.5, 0.5, 0.8}, {0.1, 0.1, 0.05}, {1.5, 0.5, 1}};
  const PixelRectangle dot =
      changed_area(drawn(boxes_only + "draw-boxes=false", rgb_caps, results).get(), rgb_caps);
  EXPECT_EQ(2 * dot.x + dot.width, 200);
  EXPECT_EQ(2 * dot.y + dot.height, 100);
  EXPECT_LT(dot.width, 12);
}

TEST(Overlay, FollowsPropertiesAndCapsThatChangeWhilePlaying) {
  Harness harness(boxes_only, rgb_caps);
  const auto at = [&](const std::string& caps, int x) {
    return pixel_at(harness.process(with(plain_frame(caps), one_object({0, 0, 1, 1}))).get(), caps,
                    x, 20);
  };
  EXPECT_EQ(at(rgb_caps, 6), background);
  g_object_set(harness.element("overlay"), "line-width", 7, nullptr);
  EXPECT_NE(at(rgb_caps, 6), background);
  const std::string small = video_caps("I420", 33, 41);
  harness.set_caps(small);
  EXPECT_NE(at(small, 32), background);
  EXPECT_EQ(at(small, 16), background);
}

TEST(Overlay, SurvivesAbsurdResults) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  FrameResults results = one_object({nan, nan, nan, nan}, std::string(100'000, 'w'));
  results.objects.push_back({2, "net", "", -5, nan, {-1e30, 1e30, 1e38, -1e38}, {{nan, nan, nan}}});
  results.classifications.assign(1000, {"net", "a\nb", std::numeric_limits<int>::max(), 1e38});
  for (const std::string sizes : {"", "font-size=512 line-width=512", "font-size=1"}) {
    EXPECT_GT(
        changed_area(drawn("qtiqnnoverlay " + sizes, rgb_caps, results).get(), rgb_caps).width, 0);
  }
}

TEST(Overlay, ReportsAFrameThatIsTooSmall) {
  Harness harness("qtiqnnoverlay", rgb_caps);
  EXPECT_EQ(harness.push(with(plain_frame(video_caps("RGB", 8, 8)), busy_results())),
            GST_FLOW_ERROR);
  EXPECT_THAT(harness.errors().at(0).text, HasSubstr("192 bytes"));
}

TEST(Overlay, WarnsOnceOfALabelThatNoFontCanShow) {
  Harness harness("qtiqnnoverlay", rgb_caps);
  harness.process(with(plain_frame(rgb_caps), one_object({0, 0, 1, 1})));
  EXPECT_TRUE(harness.warnings().empty());
  // Unicode has assigned nothing in plane 5.
  for (const char* label : {"\U00050000", "\U00050001"}) {
    harness.process(with(plain_frame(rgb_caps), one_object({0, 0, 1, 1}, label)));
  }
  ASSERT_EQ(harness.warnings().size(), 1U);
  EXPECT_THAT(harness.warnings()[0].text, HasSubstr("no font"));
}

TEST(Overlay, MovesALabelThatWouldHideABetterOne) {
  const std::string labels_only = "qtiqnnoverlay draw-boxes=false";
  FrameResults results = one_object({0.1, 0.5, 0.5, 0.4});
  const PixelRectangle one = changed_area(drawn(labels_only, rgb_caps, results).get(), rgb_caps);
  results.objects.push_back(results.objects[0]);
  EXPECT_EQ(changed_area(drawn(labels_only, rgb_caps, results).get(), rgb_caps),
            (PixelRectangle{one.x, one.y - one.height, one.width, 2 * one.height}));
}

TEST(Palette, KeepsNeighbouringClassesApart) {
  for (int a = 0; a < 80; ++a) {
    for (int b = a + 1; b <= a + 12; ++b) {
      const Color one = class_color(a);
      const Color other = class_color(b);
      EXPECT_GT(std::hypot(one[0] - other[0], one[1] - other[1], one[2] - other[2]), 0.15)
          << a << " and " << b;
    }
  }
  EXPECT_EQ(ink_on({1, 1, 0}), black);
  EXPECT_EQ(ink_on({0, 0, 1}), white);
}

}  // namespace
}  // namespace qtiqnn::test
