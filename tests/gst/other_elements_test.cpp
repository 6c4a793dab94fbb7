// What other vendors' elements read of our results and tensors.

#include <gst/video/video.h>

#ifdef QTIQNN_HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include <cmath>

#include "gst/meta/frame_results.h"
#include "gst/version_shims.h"
#include "tests/gst/inference/fixture.h"
#include "tests/support/samples.h"

namespace qtiqnn::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

// In an input of 32x32, this frame is a band from row 8 to row 24, at an eighth of its size.
const std::string band_caps = video_caps("RGB", 256, 128);

Owned<GstBuffer> band_frame(int number = 0) {
  Owned<GstBuffer> frame = painted_frame(band_caps, solid({0, 3, 1}));
  GST_BUFFER_PTS(frame.get()) = number * GST_SECOND;
  return frame;
}

class OtherElements : public InferenceTest {
 protected:
  /// A YOLOv8 that finds a dog at 64,32 of 64x48, and a cat at 160,0 of 64x128 whose box is taller
  /// than the frame.
  std::string pet_finder() const {
    constexpr std::size_t cells = 21;
    std::vector<float> planes(6 * cells);
    const auto put = [&](std::size_t cell, std::array<float, 6> values) {
      for (std::size_t i = 0; i < values.size(); ++i) planes[i * cells + cell] = values[i];
    };
    put(3, {12, 15, 8, 6, 0, 0.875});
    put(17, {24, 16, 8, 20, 0.75, 0});
    folder.write("model.modelinfo", "[qtiqnn]\npixel-std=255\ndecoder=yolov8\nlabels=cat,dog");
    return element_for(fixed_output_model({1, 3, 32, 32}, {{"out", {1, 6, cells}, planes}}));
  }

  /// Its logits are the picture's mean red, green and blue.
  std::string colour_model() const {
    folder.write("colours.modelinfo", "[qtiqnn]\npixel-std=1\nlabels=red,green,blue");
    return folder.write("colours.onnx", mean_color_model(4));
  }

  std::string colour_element() const {
    return "qtiqnn name=colours threads=1 model=" + launch_quoted(colour_model()) + " ";
  }

  std::string label_file(const std::string& name, const std::string& lines) const {
    return launch_quoted(folder.write(name, lines));
  }
};

const GstStructure* detection_of(const Owned<GstBuffer>& frame, int id) {
  auto* region = gst_buffer_get_video_region_of_interest_meta_id(frame.get(), id);
  if (region == nullptr) throw std::runtime_error("the object has no region");
  return gst_video_region_of_interest_meta_get_param(region, "ObjectDetection");
}

/// With the getters and types of Qualcomm's overlay and tracker.
void expect_detection(const GstStructure* detection, double confidence,
                      std::optional<guint> track) {
  ASSERT_NE(detection, nullptr);
  double its_confidence = 0;
  guint color = 0;
  guint its_track = 0;
  EXPECT_TRUE(gst_structure_get_double(detection, "confidence", &its_confidence));
  EXPECT_EQ(its_confidence, confidence);
  EXPECT_TRUE(gst_structure_get_uint(detection, "color", &color));
  EXPECT_EQ(color & 0xff, 0xffU);
  EXPECT_EQ(gst_structure_get_uint(detection, "tracking-id", &its_track) != FALSE,
            track.has_value());
  EXPECT_EQ(its_track, track.value_or(0));
}

TEST_F(OtherElements, RegionsCarryQualcommsParameter) {
  const Owned<GstBuffer> frame =
      Harness(pet_finder() + "! qtiqnnpostprocess", band_caps).process(band_frame());
  expect_detection(detection_of(frame, 1), 87.5, {});
  expect_detection(detection_of(frame, 2), 75, {});
  EXPECT_FALSE(gst_value_compare(gst_structure_get_value(detection_of(frame, 1), "color"),
                                 gst_structure_get_value(detection_of(frame, 2), "color")) ==
               GST_VALUE_EQUAL);
}

