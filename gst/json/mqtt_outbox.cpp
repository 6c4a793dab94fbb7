#include "gst/json/mqtt_outbox.h"

#include <algorithm>
#include <utility>

#include "gst/json/line_sender.h"

namespace qtiqnn {
namespace {

// As many as libmosquitto sends before it waits for an acknowledgement.
constexpr std::size_t most_in_flight = 20;

}  // namespace

void MqttOutbox::add(std::string line) {
  for (; fills_a_queue(waiting_.size(), waiting_bytes_); ++losses_) take_waiting();
  waiting_.push_back(std::move(line));
  waiting_bytes_ += waiting_.back().size();
}

Status MqttOutbox::launch(const Publish& publish) {
  // A broker may hang up after a refusal, and further writes would then fail before it is read.
  const std::size_t window = proven_ ? most_in_flight : 1;
  Status status;
  while (!waiting_.empty() && flying_.size() < window &&
         !fills_a_queue(flying_.size(), flying_bytes_)) {
    const Result<int> id = publish(waiting_.front());
    if (id.ok()) {
      // Its place comes first, so that a failed allocation leaves the line waiting.
      Message& message = flying_.emplace_back(Message{.id = *id});
      message.line = take_waiting();
      flying_bytes_ += message.line.size();
    } else {
      take_waiting();
      ++losses_;
      status = id.error();
    }
  }
  return status;
}

void MqttOutbox::settle(int id, bool taken) {
  const auto message = std::ranges::find(flying_, id, &Message::id);
  if (message == flying_.end()) return;
  proven_ = proven_ || taken;
  if (std::cmp_less(message - flying_.begin(), written_off_)) {
    --written_off_;
  } else if (!taken) {
    ++losses_;
  }
  flying_bytes_ -= message->line.size();
  flying_.erase(message);
}

void MqttOutbox::recall(bool may_repeat) {
  for (; may_repeat && flying_.size() > written_off_; flying_.pop_back()) {
    waiting_.push_front(std::move(flying_.back().line));
    waiting_bytes_ += waiting_.front().size();
  }
  losses_ += flying_.size() - written_off_;
  flying_.clear();
  flying_bytes_ = written_off_ = 0;
  proven_ = false;
}

void MqttOutbox::give_up() {
  losses_ += waiting_.size() + flying_.size() - written_off_;
  waiting_.clear();
  waiting_bytes_ = 0;
  written_off_ = flying_.size();
}

std::uint64_t MqttOutbox::take_losses() {
  return std::exchange(losses_, 0);
}

std::string MqttOutbox::take_waiting() {
  std::string line = std::move(waiting_.front());
  waiting_.pop_front();
  waiting_bytes_ -= line.size();
  return line;
}

}  // namespace qtiqnn
