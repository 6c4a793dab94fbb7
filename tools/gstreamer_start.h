#pragma once

#include <gst/gst.h>

#include "runtime/base/errors.h"

namespace qtiqnn {

/// May be called any number of times.
inline Status start_gstreamer() {
  g_autoptr(GError) error = nullptr;
  if (gst_init_check(nullptr, nullptr, &error)) return {};
  return fail(ErrorCode::unsupported, "GStreamer does not start: {}",
              error != nullptr ? error->message : "it gives no reason");
}

}  // namespace qtiqnn
