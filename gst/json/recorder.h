#pragma once

#include <gst/base/gstbasetransform.h>
#include <qtiqnn/result.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "gst/json/line_sender.h"
#include "gst/json/record.h"
#include "gst/meta/frame_size.h"

namespace qtiqnn {

/// The properties of `qtiqnnjson`.
struct JsonSettings : MqttSettings {
  /// It may hold a password.
  std::string location;
  bool append = false;
  std::string stream;
  bool post_messages = false;
  bool include_tensors = false;
};

/// The work of `qtiqnnjson` from one start to the next stop. It posts its own errors and warnings.
/// Only `set_interrupted` may be called while the streaming thread is in it.
class Recorder {
 public:
  /// `dropped` counts the lines that were lost, and must outlive the recorder.
  static Result<std::unique_ptr<Recorder>> open(GstBaseTransform* element, JsonSettings settings,
                                                std::atomic<std::uint64_t>& dropped);

  void set_caps(const GstCaps* caps) { size_ = FrameSize::in_caps(caps); }

  /// Another source may be upstream from now on.
  void begin_stream() { live_.reset(); }

  GstFlowReturn record(GstBuffer* buffer);

  /// Returns when every line is written, or when the sender has waited long enough.
  void end_stream();

  /// Gives a reader a last moment to take what is queued.
  void stop();

  /// While set, nothing waits for a reader.
  void set_interrupted(bool interrupted);

 private:
  Recorder(GstBaseTransform* element, JsonSettings settings,
           const std::atomic<std::uint64_t>& dropped);

  bool is_live();
  LineSender::Pace pace();
  std::int64_t time_of(GstBuffer* buffer);
  void add_inferences(GstBuffer* buffer, Record& record);
  bool report(const Status& status);

  GstBaseTransform* element_;
  JsonSettings settings_;
  const std::atomic<std::uint64_t>& dropped_;
  /// Null if records go to the bus only.
  std::unique_ptr<LineSender> sender_;

  FrameSize size_;
  std::optional<bool> live_;
  std::uint64_t frames_ = 0;
  bool failed_ = false;
  bool warned_of_drops_ = false;
  bool warned_of_released_tensors_ = false;
};

}  // namespace qtiqnn
