// qtiqnnoverlay draws each frame's results on it, in the frame's own format, or has a sink draw
// them.
//
//   gst-launch-1.0 filesrc location=street.mp4 ! decodebin ! qtiqnn model=detr-resnet-50 !
//     qtiqnnpostprocess ! qtiqnnoverlay ! videoconvert ! autovideosink

#include <gst/base/gstbasetransform.h>

#include <memory>
#include <utility>

#include "gst/bus_errors.h"
#include "gst/exception_guard.h"
#include "gst/overlay/composition_caps.h"
#include "gst/overlay/overlay.h"
#include "gst/pad_templates.h"
#include "gst/stage_queries.h"
#include "gst/version_shims.h"
#include "gst/video_caps.h"
#include "postprocess/labels.h"
#include "runtime/base/errors.h"

namespace qtiqnn {
namespace {

struct OverlayState {
  OverlaySettings settings;          // guarded by the object lock
  std::unique_ptr<Overlay> overlay;  // guarded by the stream lock
  // Also guarded by the stream lock. Downstream says whether it draws compositions only once it has
  // caps, so it is asked after each negotiation, which a new answer repeats.
  bool downstream_composes = false;
  bool must_ask_downstream = false;
  std::string checked_blur;  // guarded by the stream lock
};

}  // namespace
}  // namespace qtiqnn

G_DECLARE_FINAL_TYPE(GstQtiqnnOverlay, gst_qtiqnn_overlay, GST, QTIQNN_OVERLAY, GstBaseTransform)

struct _GstQtiqnnOverlay {
  GstBaseTransform parent;
  qtiqnn::OverlayState* state;
};

