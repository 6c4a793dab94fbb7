#pragma once

#include <gst/gst.h>

#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <source_location>
#include <string>
#include <vector>

#include "tests/gst/rig/pipeline.h"
#include "tests/soak/scene.h"

namespace qtiqnn::test {

struct Tally {
  std::uint64_t made = 0;
  std::uint64_t delivered = 0;
  /// In flight when a seek came.
  std::uint64_t flushed = 0;
  /// Those that reached qtiqnnjson.
  std::uint64_t recorded = 0;
  std::uint64_t model_changes = 0;
};

/// One chain of every element in a pipeline, and the books on its frames. The source numbers them,
/// and each must reach the sink once, in order and with its own results, unless a seek takes it.
/// Odd streams skip frames, predict them, and reuse the cascade's results.
class SoakedStream {
 public:
  /// The chain in gst-launch syntax. Its lines go to `location`.
  static std::string describe(const Scene& scene, int index, const std::string& location);

  /// Watches that chain, and must outlive its playing.
  SoakedStream(const Scene& scene, int index, const Pipeline& pipeline);

  static constexpr std::uint64_t unlimited = UINT64_MAX;

  /// The source waits once that many frames are delivered. It must be unlimited to be stopped.
  void set_limit(std::uint64_t frames);

  void seek(GstClockTime position);
  /// Does nothing while the last change is still under way.
  void take_next_detector();
  bool is_changing() const { return tally().model_changes < changes_asked_; }

  Tally tally() const;
  /// After EOS. Each check gives only its first.
  std::vector<std::string> faults() const;

 private:
  GstElement* element(const char* role) const;
  template <void (SoakedStream::*Handler)(GstPadProbeInfo*)>
  void watch(const char* role, const char* pad, GstPadProbeType type);

  void on_made(GstPadProbeInfo* info);
  void on_detected(GstPadProbeInfo* info);
  void on_recorded(GstPadProbeInfo* info);
  void on_delivered(GstPadProbeInfo* info);
  void on_flush(GstPadProbeInfo* info);
  void add_fault(const std::string& text,
                 std::source_location where = std::source_location::current());

  const Scene& scene_;
  const int index_;
  const Pipeline& pipeline_;
  std::uint64_t changes_asked_ = 0;

  mutable std::mutex mutex_;  // guards all below
  std::condition_variable_any limit_changed_;
  std::uint64_t limit_ = unlimited;
  Tally tally_;
  std::uint64_t next_due_ = 0;
  std::uint64_t detections_ = 0;
  std::map<unsigned, std::string> faults_;
};

}  // namespace qtiqnn::test
