#pragma once

#include <gst/gst.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "gst/source/reader.h"
#include "gst/url.h"

namespace qtiqnn {

struct CameraSettings {
  Url url;
  std::chrono::milliseconds latency;
  /// A connection that gives no frame for so long is lost.
  std::chrono::milliseconds timeout;
  std::shared_ptr<const GstStructure> decoder_properties;
};

/// Keeps an RTSP camera's frames coming out of a pad, through one connection after another.
///
/// Each connection is a pipeline of its own, so its errors, its end, its clock and its changes of
/// state never reach the element's. It runs on the element's clock and base time, which makes its
/// running times the element's too.
class Camera {
 public:
  /// `element` and its pad `output` must outlive this. It counts `connections` that gave a frame.
  Camera(GstElement* element, GstGhostPad* output, CameraSettings settings,
         std::atomic<std::uint64_t>& connections);
  Camera(const Camera&) = delete;
  Camera& operator=(const Camera&) = delete;
  /// Waits for a frame that is on its way, so downstream must not be blocked.
  ~Camera();

  // None of these waits.
  void play();
  void pause();
  /// Sends EOS after the frame that is on its way, whether or not there is a connection.
  void finish();

 private:
  using Clock = std::chrono::steady_clock;
  enum class Wish { pause, play, finish, quit };

  void wish_for(Wish wish);
  void keep_connected();
  /// Gives the reason if the connection was lost, and nothing if it was ended on purpose.
  std::optional<std::string> stream_once();
  std::optional<std::string> watch_connection();
  void report_loss(const std::string& reason);

  void lose_connection(std::string reason);
  GstPadProbeReturn admit(GstPadProbeInfo* probe);
  void observe(GstMessage* message);
  GstPadProbeReturn answer_latency(GstQuery* query);

  GstElement* const element_;
  GstGhostPad* const output_;
  const CameraSettings settings_;
  std::atomic<std::uint64_t>& connections_;
  gulong latency_probe_ = 0;
  /// The most that any connection has reported.
  std::atomic<GstClockTime> latency_;

  // Nothing is pushed, posted or queried under it.
  std::mutex mutex_;
  std::condition_variable changed_;
  Wish wish_ = Wish::pause;                    // guarded by mutex_
  bool has_new_wish_ = false;                  // guarded by mutex_
  std::optional<std::string> loss_;            // guarded by mutex_
  std::optional<Clock::time_point> frame_at_;  // guarded by mutex_: this connection's last
  std::string reported_loss_;                  // guarded by mutex_: empty once frames come again

  std::thread thread_;
};

}  // namespace qtiqnn
