#pragma once

#include <gst/gst.h>

#include <cstddef>
#include <list>
#include <memory>
#include <optional>

#include "gst/inference/request.h"

namespace qtiqnn {

/// Carries requests, in order, from the streaming thread to the source pad's task, and carries the
/// flow return back.
///
/// Its lock is the innermost: nothing is executed, pushed, posted or freed under it.
class RequestQueue {
 public:
  /// For the requests' jobs.
  const std::shared_ptr<WaitingRoom>& room() const { return room_; }

  // For the thread that changes the state.

  void open();
  /// Drops the requests, and ends every wait.
  void close();

  // For any thread.

  /// Drops the requests and ends every wait but the task's, which has nothing to do anyway.
  void begin_flush();

  // For the streaming thread. Any flow return but GST_FLOW_OK is for upstream.

  /// Waits until the task is back from downstream, so that no old frame follows the flush.
  void end_flush();
  struct Fill {
    std::size_t frames;
    std::size_t unfinished_jobs;
  };
  /// With the jobs of a request that is being made.
  Fill fill(const Request& next) const;
  /// Waits until fewer jobs than that are unfinished, with those of `next`.
  GstFlowReturn wait_for_jobs(std::size_t most, const Request& next);
  /// Waits until it holds fewer frames than that.
  GstFlowReturn wait_for_frames(std::size_t most);
  GstFlowReturn submit(Request request);
  /// Takes the event if it has requests to follow, and few other events are waiting.
  bool submit_event(Owned<GstEvent>& event);
  /// Waits until every request has left. False if a flush or `close` cut that short.
  bool drain();
  /// Gives the stream another chance after downstream refused it.
  void forget_refusal();
  /// A failure from downstream that upstream has not heard of, once; else GST_FLOW_OK.
  GstFlowReturn take_unreported_failure();

  // For the source pad's task, in turn.

  /// Waits for the oldest request to be inferred. Gives nothing once the queue is closed.
  std::optional<Request> take_finished();
  /// Says what came of pushing it, if it was a frame.
  void pushed(std::optional<GstFlowReturn> frame_flow);

 private:
  // These need mutex_.
  bool interrupted() const { return flushing_ || !open_; }
  bool accepting() const;
  std::size_t count_frames() const;
  std::size_t count_unfinished() const;
  GstFlowReturn report();

  const std::shared_ptr<WaitingRoom> room_ = std::make_shared<WaitingRoom>();
  std::mutex& mutex_ = room_->mutex;
  std::condition_variable& changed_ = room_->changed;
  // The rest is guarded by mutex_.
  std::list<Request> requests_;
  bool open_ = false;
  bool flushing_ = false;
  bool pushing_ = false;
  GstFlowReturn flow_ = GST_FLOW_OK;
  bool flow_reported_ = true;
};

}  // namespace qtiqnn
