#include <algorithm>
#include <optional>

#include "preprocess/placement.h"
#include "tests/gst/overlay/fixture.h"

namespace qtiqnn::test {
namespace {

using Face = PixelRectangle;

constexpr Face first_face{20, 20, 30, 30};
constexpr Face second_face{130, 50, 30, 30};
// A patch of wall that no face comes near.
constexpr Face wall{88, 0, 14, 14};

// Stripes on the wall, and chequered faces with the same mean. All detail is one pixel wide.
Painter scene_with(const std::vector<Face>& faces) {
  return [faces](int x, int y) {
    const bool is_face = std::ranges::any_of(faces, [&](const Face& face) {
      return x >= face.x && x < face.x + face.width && y >= face.y && y < face.y + face.height;
    });
    const int level = (is_face ? x + y : x) % 2 == 0 ? 80 : 160;
    return Pixel{level, level, level};
  };
}

FrameResults found(const std::vector<Face>& faces, const std::string& stage = "faces") {
  FrameResults results{.stages = {stage}};
  for (const auto& [x, y, width, height] : faces) {
    results.objects.push_back(
        {1, stage, "face", 0, 0.9, {x / 200.0F, y / 100.0F, width / 200.0F, height / 100.0F}});
  }
  return results;
}

class Blurring {
 public:
  explicit Blurring(const std::string& labels = "face", const std::string& format = "RGB")
      : caps_(video_caps(format, 200, 100)),
        harness_(
            no_boxes + "draw-masks=false draw-classifications=false blur=" + launch_quoted(labels),
            caps_) {}

  Harness& harness() { return harness_; }

  void show(const std::vector<Face>& faces, const std::optional<FrameResults>& results = {},
            GstClockTime after = 40 * GST_MSECOND) {
    Owned<GstBuffer> frame = painted_frame(caps_, scene_with(faces));
    if (results) add_results(frame.get(), *results);
    GST_BUFFER_PTS(frame.get()) = time_ += after;
    shown_ = harness_.process(std::move(frame));
  }

  bool hides(const Face& area) const { return steps_in(area).second < 16; }
  bool shows(const Face& area) const { return steps_in(area).first == 80; }

 private:
  // The least and the greatest difference between neighbours in a row.
  std::pair<int, int> steps_in(const Face& area) const {
    std::vector<int> steps;
    for (const int y : {area.y, area.y + area.height / 2, area.y + area.height - 1}) {
      for (int x = area.x, left = 0; x < area.x + area.width; ++x) {
        const int level = pixel_at(shown_.get(), caps_, x, y)[0];
        if (x > area.x) steps.push_back(std::abs(level - left));
        left = level;
      }
    }
    return {std::ranges::min(steps), std::ranges::max(steps)};
  }

