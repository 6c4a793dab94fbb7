#include "gst/interop/analytics_mirror.h"

#ifdef QTIQNN_HAVE_ANALYTICS

#include <gst/analytics/analytics.h>
#include <qtiqnn/gst/results_meta.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include "gst/interop/pixel_box.h"
#include "gst/owners.h"

namespace qtiqnn {
namespace {

GQuark quark_of(const std::string& label) {
  return g_quark_from_string(Owned<char>(g_utf8_make_valid(label.c_str(), -1)).get());
}

class AnalyticsWriter {
 public:
  /// A meta that has to be added gets room for about `entries`.
  AnalyticsWriter(GstBuffer* buffer, FrameSize frame, std::size_t entries)
      : buffer_(buffer), frame_(frame), meta_(gst_buffer_get_analytics_relation_meta(buffer)) {
    if (meta_ != nullptr) return;
    constexpr std::size_t spare_entries = 8;
    constexpr std::size_t bytes_an_entry = 64;
    GstAnalyticsRelationMetaInitParams room{entries + spare_entries,
                                            (entries + spare_entries) * bytes_an_entry};
    meta_ = gst_buffer_add_analytics_relation_meta_full(buffer, &room);
    // It would stay on a pool's buffer, and make a later frame that was skipped look searched.
    GstMetaFlags& flags = GST_META_FLAGS(meta_);
    flags = static_cast<GstMetaFlags>(flags & ~GST_META_FLAG_POOLED);
  }

  guint add_detection(const Object& object) {
    const PixelBox box(object.box, frame_);
    GstAnalyticsODMtd entry{};
    gst_analytics_relation_meta_add_od_mtd(meta_, quark_of(object.label), box.x, box.y, box.width,
                                           box.height, object.score, &entry);
    return entry.id;
  }

  /// Entries have no id to share, so it is the nearest with the object's label and score. An object
  /// that has none gets one.
  guint detection_of(const Object& object) {
    const PixelBox box(object.box, frame_);
    const GQuark label = quark_of(object.label);
    std::optional<std::pair<std::int64_t, guint>> nearest;
    gpointer state = nullptr;
    GstAnalyticsODMtd entry;
    while (gst_analytics_relation_meta_iterate(meta_, &state, gst_analytics_od_mtd_get_mtd_type(),
                                               &entry)) {
      if (gst_analytics_od_mtd_get_obj_type(&entry) != label) continue;
      PixelBox its = box;
      gfloat score = 0;
      gst_analytics_od_mtd_get_location(&entry, &its.x, &its.y, &its.width, &its.height, &score);
      const auto apart = [](std::int64_t a, std::int64_t b) { return std::abs(a - b); };
      const std::pair found(apart(its.x, box.x) + apart(its.y, box.y) +
                                apart(its.width, box.width) + apart(its.height, box.height),
                            entry.id);
      // A score that came by way of another vendor's region may have been rounded.
      if (score == object.score || found.first == 0)
        nearest = std::min(found, nearest.value_or(found));
    }
    return nearest ? nearest->second : add_detection(object);
  }

  std::optional<guint> detection_of(std::int32_t object_id) {
    const QtiqnnResultsMeta* results = qtiqnn_buffer_get_results_meta(buffer_);
    QtiqnnObjectView view;
    for (gsize i = 0; object_id != 0 && qtiqnn_results_meta_get_object(results, i, &view); ++i) {
      if (view.id != object_id) continue;
      return detection_of(
          Object{.label = view.label,
                 .score = static_cast<float>(view.score),
                 .box = {static_cast<float>(view.x), static_cast<float>(view.y),
                         static_cast<float>(view.width), static_cast<float>(view.height)}});
    }
    return std::nullopt;
  }

  /// One entry for each stage.
  void add_classes(std::span<const Classification> classifications, std::optional<guint> owner) {
    for (auto next = classifications.begin(); next != classifications.end();) {
      std::vector<gfloat> scores;
      std::vector<GQuark> labels;
      for (const std::string& stage = next->stage;
           next != classifications.end() && next->stage == stage; ++next) {
        scores.push_back(next->score);
        labels.push_back(quark_of(next->label));
      }
      GstAnalyticsClsMtd entry{};
      gst_analytics_relation_meta_add_cls_mtd(meta_, scores.size(), scores.data(), labels.data(),
                                              &entry);
      if (owner) relate(*owner, GST_ANALYTICS_REL_TYPE_RELATE_TO, entry.id);
    }
  }

  guint add_track(std::int64_t id, GstClockTime first_seen, GstClockTime last_seen) {
    GstAnalyticsTrackingMtd entry{};
    gst_analytics_relation_meta_add_tracking_mtd(meta_, id, first_seen, &entry);
    gst_analytics_tracking_mtd_update_last_seen(&entry, last_seen);
    return entry.id;
  }

  void relate(guint from, GstAnalyticsRelTypes relation, guint to) {
    gst_analytics_relation_meta_set_relation(meta_, relation, from, to);
  }

 private:
  GstBuffer* buffer_;
  FrameSize frame_;
  GstAnalyticsRelationMeta* meta_;
};

}  // namespace

void mirror_as_analytics(GstBuffer* buffer, std::span<const Object> objects, FrameSize frame) {
  AnalyticsWriter writer(buffer, frame, objects.size());
  std::vector<guint> entries;
  entries.reserve(objects.size());
  for (const Object& object : objects) entries.push_back(writer.add_detection(object));
  for (std::size_t i = 0; i < objects.size(); ++i) {
    writer.add_classes(objects[i].classifications, entries[i]);
    if (const std::optional<guint> parent = writer.detection_of(objects[i].parent_id)) {
      writer.relate(*parent, GST_ANALYTICS_REL_TYPE_CONTAIN, entries[i]);
      writer.relate(entries[i], GST_ANALYTICS_REL_TYPE_IS_PART_OF, *parent);
    }
  }
}

void mirror_classifications(GstBuffer* buffer, std::int32_t object_id,
                            std::span<const Classification> classifications, FrameSize frame) {
  if (classifications.empty()) return;
  AnalyticsWriter writer(buffer, frame, 1);
  const std::optional<guint> owner = writer.detection_of(object_id);
  if (owner || object_id == 0) writer.add_classes(classifications, owner);
}

void mirror_track_in_analytics(GstBuffer* buffer, const Object& object, GstClockTime first_seen,
                               GstClockTime last_seen, FrameSize frame) {
  AnalyticsWriter writer(buffer, frame, 2);
  const guint detection = writer.detection_of(object);
  writer.relate(detection, GST_ANALYTICS_REL_TYPE_RELATE_TO,
                writer.add_track(object.track_id, first_seen, last_seen));
}

}  // namespace qtiqnn

#else

namespace qtiqnn {

void mirror_as_analytics(GstBuffer*, std::span<const Object>, FrameSize) {}
void mirror_classifications(GstBuffer*, std::int32_t, std::span<const Classification>, FrameSize) {}
void mirror_track_in_analytics(GstBuffer*, const Object&, GstClockTime, GstClockTime, FrameSize) {}

}  // namespace qtiqnn

#endif
