// qtiqnn runs a neural network on each frame, and attaches its outputs as a QtiqnnTensorMeta.
//
//     qtiqnn fetch resnet-50
//     gst-launch-1.0 videotestsrc num-buffers=10 ! qtiqnn model=resnet-50 ! qtiqnnpostprocess !
//         qtiqnnjson location=- ! fakesink
//
// GstBaseTransform negotiates and drops late frames. It can only push from its chain function,
// which would keep each result waiting for the next frame, so a task on the source pad pushes.

#include <gst/base/gstbasetransform.h>

#include <memory>
#include <utility>

#include "gst/bus_errors.h"
#include "gst/exception_guard.h"
#include "gst/inference/inference_stream.h"
#include "gst/inference/log.h"
#include "gst/inference/properties.h"
#include "gst/inference/tensor_export.h"
#include "gst/owners.h"
#include "gst/pad_templates.h"
#include "gst/stage_queries.h"
#include "gst/version_shims.h"
#include "gst/video_caps.h"
#include "runtime/base/errors.h"

GST_DEBUG_CATEGORY(qtiqnn_inference_debug);
GST_DEBUG_CATEGORY(qtiqnn_runtime_debug);

G_DECLARE_FINAL_TYPE(GstQtiqnn, gst_qtiqnn, GST, QTIQNN, GstBaseTransform)

struct _GstQtiqnn {
  GstBaseTransform parent;
  qtiqnn::InferenceProperties properties;  // guarded by the object lock
  qtiqnn::FrameSettings settings;          // guarded by the object lock; the last that were valid
  qtiqnn::InferenceStream stream;
};