  std::string caps_;
  Harness harness_;
  GstClockTime time_ = 0;
  Owned<GstBuffer> shown_;
};

TEST_P(OverlayOnEveryFormat, BlurHidesAFaceThatComesOnASkippedFrame) {
  Blurring video("face", GetParam());
  video.show({first_face}, found({first_face}));
  EXPECT_TRUE(video.hides(first_face));
  EXPECT_TRUE(video.shows(second_face));
  video.show({first_face, second_face});
  EXPECT_TRUE(video.hides(first_face));
  EXPECT_TRUE(video.hides(second_face));
  EXPECT_TRUE(video.shows(wall));
}

TEST(OverlayBlur, HidesOnlyTheChosenLabels) {
  FrameResults results = found({first_face, second_face});
  results.objects[1].label = "faces";
  Blurring video("plate, Face");
  video.show({first_face, second_face}, results);
  EXPECT_TRUE(video.hides(first_face));
  EXPECT_TRUE(video.shows(second_face));
}

TEST(OverlayBlur, AClassNumberMayHaveLeadingZeros) {
  FrameResults results = found({first_face, second_face});
  results.objects[0].class_id = 7;
  results.objects[1].class_id = 70;
  Blurring video("007");
  video.show({first_face, second_face}, results);
  EXPECT_TRUE(video.hides(first_face));
  EXPECT_TRUE(video.shows(second_face));
}

TEST(OverlayBlur, FollowsAFaceThatOutrunsItsBoxAndItsPrediction) {
  Blurring video;
  Face face{0, 60, 24, 24};
  video.show({face}, found({face}));
  FrameResults predicted = found({face});
  predicted.stages.clear();
  for (face.x = 7; face.x < 176; face.x += 21) {
    video.show({face}, face.x % 2 == 0 ? std::optional(predicted) : std::nullopt);
    EXPECT_TRUE(video.hides(face)) << face.x;
    EXPECT_TRUE(video.shows(wall)) << face.x;
  }
}

TEST(OverlayBlur, HidesEverythingWithoutARecentResult) {
  Blurring video;
  video.show({});
  EXPECT_TRUE(video.hides({0, 0, 200, 100}));
  video.show({}, found({}));
  EXPECT_TRUE(video.shows({0, 0, 200, 100}));
  video.show({}, {}, GST_SECOND);
  EXPECT_TRUE(video.shows({0, 0, 200, 100}));
  video.show({}, {}, 1);
  EXPECT_TRUE(video.hides({0, 0, 200, 100}));

  video.show({}, found({}));
  video.harness().flush();
  video.show({});
  EXPECT_TRUE(video.hides({0, 0, 200, 100}));
}

TEST(OverlayBlur, TrustsAFrameOnlyIfEveryDetectorRanOnIt) {
  const FrameResults scene{.stages = {"scene"}, .classifications = {{"scene", "street", 0, 1}}};
  Blurring video;
  video.show({first_face}, scene);
  EXPECT_TRUE(video.hides(wall));
  video.show({}, FrameResults{.stages = {"faces", "cars"}});
  for (const FrameResults& other : {scene, found({}, "cars")}) {
    video.show({first_face}, other);
    EXPECT_TRUE(video.hides(first_face));
    EXPECT_TRUE(video.shows(wall));
  }
  // The classifier need not have run.
  video.show({first_face}, FrameResults{.stages = {"faces", "cars"}});
  EXPECT_TRUE(video.shows(first_face));
}

TEST(OverlayBlur, HidesASegmentByItsMask) {
  Blurring video("person");
  video.show(
      {}, FrameResults{.stages = {"net"},
                       .segments = {{"net", "person", 1, {{0, 0, 1, 1}, 2, 2, {0, 0, 0, 200}}}}});
  EXPECT_TRUE(video.hides({100, 50, 100, 50}));
  EXPECT_TRUE(video.shows(first_face));
  EXPECT_TRUE(video.shows({100, 0, 100, 30}));
}

TEST(OverlayBlur, ComparesNoFramesFromBeforeItWasTurnedOn) {
  Blurring video;
  video.show({}, found({}));
  g_object_set(video.harness().element("overlay"), "blur", nullptr, nullptr);
  video.show({first_face}, found({first_face}));
  EXPECT_TRUE(video.shows(first_face));
  g_object_set(video.harness().element("overlay"), "blur", "face", nullptr);
  video.show({first_face});
  EXPECT_TRUE(video.hides({0, 0, 200, 100}));
}

TEST(OverlayBlur, FindsAFaceAndItsMovesWithinACrop) {
  const std::string stored = video_caps("RGB", 240, 130);
  Harness harness(no_boxes + "blur=face", rgb_caps);
  const auto shown = [&](const std::vector<Face>& faces, const FrameResults& results) {
    const Painter scene = scene_with(faces);
    Owned<GstBuffer> frame =
        padded_frame(stored, [&](int x, int y) { return scene(x - 40, y - 30); }, {720}, {0});
    GstVideoCropMeta* crop = gst_buffer_add_video_crop_meta(frame.get());
    std::tie(crop->x, crop->y, crop->width, crop->height) = std::tuple(40, 30, 200, 100);
    return pixels_of(harness.process(with(std::move(frame), results)).get(), stored);
  };
  const auto is_hidden = [](const Painter& pixels, const Face& face) {
    return std::abs(pixels(face.x + 40, face.y + 30)[0] - 120) < 16;
  };
  EXPECT_TRUE(is_hidden(shown({first_face}, found({first_face})), first_face));
  const Painter skipped = shown({second_face}, {});
  EXPECT_TRUE(is_hidden(skipped, second_face));
  EXPECT_FALSE(is_hidden(skipped, wall));
}

TEST(OverlayBlur, KeepsTheColourAndLeavesAnotherBranchItsPixels) {
  const Owned<GstBuffer> held =
      with(painted_frame(rgb_caps, [](int x, int) { return Pixel{200, 40 + x % 2 * 40, 10}; }),
           found({{20, 20, 40, 40}}));
  const std::vector before = bytes_of(held.get());
  Harness harness(no_boxes + "blur=face", rgb_caps);
  const Owned<GstBuffer> blurred = harness.process(Owned<GstBuffer>(gst_buffer_ref(held.get())));
  EXPECT_THAT(pixels_of(blurred.get())(40, 40),
              testing::ElementsAre(200, testing::AllOf(testing::Ge(57), testing::Le(63)), 10));
  EXPECT_EQ(bytes_of(held.get()), before);
}

}  // namespace
}  // namespace qtiqnn::test