TEST_F(OtherElements, TheTrackerAddsItsIdEvenAfterScalingAndOnSkippedFrames) {
  Harness harness(pet_finder() +
                      "inference-interval=2 ! qtiqnnpostprocess ! videoscale ! "
                      "video/x-raw,width=1400,height=700 ! qtiqnntracker",
                  band_caps);
  for (const int number : {0, 1}) {
    const Owned<GstBuffer> frame = harness.process(band_frame(number));
    EXPECT_THAT(results_of(frame.get())->objects, SizeIs(2));
    expect_detection(detection_of(frame, 1), 87.5, 1);
    expect_detection(detection_of(frame, 2), 75, 2);
  }
}

TEST_F(OtherElements, TensorsAreStrippedFromEveryStructureGoingUpstream) {
  Harness harness(pet_finder());
  gst_harness_set_sink_caps_str(
      harness.get(),
      R"caps(video/x-raw,format=RGB,tensors=(structure)"tensorgroups\,a\=1\;";)caps"
      R"caps(video/x-raw,format=NV12,tensors=(structure)"tensorgroups\,b\=2\;")caps");
  const Owned<GstCaps> caps(gst_pad_peer_query_caps(harness.get()->srcpad, nullptr));
  ASSERT_EQ(gst_caps_get_size(caps.get()), 2U);
  for (const guint index : {0, 1})
    EXPECT_FALSE(gst_structure_has_field(gst_caps_get_structure(caps.get(), index), "tensors"));
}

#if !QTIQNN_HAVE_TENSOR_META

TEST_F(OtherElements, ExportingTensorsSaysWhichGStreamerItNeeds) {
  EXPECT_THAT(failure_of(pet_finder() + "export-tensors=true").text, HasSubstr("1.26 or later"));
}

#endif

#if GST_CHECK_VERSION(1, 24, 0) && !defined(QTIQNN_HAVE_ANALYTICS)

TEST_F(OtherElements, AnalyticsAreTested) {
  QTIQNN_SKIP_UNLESS(false, "needs a build with gstreamer-analytics-1.0");
}

#endif

#ifdef QTIQNN_HAVE_ANALYTICS

std::string text_of_classes(GstAnalyticsClsMtd& entry) {
  std::string text;
  for (gsize i = 0; i < gst_analytics_cls_mtd_get_length(&entry); ++i) {
    text += std::string(" ") + g_quark_to_string(gst_analytics_cls_mtd_get_quark(&entry, i)) + ":" +
            std::to_string(std::lround(gst_analytics_cls_mtd_get_level(&entry, i) * 1000));
  }
  return text;
}

/// Each detection as "dog:875 at 1,2 3x4", and then its classes, tracks and parts.
std::vector<std::string> detections_on(const Owned<GstBuffer>& frame) {
  std::vector<std::string> texts;
  GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(frame.get());
  gpointer state = nullptr;
  GstAnalyticsODMtd entry;
  while (meta != nullptr && gst_analytics_relation_meta_iterate(
                                meta, &state, gst_analytics_od_mtd_get_mtd_type(), &entry)) {
    std::array<gint, 4> box{};
    gfloat score = 0;
    gst_analytics_od_mtd_get_location(&entry, box.data(), &box[1], &box[2], &box[3], &score);
    std::string text = take_string(g_strdup_printf(
        "%s:%ld at %d,%d %dx%d", g_quark_to_string(gst_analytics_od_mtd_get_obj_type(&entry)),
        std::lround(score * 1000), box[0], box[1], box[2], box[3]));
    const auto add = [&](GstAnalyticsRelTypes relation, GstAnalyticsMtdType type, auto describe) {
      gpointer position = nullptr;
      GstAnalyticsMtd other;
      while (gst_analytics_relation_meta_get_direct_related(meta, entry.id, relation, type,
                                                            &position, &other))
        text += describe(other);
    };
    add(GST_ANALYTICS_REL_TYPE_RELATE_TO, gst_analytics_cls_mtd_get_mtd_type(), text_of_classes);
    add(GST_ANALYTICS_REL_TYPE_RELATE_TO, gst_analytics_tracking_mtd_get_mtd_type(),
        [](GstAnalyticsMtd& track) {
          guint64 id = 0;
          GstClockTime first = 0;
          GstClockTime last = 0;
          gst_analytics_tracking_mtd_get_info(&track, &id, &first, &last, nullptr);
          return " #" + std::to_string(id) + " from " + std::to_string(first / GST_SECOND) +
                 " to " + std::to_string(last / GST_SECOND);
        });
    add(GST_ANALYTICS_REL_TYPE_CONTAIN, gst_analytics_od_mtd_get_mtd_type(),
        [](GstAnalyticsMtd& part) { return " holds " + std::to_string(part.id); });
    texts.push_back(text);
  }
  return texts;
}

