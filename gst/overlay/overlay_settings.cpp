#include "gst/overlay/overlay_settings.h"

#include "gst/property_table.h"

namespace qtiqnn {
namespace {

using Settings = OverlaySettings;

constexpr int largest_size = 512;

constexpr Property<Settings> overlay_properties[] = {
    {"draw-boxes", to<&Settings::boxes>, "Draw boxes",
     "Draw each object's box, upright or rotated"},
    {"draw-labels", to<&Settings::labels>, "Draw labels",
     "Write each object's label, and a key to the segments' colours"},
    {"draw-ids", to<&Settings::ids>, "Draw ids", "Write each object's track, as in \"person #7\""},
    {"draw-scores", to<&Settings::scores>, "Draw scores",
     "Write the scores of objects and classifications, as percentages"},
    {"draw-keypoints", to<&Settings::keypoints>, "Draw keypoints", "Draw each object's keypoints"},
    {"draw-skeletons", to<&Settings::skeletons>, "Draw skeletons",
     "Join the keypoints of bodies and hands"},
    {"draw-masks", to<&Settings::masks>, "Draw masks",
     "Tint objects' masks, and segments but for a background"},
    {"draw-depth", to<&Settings::depth>, "Draw depth", "Tint the frame by its depth map"},
    {"draw-classifications", to<&Settings::classifications>, "Draw classifications",
     "Write the frame's classifications and text down from its top left corner, and each later "
     "stage's best class or text in an object's label"},
    {.name = "font-size",
     .access = to<&Settings::font_size>,
     .nick = "Font size",
     .blurb = "The size of text in pixels (0: 1/40 of the frame's shorter side, and at least 11)",
     .range = {{0, largest_size}}},
    {.name = "line-width",
     .access = to<&Settings::line_width>,
     .nick = "Line width",
     .blurb = "The width of lines in pixels, with which keypoints grow (0: 1/270 of the frame's "
              "shorter side, and at least 2)",
     .range = {{0, largest_size}}},
    {.name = "mask-opacity",
     .access = to<&Settings::mask_opacity>,
     .nick = "Mask opacity",
     .blurb = "How much masks cover the picture",
     .range = {{0, 1}}},
    {.name = "depth-opacity",
     .access = to<&Settings::depth_opacity>,
     .nick = "Depth opacity",
     .blurb = "How much depth maps cover the picture",
     .range = {{0, 1}}},
    {"blur", to<&Settings::blur>, "Blur",
     "The objects and segments to hide, written as for qtiqnnpostprocess's classes. On a frame "
     "that was not inferred on, all that changed since the last one is hidden too"},
};

}  // namespace

void OverlaySettings::install(GObjectClass* type) {
  install_properties(type, overlay_properties, Changes::while_playing);
}

bool OverlaySettings::set(guint id, const GValue* value) {
  return store_property(overlay_properties, *this, id, value);
}

bool OverlaySettings::get(guint id, GValue* value) const {
  return load_property(overlay_properties, *this, id, value);
}

}  // namespace qtiqnn
