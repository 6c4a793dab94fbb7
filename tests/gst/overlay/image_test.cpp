#include "tests/gst/overlay/fixture.h"

namespace qtiqnn::test {
namespace {

// Rows of three pixels need padding in video.
FrameResults image_over(const Box& area, std::uint8_t level = 1) {
  return {.stages = {"net"},
          .images = {{.stage = "net",
                      .pixels = {area, 3, 2, {{level, level, level}, {}, {}, {}, {}, {7, 8, 9}}}}}};
}

std::string caps_from(Harness& harness) {
  return take_string(
      gst_caps_to_string(Owned<GstCaps>(gst_pad_get_current_caps(harness.get()->sinkpad)).get()));
}

TEST(ImageVideo, HasTheImagesPixelsAndTheFramesShapeAndTime) {
  Harness harness("qtiqnnimage", rgb_caps);
  for (const auto& [area, shape] :
       {std::pair{Box{0, 0, 1, 1}, std::pair{4, 3}}, {{0, 0, 0.75, 1}, {1, 1}}}) {
    Owned<GstBuffer> frame = with(plain_frame(rgb_caps), image_over(area));
    GST_BUFFER_PTS(frame.get()) = 77;
    frame = harness.process(std::move(frame));
    const GstVideoInfo info = video_info(caps_from(harness));
    EXPECT_THAT(std::tuple(info.width, info.height, info.fps_n), testing::FieldsAre(3, 2, 25));
    EXPECT_EQ(std::pair(info.par_n, info.par_d), shape);
    EXPECT_EQ(GST_BUFFER_PTS(frame.get()), 77);
    EXPECT_EQ(pixel_at(frame.get(), caps_from(harness), 0, 0), (Pixel{1, 1, 1}));
    EXPECT_EQ(pixel_at(frame.get(), caps_from(harness), 2, 1), (Pixel{7, 8, 9}));
  }
  EXPECT_NE(Owned<GstEvent>(gst_pad_get_sticky_event(harness.get()->sinkpad, GST_EVENT_SEGMENT, 0)),
            nullptr);
}

TEST(ImageVideo, RepeatsItsLastImageOnASkippedFrameButNotAfterASeek) {
  Harness harness("qtiqnnimage", rgb_caps);
  const Owned<GstBuffer> first =
      harness.process(with(plain_frame(rgb_caps), image_over({0, 0, 1, 1})));
  EXPECT_EQ(bytes_of(harness.process(plain_frame(rgb_caps)).get()), bytes_of(first.get()));
  harness.flush();
  EXPECT_EQ(harness.push(plain_frame(rgb_caps)), GST_FLOW_OK);
  EXPECT_EQ(gst_harness_buffers_in_queue(harness.get()), 0U);
  EXPECT_TRUE(harness.warnings().empty());
}

TEST(ImageVideo, GivesAModelOfBrightnessTheColoursOfItsPartOfTheFrame) {
  Harness harness("qtiqnnimage keep-color=true", rgb_caps);
  const Painter halves = [](int x, int) {
    return x < 100 ? Pixel{0, 0, 255} : Pixel{150, 100, 50};
  };
  const Owned<GstBuffer> frame =
      harness.process(with(painted_frame(rgb_caps, halves), image_over({0.5, 0, 0.5, 1}, 129)));
  // By BT.601, the right half's luma is 109.
  EXPECT_EQ(pixel_at(frame.get(), caps_from(harness), 0, 0), (Pixel{170, 120, 70}));
}

TEST(ImageVideo, SaysWhatIsMissing) {
  Harness harness("qtiqnnimage", rgb_caps);
  for (int i = 0; i < 2; ++i) EXPECT_EQ(harness.push(plain_frame(rgb_caps)), GST_FLOW_OK);
  EXPECT_EQ(harness.warnings().size(), 1U);
  EXPECT_EQ(harness.push(with(plain_frame(rgb_caps), one_object({0, 0, 1, 1}))), GST_FLOW_ERROR);
  EXPECT_THAT(harness.errors().at(0).text, testing::HasSubstr("image-to-image model"));
}

}  // namespace
}  // namespace qtiqnn::test