std::string first_classes_on(const Owned<GstBuffer>& frame) {
  GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(frame.get());
  gpointer state = nullptr;
  GstAnalyticsClsMtd entry;
  return meta != nullptr && gst_analytics_relation_meta_iterate(
                                meta, &state, gst_analytics_cls_mtd_get_mtd_type(), &entry)
             ? text_of_classes(entry)
             : "";
}

// The softmax of 0, 3 and 1 is 0.042, 0.844 and 0.114.
TEST_F(OtherElements, ObjectsTracksAndClassesAppearAsAnalytics) {
  Harness harness(pet_finder() + "inference-interval=2 ! qtiqnnpostprocess ! qtiqnntracker ! " +
                      colour_element() +
                      "inference-region=roi-list object-class=cat ! qtiqnnpostprocess",
                  band_caps);
  for (const auto& [number, last_seen] : {std::pair(1, "1"), {2, "1"}, {3, "3"}}) {
    EXPECT_THAT(
        detections_on(harness.process(band_frame(number))),
        ElementsAre(
            std::string("dog:875 at 64,32 64x48 #1 from 1 to ") + last_seen,
            std::string("cat:750 at 160,0 64x128 green:844 blue:114 #2 from 1 to ") + last_seen));
  }
  EXPECT_EQ(first_classes_on(
                Harness(colour_element() + "! qtiqnnpostprocess", band_caps).process(band_frame())),
            " green:844 blue:114");
}

TEST_F(OtherElements, AnObjectHoldsThoseFoundInItAfterScalingToo) {
  Harness harness(
      pet_finder() +
          "! qtiqnnpostprocess classes=dog ! videoscale ! video/x-raw,width=512,height=256 ! "
          "qtiqnn threads=1 inference-region=roi-list model=" +
          launch_quoted(folder.path("model.onnx")) + " ! qtiqnnpostprocess classes=dog",
      band_caps);
  EXPECT_THAT(detections_on(harness.process(band_frame())),
              ElementsAre("dog:875 at 128,64 128x96 holds 1", "dog:875 at 160,100 32x18"));
}

TEST_F(OtherElements, FindingNothingLeavesAnEmptyMetaAndSkippingNoneEvenOnAPoolsBuffers) {
  Harness harness(pet_finder() + "inference-interval=2 ! qtiqnnpostprocess score-threshold=0.99",
                  band_caps);
  const Owned<GstBufferPool> pool(gst_buffer_pool_new());
  GstStructure* config = gst_buffer_pool_get_config(pool.get());
  gst_buffer_pool_config_set_params(config, nullptr, 256 * 128 * 3, 1, 1);
  gst_buffer_pool_set_config(pool.get(), config);
  gst_buffer_pool_set_active(pool.get(), TRUE);
  for (const bool is_inferred : {true, false}) {
    GstBuffer* buffer = nullptr;
    ASSERT_EQ(gst_buffer_pool_acquire_buffer(pool.get(), &buffer, nullptr), GST_FLOW_OK);
    gst_buffer_memset(buffer, 0, 0, gst_buffer_get_size(buffer));
    const Owned<GstBuffer> frame = harness.process(Owned<GstBuffer>(buffer));
    EXPECT_EQ(gst_buffer_get_analytics_relation_meta(frame.get()) != nullptr, is_inferred);
    EXPECT_THAT(detections_on(frame), IsEmpty());
  }
  gst_buffer_pool_set_active(pool.get(), FALSE);
}

