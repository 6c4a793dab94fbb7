#include <gst/video/video.h>
#include <qtiqnn/gst/tensor_meta.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>

#include "gst/meta/inference.h"
#include "gst/meta/tensor_view.h"

struct QtiqnnTensorMeta {
  GstMeta meta;
  qtiqnn::Inference inference;
};

namespace qtiqnn {
namespace {

constexpr bool same(DataType ours, QtiqnnTensorType theirs) {
  return static_cast<int>(ours) == theirs;
}
static_assert(same(DataType::float32, QTIQNN_TENSOR_TYPE_FLOAT32) &&
              same(DataType::uint8, QTIQNN_TENSOR_TYPE_UINT8) &&
              same(DataType::boolean, QTIQNN_TENSOR_TYPE_BOOL));

Inference& inference_in(GstMeta* meta) {
  return reinterpret_cast<QtiqnnTensorMeta*>(meta)->inference;
}

gboolean init_meta(GstMeta* meta, gpointer /*parameters*/, GstBuffer* /*buffer*/) {
  std::construct_at(&inference_in(meta));
  return TRUE;
}

void free_meta(GstMeta* meta, GstBuffer* /*buffer*/) {
  std::destroy_at(&inference_in(meta));
}

// The mapping is relative to the frame, so scaling changes nothing.
gboolean transform_meta(GstBuffer* destination, GstMeta* meta, GstBuffer* /*source*/, GQuark type,
                        gpointer /*data*/) {
  if (!GST_META_TRANSFORM_IS_COPY(type) && !GST_VIDEO_META_TRANSFORM_IS_SCALE(type)) return FALSE;
  attach_inference(destination, inference_in(meta));
  return TRUE;
}

const GstMetaInfo* meta_info() {
  static const GstMetaInfo* const info =
      gst_meta_register(qtiqnn_tensor_meta_api_get_type(), "QtiqnnTensorMeta",
                        sizeof(QtiqnnTensorMeta), init_meta, free_meta, transform_meta);
  return info;
}

GstMeta* next_meta(GstBuffer* buffer, gpointer* state) {
  return gst_buffer_iterate_meta_filtered(buffer, state, qtiqnn_tensor_meta_api_get_type());
}

}  // namespace

void attach_inference(GstBuffer* buffer, Inference inference) {
  GstMeta* meta = gst_buffer_add_meta(buffer, meta_info(), nullptr);
  g_return_if_fail(meta != nullptr);
  inference_in(meta) = std::move(inference);
}

std::vector<Inference*> inferences_of(GstBuffer* buffer) {
  std::vector<Inference*> inferences;
  gpointer state = nullptr;
  while (GstMeta* meta = next_meta(buffer, &state)) inferences.push_back(&inference_in(meta));
  return inferences;
}

}  // namespace qtiqnn

GType qtiqnn_tensor_meta_api_get_type() {
  // With any further tag, videoconvert or videoscale would drop the meta.
  static const char* tags[] = {GST_META_TAG_VIDEO_STR, nullptr};
  static const GType type = gst_meta_api_type_register("QtiqnnTensorMetaAPI", tags);
  return type;
}

const QtiqnnTensorMeta* qtiqnn_buffer_iterate_tensor_meta(GstBuffer* buffer, gpointer* state) {
  return reinterpret_cast<const QtiqnnTensorMeta*>(qtiqnn::next_meta(buffer, state));
}

const QtiqnnTensorMeta* qtiqnn_buffer_get_tensor_meta(GstBuffer* buffer, const char* stage) {
  const QtiqnnTensorMeta* newest = nullptr;
  gpointer state = nullptr;
  while (const QtiqnnTensorMeta* meta = qtiqnn_buffer_iterate_tensor_meta(buffer, &state)) {
    if (stage == nullptr || meta->inference.stage->name == stage) newest = meta;
  }
  return newest;
}

const char* qtiqnn_tensor_meta_get_stage(const QtiqnnTensorMeta* meta) {
  g_return_val_if_fail(meta != nullptr, nullptr);
  return meta->inference.stage->name.c_str();
}

gint qtiqnn_tensor_meta_get_parent_id(const QtiqnnTensorMeta* meta) {
  g_return_val_if_fail(meta != nullptr, 0);
  return meta->inference.parent_id;
}

gsize qtiqnn_tensor_meta_get_tensor_count(const QtiqnnTensorMeta* meta) {
  g_return_val_if_fail(meta != nullptr, 0);
  return meta->inference.tensors ? meta->inference.tensors->size() : 0;
}

gboolean qtiqnn_tensor_meta_get_tensor(const QtiqnnTensorMeta* meta, gsize index,
                                       QtiqnnTensorView* view) {
  g_return_val_if_fail(view != nullptr, FALSE);
  if (index >= qtiqnn_tensor_meta_get_tensor_count(meta)) return FALSE;
  const qtiqnn::Inference& inference = meta->inference;
  *view =
      qtiqnn::view_of((inference.dequantized ? *inference.dequantized : *inference.tensors)[index]);
  return TRUE;
}

gboolean qtiqnn_tensor_meta_find_tensor(const QtiqnnTensorMeta* meta, const char* name,
                                        QtiqnnTensorView* view) {
  g_return_val_if_fail(name != nullptr, FALSE);
  for (gsize index = 0; index < qtiqnn_tensor_meta_get_tensor_count(meta); ++index) {
    if ((*meta->inference.tensors)[index].info().name == name) {
      return qtiqnn_tensor_meta_get_tensor(meta, index, view);
    }
  }
  return FALSE;
}

void qtiqnn_tensor_meta_get_input_size(const QtiqnnTensorMeta* meta, gint* width, gint* height) {
  g_return_if_fail(meta != nullptr);
  if (width != nullptr) *width = meta->inference.stage->input_width;
  if (height != nullptr) *height = meta->inference.stage->input_height;
}

void qtiqnn_tensor_meta_get_mapping(const QtiqnnTensorMeta* meta, double matrix[6]) {
  g_return_if_fail(meta != nullptr && matrix != nullptr);
  std::ranges::copy(meta->inference.mapping, matrix);
}