G_DEFINE_TYPE(GstQtiqnnOverlay, gst_qtiqnn_overlay, GST_TYPE_BASE_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE(qtiqnnoverlay, "qtiqnnoverlay", GST_RANK_NONE,
                            gst_qtiqnn_overlay_get_type())

namespace qtiqnn {
namespace {

OverlayState& state_of(void* element) {
  return *GST_QTIQNN_OVERLAY(element)->state;
}

OverlaySettings current_settings(void* element) {
  const ObjectLock lock(element);
  return state_of(element).settings;
}

void set_property(GObject* object, guint id, const GValue* value, GParamSpec* spec) {
  guarded(object, [&] {
    const ObjectLock lock(object);
    if (!state_of(object).settings.set(id, value))
      G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
  });
}

void get_property(GObject* object, guint id, GValue* value, GParamSpec* spec) {
  const ObjectLock lock(object);
  if (!state_of(object).settings.get(id, value))
    G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
}

void finalize(GObject* object) {
  delete &state_of(object);
  G_OBJECT_CLASS(gst_qtiqnn_overlay_parent_class)->finalize(object);
}

gboolean start(GstBaseTransform* transform) {
  return guarded(transform, false, [&] {
    state_of(transform).overlay = std::make_unique<Overlay>();
    state_of(transform).downstream_composes = false;
    state_of(transform).checked_blur.clear();
    return true;
  });
}

gboolean stop(GstBaseTransform* transform) {
  state_of(transform).overlay.reset();
  return TRUE;
}

GstCaps* transform_caps(GstBaseTransform* /*transform*/, GstPadDirection direction, GstCaps* caps,
                        GstCaps* filter) {
  Owned<GstCaps> other = without_composition(caps);
  if (direction == GST_PAD_SINK)
    other.reset(gst_caps_merge(other.release(), with_composition(caps).release()));
  if (filter == nullptr) return other.release();
  return gst_caps_intersect_full(filter, other.get(), GST_CAPS_INTERSECT_FIRST);
}

GstCaps* fixate_caps(GstBaseTransform* transform, GstPadDirection /*direction*/, GstCaps* caps,
                     GstCaps* choices) {
  OverlayState& state = state_of(transform);
  state.must_ask_downstream = true;
  const Owned<GstCaps> wanted =
      state.downstream_composes ? with_composition(caps) : without_composition(caps);
  Owned<GstCaps> chosen(choices);
  if (gst_caps_can_intersect(choices, wanted.get()))
    chosen.reset(gst_caps_intersect(choices, wanted.get()));
  return gst_caps_is_empty(chosen.get()) ? chosen.release() : gst_caps_fixate(chosen.release());
}

gboolean set_caps(GstBaseTransform* transform, GstCaps* in, GstCaps* out) {
  return state_of(transform).overlay->set_caps(in, has_composition(out));
}

GstFlowReturn submit_input_buffer(GstBaseTransform* transform, gboolean is_discont,
                                  GstBuffer* frame) {
  const GstFlowReturn flow = GST_BASE_TRANSFORM_CLASS(gst_qtiqnn_overlay_parent_class)
                                 ->submit_input_buffer(transform, is_discont, frame);
  OverlayState& state = state_of(transform);
  if (flow != GST_FLOW_OK || !std::exchange(state.must_ask_downstream, false)) return flow;
  const bool composes = peer_draws_compositions(transform->srcpad);
  if (std::exchange(state.downstream_composes, composes) != composes) {
    gst_base_transform_reconfigure_src(transform);
    // A failure leaves the caps as they were, and comes up again with the next frame.
    gst_base_transform_reconfigure(transform);
  }
  return flow;
}

gboolean sink_event(GstBaseTransform* transform, GstEvent* event) {
  if (is_serialized(event))
    guarded(transform, [&] { state_of(transform).overlay->observe(event); });
  return GST_BASE_TRANSFORM_CLASS(gst_qtiqnn_overlay_parent_class)->sink_event(transform, event);
}

// A decoder knows its classes only from its first tensors, so this may take several frames.
void check_blur_labels(GstBaseTransform* transform, const std::string& blur) {
  std::string& checked = state_of(transform).checked_blur;
  if (blur == checked) return;
  const LabelQuery answer = ask_peer(transform->sinkpad, LabelQuery{split_at_commas(blur)});
  if (!answer.is_complete && !answer.words.empty()) return;
  checked = blur;
  if (!answer.has_met_decoder) return;
  for (const std::string& word : answer.words) {
    post_warning(transform,
                 answer.dropped.contains(word)
                     ? fail(ErrorCode::invalid_argument,
                            "blur: \"{}\" is not among qtiqnnpostprocess's classes, so none is "
                            "hidden. Add it to that property",
                            word)
                     : fail(ErrorCode::invalid_argument,
                            "blur: no model before this element has a class \"{}\", so none is "
                            "hidden. Give one of their labels, or a class's number",
                            word));
  }
}

// The drawing is done here, since whether a frame must be copied depends on what is to be drawn.
GstFlowReturn prepare_output_buffer(GstBaseTransform* transform, GstBuffer* frame,
                                    GstBuffer** output) {
  return guarded(transform, GST_FLOW_ERROR, [&] {
    const OverlaySettings settings = current_settings(transform);
    check_blur_labels(transform, settings.blur);
    Result<Owned<GstBuffer>> copy = state_of(transform).overlay->draw(frame, settings);
    if (!copy.ok()) {
      post_error(transform, about("cannot draw on a frame", copy.error()));
      return GST_FLOW_ERROR;
    }
    if (const auto label = state_of(transform).overlay->take_illegible_label())
      post_warning(transform, why_illegible(*label));
    *output = *copy ? copy->release() : frame;
    return GST_FLOW_OK;
  });
}

// Having one makes the base class leave allocation to the neighbours.
GstFlowReturn transform_ip(GstBaseTransform* /*transform*/, GstBuffer* /*drawn*/) {
  return GST_FLOW_OK;
}

}  // namespace
}  // namespace qtiqnn

static void gst_qtiqnn_overlay_class_init(GstQtiqnnOverlayClass* type) {
  GObjectClass* object = G_OBJECT_CLASS(type);
  object->set_property = qtiqnn::set_property;
  object->get_property = qtiqnn::get_property;
  object->finalize = qtiqnn::finalize;
  qtiqnn::OverlaySettings::install(object);

  GstElementClass* element = GST_ELEMENT_CLASS(type);
  gst_element_class_set_static_metadata(
      element, "Results overlay", "Filter/Editor/Video",
      "Draws boxes, labels, skeletons, masks and depth on video, and blurs objects",
      "The qtiqnn authors");
  const qtiqnn::Owned<GstCaps> in(gst_caps_from_string(QTIQNN_VIDEO_CAPS));
  const qtiqnn::Owned<GstCaps> out(
      qtiqnn::transform_caps(nullptr, GST_PAD_SINK, in.get(), nullptr));
  qtiqnn::add_pads(element, in, out);

  GstBaseTransformClass* transform = GST_BASE_TRANSFORM_CLASS(type);
  transform->start = qtiqnn::start;
  transform->stop = qtiqnn::stop;
  transform->transform_caps = qtiqnn::transform_caps;
  transform->fixate_caps = qtiqnn::fixate_caps;
  transform->set_caps = qtiqnn::set_caps;
  transform->submit_input_buffer = qtiqnn::submit_input_buffer;
  transform->sink_event = qtiqnn::sink_event;
  transform->prepare_output_buffer = qtiqnn::prepare_output_buffer;
  transform->transform_ip = qtiqnn::transform_ip;
}

static void gst_qtiqnn_overlay_init(GstQtiqnnOverlay* self) {
  self->state = new qtiqnn::OverlayState;
}
