// Intervals, the region, and cascades.

#include <nlohmann/json.hpp>

#ifdef QTIQNN_HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include "gst/meta/frame_results.h"
#include "gst/meta/inference.h"
#include "tests/gst/inference/fixture.h"

namespace qtiqnn::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const std::string wide_caps = video_caps("RGB", 64, 32);
const std::string cascade = "inference-region=roi-list ";

/// Red, green, blue and black, in four columns.
Owned<GstBuffer> striped_frame() {
  return painted_frame(wide_caps, [](int x, int) {
    return std::array{x / 16 == 0 ? 9 : 0, x / 16 == 1 ? 9 : 0, x / 16 == 2 ? 9 : 0};
  });
}

Object stripe(std::int32_t id, const std::string& label, float score) {
  return {id, "finder", label, 0, score, {0.25F * static_cast<float>(id - 1), 0, 0.25, 1}};
}

Owned<GstBuffer> frame_with(const std::vector<Object>& objects) {
  Owned<GstBuffer> frame = striped_frame();
  add_results(frame.get(), {{"finder"}, objects});
  return frame;
}

std::vector<std::int32_t> parents_in(const Owned<GstBuffer>& frame) {
  std::vector<std::int32_t> ids;
  gpointer state = nullptr;
  while (const QtiqnnTensorMeta* meta = qtiqnn_buffer_iterate_tensor_meta(frame.get(), &state))
    ids.push_back(qtiqnn_tensor_meta_get_parent_id(meta));
  return ids;
}

class InferenceRegions : public InferenceTest {
 protected:
  /// Tells red, green and blue apart, in batches of any size.
  std::string colour_classifier() const {
    folder.write("model.modelinfo",
                 "[qtiqnn]\npixel-std=1\nlabels=red,green,blue\nmax-detections=1");
    return element_for(mean_color_model(4, free_dimension));
  }

  /// Finds the second of four columns in the top quarter of whatever it is shown.
  std::string corner_finder() const {
    folder.write("model.modelinfo", "[qtiqnn]\npixel-std=1\nlabels=part");
    return element_for(one_box_model());
  }

  static nlohmann::json record_of(const std::string& element, Owned<GstBuffer> frame) {
    Harness harness(element + " ! qtiqnnpostprocess ! qtiqnnjson post-messages=true", wide_caps);
    harness.process(std::move(frame));
    EXPECT_THAT(harness.warnings(), IsEmpty());
    return nlohmann::json::parse(gst_structure_get_string(
        gst_message_get_structure(harness.element_messages().at(0).get()), "json"));
  }
};

TEST_F(InferenceRegions, EveryNthFrameIsInferredAndAllLeaveInOrder) {
  Harness harness(mirror(8, 8) + "inference-interval=3", small_caps());
  std::string inferred;
  const auto push = [&](int count) {
    for (int number = 0; number < count; ++number) harness.push(numbered_frame(number));
    for (int number = 0; number < count; ++number) {
      const Owned<GstBuffer> frame = harness.pull();
      EXPECT_EQ(GST_BUFFER_PTS(frame.get()), number * GST_SECOND);
      inferred += parents_in(frame).empty() ? '.' : 'x';
    }
  };
  push(7);
  g_object_set(harness.element("net"), "inference-interval", 2, nullptr);
  push(4);
  harness.flush();
  push(2);
  EXPECT_EQ(inferred, "x..x..x.x.xx.");
  EXPECT_EQ(count_of(harness.element("net"), "skipped"), 7U);
}

TEST_F(InferenceRegions, TheRegionIsClippedMapsBackAndMayChange) {
  EXPECT_EQ(record_of(corner_finder() + "region=48,8,100,16", striped_frame())["objects"][0]["box"],
            (nlohmann::json{52, 8, 4, 4}));

  Harness harness(mirror(4, 4) + "region=16,0,16,16", wide_caps);
  const auto seen_after_setting = [&](const char* region) {
    g_object_set(harness.element("net"), "region", region, nullptr);
    return seen_at(harness.process(striped_frame()).get(), 0, 0);
  };
  EXPECT_THAT(seen_at(harness.process(striped_frame()).get(), 3, 3), is_color(0, 9, 0));
  EXPECT_THAT(seen_after_setting("32,0,8,8"), is_color(0, 0, 9));
  EXPECT_THAT(seen_after_setting("32,0,8"), is_color(0, 0, 9));
  EXPECT_THAT(harness.warnings().at(0).text,
              AllOf(HasSubstr("region"), HasSubstr("x,y,width,height")));

  g_object_set(harness.element("net"), "deadline-ms", 0, nullptr);
  g_object_set(harness.element("net"), "region", "64,0,8,8", nullptr);
  for (int i = 0; i < 2; ++i)
    EXPECT_EQ(qtiqnn_tensor_meta_get_tensor_count(meta_of(harness.process(striped_frame()).get())),
              0U);
  ASSERT_EQ(harness.warnings().size(), 2U);
  EXPECT_THAT(harness.warnings()[1].text, HasSubstr("outside the 64x32 frame"));
}