G_DEFINE_TYPE(GstQtiqnn, gst_qtiqnn, GST_TYPE_BASE_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE(qtiqnn, "qtiqnn", GST_RANK_NONE, gst_qtiqnn_get_type())

namespace qtiqnn {
namespace {

Owned<GstCaps> supported_caps() {
  Owned<GstCaps> caps(gst_caps_from_string(QTIQNN_VIDEO_CAPS));
  gst_caps_append(caps.get(), as_dmabuf_caps(caps.get()));
  return caps;
}

const guint stats_id = InferenceProperties::first_free_id;

GstBaseTransformClass* base_class() {
  return GST_BASE_TRANSFORM_CLASS(gst_qtiqnn_parent_class);
}

InferenceStream& stream_of(void* element) {
  return GST_QTIQNN(element)->stream;
}

void finalize(GObject* object) {
  std::destroy_at(&GST_QTIQNN(object)->stream);
  std::destroy_at(&GST_QTIQNN(object)->settings);
  std::destroy_at(&GST_QTIQNN(object)->properties);
  G_OBJECT_CLASS(gst_qtiqnn_parent_class)->finalize(object);
}

InferenceProperties properties_of(void* element) {
  const ObjectLock lock(element);
  return GST_QTIQNN(element)->properties;
}

FrameSettings settings_of(void* element) {
  const ObjectLock lock(element);
  return GST_QTIQNN(element)->settings;
}

/// Before the start any value is taken, and it is the start that fails.
Status change_property(GObject* object, guint id, const GValue* value, GParamSpec* spec) {
  const bool is_running = gst_pad_is_active(GST_BASE_TRANSFORM(object)->sinkpad);
  const ObjectLock lock(object);
  GstQtiqnn& self = *GST_QTIQNN(object);
  InferenceProperties changed = self.properties;
  if (!changed.set(id, value)) G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
  if (is_running && changed.safety != self.properties.safety)
    return fail(ErrorCode::invalid_state,
                "the earlier value stays: safety cannot change while the element runs");
  Result<FrameSettings> settings = changed.frame_settings();
  if (!settings && is_running) return about("the earlier value stays", settings.error());
  self.properties = std::move(changed);
  if (settings) self.settings = *std::move(settings);
  return {};
}

void set_property(GObject* object, guint id, const GValue* value, GParamSpec* spec) {
  guarded(object, [&] {
    if (const Status changed = change_property(object, id, value, spec); !changed)
      post_warning(object, changed.error());
    if (g_str_equal(spec->name, "model")) stream_of(object).loader().request(properties_of(object));
  });
}

void get_property(GObject* object, guint id, GValue* value, GParamSpec* spec) {
  if (id == stats_id) {
    guarded(object, [&] {
      g_value_take_boxed(value, stream_of(object).output().statistics().to_structure().release());
    });
    return;
  }
  const ObjectLock lock(object);
  if (!GST_QTIQNN(object)->properties.get(id, value))
    G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
}

gboolean start(GstBaseTransform* element) {
  return guarded(element, false, [&] {
    if (const auto settings = properties_of(element).frame_settings(); !settings)
      return succeeded(element, settings.error());
    // First, so that no change of the model falls between the two.
    stream_of(element).loader().open();
    return stream_of(element).load(properties_of(element));
  });
}

gboolean stop(GstBaseTransform* element) {
  guarded(element, [&] { stream_of(element).unload(); });
  return TRUE;
}

// An element deactivates its source pad first. That wakes the streaming thread, whose lock the
// sink pad then waits for.
gboolean activate_source(GstPad* /*pad*/, GstObject* element, GstPadMode mode, gboolean active) {
  if (mode != GST_PAD_MODE_PUSH) return FALSE;
  StreamOutput& output = stream_of(element).output();
  return guarded(element, false, [&] { return active ? output.start() : output.stop(); });
}

GstCaps* fixate_caps(GstBaseTransform* element, GstPadDirection direction, GstCaps* in,
                     GstCaps* out) {
  out = gst_caps_make_writable(base_class()->fixate_caps(element, direction, in, out));
  guarded(element, [&] { stream_of(element).announce_tensors(out); });
  return out;
}

gboolean set_caps(GstBaseTransform* element, GstCaps* in, GstCaps* out) {
  return guarded(element, false, [&] { return stream_of(element).set_caps(in, out); });
}

gboolean propose_allocation(GstBaseTransform* element, GstQuery* decided, GstQuery* query) {
  // Many sinks leave the query unanswered, which says only that they have no wishes.
  const bool answered = base_class()->propose_allocation(element, decided, query);
  if (!answered && GST_PAD_IS_FLUSHING(element->srcpad)) return FALSE;
  guarded(element, [&] { stream_of(element).propose_allocation(query, settings_of(element)); });
  return TRUE;
}

// A source that heard of the tensors that downstream wants would make some up. It is not enough to
// transform the caps, since the base class puts downstream's own before those.
void hide_wanted_tensors(GstQuery* query) {
  GstCaps* filter = nullptr;
  GstCaps* answer = nullptr;
  gst_query_parse_caps(query, &filter);
  gst_query_parse_caps_result(query, &answer);
  Owned<GstCaps> caps = without_tensors(answer);
  if (filter != nullptr && !tensor_groups_in(filter).empty())
    caps.reset(gst_caps_intersect_full(caps.get(), filter, GST_CAPS_INTERSECT_FIRST));
  gst_query_set_caps_result(query, caps.get());
}

gboolean answer_query(GstBaseTransform* element, GstPadDirection direction, GstQuery* query) {
  InferenceStream& stream = stream_of(element);
  if (auto* question = question_in<PresenceQuery>(query)) return question->is_present = true;
  if (question_in<DecodingQuery>(query) != nullptr) return FALSE;
  if (direction == GST_PAD_SINK && is_serialized(query) && !stream.drain()) return FALSE;
  // The base class would answer from the buffers that it has pushed, which are none.
  if (GST_QUERY_TYPE(query) == GST_QUERY_POSITION) {
    return gst_pad_peer_query(direction == GST_PAD_SRC ? element->sinkpad : element->srcpad, query);
  }
  if (!base_class()->query(element, direction, query)) return FALSE;
  if (direction == GST_PAD_SRC && GST_QUERY_TYPE(query) == GST_QUERY_LATENCY)
    stream.output().add_latency(query);
  if (direction == GST_PAD_SINK && GST_QUERY_TYPE(query) == GST_QUERY_CAPS)
    guarded(element, [&] { hide_wanted_tensors(query); });
  return TRUE;
}

// Tags outlast a flush, which may have dropped some on their way through.
void restore_tags(GstBaseTransform* element) {
  for (guint index = 0;
       const Owned<GstEvent> tags{gst_pad_get_sticky_event(element->sinkpad, GST_EVENT_TAG, index)};
       ++index)
    gst_pad_store_sticky_event(element->srcpad, tags.get());
}

gboolean sink_event(GstBaseTransform* element, GstEvent* taken) {
  InferenceStream& stream = stream_of(element);
  Owned<GstEvent> event(taken);
  const GstEventType type = GST_EVENT_TYPE(taken);
  if (guarded(element, false, [&] { return stream.queues(event); })) return TRUE;
  if (is_serialized(taken)) guarded(element, [&] { stream.precede(taken); });
  // Downstream flushes first, so that it refuses whatever a woken streaming thread sends on.
  const gboolean handled = base_class()->sink_event(element, event.release());
  if (type == GST_EVENT_FLUSH_START) stream.begin_flush();
  if (type == GST_EVENT_FLUSH_STOP) restore_tags(element);
  return handled;
}

// A flush or a stop may end an event's wait for the frames before it. A plain refusal would then
// reach the source as an error.
GstFlowReturn receive_event(GstPad* /*pad*/, GstObject* parent, GstEvent* event) {
  GstBaseTransform* element = GST_BASE_TRANSFORM(parent);
  const bool is_caps = GST_EVENT_TYPE(event) == GST_EVENT_CAPS;
  if (sink_event(element, event)) return GST_FLOW_OK;
  const ObjectLock lock(element->srcpad);
  if (GST_PAD_IS_FLUSHING(element->srcpad)) return GST_FLOW_FLUSHING;
  return is_caps ? GST_FLOW_NOT_NEGOTIATED : GST_FLOW_ERROR;
}

gboolean source_event(GstBaseTransform* element, GstEvent* event) {
  GstClockTimeDiff lateness = 0;
  if (GST_EVENT_TYPE(event) == GST_EVENT_QOS)
    gst_event_parse_qos(event, nullptr, nullptr, &lateness, nullptr);
  if (GST_EVENT_TYPE(event) == GST_EVENT_RECONFIGURE) stream_of(element).note_reconfigure();
  if (lateness > 0) stream_of(element).overload().note_late_frame();
  return base_class()->src_event(element, event);
}

GstFlowReturn submit_input_buffer(GstBaseTransform* element, gboolean is_discont,
                                  GstBuffer* frame) {
  const GstFlowReturn flow = base_class()->submit_input_buffer(element, is_discont, frame);
  if (flow == GST_BASE_TRANSFORM_FLOW_DROPPED) stream_of(element).count_dropped_frame();
  return flow;
}

GstFlowReturn generate_output(GstBaseTransform* element, GstBuffer** output) {
  *output = nullptr;
  Owned<GstBuffer> frame(std::exchange(element->queued_buf, nullptr));
  if (!frame) return GST_FLOW_OK;
  return guarded(element, GST_FLOW_ERROR,
                 [&] { return stream_of(element).submit(std::move(frame), settings_of(element)); });
}

}  // namespace
}  // namespace qtiqnn

static void gst_qtiqnn_class_init(GstQtiqnnClass* klass) {
  GST_DEBUG_CATEGORY_INIT(qtiqnn_inference_debug, "qtiqnn", 0, "Neural network inference");
  GST_DEBUG_CATEGORY_INIT(qtiqnn_runtime_debug, "qtiqnn-runtime", 0, "The runtime under qtiqnn");

  GObjectClass* object_class = G_OBJECT_CLASS(klass);
  object_class->finalize = qtiqnn::finalize;
  object_class->set_property = qtiqnn::set_property;
  object_class->get_property = qtiqnn::get_property;
  qtiqnn::InferenceProperties::install(object_class);
  qtiqnn::StreamOutput::install_signals(object_class);
  g_object_class_install_property(
      object_class, qtiqnn::stats_id,
      g_param_spec_boxed("stats", "Statistics",
                         "The backend, and counts and nanoseconds since the element started",
                         GST_TYPE_STRUCTURE,
                         static_cast<GParamFlags>(G_PARAM_READABLE | G_PARAM_STATIC_STRINGS)));

  GstElementClass* element_class = GST_ELEMENT_CLASS(klass);
  gst_element_class_set_static_metadata(
      element_class, "Neural network inference", "Filter/Analyzer/Video",
      "Runs a neural network on each frame and attaches its output tensors", "The qtiqnn authors");
  qtiqnn::add_pads(element_class, qtiqnn::supported_caps());

  GstBaseTransformClass* transform_class = GST_BASE_TRANSFORM_CLASS(klass);
  transform_class->start = qtiqnn::start;
  transform_class->stop = qtiqnn::stop;
  transform_class->fixate_caps = qtiqnn::fixate_caps;
  transform_class->set_caps = qtiqnn::set_caps;
  transform_class->propose_allocation = qtiqnn::propose_allocation;
  transform_class->query = qtiqnn::answer_query;
  transform_class->src_event = qtiqnn::source_event;
  transform_class->submit_input_buffer = qtiqnn::submit_input_buffer;
  transform_class->generate_output = qtiqnn::generate_output;
}

static void gst_qtiqnn_init(GstQtiqnn* self) {
  GstBaseTransform* element = GST_BASE_TRANSFORM(self);
  std::construct_at(&self->properties);
  std::construct_at(&self->settings, *self->properties.frame_settings());
  std::construct_at(&self->stream, element);
  gst_base_transform_set_passthrough(element, FALSE);
  gst_base_transform_set_qos_enabled(element, TRUE);
  gst_pad_set_event_full_function(element->sinkpad, qtiqnn::receive_event);
  gst_pad_set_activatemode_function(element->srcpad, qtiqnn::activate_source);
}
