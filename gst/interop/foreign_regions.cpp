#include "gst/interop/foreign_regions.h"

#include <gst/video/video.h>
#include <qtiqnn/gst/results_meta.h>

#ifdef QTIQNN_HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include <algorithm>
#include <cmath>
#include <vector>

#include "gst/interop/region_mirror.h"
#include "gst/meta/frame_results.h"

namespace qtiqnn {
namespace {

/// Clipped to the frame.
Object object_at(double x, double y, double width, double height, GQuark label, double score,
                 FrameSize frame) {
  const auto relative = [](double edge, int size) {
    return static_cast<float>(std::clamp(edge / size, 0.0, 1.0));
  };
  const float left = relative(x, frame.width);
  const float top = relative(y, frame.height);
  return {.label = label != 0 ? g_quark_to_string(label) : "",
          .class_id = no_class,
          .score = static_cast<float>(std::fmin(std::fmax(score, 0.0), 1.0)),
          .box = {left, top, relative(x + width, frame.width) - left,
                  relative(y + height, frame.height) - top}};
}

/// Qualcomm's elements give a percentage, and Intel's a fraction.
double score_of(GstVideoRegionOfInterestMeta* region) {
  for (const auto& [name, whole] : {std::pair("ObjectDetection", 100), std::pair("detection", 1)}) {
    const GstStructure* facts = gst_video_region_of_interest_meta_get_param(region, name);
    double confidence = 0;
    if (facts != nullptr && gst_structure_get_double(facts, "confidence", &confidence))
      return confidence / whole;
  }
  return 1;
}

class Adoption {
 public:
  Adoption(GstBuffer* buffer, FrameSize frame)
      : buffer_(buffer),
        frame_(frame),
        objects_(results_of(buffer).value_or(FrameResults()).objects),
        earlier_(std::ssize(objects_)),
        last_id_(highest_object_id(buffer)) {}

  void take_regions_of_interest() {
    gpointer state = nullptr;
    while (GstMeta* meta = gst_buffer_iterate_meta_filtered(
               buffer_, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
      auto* region = reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta);
      Object object = object_at(region->x, region->y, region->w, region->h, region->roi_type,
                                score_of(region), frame_);
      const auto same_id = std::ranges::find(objects_, region->id, &Object::id);
      if (same_id < objects_.begin() + earlier_ && same_id->label == object.label) continue;
      if (object.box.width <= 0 || object.box.height <= 0) continue;
      if (region->id <= 0 || same_id != objects_.end()) region->id = ++last_id_;
      object.id = region->id;
      if (std::ranges::count(objects_, region->parent_id, &Object::id) > 0)
        object.parent_id = region->parent_id;
      objects_.push_back(std::move(object));
    }
  }

#ifdef QTIQNN_HAVE_ANALYTICS
  // Its entries have no id to share, and many elements write them beside a region of interest.
  void take_analytics() {
    GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(buffer_);
    gpointer state = nullptr;
    GstAnalyticsODMtd entry;
    while (meta != nullptr && gst_analytics_relation_meta_iterate(
                                  meta, &state, gst_analytics_od_mtd_get_mtd_type(), &entry)) {
      gint x = 0;
      gint y = 0;
      gint width = 0;
      gint height = 0;
      gfloat score = 0;
      gst_analytics_od_mtd_get_location(&entry, &x, &y, &width, &height, &score);
      Object object =
          object_at(x, y, width, height, gst_analytics_od_mtd_get_obj_type(&entry), score, frame_);
      const auto is_the_same = [&](const Object& other) {
        const auto near = [](float a, float b, int size) { return std::abs(a - b) * size <= 2; };
        if (other.label != object.label) return false;
        // The mirror of one of ours keeps its score, wherever scaling or flipping has put it.
        if (!other.stage.empty() && other.score == object.score) return true;
        return near(other.box.x, object.box.x, frame_.width) &&
               near(other.box.y, object.box.y, frame_.height) &&
               near(other.box.width, object.box.width, frame_.width) &&
               near(other.box.height, object.box.height, frame_.height);
      };
      if (object.box.width <= 0 || object.box.height <= 0 ||
          std::ranges::any_of(objects_, is_the_same))
        continue;
      object.id = ++last_id_;
      objects_.push_back(std::move(object));
    }
  }
#endif

  void store() {
    if (std::ssize(objects_) > earlier_)
      add_results(buffer_, {.objects = {objects_.begin() + earlier_, objects_.end()}});
  }

 private:
  GstBuffer* buffer_;
  FrameSize frame_;
  std::vector<Object> objects_;
  /// How many of them the buffer had.
  std::ptrdiff_t earlier_;
  std::int32_t last_id_;
};

}  // namespace

bool was_searched(GstBuffer* buffer) {
#ifdef QTIQNN_HAVE_ANALYTICS
  if (gst_buffer_get_analytics_relation_meta(buffer) != nullptr) return true;
#endif
  return qtiqnn_buffer_get_results_meta(buffer) != nullptr ||
         gst_buffer_get_meta(buffer, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) != nullptr;
}

void adopt_foreign_regions(GstBuffer* buffer, FrameSize frame) {
  Adoption adoption(buffer, frame);
  adoption.take_regions_of_interest();
#ifdef QTIQNN_HAVE_ANALYTICS
  adoption.take_analytics();
#endif
  adoption.store();
}

}  // namespace qtiqnn
