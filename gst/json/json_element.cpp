// qtiqnnjson writes one line of JSON for each frame, and passes the video on.
//
//   gst-launch-1.0 filesrc location=street.mp4 ! decodebin ! qtiqnn model=detr-resnet-50 !
//     qtiqnnpostprocess ! qtiqnnjson location=street.jsonl stream=street ! fakesink

#include <gst/base/gstbasetransform.h>

#include <atomic>
#include <memory>
#include <utility>

#include "gst/bus_errors.h"
#include "gst/exception_guard.h"
#include "gst/json/mqtt_url.h"
#include "gst/json/recorder.h"
#include "gst/owners.h"
#include "gst/pad_templates.h"
#include "gst/property_table.h"

namespace qtiqnn {
namespace {

struct JsonState {
  JsonSettings settings;  // guarded by the object lock
  std::atomic<std::uint64_t> dropped_lines = 0;
  // Replaced under the object lock while nothing streams. Other threads than the streaming one
  // hold that lock to use it.
  std::unique_ptr<Recorder> recorder;
};

}  // namespace
}  // namespace qtiqnn

G_DECLARE_FINAL_TYPE(GstQtiqnnJson, gst_qtiqnn_json, GST, QTIQNN_JSON, GstBaseTransform)

struct _GstQtiqnnJson {
  GstBaseTransform parent;
  qtiqnn::JsonState* state;
};

