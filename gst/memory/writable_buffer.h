#pragma once

#include <gst/base/gstbasetransform.h>

#include "gst/owners.h"

namespace qtiqnn {

/// A new buffer with the same metadata and the very same pixels, to which metas can be added.
///
/// A plain copy would share the original's memories, and a pool throws a buffer away if it comes
/// back while they are shared. So this one has read-only memories of its own around the same bytes,
/// and they keep the original out of its pool.
Owned<GstBuffer> buffer_around(GstBuffer* original);

/// The `prepare_output_buffer` of an element that changes only a frame's metadata.
GstFlowReturn prepare_for_metadata(GstBaseTransform* element, GstBuffer* input, GstBuffer** output);

}  // namespace qtiqnn
