#pragma once

#include <gst/gst.h>

#include <cstdint>
#include <span>

#include "gst/meta/frame_size.h"
#include "postprocess/results.h"

namespace qtiqnn {

/// The highest id of the buffer's objects and regions, or 0. The two share their ids, and other
/// vendors' elements add regions too.
std::int32_t highest_object_id(GstBuffer* buffer);

/// Adds a GstVideoRegionOfInterestMeta for each object, for elements that know no other meta, with
/// the `ObjectDetection` parameter that Qualcomm's need.
void mirror_as_regions(GstBuffer* buffer, std::span<const Object> objects, FrameSize frame);

/// Puts the object's track in that parameter of its region, if it still has a region.
void mirror_track_in_region(GstBuffer* buffer, const Object& object);

}  // namespace qtiqnn
