// qtiqnntracker gives each object an id that it keeps from frame to frame, and predicts objects on
// the frames that were not inferred on.
//
//   gst-launch-1.0 -q filesrc location=street.mp4 ! decodebin !
//     qtiqnn model=yolox-s inference-interval=3 ! qtiqnnpostprocess ! qtiqnntracker !
//     qtiqnnjson ! fakesink

#include <gst/base/gstbasetransform.h>
#include <qtiqnn/gst/results_meta.h>

#include <memory>
#include <optional>

#include "gst/exception_guard.h"
#include "gst/memory/writable_buffer.h"
#include "gst/owners.h"
#include "gst/pad_templates.h"
#include "gst/property_table.h"
#include "gst/stage_queries.h"
#include "gst/tracker/stream_tracker.h"

G_DECLARE_FINAL_TYPE(GstQtiqnnTracker, gst_qtiqnn_tracker, GST, QTIQNN_TRACKER, GstBaseTransform)

struct _GstQtiqnnTracker {
  GstBaseTransform parent;
  qtiqnn::TrackerProperties properties;          // guarded by the object lock
  std::optional<qtiqnn::StreamTracker> tracker;  // guarded by the stream lock
};

G_DEFINE_TYPE(GstQtiqnnTracker, gst_qtiqnn_tracker, GST_TYPE_BASE_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE(qtiqnntracker, "qtiqnntracker", GST_RANK_NONE,
                            gst_qtiqnn_tracker_get_type())

namespace qtiqnn {
namespace {

using P = TrackerProperties;

constexpr Property<P> tracker_properties[] = {
    {.name = "high-threshold",
     .access = to<&P::high_threshold>,
     .nick = "High threshold",
     .blurb = "Objects that score this much are matched with tracks first. The others get only the "
              "tracks that are left, and must fit them better",
     .range = {{0, 1}}},
    {.name = "new-track-threshold",
     .access = to<&P::new_track_threshold>,
     .nick = "New track threshold",
     .blurb = "The least score of an object that starts a track. Lower it if objects get no id",
     .range = {{0, 1}}},
    {.name = "min-iou",
     .access = to<&P::min_iou>,
     .nick = "Minimum overlap",
     .blurb = "The least intersection over union of an object with where its track is expected",
     .range = {{0, 1}}},
    {.name = "min-hits",
     .access = to<&P::min_hits>,
     .nick = "Minimum hits",
     .blurb = "On how many inferences in a row an object is found before it gets an id. Those of a "
              "stream's first inference get one at once",
     .range = {{1, G_MAXINT}}},
    {.name = "memory-ms",
     .access = to<&P::memory>,
     .nick = "Memory",
     .blurb = "How long a track waits for its object, and how far it is predicted",
     .range = {{0, an_hour_in_ms}}},
    {"predict", to<&P::predict>, "Predict",
     "Put objects on the frames that their detector skipped"},
};

GstBaseTransformClass* base_class() {
  return GST_BASE_TRANSFORM_CLASS(gst_qtiqnn_tracker_parent_class);
}

std::optional<StreamTracker>& tracker_of(void* element) {
  return GST_QTIQNN_TRACKER(element)->tracker;
}

TrackerProperties properties_of(void* element) {
  const ObjectLock lock(element);
  return GST_QTIQNN_TRACKER(element)->properties;
}

void set_property(GObject* object, guint id, const GValue* value, GParamSpec* spec) {
  const ObjectLock lock(object);
  if (!store_property(tracker_properties, GST_QTIQNN_TRACKER(object)->properties, id, value))
    G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
}

void get_property(GObject* object, guint id, GValue* value, GParamSpec* spec) {
  if (!load_property(tracker_properties, properties_of(object), id, value))
    G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
}

void finalize(GObject* object) {
  std::destroy_at(&tracker_of(object));
  G_OBJECT_CLASS(gst_qtiqnn_tracker_parent_class)->finalize(object);
}

gboolean start(GstBaseTransform* element) {
  tracker_of(element).emplace(element);
  return TRUE;
}

gboolean stop(GstBaseTransform* element) {
  tracker_of(element).reset();
  return TRUE;
}

gboolean set_caps(GstBaseTransform* element, GstCaps* caps, GstCaps* /*same*/) {
  tracker_of(element)->set_caps(caps);
  return TRUE;
}

gboolean sink_event(GstBaseTransform* element, GstEvent* event) {
  const GstEventType type = GST_EVENT_TYPE(event);
  if ((type == GST_EVENT_FLUSH_STOP || type == GST_EVENT_STREAM_START) && tracker_of(element))
    tracker_of(element)->forget();
  return base_class()->sink_event(element, event);
}

gboolean answer_query(GstBaseTransform* element, GstPadDirection direction, GstQuery* query) {
  if (auto* question = question_in<TrackerQuery>(query)) return question->is_present = true;
  return base_class()->query(element, direction, query);
}

GstFlowReturn transform_ip(GstBaseTransform* element, GstBuffer* buffer) {
  return guarded(element, GST_FLOW_ERROR, [&] {
    tracker_of(element)->track(buffer, properties_of(element));
    return GST_FLOW_OK;
  });
}

}  // namespace
}  // namespace qtiqnn

static void gst_qtiqnn_tracker_class_init(GstQtiqnnTrackerClass* type) {
  GObjectClass* object = G_OBJECT_CLASS(type);
  object->set_property = qtiqnn::set_property;
  object->get_property = qtiqnn::get_property;
  object->finalize = qtiqnn::finalize;
  qtiqnn::install_properties(object, qtiqnn::tracker_properties, qtiqnn::Changes::while_playing);

  GstElementClass* element = GST_ELEMENT_CLASS(type);
  gst_element_class_set_static_metadata(element, "Object tracker", "Filter/Analyzer/Video",
                                        "Gives objects ids that they keep from frame to frame",
                                        "The qtiqnn authors");
  qtiqnn::add_any_video_pads(element);

  GstBaseTransformClass* transform = GST_BASE_TRANSFORM_CLASS(type);
  transform->start = qtiqnn::start;
  transform->stop = qtiqnn::stop;
  transform->set_caps = qtiqnn::set_caps;
  transform->sink_event = qtiqnn::sink_event;
  transform->query = qtiqnn::answer_query;
  transform->prepare_output_buffer = qtiqnn::prepare_for_metadata;
  transform->transform_ip = qtiqnn::transform_ip;

  qtiqnn_results_meta_get_info();
}

static void gst_qtiqnn_tracker_init(GstQtiqnnTracker* self) {
  std::construct_at(&self->properties);
  std::construct_at(&self->tracker);
}
