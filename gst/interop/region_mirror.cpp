#include "gst/interop/region_mirror.h"

#include <gst/video/video.h>
#include <qtiqnn/gst/results_meta.h>

#include <algorithm>
#include <cmath>

#include "gst/class_color.h"
#include "gst/interop/pixel_box.h"
#include "gst/owners.h"

namespace qtiqnn {
namespace {

// Some elements fill ids with hashes. Counting on from one of those could overflow.
constexpr std::int32_t highest_counted_id = 1 << 30;

/// As RRGGBBAA, in which Qualcomm's overlay takes an alpha of 0 to hide the object.
guint packed_color(std::int32_t class_id) {
  guint packed = 0;
  for (const double channel : class_color(class_id))
    packed = packed << 8 | static_cast<guint>(std::lround(channel * 255));
  return packed << 8 | 0xff;
}

/// Finds or adds it: converters and scalers drop a region's parameters.
GstStructure* detection_parameter(GstVideoRegionOfInterestMeta* region, const Object& object) {
  constexpr const char* name = "ObjectDetection";
  GstStructure* parameter = gst_video_region_of_interest_meta_get_param(region, name);
  if (parameter != nullptr) return parameter;
  parameter = gst_structure_new(name, "confidence", G_TYPE_DOUBLE, object.score * 100.0,  //
                                "color", G_TYPE_UINT, packed_color(object.class_id), nullptr);
  gst_video_region_of_interest_meta_add_param(region, parameter);
  return parameter;
}

}  // namespace

std::int32_t highest_object_id(GstBuffer* buffer) {
  std::int32_t highest = 0;
  const auto count = [&](std::int32_t id) {
    if (id <= highest_counted_id) highest = std::max(highest, id);
  };
  const QtiqnnResultsMeta* results = qtiqnn_buffer_get_results_meta(buffer);
  QtiqnnObjectView object;
  for (gsize i = 0; qtiqnn_results_meta_get_object(results, i, &object); ++i) count(object.id);

  gpointer state = nullptr;
  while (const GstMeta* meta = gst_buffer_iterate_meta_filtered(
             buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
    count(reinterpret_cast<const GstVideoRegionOfInterestMeta*>(meta)->id);
  }
  return highest;
}

void mirror_as_regions(GstBuffer* buffer, std::span<const Object> objects, FrameSize frame) {
  for (const Object& object : objects) {
    const PixelBox box(object.box, frame);
    const Owned<char> label(g_utf8_make_valid(object.label.c_str(), -1));
    GstVideoRegionOfInterestMeta* region = gst_buffer_add_video_region_of_interest_meta(
        buffer, label.get(), box.x, box.y, box.width, box.height);
    region->id = object.id;
    region->parent_id = object.parent_id != 0 ? object.parent_id : -1;
    detection_parameter(region, object);
  }
}

void mirror_track_in_region(GstBuffer* buffer, const Object& object) {
  auto* region = gst_buffer_get_video_region_of_interest_meta_id(buffer, object.id);
  if (region == nullptr) return;
  gst_structure_set(detection_parameter(region, object), "tracking-id", G_TYPE_UINT,
                    static_cast<guint>(object.track_id), nullptr);
}

}  // namespace qtiqnn
