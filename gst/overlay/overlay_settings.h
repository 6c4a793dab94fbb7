#pragma once

#include <glib-object.h>

#include <string>

namespace qtiqnn {

/// The properties of qtiqnnoverlay.
struct OverlaySettings {
  static void install(GObjectClass* type);
  /// These say whether `id` is one of those.
  bool set(guint id, const GValue* value);
  bool get(guint id, GValue* value) const;

  bool boxes = true;
  bool labels = true;
  bool ids = true;
  bool scores = true;
  bool keypoints = true;
  bool skeletons = true;
  bool masks = true;
  bool depth = true;
  bool classifications = true;
  /// In pixels. 0 follows the frame's size.
  int font_size = 0;
  int line_width = 0;
  float mask_opacity = 0.5F;
  float depth_opacity = 0.8F;
  /// Labels, comma-separated.
  std::string blur;
};

}  // namespace qtiqnn
