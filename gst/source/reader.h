#pragma once

#include <gst/gst.h>
#include <qtiqnn/result.h>

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "gst/url.h"

namespace qtiqnn {

struct ReaderSettings {
  /// For whichever video decoder is chosen, as far as it has them. May be null.
  std::shared_ptr<const GstStructure> decoder_properties;
  /// Shown the decoder's pad before anything flows from it.
  std::function<void(GstPad*)> on_video;
};

// Each fills the empty `bin` with elements that decode the first video stream, and no other. Once
// that is found it becomes the target of `output`, which must outlive the bin's streaming.

Status add_file_reader(GstBin* bin, const std::string& path, GstGhostPad* output,
                       const ReaderSettings& settings);

Status add_rtsp_reader(GstBin* bin, const Url& url, std::chrono::milliseconds latency,
                       GstGhostPad* output, const ReaderSettings& settings);

}  // namespace qtiqnn
