#include "gst/tracker/stream_tracker.h"

#include <cmath>
#include <utility>
#include <vector>

#include "gst/bus_errors.h"
#include "gst/interop/analytics_mirror.h"
#include "gst/interop/foreign_regions.h"
#include "gst/interop/region_mirror.h"
#include "gst/meta/frame_results.h"
#include "gst/meta/inference.h"

namespace qtiqnn {
namespace {

Seconds seconds_in(GstClockTime time) {
  return Seconds(static_cast<double>(time) / GST_SECOND);
}

GstClockTime clock_time_of(Seconds time) {
  return static_cast<GstClockTime>(std::llround(time.count() * GST_SECOND));
}

}  // namespace

void StreamTracker::set_caps(const GstCaps* caps) {
  constexpr double usual_rate = 30;
  size_ = FrameSize::in_caps(caps);
  int frames = 0;
  int seconds = 1;
  gst_structure_get_fraction(gst_caps_get_structure(caps, 0), "framerate", &frames, &seconds);
  frame_duration_ = Seconds(frames > 0 ? static_cast<double>(seconds) / frames : 1 / usual_rate);
}

void StreamTracker::forget() {
  tracker_.forget();
  last_stamp_.reset();
  last_time_.reset();
}

// The running time, for as long as that goes forward. A frame whose timestamp is missing or does
// not is taken to come one frame after the last.
Seconds StreamTracker::time_of(GstBuffer* buffer) {
  std::optional<GstClockTime> stamp;
  if (element_->segment.format == GST_FORMAT_TIME) {
    const GstClockTime running =
        gst_segment_to_running_time(&element_->segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer));
    if (GST_CLOCK_TIME_IS_VALID(running)) stamp = running;
  }
  const bool goes_forward = stamp && last_stamp_ && *stamp > *last_stamp_;
  const Seconds step = goes_forward ? seconds_in(*stamp - *last_stamp_) : frame_duration_;
  last_time_ = last_time_ ? *last_time_ + step : seconds_in(stamp.value_or(0));
  last_stamp_ = stamp;
  return *last_time_;
}

void StreamTracker::track(GstBuffer* buffer, const TrackerProperties& properties) {
  notice_undecoded_tensors(buffer);
  const FrameSize frame = size_.cropped_by(buffer);
  const Seconds now = time_of(buffer);
  adopt_foreign_regions(buffer, frame);
  FrameResults results = results_of(buffer).value_or(FrameResults());
  tracker_.follow(results, now, properties);

  std::vector<Object> predictions;
  if (properties.predict)
    predictions = tracker_.predict(results, now, properties, highest_object_id(buffer));
  results.objects.insert(results.objects.end(), predictions.begin(), predictions.end());
  if (results.objects.empty()) return;
  replace_objects(buffer, results.objects);

  mirror_as_regions(buffer, predictions, frame);
  mirror_as_analytics(buffer, predictions, frame);
  for (const Object& object : results.objects) {
    const Track* track = tracker_.track_of(object);
    if (track == nullptr) continue;
    mirror_track_in_region(buffer, object);
    mirror_track_in_analytics(buffer, object, clock_time_of(track->first_seen),
                              clock_time_of(track->last_seen), frame);
  }
}

void StreamTracker::notice_undecoded_tensors(GstBuffer* buffer) {
  if (has_warned_ || was_searched(buffer) || inferences_of(buffer).empty()) return;
  has_warned_ = true;
  post_warning(element_, {.code = ErrorCode::invalid_state,
                          .message = "the frames carry tensors, but no objects to track. Decode "
                                     "them first, as in: qtiqnnpostprocess ! qtiqnntracker"});
}

}  // namespace qtiqnn
