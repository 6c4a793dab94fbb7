#pragma once

#include "gst/json/line_sender.h"

namespace qtiqnn {

/// A sender to a path, or to standard output for "-". All senders in the process that have the same
/// file share a thread, so their lines never mix. The file is emptied when its first line is
/// written, unless one of them asks to `append`. Video that is not live waits for a slow reader.
Result<std::unique_ptr<LineSender>> open_file_sender(const std::string& location, bool append,
                                                     std::atomic<std::uint64_t>& dropped);

}  // namespace qtiqnn
