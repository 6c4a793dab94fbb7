#include "gst/json/mqtt_sender.h"

#include <glib.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>
#include <tuple>
#include <utility>

#include "gst/json/mqtt_connection.h"
#include "gst/json/mqtt_outbox.h"
#include "runtime/base/errors.h"
#include "runtime/base/file_descriptor.h"

namespace qtiqnn {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

// The pause between attempts doubles from the one to the other.
constexpr std::chrono::milliseconds shortest_pause = 250ms;
constexpr std::chrono::milliseconds longest_pause = 5s;
// How long the end of a stream waits for any one acknowledgement, and for them all.
constexpr auto patience_for_one = 5s;
constexpr auto patience_for_all = 20s;
constexpr auto patience_when_live = 2s;
// How long a stop waits for the thread, which nothing can wake while it connects.
constexpr auto patience_for_thread = 1s;

/// What a sender and its thread share. It knows nothing of the element, which it may outlive.
class Publisher {
 public:
  Publisher(MqttTarget target, FileDescriptor wake, std::atomic<std::uint64_t>& dropped)
      : target_(std::move(target)), wake_(std::move(wake)), dropped_(&dropped) {}

  const std::string& name() const { return target_.url.shown; }

  void send(std::string line) {
    const std::lock_guard lock(mutex_);
    outbox_.add(std::move(line));
    count_losses();
    eventfd_write(wake_.get(), 1);
  }

  void drain(steady_clock::duration at_most) {
    const auto deadline = steady_clock::now() + at_most;
    std::unique_lock lock(mutex_);
    while (!outbox_.empty() && !interrupted_) {
      const auto progressed = [&, before = receipts_] {
        return receipts_ != before || outbox_.empty() || interrupted_;
      };
      const auto now = steady_clock::now();
      if (now >= deadline ||
          !changed_.wait_until(lock, std::min(deadline, now + patience_for_one), progressed))
        outbox_.give_up();
    }
    count_losses();
  }

  void set_interrupted(bool interrupted) {
    const std::lock_guard lock(mutex_);
    interrupted_ = interrupted;
    changed_.notify_all();
  }

  std::vector<Error> take_warnings() {
    const std::lock_guard lock(mutex_);
    return std::exchange(warnings_, {});
  }

  /// Says whether `run` has come to its end in time.
  bool close() {
    std::unique_lock lock(mutex_);
    outbox_.give_up();
    count_losses();
    dropped_ = nullptr;
    closing_ = true;
    changed_.notify_all();
    eventfd_write(wake_.get(), 1);
    return changed_.wait_for(lock, patience_for_thread, [&] { return finished_; });
  }

  void run() {
    prepare_sending_thread();
    for (auto pause = shortest_pause;; pause = std::min(2 * pause, longest_pause)) {
      const auto start = steady_clock::now();
      // Without memory, the next attempt may do better.
      std::ignore = catching_allocation_failure([&] { return attempt(); });
      if (steady_clock::now() - start > longest_pause) pause = shortest_pause;

      std::unique_lock lock(mutex_);
      // A fleet that lost its broker at one moment does not come back at one moment.
      const auto uneven = pause * g_random_double_range(0.5, 1);
      finished_ = changed_.wait_for(lock, uneven, [&] { return closing_; });
      if (finished_) return changed_.notify_all();
    }
  }

 private:
  /// One connection, from its making to its end.
  Status attempt() {
    recall();
    MqttConnection connection(target_, protocol_,
                              [this](int id, const Status& outcome) { settle(id, outcome); });
    const Status status = serve(connection);
    recall();
    if (status.ok()) return {};
    if (connection.protocol_refused() && protocol_ == MqttConnection::Protocol::v5) {
      protocol_ = MqttConnection::Protocol::v3_1_1;
      return {};
    }
    Error warning =
        fail(ErrorCode::io, "{} {}: {}. The video goes on, and so do attempts to connect",
             connection.accepted() ? "cut off from" : "cannot connect to", name(),
             status.error().message);
    const std::lock_guard lock(mutex_);
    if (warned_of_connection_.insert(warning.message).second)
      warnings_.push_back(std::move(warning));
    return {};
  }

