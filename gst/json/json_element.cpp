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

enum Property : guint {
  property_location = 1,
  property_append,
  property_stream,
  property_post_messages,
  property_include_tensors,
  property_dropped_lines,
  property_mqtt_qos,
  property_mqtt_client_id,
  property_mqtt_password_file,
  property_mqtt_ca_file,
  property_mqtt_cert_file,
  property_mqtt_key_file,
};

JsonState& state_of(void* element) {
  return *GST_QTIQNN_JSON(element)->state;
}

void set_property(GObject* object, guint id, const GValue* value, GParamSpec* spec) {
  guarded(object, [&] {
    const ObjectLock lock(object);
    JsonSettings& settings = state_of(object).settings;
    MqttSettings& mqtt = settings.destination.mqtt;
    switch (id) {
      case property_location:
        settings.destination.location = take_string(g_value_dup_string(value));
        break;
      case property_append:
        settings.destination.append = g_value_get_boolean(value);
        break;
      case property_stream:
        settings.stream = take_string(g_value_dup_string(value));
        break;
      case property_post_messages:
        settings.post_messages = g_value_get_boolean(value);
        break;
      case property_include_tensors:
        settings.include_tensors = g_value_get_boolean(value);
        break;
      case property_mqtt_qos:
        mqtt.qos = g_value_get_uint(value);
        break;
      case property_mqtt_client_id:
        mqtt.client_id = take_string(g_value_dup_string(value));
        break;
      case property_mqtt_password_file:
        mqtt.password_file = take_string(g_value_dup_string(value));
        break;
      case property_mqtt_ca_file:
        mqtt.ca_file = take_string(g_value_dup_string(value));
        break;
      case property_mqtt_cert_file:
        mqtt.cert_file = take_string(g_value_dup_string(value));
        break;
      case property_mqtt_key_file:
        mqtt.key_file = take_string(g_value_dup_string(value));
        break;
      default:
        G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
    }
  });
}

void get_property(GObject* object, guint id, GValue* value, GParamSpec* spec) {
  guarded(object, [&] {
    const ObjectLock lock(object);
    const JsonState& state = state_of(object);
    const MqttSettings& mqtt = state.settings.destination.mqtt;
    switch (id) {
      case property_location:
        // Dot graphs and gst-launch -v show whatever this gives.
        g_value_set_string(value,
                           null_if_empty(without_credentials(state.settings.destination.location)));
        break;
      case property_append:
        g_value_set_boolean(value, state.settings.destination.append);
        break;
      case property_stream:
        g_value_set_string(value, null_if_empty(state.settings.stream));
        break;
      case property_post_messages:
        g_value_set_boolean(value, state.settings.post_messages);
        break;
      case property_include_tensors:
        g_value_set_boolean(value, state.settings.include_tensors);
        break;
      case property_dropped_lines:
        g_value_set_uint64(value, state.dropped_lines);
        break;
      case property_mqtt_qos:
        g_value_set_uint(value, mqtt.qos);
        break;
      case property_mqtt_client_id:
        g_value_set_string(value, null_if_empty(mqtt.client_id));
        break;
      case property_mqtt_password_file:
        g_value_set_string(value, null_if_empty(mqtt.password_file));
        break;
      case property_mqtt_ca_file:
        g_value_set_string(value, null_if_empty(mqtt.ca_file));
        break;
      case property_mqtt_cert_file:
        g_value_set_string(value, null_if_empty(mqtt.cert_file));
        break;
      case property_mqtt_key_file:
        g_value_set_string(value, null_if_empty(mqtt.key_file));
        break;
      default:
        G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
    }
  });
}

void finalize(GObject* object) {
  delete &state_of(object);
  G_OBJECT_CLASS(gst_qtiqnn_json_parent_class)->finalize(object);
}

JsonSettings settings_of(void* element) {
  const ObjectLock lock(element);
  return state_of(element).settings;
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

void install_properties(GObjectClass* type) {
  constexpr auto flags = static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
                                                  GST_PARAM_MUTABLE_READY);
  const auto install = [&](Property id, GParamSpec* spec) {
    g_object_class_install_property(type, id, spec);
  };
  install(property_location,
          g_param_spec_string(
              "location", "Location",
              "A file, a FIFO, - for standard output, or "
              "mqtt[s]://[user[:password]@]host[:port]/topic, which reads back without its "
              "credentials (unset: standard output, or with post-messages the bus alone)",
              nullptr, flags));
  install(property_append, g_param_spec_boolean("append", "Append",
                                                "Keep what the file holds already", FALSE, flags));
  install(property_stream,
          g_param_spec_string("stream", "Stream", "A name to put in each record", nullptr, flags));
  install(property_post_messages,
          g_param_spec_boolean("post-messages", "Post messages",
                               "Post each record as an element message named qtiqnn-record", FALSE,
                               flags));
  install(property_include_tensors,
          g_param_spec_boolean("include-tensors", "Include tensors",
                               "Write the values of the frame's tensors too", FALSE, flags));
  install(property_dropped_lines,
          g_param_spec_uint64(
              "dropped-lines", "Dropped lines",
              "The lines that were lost since the start, to a slow reader or broker", 0,
              G_MAXUINT64, 0, static_cast<GParamFlags>(G_PARAM_READABLE | G_PARAM_STATIC_STRINGS)));
  install(property_mqtt_qos, g_param_spec_uint("mqtt-qos", "MQTT QoS",
                                               "How a line reaches the broker: at most once (0), "
                                               "at least once (1), or once and acknowledged (2)",
                                               0, 2, MqttSettings().qos, flags));
  install(property_mqtt_client_id,
          g_param_spec_string("mqtt-client-id", "MQTT client id",
                              "A name that no other client of the broker has (unset: a random one)",
                              nullptr, flags));
  install(property_mqtt_password_file,
          g_param_spec_string("mqtt-password-file", "MQTT password file",
                              "A file whose one line is the password (unset: that in location, or "
                              "else QTIQNN_MQTT_PASSWORD)",
                              nullptr, flags));
  install(property_mqtt_ca_file,
          g_param_spec_string(
              "mqtt-ca-file", "MQTT CA file",
              "The authorities, in PEM, that may vouch for the broker (unset: the system's)",
              nullptr, flags));
  install(property_mqtt_cert_file,
          g_param_spec_string("mqtt-cert-file", "MQTT certificate file",
                              "This client's certificate, in PEM", nullptr, flags));
  install(property_mqtt_key_file,
          g_param_spec_string("mqtt-key-file", "MQTT key file",
                              "That certificate's key, in PEM and not encrypted", nullptr, flags));
}

}  // namespace
}  // namespace qtiqnn

static void gst_qtiqnn_json_class_init(GstQtiqnnJsonClass* type) {
  GObjectClass* object = G_OBJECT_CLASS(type);
  object->set_property = qtiqnn::set_property;
  object->get_property = qtiqnn::get_property;
  object->finalize = qtiqnn::finalize;
  qtiqnn::install_properties(object);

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
