#pragma once

#include <gst/gst.h>
#include <qtiqnn/result.h>

#include "tools/launch/script.h"

namespace qtiqnn {

/// Whether `element`, or a pad that it will have, has this property and takes its value. It sets
/// nothing.
Status check_property(GstElement* element, const Word& property);

}  // namespace qtiqnn
