#pragma once

#include <gst/gst.h>

#include <string>

#include "vision/described_decoder.h"

namespace qtiqnn {

struct PostprocessSettings : DecodingSettings {
  bool keep_tensors = false;
};

/// The properties of `qtiqnnpostprocess` as the user set them.
struct PostprocessProperties {
  /// The values that leave a setting to the model.
  static constexpr float unset_threshold = -1;
  static constexpr int unset_count = 0;

  static void install(GObjectClass* type);
  /// These say whether `id` is one of those.
  bool set(guint id, const GValue* value);
  bool get(guint id, GValue* value) const;

  PostprocessSettings settings() const;

  std::string decoder{automatic_decoder};
  std::string labels_file;
  float score_threshold = unset_threshold;
  float iou_threshold = unset_threshold;
  int max_detections = unset_count;
  std::string classes;
  int min_size = 0;
  bool keep_tensors = false;
};

}  // namespace qtiqnn
