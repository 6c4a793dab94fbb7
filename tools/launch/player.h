#pragma once

#include <gst/gst.h>

#include "tools/launch/reporter.h"

namespace qtiqnn {

/// Plays a pipeline to its end, and says whether all went well. SIGINT, SIGTERM and SIGHUP end it
/// with EOS, so that its files are finished, and so does an error. A later signal ends the process.
bool play_pipeline(GstElement* pipeline, LaunchReporter& reporter);

}  // namespace qtiqnn