TEST_F(InferenceRegions, WrongSettingsStopTheStart) {
  EXPECT_THAT(failure_of(mirror(4, 4) + "region=0,0,0,4").text, HasSubstr("region"));
  EXPECT_THAT(failure_of(mirror(4, 4) + "object-class=car").text,
              HasSubstr("inference-region=roi-list"));
}

TEST_F(InferenceRegions, EachObjectGetsItsOwnClassAloneOrInABatch) {
  for (const char* batching : {"", "batch-size=2", "batch-size=8 max-requests=8"}) {
    const auto record =
        record_of(colour_classifier() + cascade + batching,
                  frame_with({stripe(1, "a", 0.5), stripe(2, "a", 0.9), stripe(3, "a", 0.7)}));
    EXPECT_EQ(record["stages"], (nlohmann::json{"finder", "net"}));
    EXPECT_FALSE(record.contains("classifications"));
    for (std::size_t index = 0; const char* colour : {"red", "green", "blue"}) {
      const auto classes = record["objects"][index++]["classifications"];
      ASSERT_EQ(classes.size(), 1U);
      EXPECT_EQ(classes[0]["label"], colour) << batching;
      EXPECT_EQ(classes[0]["stage"], "net");
    }
  }
}

TEST_F(InferenceRegions, ObjectsAreChosenByLabelScoreAndPlace) {
  const auto chosen = [&](const std::string& settings) {
    return parents_in(
        Harness(mirror(4, 4) + cascade + settings, wide_caps)
            .process(frame_with({stripe(1, "car", 0.5), stripe(2, "dog", 0.9),
                                 stripe(3, "fire engine", 0.7), stripe(4, "car", 0.6)})));
  };
  EXPECT_THAT(chosen(""), ElementsAre(2, 3, 4, 1));
  EXPECT_THAT(chosen("object-class=\"car, fire engine\" max-regions=2"), ElementsAre(3, 4));
  EXPECT_THAT(chosen("object-class=DOG"), ElementsAre(2));
  EXPECT_THAT(chosen("object-class=0"), ElementsAre(2, 3, 4, 1));
  EXPECT_THAT(chosen("object-class=1"), ElementsAre(0)) << "only the meta that has no tensors";
  EXPECT_THAT(chosen("region=0,0,30,32"), ElementsAre(2, 1));
}

TEST_F(InferenceRegions, AnObjectFoundInAnotherMapsBackAndNamesItsParent) {
  const auto record = record_of(corner_finder() + cascade, frame_with({stripe(3, "car", 0.5)}));
  // The region is stretched.
  EXPECT_EQ(
      record["objects"][1],
      nlohmann::json::parse(
          R"({"id":4,"parent_id":3,"stage":"net","label":"part","class_id":0,"score":1,"box":[36,0,4,8]})"));

  const Owned<GstBuffer> frame =
      Harness(corner_finder() + cascade + "! qtiqnnpostprocess", wide_caps)
          .process(frame_with({stripe(3, "car", 0.5)}));
  EXPECT_EQ(gst_buffer_get_video_region_of_interest_meta_id(frame.get(), 4)->parent_id, 3);
}

TEST_F(InferenceRegions, ACascadeRunsOnlyWhereAStageBeforeItHas) {
  EXPECT_EQ(record_of(colour_classifier() + cascade, frame_with({}))["stages"],
            (nlohmann::json{"finder", "net"}));
  EXPECT_FALSE(record_of(colour_classifier() + cascade, striped_frame()).contains("stages"));

  Harness harness(mirror(4, 4) + cascade + "inference-interval=2", wide_caps);
  std::string inferred;
  for (const char kind : std::string("x.x.x.x.x")) {
    inferred +=
        parents_in(harness.process(kind == 'x' ? frame_with({stripe(1, "a", 1)}) : striped_frame()))
                .empty()
            ? '.'
            : 'x';
  }
  EXPECT_EQ(inferred, "x...x...x");
}