G_DEFINE_TYPE(GstQtiqnnJson, gst_qtiqnn_json, GST_TYPE_BASE_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE(qtiqnnjson, "qtiqnnjson", GST_RANK_NONE, gst_qtiqnn_json_get_type())

namespace qtiqnn {
namespace {

using S = JsonSettings;

constexpr Property<S> json_properties[] = {
    {"location", to<&S::location>, "Location",
     "A file, a FIFO, - for standard output, or "
     "mqtt[s]://[user[:password]@]host[:port]/topic, which reads back without its credentials "
     "(unset: standard output, or with post-messages the bus alone)"},
    {"append", to<&S::append>, "Append", "Keep what the file holds already"},
    {"stream", to<&S::stream>, "Stream", "A name to put in each record"},
    {"post-messages", to<&S::post_messages>, "Post messages",
     "Post each record as an element message named qtiqnn-record"},
    {"include-tensors", to<&S::include_tensors>, "Include tensors",
     "Write the values of the frame's tensors too"},
    {.name = "mqtt-qos",
     .access = to<&S::qos>,
     .nick = "MQTT QoS",
     .blurb = "How a line reaches the broker: unacknowledged (0), at least once (1), or "
              "acknowledged and never twice (2)",
     .range = {{0, 2}}},
    {"mqtt-client-id", to<&S::client_id>, "MQTT client id",
     "A name that no other client of the broker has (unset: a random one)"},
    {"mqtt-password-file", to<&S::password_file>, "MQTT password file",
     "A file whose one line is the password (unset: that in location, or else "
     "QTIQNN_MQTT_PASSWORD)"},
    {"mqtt-ca-file", to<&S::ca_file>, "MQTT CA file",
     "The authorities, in PEM, that may vouch for the broker (unset: the system's)"},
    {"mqtt-cert-file", to<&S::cert_file>, "MQTT certificate file",
     "This client's certificate, in PEM"},
    {"mqtt-key-file", to<&S::key_file>, "MQTT key file",
     "That certificate's key, in PEM and not encrypted"},
};

constexpr guint dropped_lines_id = std::size(json_properties) + 1;

JsonState& state_of(void* element) {
  return *GST_QTIQNN_JSON(element)->state;
}

JsonSettings settings_of(void* element) {
  const ObjectLock lock(element);
  return state_of(element).settings;
}

void set_property(GObject* object, guint id, const GValue* value, GParamSpec* spec) {
  guarded(object, [&] {
    const ObjectLock lock(object);
    if (!store_property(json_properties, state_of(object).settings, id, value))
      G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
  });
}

void get_property(GObject* object, guint id, GValue* value, GParamSpec* spec) {
  guarded(object, [&] {
    if (id == dropped_lines_id) return g_value_set_uint64(value, state_of(object).dropped_lines);
    // Dot graphs and gst-launch -v show whatever this gives.
    JsonSettings shown = settings_of(object);
    shown.location = without_credentials(shown.location);
    if (!load_property(json_properties, shown, id, value))
      G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
  });
}

void finalize(GObject* object) {
  delete &state_of(object);
  G_OBJECT_CLASS(gst_qtiqnn_json_parent_class)->finalize(object);
}

std::unique_ptr<Recorder> exchange_recorder(void* element, std::unique_ptr<Recorder> recorder) {
  const ObjectLock lock(element);
  return std::exchange(state_of(element).recorder, std::move(recorder));
}

void set_interrupted(void* element, bool interrupted) {
  const ObjectLock lock(element);
  if (const auto& recorder = state_of(element).recorder) recorder->set_interrupted(interrupted);
}

GstStateChangeReturn change_state(GstElement* element, GstStateChange change) {
  // Deactivating the pads waits for the streaming thread, which may be waiting for a reader.
  if (change == GST_STATE_CHANGE_PAUSED_TO_READY) set_interrupted(element, true);
  return GST_ELEMENT_CLASS(gst_qtiqnn_json_parent_class)->change_state(element, change);
}

gboolean start(GstBaseTransform* transform) {
  return guarded(transform, false, [&] {
    JsonState& state = state_of(transform);
    state.dropped_lines = 0;
    auto recorder = Recorder::open(transform, settings_of(transform), state.dropped_lines);
    if (!recorder.ok()) return succeeded(transform, recorder.error());
    exchange_recorder(transform, *std::move(recorder));
    return true;
  });
}

gboolean stop(GstBaseTransform* transform) {
  guarded(transform, [&] {
    if (const auto recorder = exchange_recorder(transform, nullptr)) recorder->stop();
  });
  return TRUE;
}

gboolean set_caps(GstBaseTransform* transform, GstCaps* caps, GstCaps* /*same*/) {
  state_of(transform).recorder->set_caps(caps);
  return TRUE;
}

gboolean sink_event(GstBaseTransform* transform, GstEvent* event) {
  guarded(transform, [&] {
    switch (GST_EVENT_TYPE(event)) {
      case GST_EVENT_FLUSH_START:
        return set_interrupted(transform, true);
      case GST_EVENT_FLUSH_STOP:
        return set_interrupted(transform, false);
      case GST_EVENT_STREAM_START:
        return state_of(transform).recorder->begin_stream();
      case GST_EVENT_EOS:
        return state_of(transform).recorder->end_stream();
      default:
        return;
    }
  });
  return GST_BASE_TRANSFORM_CLASS(gst_qtiqnn_json_parent_class)->sink_event(transform, event);
}

GstFlowReturn transform_ip(GstBaseTransform* transform, GstBuffer* buffer) {
  return guarded(transform, GST_FLOW_ERROR,
                 [&] { return state_of(transform).recorder->record(buffer); });
}

void install_json_properties(GObjectClass* type) {
  install_properties(type, json_properties, Changes::as_each_row_says);
  g_object_class_install_property(
      type, dropped_lines_id,
      g_param_spec_uint64("dropped-lines", "Dropped lines",
                          "The lines that were lost since the start, to a slow reader or broker", 0,
                          G_MAXUINT64, 0,
                          static_cast<GParamFlags>(G_PARAM_READABLE | G_PARAM_STATIC_STRINGS)));
}

}  // namespace
}  // namespace qtiqnn

static void gst_qtiqnn_json_class_init(GstQtiqnnJsonClass* type) {
  GObjectClass* object = G_OBJECT_CLASS(type);
  object->set_property = qtiqnn::set_property;
  object->get_property = qtiqnn::get_property;
  object->finalize = qtiqnn::finalize;
  qtiqnn::install_json_properties(object);

  GstElementClass* element = GST_ELEMENT_CLASS(type);
  element->change_state = qtiqnn::change_state;
  gst_element_class_set_static_metadata(element, "Results as JSON", "Filter/Analyzer/Video",
                                        "Writes the results on each frame as a line of JSON",
                                        "The qtiqnn authors");
  qtiqnn::add_any_video_pads(element);

  GstBaseTransformClass* transform = GST_BASE_TRANSFORM_CLASS(type);
  transform->start = qtiqnn::start;
  transform->stop = qtiqnn::stop;
  transform->set_caps = qtiqnn::set_caps;
  transform->sink_event = qtiqnn::sink_event;
  transform->transform_ip = qtiqnn::transform_ip;
}

static void gst_qtiqnn_json_init(GstQtiqnnJson* self) {
  self->state = new qtiqnn::JsonState;
  gst_base_transform_set_passthrough(GST_BASE_TRANSFORM(self), TRUE);
}
