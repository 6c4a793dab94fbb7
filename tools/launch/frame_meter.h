#pragma once

#include <gst/gst.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <deque>
#include <string>

namespace qtiqnn {

/// Counts the raw frames that reach each of a pipeline's sinks and video encoders. The pipeline
/// must have stopped before this goes.
class FrameMeter {
 public:
  explicit FrameMeter(GstElement* pipeline);
  FrameMeter(const FrameMeter&) = delete;
  FrameMeter& operator=(const FrameMeter&) = delete;

  std::uint64_t frames() const;
  /// Of any kind.
  std::uint64_t buffers() const;
  /// Whether EOS has reached every end.
  bool has_seen_the_end() const;

  /// As in "0:42 of 1:19 (53%), 420 frames, 29.9 frames/s", with a rate for each end since the last
  /// call.
  std::string progress();
  /// As in "795 frames in 12.3 s, 64.6 frames/s". The rate leaves out the time of starting.
  std::string summary() const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Counter {
    std::atomic<bool> is_video = false;
    std::atomic<bool> has_ended = false;
    std::atomic<std::uint64_t> buffers = 0;
    std::atomic<std::uint64_t> frames = 0;
    std::atomic<Clock::time_point> first_at;
    std::atomic<Clock::time_point> last_at;
    std::uint64_t reported_frames = 0;
  };

  std::string position() const;

  GstElement* pipeline_;
  /// A deque, since probes point to them.
  std::deque<Counter> counters_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point reported_ = started_;
};

}  // namespace qtiqnn