TEST_F(InferenceRegions, OtherVendorsRegionsBecomeObjectsOnce) {
  Owned<GstBuffer> frame = striped_frame();
  GstVideoRegionOfInterestMeta* region =
      gst_buffer_add_video_region_of_interest_meta(frame.get(), "car", 16, 0, 16, 32);
  region->id = 77;
  gst_video_region_of_interest_meta_add_param(
      region, gst_structure_from_string("ObjectDetection,confidence=75.0", nullptr));
  gst_buffer_add_video_region_of_interest_meta(frame.get(), "face", 32, 8, 8, 8);
  const std::string second = "qtiqnn name=second inference-region=roi-list model=" +
                             launch_quoted(folder.path("model.onnx"));
  const auto objects = record_of(colour_classifier() + cascade + "! qtiqnnpostprocess ! " + second,
                                 std::move(frame))["objects"];
  ASSERT_EQ(objects.size(), 2U);
  EXPECT_EQ(objects[0]["classifications"][1]["label"], "green");
  EXPECT_EQ(objects[1]["classifications"][0]["label"], "blue");
  auto car = objects[0];
  car.erase("classifications");
  EXPECT_EQ(car,
            nlohmann::json::parse(R"({"id":77,"label":"car","score":0.75,"box":[16,0,16,32]})"));
  EXPECT_EQ(objects[1]["id"], 78);
}

#ifdef QTIQNN_HAVE_ANALYTICS
TEST_F(InferenceRegions, AnalyticsDetectionsBecomeObjectsUnlessARegionSaysTheSame) {
  Owned<GstBuffer> frame = striped_frame();
  GstAnalyticsRelationMeta* meta = gst_buffer_add_analytics_relation_meta(frame.get());
  for (const int x : {16, 32})
    gst_analytics_relation_meta_add_od_mtd(meta, g_quark_from_string("car"), x, 0, 16, 32, 0.5,
                                           nullptr);
  gst_buffer_add_video_region_of_interest_meta(frame.get(), "car", 16, 0, 16, 32);
  const auto objects = record_of(colour_classifier() + cascade, std::move(frame))["objects"];
  ASSERT_EQ(objects.size(), 2U);
  EXPECT_EQ(objects[1]["score"], 0.5);
  EXPECT_EQ(objects[1]["classifications"][0]["label"], "blue");
}
#endif

TEST_F(InferenceRegions, TinyOverhangingAndEmptyRegionsAreClippedOrSkipped) {
  const std::string odd = video_caps("RGB", 65, 37);
  Owned<GstBuffer> frame = painted_frame(odd, [](int x, int y) {
    return std::array{x >= 63 && y >= 35 ? 200 : 0, x + y == 0 ? 100 : 0, 0};
  });
  for (const auto [x, y, width, height] :
       std::vector<std::array<guint, 4>>{{0, 0, 1, 1},
                                         {63, 35, 3, 3},
                                         {5, 5, 0, 9},
                                         {70, 0, 5, 5},
                                         {G_MAXUINT, 0, G_MAXUINT, 1}}) {
    gst_buffer_add_video_region_of_interest_meta(frame.get(), "thing", x, y, width, height);
  }
  frame = Harness(mirror(1, 1) + cascade, odd).process(std::move(frame));
  const std::vector<Inference*> inferences = inferences_of(frame.get());
  ASSERT_EQ(inferences.size(), 2U);
  EXPECT_NEAR(inferences[0]->tensors->at(0).values<float>()[1], 100, 0.01);
  EXPECT_NEAR(inferences[1]->tensors->at(0).values<float>()[0], 200, 0.01);
}

TEST_F(InferenceRegions, FortyRegionsAFrameDoNotStallWhileDownstreamHoldsEveryBuffer) {
  Harness harness(mirror(4, 4) + cascade, wide_caps);
  std::vector<Object> objects(40, stripe(1, "a", 1));
  for (int id = 0; Object & object : objects) object.id = ++id;
  for (int i = 0; i < 10; ++i) ASSERT_EQ(harness.push(frame_with(objects)), GST_FLOW_OK);
  for (int i = 0; i < 10; ++i) EXPECT_EQ(parents_in(harness.pull()).size(), 40U);
}

TEST_F(InferenceRegions, TwoModelsRunOnTheWholeFrameEachWithItsOwnPostprocess) {
  const std::string scene =
      folder.write("scene.onnx", fixed_output_model({1, 3, 8, 8}, {{"out", {1, 2}, {0, 1}}}));
  folder.write("scene.modelinfo", "[qtiqnn]\nlabels=indoors,street");
  const auto record = record_of(
      corner_finder() +
          "resize=stretch ! qtiqnnpostprocess ! qtiqnn name=scene model=" + launch_quoted(scene),
      striped_frame());
  EXPECT_EQ(record["stages"], (nlohmann::json{"net", "scene"}));
  EXPECT_EQ(record["objects"].size(), 1U);
  EXPECT_EQ(record["classifications"][0]["label"], "street");
}

}  // namespace
}  // namespace qtiqnn::test
