// qtiqnntracker, and a cascade's reuse of its tracks.

#include <gst/video/video.h>

#include "gst/meta/frame_results.h"
#include "gst/meta/inference.h"
#include "tests/gst/inference/fixture.h"

namespace qtiqnn::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

const std::string street_caps = video_caps("RGB", 200, 100);

Object car_at(float x, std::int32_t id = 1) {
  return {id, "finder", "car", 2, 0.875, {x, 0.25, 0.2F, 0.5}};
}

/// The frame of this number at 25 a second, in one colour. With no objects given, it was skipped.
Owned<GstBuffer> street(int number, std::optional<std::vector<Object>> objects = {},
                        std::array<int, 3> color = {}) {
  Owned<GstBuffer> frame = painted_frame(street_caps, solid(color));
  GST_BUFFER_PTS(frame.get()) = number * GST_SECOND / 25;
  if (objects) add_results(frame.get(), {{"finder"}, *objects});
  return frame;
}

std::vector<Object> objects_on(const Owned<GstBuffer>& frame) {
  return results_of(frame.get()).value_or(FrameResults()).objects;
}

auto has_track(std::int64_t id) {
  return Field(&Object::track_id, id);
}

TEST(Tracker, PredictsSkippedFramesWithOrWithoutTimestamps) {
  for (const bool is_stamped : {true, false}) {
    Harness harness("qtiqnntracker", street_caps);
    for (int number = 0; number < 30; ++number) {
      const float x = 0.02F * static_cast<float>(number);
      const bool is_inferred = number % 3 == 0;
      Owned<GstBuffer> frame = is_inferred ? street(number, {{car_at(x)}}) : street(number);
      if (!is_stamped) GST_BUFFER_PTS(frame.get()) = GST_CLOCK_TIME_NONE;
      frame = harness.process(std::move(frame));
      const FrameResults results = results_of(frame.get()).value();
      EXPECT_THAT(results.stages, SizeIs(is_inferred ? 1 : 0));
      ASSERT_THAT(results.objects, ElementsAre(has_track(1)));
      if (number < 9) continue;
      EXPECT_NEAR(results.objects[0].box.x, x, is_inferred ? 0 : 0.005);
      if (is_inferred) continue;
      EXPECT_NEAR(gst_buffer_get_video_region_of_interest_meta_id(frame.get(), 1)->x, x * 200, 1.5);
    }
  }
}

TEST(Tracker, GoesByTheClockAndNotByTheCountOfFrames) {
  Harness harness("qtiqnntracker memory-ms=1000 min-hits=1", street_caps);
  harness.process(street(0, {{car_at(0.5)}}));
  harness.process(street(1, std::vector<Object>()));
  EXPECT_THAT(objects_on(harness.process(street(24, {{car_at(0.5)}}))), ElementsAre(has_track(1)));
  harness.process(street(25, std::vector<Object>()));
  EXPECT_THAT(objects_on(harness.process(street(50, {{car_at(0.5)}}))), ElementsAre(has_track(2)));
}

TEST(Tracker, PropertiesChangeWhilePlayingAndAFlushEndsEveryTrack) {
  Harness harness("qtiqnntracker name=tracker new-track-threshold=0.9 min-hits=1", street_caps);
  EXPECT_THAT(objects_on(harness.process(street(0, {{car_at(0.5)}}))), ElementsAre(has_track(0)));
  g_object_set(harness.element("tracker"), "new-track-threshold", 0.8, "predict", FALSE, nullptr);
  EXPECT_THAT(objects_on(harness.process(street(1, {{car_at(0.5)}}))), ElementsAre(has_track(1)));
  EXPECT_EQ(results_of(harness.process(street(2)).get()), std::nullopt);
  g_object_set(harness.element("tracker"), "predict", TRUE, nullptr);
  harness.flush();
  EXPECT_EQ(results_of(harness.process(street(3)).get()), std::nullopt);
  EXPECT_THAT(objects_on(harness.process(street(4, {{car_at(0.5)}}))), ElementsAre(has_track(2)));
}

TEST(Tracker, LeavesABufferThatAnotherBranchHoldsAsItWas) {
  Harness harness("qtiqnntracker", street_caps);
  const Owned<GstBuffer> held = street(0, {{car_at(0.5)}});
  const Owned<GstBuffer> tracked = harness.process(Owned<GstBuffer>(gst_buffer_ref(held.get())));
  EXPECT_THAT(objects_on(tracked), ElementsAre(has_track(1)));
  EXPECT_THAT(objects_on(held), ElementsAre(has_track(0)));
  EXPECT_EQ(address_of(tracked.get()), address_of(held.get()));
}

