#include "gst/inference/request_queue.h"

#include <algorithm>
#include <utility>

namespace qtiqnn {
namespace {

std::size_t unfinished_in(const Request& request) {
  return std::ranges::count_if(request.pictures, [](const Request::Picture& picture) {
    return !picture.ticket.job->outcome;
  });
}

}  // namespace

// Dropped requests are declared before the lock throughout. Freeing a frame runs its producer's
// code, which must not find the lock held.

void RequestQueue::open() {
  const std::lock_guard lock(mutex_);
  open_ = true;
  flushing_ = false;
  flow_ = GST_FLOW_OK;
}

void RequestQueue::close() {
  std::list<Request> dropped;
  const std::lock_guard lock(mutex_);
  open_ = false;
  dropped.swap(requests_);
  changed_.notify_all();
}

void RequestQueue::begin_flush() {
  std::list<Request> dropped;
  const std::lock_guard lock(mutex_);
  flushing_ = true;
  dropped.swap(requests_);
  changed_.notify_all();
}

void RequestQueue::end_flush() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !open_ || (requests_.empty() && !pushing_); });
  flushing_ = false;
  flow_ = GST_FLOW_OK;
}

RequestQueue::Fill RequestQueue::fill(const Request& next) const {
  const std::lock_guard lock(mutex_);
  return {count_frames(), count_unfinished() + unfinished_in(next)};
}

GstFlowReturn RequestQueue::wait_for_jobs(std::size_t most, const Request& next) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock,
                [&] { return !accepting() || count_unfinished() + unfinished_in(next) < most; });
  return accepting() ? GST_FLOW_OK : report();
}

GstFlowReturn RequestQueue::wait_for_frames(std::size_t most) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !accepting() || count_frames() < most; });
  return accepting() ? GST_FLOW_OK : report();
}

GstFlowReturn RequestQueue::submit(Request request) {
  const std::lock_guard lock(mutex_);
  if (accepting()) {
    requests_.push_back(std::move(request));
    changed_.notify_all();
  }
  return report();
}

bool RequestQueue::submit_event(Owned<GstEvent>& event) {
  constexpr std::size_t most_events = 256;
  const std::lock_guard lock(mutex_);
  if (!accepting() || (requests_.empty() && !pushing_) ||
      requests_.size() - count_frames() >= most_events)
    return false;
  requests_.emplace_back().event = std::move(event);
  changed_.notify_all();
  return true;
}

bool RequestQueue::drain() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return interrupted() || (requests_.empty() && !pushing_); });
  // A flush reaches downstream before it reaches this queue.
  return !interrupted() && flow_ != GST_FLOW_FLUSHING;
}

void RequestQueue::forget_refusal() {
  const std::lock_guard lock(mutex_);
  if (flow_ != GST_FLOW_NOT_LINKED) flow_ = GST_FLOW_OK;
}

GstFlowReturn RequestQueue::take_unreported_failure() {
  const std::lock_guard lock(mutex_);
  // Whoever returns GST_FLOW_ERROR has posted the cause already.
  const bool failed =
      flow_ == GST_FLOW_NOT_LINKED || (flow_ < GST_FLOW_EOS && flow_ != GST_FLOW_ERROR);
  return failed && !flow_reported_ && !interrupted() ? report() : GST_FLOW_OK;
}

std::optional<Request> RequestQueue::take_finished() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] {
    return !open_ || (!requests_.empty() && unfinished_in(requests_.front()) == 0);
  });
  if (!open_) return std::nullopt;
  std::optional<Request> request = std::move(requests_.front());
  requests_.pop_front();
  pushing_ = true;
  changed_.notify_all();
  return request;
}

void RequestQueue::pushed(std::optional<GstFlowReturn> frame_flow) {
  std::list<Request> dropped;
  const std::lock_guard lock(mutex_);
  pushing_ = false;
  // Elements that follow may use the positive returns among themselves.
  const GstFlowReturn flow = std::min(frame_flow.value_or(flow_), GST_FLOW_OK);
  if (flow != flow_) flow_reported_ = false;
  flow_ = flow;
  if (!accepting()) dropped.swap(requests_);
  changed_.notify_all();
}

// Upstream may have other branches and carry on while this one is not linked. Frames must then
// keep coming, since only a push can find out that it has been linked again.
bool RequestQueue::accepting() const {
  return !interrupted() && (flow_ == GST_FLOW_OK || flow_ == GST_FLOW_NOT_LINKED);
}

GstFlowReturn RequestQueue::report() {
  if (interrupted()) return GST_FLOW_FLUSHING;
  flow_reported_ = true;
  return flow_;
}

std::size_t RequestQueue::count_frames() const {
  return std::ranges::count_if(requests_, [](const Request& request) { return !request.event; });
}

std::size_t RequestQueue::count_unfinished() const {
  std::size_t count = 0;
  for (const Request& request : requests_) count += unfinished_in(request);
  return count;
}

}  // namespace qtiqnn
