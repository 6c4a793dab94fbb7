// qtiqnnpostprocess turns the tensors that a qtiqnn element attached into objects, classes, masks
// and other results.
//
//   gst-launch-1.0 -q filesrc location=street.mp4 ! decodebin ! qtiqnn model=detr-resnet-50 !
//     qtiqnnpostprocess score-threshold=0.8 classes=person,car ! qtiqnnjson ! fakesink

#include <gst/base/gstbasetransform.h>
#include <qtiqnn/gst/results_meta.h>

#include <optional>

#include "gst/bus_errors.h"
#include "gst/exception_guard.h"
#include "gst/memory/writable_buffer.h"
#include "gst/meta/registered_decoders.h"
#include "gst/owners.h"
#include "gst/pad_templates.h"
#include "gst/postprocess/frame_decoder.h"
#include "gst/stage_queries.h"

namespace qtiqnn {
namespace {

struct PostprocessState {
  PostprocessProperties properties;  // guarded by the object lock
  KnownClasses classes;
  std::optional<FrameDecoder> decoder;  // guarded by the stream lock
};

}  // namespace
}  // namespace qtiqnn

G_DECLARE_FINAL_TYPE(GstQtiqnnPostprocess, gst_qtiqnn_postprocess, GST, QTIQNN_POSTPROCESS,
                     GstBaseTransform)

struct _GstQtiqnnPostprocess {
  GstBaseTransform parent;
  qtiqnn::PostprocessState* state;
};

G_DEFINE_TYPE(GstQtiqnnPostprocess, gst_qtiqnn_postprocess, GST_TYPE_BASE_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE(qtiqnnpostprocess, "qtiqnnpostprocess", GST_RANK_NONE,
                            gst_qtiqnn_postprocess_get_type())

namespace qtiqnn {
namespace {

PostprocessState& state_of(void* element) {
  return *GST_QTIQNN_POSTPROCESS(element)->state;
}

PostprocessSettings settings_of(void* element) {
  const ObjectLock lock(element);
  return state_of(element).properties.settings();
}

void set_property(GObject* object, guint id, const GValue* value, GParamSpec* spec) {
  guarded(object, [&] {
    const ObjectLock lock(object);
    if (!state_of(object).properties.set(id, value))
      G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
  });
}

void get_property(GObject* object, guint id, GValue* value, GParamSpec* spec) {
  const ObjectLock lock(object);
  if (!state_of(object).properties.get(id, value))
    G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
}

void finalize(GObject* object) {
  delete &state_of(object);
  G_OBJECT_CLASS(gst_qtiqnn_postprocess_parent_class)->finalize(object);
}

gboolean start(GstBaseTransform* transform) {
  return guarded(transform, false, [&] {
    state_of(transform).decoder.emplace(GST_ELEMENT(transform), state_of(transform).classes);
    const std::string name = settings_of(transform).decoder;
    return registered_decoder(name, {}).decoder || succeeded(transform, check_decoder_name(name));
  });
}

gboolean stop(GstBaseTransform* transform) {
  state_of(transform).decoder.reset();
  state_of(transform).classes.clear();
  return TRUE;
}

gboolean set_caps(GstBaseTransform* transform, GstCaps* caps, GstCaps* /*same*/) {
  state_of(transform).decoder->set_caps(caps);
  return TRUE;
}

gboolean answer_query(GstBaseTransform* transform, GstPadDirection direction, GstQuery* query) {
  if (question_in<PresenceQuery>(query) != nullptr) return FALSE;
  if (auto* labels = question_in<LabelQuery>(query)) {
    guarded(transform, [&] {
      state_of(transform).classes.answer(*labels, split_at_commas(settings_of(transform).classes));
    });
  }
  auto* question = question_in<DecodingQuery>(query);
  if (question == nullptr)
    return GST_BASE_TRANSFORM_CLASS(gst_qtiqnn_postprocess_parent_class)
        ->query(transform, direction, query);
  guarded(transform, [&] {
    const Stage& stage = question->stage;
    const auto decoder =
        DescribedDecoder::create(stage.model, stage.description, question->signature,
                                 settings_of(transform), {.warn = [](const Error&) {}});
    if (!decoder) question->verdict = decoder.error();
  });
  return TRUE;
}

GstFlowReturn transform_ip(GstBaseTransform* transform, GstBuffer* buffer) {
  return guarded(transform, GST_FLOW_ERROR, [&] {
    const Status status = state_of(transform).decoder->decode(buffer, settings_of(transform));
    return succeeded(transform, status) ? GST_FLOW_OK : GST_FLOW_ERROR;
  });
}

}  // namespace
}  // namespace qtiqnn

static void gst_qtiqnn_postprocess_class_init(GstQtiqnnPostprocessClass* type) {
  GObjectClass* object = G_OBJECT_CLASS(type);
  object->set_property = qtiqnn::set_property;
  object->get_property = qtiqnn::get_property;
  object->finalize = qtiqnn::finalize;
  qtiqnn::PostprocessProperties::install(object);

  GstElementClass* element = GST_ELEMENT_CLASS(type);
  gst_element_class_set_static_metadata(
      element, "Neural network decoder", "Filter/Analyzer/Video",
      "Turns the tensors on a frame into objects, classes, masks and other results",
      "The qtiqnn authors");
  qtiqnn::add_any_video_pads(element);

  GstBaseTransformClass* transform = GST_BASE_TRANSFORM_CLASS(type);
  transform->start = qtiqnn::start;
  transform->stop = qtiqnn::stop;
  transform->set_caps = qtiqnn::set_caps;
  transform->query = qtiqnn::answer_query;
  transform->prepare_output_buffer = qtiqnn::prepare_for_metadata;
  transform->transform_ip = qtiqnn::transform_ip;

  qtiqnn_results_meta_get_info();
}

static void gst_qtiqnn_postprocess_init(GstQtiqnnPostprocess* self) {
  self->state = new qtiqnn::PostprocessState;
}