TEST(Tracker, FollowsOtherVendorsRegions) {
  Harness harness("qtiqnntracker", street_caps);
  for (int number = 0; number < 3; ++number) {
    Owned<GstBuffer> frame = street(number);
    gst_buffer_add_video_region_of_interest_meta(frame.get(), "van", 10 + number, 20, 40, 30);
    EXPECT_THAT(objects_on(harness.process(std::move(frame))),
                ElementsAre(AllOf(Field(&Object::label, "van"), has_track(1))));
  }
}

class TrackReuse : public InferenceTest {
 protected:
  std::string colour_classifier(const std::string& properties) const {
    folder.write("model.modelinfo",
                 "[qtiqnn]\npixel-std=1\nlabels=red,green,blue\nmax-detections=1");
    return element_for(mean_color_model(4, free_dimension)) + "inference-region=roi-list " +
           properties + " ! qtiqnnpostprocess";
  }

  /// Pushes frames that are red, green and blue by turns, all before it pulls any. Gives for each
  /// the first letter of each object's class, or a dash.
  static std::string classes_seen(Harness& harness, int count, const std::vector<Object>& objects) {
    for (int number = 0; number < count; ++number) {
      std::array<int, 3> color{};
      color[number % 3] = 9;
      harness.push(street(number, objects, color));
    }
    std::string letters;
    for (int number = 0; number < count; ++number) {
      for (const Object& object : objects_on(harness.pull()))
        letters += object.classifications.empty() ? '-' : object.classifications[0].label[0];
      letters += ' ';
    }
    return letters;
  }
};

TEST_F(TrackReuse, ATrackIsClassifiedOnceInSoManyFramesAndAnObjectWithNoneOnEach) {
  Harness harness("qtiqnntracker ! " + colour_classifier("reclassify-interval=4"), street_caps);
  Object doubtful = car_at(0.7F, 2);
  doubtful.score = 0.25;
  EXPECT_EQ(classes_seen(harness, 9, {car_at(0.1F), doubtful}), "rr rg rb rr gg gb gr gg bb ");
  EXPECT_EQ(count_of(harness.element("net"), "inferences"), 3U + 9);
  EXPECT_EQ(count_of(harness.element("net"), "reused"), 6U);
  EXPECT_THAT(harness.warnings(), IsEmpty());
}

TEST_F(TrackReuse, MaxRegionsCountsOnlyWhatIsInferredAndZeroMeansOnce) {
  Harness harness("qtiqnntracker ! " + colour_classifier("reclassify-interval=0 max-regions=1"),
                  street_caps);
  EXPECT_EQ(classes_seen(harness, 4, {car_at(0.1F), car_at(0.4F, 2), car_at(0.7F, 3)}),
            "r-- rg- rgb rgb ");
}

TEST_F(TrackReuse, WhatWasFoundInAnObjectMovesAndGrowsWithItUntilAFlush) {
  folder.write("model.modelinfo", "[qtiqnn]\npixel-std=1\nlabels=plate\ndecoder=yolox");
  Harness harness(element_for(one_box_model()) +
                      "inference-region=roi-list reclassify-interval=9 ! qtiqnnpostprocess",
                  street_caps);
  Object car = car_at(0.1F);
  car.track_id = 5;
  harness.process(street(0, {{car}}));
  car.id = 3;
  car.box = {0.5, 0.5, 0.4F, 0.2F};
  const Object plate = objects_on(harness.process(street(1, {{car}}))).at(1);
  EXPECT_EQ(count_of(harness.element("net"), "inferences"), 1U);
  EXPECT_EQ(plate.parent_id, 3);
  EXPECT_THAT((std::array{plate.box.x, plate.box.y, plate.box.width, plate.box.height}),
              ::testing::Pointwise(::testing::FloatNear(1e-5), {0.6, 0.5, 0.1, 0.05}));
  harness.flush();
  harness.process(street(2, {{car}}));
  EXPECT_EQ(count_of(harness.element("net"), "inferences"), 2U);
  EXPECT_THAT(harness.warnings(),
              ElementsAre(Field(&BusReport::text, HasSubstr("put a qtiqnntracker before"))));
}

TEST_F(TrackReuse, MisplacedSettingsAndElementsAreNamed) {
  EXPECT_THAT(failure_of(mirror(8, 8) + "reclassify-interval=2").text,
              HasSubstr("need inference-region=roi-list"));
  Harness harness(mirror(8, 8) + "! qtiqnntracker", street_caps);
  for (const int number : {0, 1}) harness.process(street(number));
  EXPECT_THAT(harness.warnings(),
              ElementsAre(Field(&BusReport::text, HasSubstr("qtiqnnpostprocess ! qtiqnntracker"))));
}

}  // namespace
}  // namespace qtiqnn::test
