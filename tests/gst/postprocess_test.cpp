#include <utility>

#include "gst/meta/frame_results.h"
#include "gst/meta/inference.h"
#include "models/description.h"
#include "tests/gst/rig/frames.h"
#include "tests/gst/rig/harness.h"
#include "tests/support/results.h"
#include "tests/support/temporary_folder.h"

namespace qtiqnn::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr const char* caps = "video/x-raw,format=RGB,width=256,height=128,framerate=25/1";

Owned<GstBuffer> frame() {
  return painted_frame(caps, solid({1, 2, 3}));
}

Inference inference_of(const std::string& stage, const Shape& shape,
                       const std::vector<float>& values, const ModelDescription& description) {
  const Tensor tensor = must(Tensor::allocate({.name = "out", .shape = shape}));
  std::ranges::copy(values, tensor.values<float>().begin());
  return {.stage = std::make_shared<Stage>(Stage{stage, stage + ".onnx", 32, 32,
                                                 std::make_shared<ModelDescription>(description)}),
          .tensors = std::make_shared<std::vector<Tensor>>(1, tensor),
          .mapping = {1.0 / 32, 0, 0, 0, 1.0 / 32, 0}};
}

ModelDescription named_classes() {
  return {.labels = {{"cat", "dog"}}};
}

/// YOLOX's output for boxes of 8x8 in an input of 32x32, which are 64x32 in the frame.
Inference pets(const ModelDescription& description = named_classes()) {
  return inference_of(
      "pets", {1, 21, 7},
      {1,     1, 0, 0, 1, 0.875, 0,      // a cat at (4, 4)
       0.125, 1, 0, 0, 1, 0.75,  0,      // the same, a pixel to the right
       1,     2, 0, 0, 1, 0,     0.5,    // a dog at (20, 12)
       -2,    3, 0, 0, 1, 0,     0.25},  // a dog at (4, 20), under YOLOX's threshold
      description);
}

Inference scene() {
  return inference_of("scene", {1, 2}, {0.0625, 0.9375}, {.labels = {{"room", "street"}}});
}

Owned<GstBuffer> frame_with(const std::vector<Inference>& inferences) {
  Owned<GstBuffer> buffer = frame();
  for (const Inference& inference : inferences) attach_inference(buffer.get(), inference);
  return buffer;
}

/// Each object as its label and its score in thousandths.
std::string found_by(Harness& harness, const Inference& inference) {
  const Owned<GstBuffer> buffer = harness.process(frame_with({inference}));
  const FrameResults results = results_of(buffer.get()).value();
  std::string text;
  for (const Object& object : results.objects) {
    text += object.label + ":" + std::to_string(static_cast<int>(object.score * 1000)) + " ";
  }
  return text;
}

std::string found_with(const std::string& properties, const ModelDescription& description) {
  Harness harness("qtiqnnpostprocess " + properties, caps);
  return found_by(harness, pets(description));
}

std::vector<GstVideoRegionOfInterestMeta> regions_of(GstBuffer* buffer) {
  std::vector<GstVideoRegionOfInterestMeta> regions;
  gpointer state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta_filtered(
             buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
    regions.push_back(*reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta));
  }
  std::ranges::sort(regions, {}, &GstVideoRegionOfInterestMeta::id);
  return regions;
}

auto is_region(const char* label, int id, guint x, guint y, guint width, guint height) {
  return FieldsAre(::testing::_, g_quark_from_string(label), id, -1, x, y, width, height,
                   ::testing::_);
}

auto says(const std::string& text) {
  return Field(&BusReport::text, HasSubstr(text));
}

TEST(Postprocess, AttachesObjectsAndMirrorsThemAsRegions) {
  Harness harness("qtiqnnpostprocess", caps);
  const Owned<GstBuffer> buffer = harness.process(frame_with({pets()}));
  const FrameResults expected{.stages = {"pets"},
                              .objects = {{1, "pets", "cat", 0, 0.875, {0.125, 0.125, 0.25, 0.25}},
                                          {2, "pets", "dog", 1, 0.5, {0.625, 0.375, 0.25, 0.25}}}};
  EXPECT_EQ(results_of(buffer.get()), expected);
  EXPECT_THAT(regions_of(buffer.get()), ElementsAre(is_region("cat", 1, 32, 16, 64, 32),
                                                    is_region("dog", 2, 160, 48, 64, 32)));
  EXPECT_THAT(harness.warnings(), IsEmpty());
}