#endif

#if QTIQNN_HAVE_TENSOR_META

TEST_F(OtherElements, OtherOutputsAreExportedUnderTheirNamesOnlyOnRequest) {
  const std::string model =
      element_for(fixed_output_model({1, 3, 8, 8}, {{"a", {1, 1}, {7}}, {"b", {1, 2}, {8, 9}}}));
  EXPECT_EQ(gst_buffer_get_tensor_meta(Harness(model, band_caps).process(band_frame()).get()),
            nullptr);
  const Owned<GstBuffer> frame =
      Harness(model + "export-tensors=true", band_caps).process(band_frame());
  GstTensorMeta* meta = gst_buffer_get_tensor_meta(frame.get());
  ASSERT_NE(meta, nullptr);
  ASSERT_EQ(meta->num_tensors, 2U);
  const GstTensor* tensor = meta->tensors[1];
  EXPECT_STREQ(g_quark_to_string(tensor->id), "b");
  EXPECT_EQ(tensor->data_type, GST_TENSOR_DATA_TYPE_FLOAT32);
  EXPECT_THAT(std::vector(tensor->dims, tensor->dims + tensor->num_dims), ElementsAre(1, 2));
  std::array<float, 2> values{};
  EXPECT_EQ(gst_buffer_extract(tensor->data, 0, values.data(), sizeof values), sizeof values);
  EXPECT_THAT(values, ElementsAre(8, 9));
  EXPECT_THAT(failure_of(model + "export-tensors=true inference-region=roi-list").text,
              HasSubstr("needs inference-region=full-frame"));
}

#endif

#if QTIQNN_HAVE_TENSOR_CAPS

TEST_F(OtherElements, UpstreamsYoloDecoderFindsObjectsInFrameCoordinates) {
  // The source would fail, or make tensors up, if it were asked for them.
  const Outcome outcome =
      Pipeline("videotestsrc num-buffers=2 ! video/x-raw,width=256,height=128 ! " + pet_finder() +
               "! queue ! yolov8tensordec label-file=" + label_file("pets.txt", "cat\ndog\n") +
               " ! appsink name=sink sync=false")
          .run_to_end();
  EXPECT_THAT(outcome.warnings, IsEmpty());
  ASSERT_THAT(outcome.samples, SizeIs(2));
  EXPECT_THAT(detections_on(Owned<GstBuffer>(gst_buffer_ref(outcome.buffer(1)))),
              ElementsAre("dog:875 at 64,32 64x48", "cat:750 at 160,0 64x128"));
  const Owned<GstCaps> expected(gst_caps_from_string(
      "video/x-raw,tensors=(structure)[tensorgroups,yolo-v8-out=(/uniquelist){(GstCaps)["
      "tensor/strided,tensor-id=yolo-v8-out,dims=<1,6,21>,dims-order=col-major,type=float32]}]"));
  EXPECT_TRUE(gst_caps_is_subset(gst_sample_get_caps(outcome.samples[1].get()), expected.get()));
}

TEST_F(OtherElements, ExportedBoxesFollowTheRegionAndTheDirection) {
  // The input is the frame's right half, upside down. The dog's box starts at 8,12 in it.
  Harness harness(pet_finder() + "region=128,0,128,128 video-direction=180 ! yolov8tensordec",
                  band_caps);
  EXPECT_THAT(detections_on(harness.process(band_frame())).at(0), HasSubstr("at 192,56 32x24"));
}

