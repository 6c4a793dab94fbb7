#pragma once

#include <gst/gst.h>
#include <qtiqnn/result.h>

#include <string>
#include <string_view>
#include <vector>

#include "gst/owners.h"
#include "tools/launch/script.h"

namespace qtiqnn {

/// A property's value in the form from which GStreamer's parser gets that very text.
std::string quoted_for_gstreamer(std::string_view value);

/// A gst-launch-1.0 command for a POSIX shell.
std::string shell_line_of(const std::vector<Word>& words);

/// GStreamer parses the very arguments that `shell_line_of` gives.
Result<Owned<GstElement>> build_pipeline(const std::vector<Word>& words);

}  // namespace qtiqnn
