#pragma once

#include <gst/check/gstharness.h>

#include <string>
#include <vector>

#include "gst/owners.h"
#include "tests/gst/rig/pipeline.h"

namespace qtiqnn::test {

/// Playing elements between a GstHarness's pads, with a bus. Elements that are to fail as they
/// start need a `Pipeline` instead.
class Harness {
 public:
  /// `launch` is in gst-launch syntax. `caps`, unless empty, are sent at once, with a segment.
  explicit Harness(const std::string& launch, const std::string& caps = {});
  Harness(const Harness&) = delete;
  Harness& operator=(const Harness&) = delete;
  ~Harness();

  GstHarness* get() const { return harness_; }
  /// The element of that name, which the harness keeps alive.
  GstElement* element(const std::string& name) const;

  void set_caps(const std::string& caps) const;
  GstFlowReturn push(Owned<GstBuffer> buffer) const;
  bool push(Owned<GstEvent> event) const;
  /// Sends what a seek does: the start and the end of a flush, and a new segment.
  void flush() const;
  /// Waits for the next buffer. None fails the test, with the bus's errors.
  Owned<GstBuffer> pull();
  /// Pushes one buffer, which must be accepted, and pulls one.
  Owned<GstBuffer> process(Owned<GstBuffer> buffer);

  /// What has been posted so far.
  const std::vector<BusReport>& errors();
  const std::vector<BusReport>& warnings();
  const std::vector<Owned<GstMessage>>& element_messages();

 private:
  void read_bus();
  [[noreturn]] void fail_with_errors(const std::string& problem);

  Owned<GstBus> bus_;
  GstHarness* harness_ = nullptr;
  std::vector<BusReport> errors_;
  std::vector<BusReport> warnings_;
  std::vector<Owned<GstMessage>> element_messages_;
};

Owned<GstEvent> new_segment();

}  // namespace qtiqnn::test