  /// Returns when the connection fails, or with no error when the sender closes.
  Status serve(MqttConnection& connection) {
    QTIQNN_TRY(connection.connect());
    const MqttOutbox::Publish publish = [&](const auto& line) { return connection.publish(line); };
    while (true) {
      {
        const std::lock_guard lock(mutex_);
        if (closing_) return {};
        eventfd_t wakes = 0;
        eventfd_read(wake_.get(), &wakes);
        if (connection.accepted()) note(outbox_.launch(publish));
      }
      QTIQNN_TRY(connection.exchange(wake_.get()));
    }
  }

  void settle(int id, const Status& outcome) noexcept {
    const std::lock_guard lock(mutex_);
    outbox_.settle(id, outcome.ok());
    ++receipts_;
    if (outcome.ok()) warned_of_connection_.clear();
    note(outcome);
  }

  void recall() {
    const std::lock_guard lock(mutex_);
    // Only QoS 1 allows a message to come twice.
    outbox_.recall(target_.settings.qos == 1);
    note({});
  }

  // The caller of these holds the mutex.

  /// After a change to the outbox, in which the broker may have refused a line.
  void note(const Status& outcome) noexcept {
    count_losses();
    changed_.notify_all();
    if (outcome.ok() || std::exchange(warned_of_refusal_, true)) return;
    std::ignore = catching_allocation_failure([&]() -> Status {
      warnings_.push_back(
          fail(ErrorCode::io, "{} refuses results: {}", name(), outcome.error().message));
      return {};
    });
  }

  void count_losses() {
    const std::uint64_t losses = outbox_.take_losses();
    if (dropped_ != nullptr) *dropped_ += losses;
  }

  const MqttTarget target_;
  const FileDescriptor wake_;
  MqttConnection::Protocol protocol_ = MqttConnection::Protocol::v5;  // the thread's alone

  std::mutex mutex_;  // guards all below, and is never held while waiting for the network
  std::condition_variable changed_;
  MqttOutbox outbox_;
  std::atomic<std::uint64_t>* dropped_;  // null once the sender is gone
  std::uint64_t receipts_ = 0;
  std::vector<Error> warnings_;
  /// The warnings since a line last got through, which are not repeated.
  std::set<std::string> warned_of_connection_;
  bool warned_of_refusal_ = false;
  bool interrupted_ = false;
  bool closing_ = false;
  bool finished_ = false;
};

class MqttSender final : public LineSender {
 public:
  explicit MqttSender(std::shared_ptr<Publisher> publisher)
      : publisher_(std::move(publisher)), thread_(&Publisher::run, publisher_) {}

  ~MqttSender() override {
    if (publisher_->close()) {
      thread_.join();
    } else {
      // It ends by itself when the resolver or TCP gives up.
      thread_.detach();
    }
  }

  const std::string& name() const override { return publisher_->name(); }

  Status send(std::string line, Pace /*pace*/) override {
    publisher_->send(std::move(line));
    return {};
  }

  Status drain(Pace pace) override {
    publisher_->drain(pace == Pace::live ? patience_when_live : patience_for_all);
    return {};
  }

  void set_interrupted(bool interrupted) override { publisher_->set_interrupted(interrupted); }

  std::vector<Error> take_warnings() override { return publisher_->take_warnings(); }

 private:
  std::shared_ptr<Publisher> publisher_;
  std::thread thread_;
};

}  // namespace

Result<std::unique_ptr<LineSender>> open_mqtt_sender(const MqttUrl& url,
                                                     const MqttSettings& settings,
                                                     std::atomic<std::uint64_t>& dropped) {
  MqttTarget target = QTIQNN_TRY(MqttTarget::of(url, settings));
  FileDescriptor wake(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC));
  if (!wake) return fail(ErrorCode::io, "cannot publish to {}: {}", url.shown, g_strerror(errno));
  return std::unique_ptr<LineSender>(std::make_unique<MqttSender>(
      std::make_shared<Publisher>(std::move(target), std::move(wake), dropped)));
}

}  // namespace qtiqnn