TEST_F(OtherElements, UpstreamsBinChoosesItsDecoderByOurCaps) {
  const Outcome outcome =
      Pipeline("videotestsrc num-buffers=1 ! video/x-raw,width=256,height=128 ! " + pet_finder() +
               "! tensordecodebin ! appsink name=sink sync=false")
          .run_to_end();
  EXPECT_THAT(detections_on(Owned<GstBuffer>(gst_buffer_ref(outcome.buffer(0)))),
              ElementsAre(HasSubstr("at 64,32 64x48"), HasSubstr("at 160,0 64x128")));
}

TEST_F(OtherElements, UpstreamsClassifierGetsProbabilitiesAlsoAfterItsDetector) {
  const std::string classifier = colour_element() + "! classifiertensordecoder labels-file=" +
                                 label_file("colours.txt", "red\ngreen\nblue\n");
  EXPECT_EQ(first_classes_on(Harness(classifier, band_caps).process(band_frame())), " green:844");
  Harness both(pet_finder() + "! yolov8tensordec ! " + classifier, band_caps);
  const Owned<GstBuffer> frame = both.process(band_frame());
  EXPECT_EQ(first_classes_on(frame), " green:844");
  EXPECT_THAT(detections_on(frame), SizeIs(2));
  EXPECT_THAT(both.warnings(), IsEmpty());
}

TEST_F(OtherElements, ADecoderOfOtherTensorsDrawsAWarning) {
  Harness harness(colour_element() + "! yolov8tensordec", band_caps);
  harness.process(band_frame());
  EXPECT_THAT(harness.warnings(),
              ElementsAre(Field(&BusReport::text,
                                AllOf(HasSubstr("yolo-v8-out"), HasSubstr("colours.onnx")))));
}

TEST_F(OtherElements, AnotherModelChangesTheCapsBetweenItsFrames) {
  Harness harness(pet_finder() + "export-tensors=true", band_caps);
  const auto has_yolo = [&](const Owned<GstBuffer>& frame) {
    const bool in_meta = gst_tensor_meta_get_by_id(gst_buffer_get_tensor_meta(frame.get()),
                                                   g_quark_from_string("yolo-v8-out")) != nullptr;
    const Owned<GstCaps> caps(gst_pad_get_current_caps(harness.get()->sinkpad));
    EXPECT_EQ(take_string(gst_caps_to_string(caps.get())).find("yolo-v8-out") != std::string::npos,
              in_meta);
    return in_meta;
  };
  EXPECT_TRUE(has_yolo(harness.process(band_frame())));
  g_object_set(harness.element("net"), "model", colour_model().c_str(), nullptr);
  while (has_yolo(harness.process(band_frame()))) ASSERT_THAT(harness.warnings(), IsEmpty());
}

TEST_F(OtherElements, UpstreamsTrackerFollowsOurObjectsAndOursFollowsItsDecoders) {
  Harness theirs(pet_finder() + "! qtiqnnpostprocess ! ioutracker", band_caps);
  theirs.process(band_frame(1));
  EXPECT_THAT(detections_on(theirs.process(band_frame(2))),
              ElementsAre("dog:875 at 64,32 64x48 #0 from 1 to 2",
                          "cat:750 at 160,0 64x128 #1 from 1 to 2"));

  Harness ours(pet_finder() + "! yolov8tensordec label-file=" +
                   label_file("pets.txt", "cat\ndog\n") + " ! qtiqnntracker",
               band_caps);
  ours.process(band_frame(1));
  EXPECT_THAT(detections_on(ours.process(band_frame(2))),
              ElementsAre("dog:875 at 64,32 64x48 #1 from 1 to 2",
                          "cat:750 at 160,0 64x128 #2 from 1 to 2"));
  EXPECT_THAT(ours.warnings(), IsEmpty());
}

#endif

}  // namespace
}  // namespace qtiqnn::test
