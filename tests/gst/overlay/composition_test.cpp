#include "tests/gst/overlay/fixture.h"

namespace qtiqnn::test {
namespace {

void offer_compositions(Harness& harness) {
  gst_harness_add_propose_allocation_meta(harness.get(),
                                          GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, nullptr);
}

bool caps_name_compositions(Harness& harness) {
  const Owned<GstCaps> caps(gst_pad_get_current_caps(harness.get()->sinkpad));
  return gst_caps_features_contains(gst_caps_get_features(caps.get(), 0),
                                    "meta:GstVideoOverlayComposition");
}

GstVideoOverlayComposition* composition_of(const Owned<GstBuffer>& frame) {
  const auto* meta = gst_buffer_get_video_overlay_composition_meta(frame.get());
  return meta != nullptr ? meta->overlay : nullptr;
}

// What a sink shows, by GStreamer's own blending.
std::vector<std::uint8_t> composed(const Owned<GstBuffer>& frame) {
  const Owned<GstBuffer> copy(gst_buffer_copy_deep(frame.get()));
  const GstVideoInfo info = video_info(rgb_caps);
  GstVideoFrame mapped;
  EXPECT_TRUE(gst_video_frame_map(&mapped, &info, copy.get(), GST_MAP_READWRITE));
  EXPECT_TRUE(gst_video_overlay_composition_blend(composition_of(frame), &mapped));
  gst_video_frame_unmap(&mapped);
  return bytes_of(copy.get());
}

MATCHER(is_about_equal, "") {
  return std::abs(std::get<0>(arg) - std::get<1>(arg)) <= 3;
}

TEST(OverlayComposition, ShowsTheSameDrawingAndLeavesThePixelsAlone) {
  Harness harness("qtiqnnoverlay", rgb_caps);
  offer_compositions(harness);
  for (const FrameResults& results : {busy_results(), one_object({0.3, 0.5, 0.4, 0.3})}) {
    const Owned<GstBuffer> held = with(plain_frame(rgb_caps), results);
    const Owned<GstBuffer> frame = harness.process(Owned<GstBuffer>(gst_buffer_ref(held.get())));
    EXPECT_TRUE(caps_name_compositions(harness));
    EXPECT_EQ(address_of(frame.get()), address_of(held.get()));
    EXPECT_EQ(bytes_of(frame.get()), bytes_of(plain_frame(rgb_caps).get()));
    EXPECT_EQ(composition_of(held), nullptr);
    ASSERT_NE(composition_of(frame), nullptr);
    EXPECT_THAT(composed(frame),
                testing::Pointwise(is_about_equal(),
                                   bytes_of(drawn("qtiqnnoverlay", rgb_caps, results).get())));
    harness.flush();
  }
}

TEST(OverlayComposition, IsNoLargerThanTheDrawingAndJoinsAnEarlierOne) {
  Harness harness(boxes_only, rgb_caps);
  offer_compositions(harness);
  Owned<GstBuffer> frame =
      harness.process(with(plain_frame(rgb_caps), one_object({0.25, 0.5, 0.5, 0.25})));
  frame = harness.process(std::move(frame));
  EXPECT_EQ(gst_buffer_get_n_meta(frame.get(), GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE), 1U);
  ASSERT_EQ(gst_video_overlay_composition_n_rectangles(composition_of(frame)), 2U);
  gint x = 0;
  gint y = 0;
  guint width = 0;
  guint height = 0;
  gst_video_overlay_rectangle_get_render_rectangle(
      gst_video_overlay_composition_get_rectangle(composition_of(frame), 1), &x, &y, &width,
      &height);
  EXPECT_THAT(std::tuple(x, y, width, height), testing::FieldsAre(50, 50, 100, 25));
}

TEST(OverlayComposition, NeedsBothTheCapsAndTheAllocationsWord) {
  for (const bool offers : {false, true}) {
    Harness harness(boxes_only + (offers ? "! capsfilter caps=video/x-raw" : ""), rgb_caps);
    if (offers) offer_compositions(harness);
    const Owned<GstBuffer> frame =
        harness.process(with(plain_frame(rgb_caps), one_object({0, 0, 1, 1})));
    EXPECT_FALSE(caps_name_compositions(harness));
    EXPECT_EQ(composition_of(frame), nullptr);
    EXPECT_NE(pixels_of(frame.get())(0, 0), background);
  }
}

TEST(OverlayComposition, IsAttachedWhereTheCapsDemandIt) {
  const std::string filter =
      "! capsfilter caps=" +
      launch_quoted("video/x-raw(memory:SystemMemory,meta:GstVideoOverlayComposition)");
  EXPECT_NE(composition_of(drawn(boxes_only + filter, rgb_caps, one_object({0, 0, 1, 1}))),
            nullptr);
}

TEST(OverlayComposition, FollowsADownstreamThatChanges) {
  Harness harness(boxes_only + "! capsfilter name=filter", rgb_caps);
  offer_compositions(harness);
  for (const char* taken : {"ANY", "video/x-raw", "ANY"}) {
    gst_util_set_object_arg(G_OBJECT(harness.element("filter")), "caps", taken);
    const Owned<GstBuffer> frame =
        harness.process(with(plain_frame(rgb_caps), one_object({0, 0, 1, 1})));
    const bool composes = std::string(taken) == "ANY";
    EXPECT_EQ(caps_name_compositions(harness), composes);
    EXPECT_EQ(composition_of(frame) != nullptr, composes);
    EXPECT_EQ(pixels_of(frame.get())(0, 0) == background, composes);
  }
}

TEST(OverlayComposition, ABlurStillChangesThePixels) {
  const auto striped = [] {
    return with(painted_frame(rgb_caps, [](int x, int) { return Pixel{x % 2 * 200, 0, 0}; }),
                one_object({0.25, 0.25, 0.5, 0.5}));
  };
  Harness harness("qtiqnnoverlay blur=cat", rgb_caps);
  offer_compositions(harness);
  const Owned<GstBuffer> frame = harness.process(striped());
  EXPECT_NE(composition_of(frame), nullptr);
  EXPECT_NEAR(pixels_of(frame.get())(100, 50)[0], 100, 15);
  EXPECT_EQ(bytes_of(frame.get()),
            bytes_of(Harness(no_boxes + "blur=cat", rgb_caps).process(striped()).get()));
}

}  // namespace
}  // namespace qtiqnn::test
