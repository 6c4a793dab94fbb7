#pragma once

#include <gst/gst.h>

#include "gst/meta/frame_size.h"

namespace qtiqnn {

/// Whether any element has looked for objects in the frame, as far as that shows.
bool was_searched(GstBuffer* buffer);

/// Adds an object to a writable buffer's results for each region that other vendors' elements have
/// marked, unless it is there already. Such an object has no stage and no class number.
///
/// A GstVideoRegionOfInterestMeta and its object share an id, so one with no id of its own gets
/// one.
void adopt_foreign_regions(GstBuffer* buffer, FrameSize frame);

}  // namespace qtiqnn
