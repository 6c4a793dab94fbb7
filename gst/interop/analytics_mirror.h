#pragma once

// Results as entries of a writable buffer's GstAnalyticsRelationMeta. In a build without that
// library, which came with GStreamer 1.24, these do nothing.

#include <gst/gst.h>

#include <cstdint>
#include <span>

#include "gst/meta/frame_size.h"
#include "postprocess/results.h"

namespace qtiqnn {

/// For objects that have just joined the buffer's results. With none, it still adds the meta, which
/// tells GStreamer's overlay to stop showing an earlier frame's.
void mirror_as_analytics(GstBuffer* buffer, std::span<const Object> objects, FrameSize frame);

/// One stage's, best first, of an object of the buffer's results or, for the id 0, of the frame.
void mirror_classifications(GstBuffer* buffer, std::int32_t object_id,
                            std::span<const Classification> classifications, FrameSize frame);

/// The times are running times.
void mirror_track_in_analytics(GstBuffer* buffer, const Object& object, GstClockTime first_seen,
                               GstClockTime last_seen, FrameSize frame);

}  // namespace qtiqnn