TEST(Postprocess, RegionsFollowACropMetaAndAvoidOthersIds) {
  Harness harness("qtiqnnpostprocess classes=cat", caps);
  Owned<GstBuffer> buffer = frame_with({pets()});
  GstVideoCropMeta* crop = gst_buffer_add_video_crop_meta(buffer.get());
  crop->width = crop->height = 64;
  gst_buffer_add_video_region_of_interest_meta(buffer.get(), "motion", 0, 0, 8, 8)->id = 4;
  buffer = harness.process(std::move(buffer));
  EXPECT_THAT(regions_of(buffer.get()),
              ElementsAre(::testing::_, is_region("cat", 5, 8, 8, 16, 16)));
}

TEST(Postprocess, APropertyBeatsTheDescriptionWhichBeatsTheDefault) {
  ModelDescription description = named_classes();
  EXPECT_EQ(found_with("", description), "cat:875 dog:500 ");
  description.score_threshold = 0.2F;
  description.iou_threshold = 0.9F;
  EXPECT_EQ(found_with("", description), "cat:875 cat:750 dog:500 dog:250 ");
  EXPECT_EQ(found_with("score-threshold=0.6", description), "cat:875 cat:750 ");
  EXPECT_EQ(found_with("iou-threshold=0", description), "cat:875 dog:500 dog:250 ");
  description.max_detections = 1;
  EXPECT_EQ(found_with("", description), "cat:875 ");
  EXPECT_EQ(found_with("max-detections=2", description), "cat:875 cat:750 ");
  description.decoder = "detr";
  EXPECT_THROW(found_with("", description), std::runtime_error);
  EXPECT_EQ(found_with("decoder=yolox", description), "cat:875 ");
}

TEST(Postprocess, LabelsComeFromThePropertyElseTheDescription) {
  const TemporaryFolder folder;
  const ModelDescription description{.labels_file = folder.write("a.txt", "Katze\nHund\n")};
  EXPECT_EQ(found_with("", description), "Katze:875 Hund:500 ");
  const std::string other = folder.write("b.txt", "gato\ncão\n");
  EXPECT_EQ(found_with("labels-file=" + launch_quoted(other), description), "gato:875 cão:500 ");
  // A model's own labels may be any bytes.
  EXPECT_EQ(found_with("", {.labels = std::vector<std::string>{"gato", "c\xe3o"}}),
            "gato:875 c\uFFFDo:500 ");
}

TEST(Postprocess, PoorLabelsDrawOneWarningThatSaysWhy) {
  const TemporaryFolder folder;
  for (const auto& [file, found, warning] : std::vector<std::array<std::string, 3>>{
           {"", "0:875 1:500 ", "pets.onnx has no labels"},
           {folder.path("gone.txt"), "0:875 1:500 ", "gone.txt: No such file"},
           {folder.write("latin1.txt", "a\n\xe3\n"), "0:875 1:500 ", "line 2: it is not in UTF-8"},
           {folder.write("empty.txt", ""), "0:875 1:500 ", "empty.txt has no name for class 0"},
           {folder.write("short.txt", "a\n"), "a:875 1:500 ", "short.txt has no name for class 1"},
           {folder.write("long.txt", "a\nb\nc\nd\n"), "a:875 b:500 ", "long.txt has 4 labels"}}) {
    Harness harness("qtiqnnpostprocess name=post", caps);
    g_object_set(harness.element("post"), "labels-file", file.c_str(), nullptr);
    const Inference inference = pets({});
    for (int i = 0; i < 3; ++i) EXPECT_EQ(found_by(harness, inference), found);
    EXPECT_THAT(harness.warnings(), ElementsAre(says(warning)));
  }
}

TEST(Postprocess, ThresholdsAndFiltersChangeWhilePlaying) {
  Harness harness("qtiqnnpostprocess name=post", caps);
  const Inference inference = pets();
  const auto found_after = [&](const char* property, const char* value) {
    gst_util_set_object_arg(G_OBJECT(harness.element("post")), property, value);
    return found_by(harness, inference);
  };
  EXPECT_EQ(found_after("score-threshold", "0.2"), "cat:875 dog:500 dog:250 ");
  EXPECT_EQ(found_after("classes", " dog , bird"), "dog:500 dog:250 ");
  EXPECT_EQ(found_after("score-threshold", "-1"), "dog:500 ");
  EXPECT_EQ(found_after("classes", "0"), "cat:875 ");
  EXPECT_EQ(found_after("classes", ""), "cat:875 dog:500 ");
  EXPECT_EQ(found_after("min-size", "32"), "cat:875 dog:500 ");
  EXPECT_EQ(found_after("min-size", "33"), "");
  EXPECT_THAT(harness.warnings(), ElementsAre(says("pets.onnx has no class \"bird\"")));
}

TEST(Postprocess, AnotherModelBringsItsOwnDecoderAndLabels) {
  Harness harness("qtiqnnpostprocess", caps);
  EXPECT_EQ(found_by(harness, pets()), "cat:875 dog:500 ");
  const Inference other = inference_of("pets", {2}, {1, 0}, {.labels = {{"fur", "fins"}}});
  EXPECT_THAT(results_of(harness.process(frame_with({other})).get())->classifications,
              ElementsAre(FieldsAre("pets", "fur", 0, 1)));
}

TEST(Postprocess, EachElementTakesTheNewestStageNotYetDecoded) {
  Harness harness("qtiqnnpostprocess keep-tensors=true ! qtiqnnpostprocess ! qtiqnnpostprocess",
                  caps);
  const Owned<GstBuffer> buffer = harness.process(frame_with({pets(), scene()}));
  const FrameResults results = results_of(buffer.get()).value();
  EXPECT_THAT(results.stages, ElementsAre("scene", "pets"));
  EXPECT_THAT(results.classifications, ElementsAre(FieldsAre("scene", "street", 1, 0.9375)));
  EXPECT_EQ(results.objects.size(), 2U);
  EXPECT_EQ(inferences_of(buffer.get())[0]->tensors, nullptr);
  EXPECT_NE(inferences_of(buffer.get())[1]->tensors, nullptr);
  EXPECT_THAT(harness.warnings(), ElementsAre(says("decoded already")));
}

TEST(Postprocess, ABufferThatAnotherBranchHoldsIsLeftAloneAndItsPixelsAreShared) {
  Harness harness("qtiqnnpostprocess", caps);
  const Owned<GstBuffer> held = frame_with({pets()});
  const Owned<GstBuffer> out = harness.process(Owned<GstBuffer>(gst_buffer_ref(held.get())));
  EXPECT_EQ(results_of(out.get()).value().objects.size(), 2U);
  EXPECT_EQ(address_of(out.get()), address_of(held.get()));
  EXPECT_EQ(results_of(held.get()), std::nullopt);
  EXPECT_NE(inferences_of(held.get())[0]->tensors, nullptr);
}

TEST(Postprocess, SaysOnceThatNoInferenceIsUpstream) {
  Harness harness("qtiqnnpostprocess", caps);
  for (int i = 0; i < 3; ++i) EXPECT_EQ(results_of(harness.process(frame()).get()), std::nullopt);
  EXPECT_THAT(harness.warnings(), ElementsAre(says("Put a qtiqnn element before this one")));
}

TEST(Postprocess, AModelThatNoDecoderFitsIsAnErrorThatNamesIt) {
  Harness harness("qtiqnnpostprocess", caps);
  EXPECT_EQ(harness.push(frame_with({inference_of("odd", {2, 3, 5}, {}, {})})), GST_FLOW_ERROR);
  EXPECT_THAT(harness.errors(),
              ElementsAre(AllOf(says("odd.onnx"), says("[2,3,5]"), says("yunet"))));
}

TEST(Postprocess, AnUnknownDecoderStopsTheStart) {
  const Outcome outcome =
      Pipeline("videotestsrc ! qtiqnnpostprocess decoder=yolo ! fakesink").run();
  EXPECT_THAT(outcome.error.value(), AllOf(says("no decoder \"yolo\""), says("yolox")));
}

}  // namespace
}  // namespace qtiqnn::test
