#include "gst/json/file_sender.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "gst/json/line_file.h"
#include "runtime/base/errors.h"

namespace qtiqnn {
namespace {

using Pace = LineSender::Pace;

// How long a reader may hold up the end of a live stream, and a pipeline that is told to stop.
constexpr std::chrono::milliseconds patience_for_reader{1000};

/// Guarded by the channel's mutex. The counts leave out a line that is being written.
struct Account {
  std::atomic<std::uint64_t>& dropped;
  std::size_t lines = 0;
  std::size_t bytes = 0;
  bool interrupted = false;

  bool full() const { return fills_a_queue(lines, bytes); }
};

/// A file, and the thread that writes to it.
class Channel {
 public:
  /// The channel that the process has for the file, or a new one.
  static std::shared_ptr<Channel> of(std::unique_ptr<LineFile> file, bool append) {
    static std::mutex mutex;
    static std::map<LineFile::Identity, std::weak_ptr<Channel>> channels;
    const std::lock_guard lock(mutex);
    std::erase_if(channels, [](const auto& entry) { return entry.second.expired(); });
    std::weak_ptr<Channel>& known = channels[file->identity()];
    std::shared_ptr<Channel> channel = known.lock();
    if (!channel || channel->failed()) {
      // What the senders of a failed channel wrote is kept.
      append = append || channel != nullptr;
      known = channel = std::make_shared<Channel>(std::move(file));
    }
    if (append) channel->keep_content_ = true;
    return channel;
  }

  explicit Channel(std::unique_ptr<LineFile> file)
      : file_(std::move(file)), thread_([this] { write_lines(); }) {}

  ~Channel() {
    {
      const std::lock_guard lock(mutex_);
      closing_ = true;
    }
    changed_.notify_all();
    thread_.join();
  }

  const std::string& name() const { return file_->name(); }

  Status send(Account& account, std::string text, Pace pace) {
    std::unique_lock lock(mutex_);
    if (pace == Pace::on_demand) {
      changed_.wait(lock, [&] { return !account.full() || account.interrupted || failure_; });
    } else if (account.full()) {
      take(std::ranges::find(queue_, &account, &Line::account));
      ++account.dropped;
    }
    if (failure_) return *failure_;
    const std::size_t size = text.size();
    queue_.push_back({std::move(text), &account});
    ++account.lines;
    account.bytes += size;
    changed_.notify_all();
    return {};
  }

  Status drain(Account& account, Pace pace) {
    std::unique_lock lock(mutex_);
    const auto over = [&] {
      return (account.lines == 0 && writing_for_ != &account) || account.interrupted || failure_;
    };
    if (pace == Pace::on_demand || !file_->has_reader()) {
      changed_.wait(lock, over);
    } else if (!changed_.wait_for(lock, patience_for_reader, over)) {
      give_up(account);
    }
    return failure_ ? Status(*failure_) : Status();
  }

  void set_interrupted(Account& account, bool interrupted) {
    const std::lock_guard lock(mutex_);
    account.interrupted = interrupted;
    changed_.notify_all();
  }

  void leave(Account& account) {
    const std::lock_guard lock(mutex_);
    give_up(account);
  }

 private:
  struct Line {
    std::string text;
    Account* account;
  };

  bool failed() {
    const std::lock_guard lock(mutex_);
    return failure_.has_value();
  }

  Line take(const std::deque<Line>::iterator& position) {
    Line line = std::move(*position);
    queue_.erase(position);
    --line.account->lines;
    line.account->bytes -= line.text.size();
    return line;
  }

  void give_up(Account& account) {
    account.dropped += std::erase_if(queue_, [&](auto& line) { return line.account == &account; });
    account.lines = 0;
    account.bytes = 0;
    if (writing_for_ != &account) return;
    // The thread goes on with this line, or the next one would be joined to a part of it.
    ++account.dropped;
    writing_for_ = nullptr;
  }

  void write_lines() {
    prepare_sending_thread();
    std::unique_lock lock(mutex_);
    while (!failure_) {
      changed_.wait(lock, [&] { return !queue_.empty() || closing_; });
      if (closing_) return;
      const Line line = take(queue_.begin());
      writing_for_ = line.account;
      changed_.notify_all();

      lock.unlock();
      const Status status = catching_allocation_failure([&] { return write(line.text); });
      lock.lock();

      if (status.ok()) {
        writing_for_ = nullptr;
      } else {
        failure_ = status.error();
      }
      changed_.notify_all();
    }
  }

  Status write(const std::string& text) {
    if (!keep_content_.exchange(true)) QTIQNN_TRY(file_->discard_content());
    return file_->write(text, closing_);
  }

  const std::unique_ptr<LineFile> file_;
  std::atomic<bool> keep_content_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Line> queue_;                // guarded by mutex_
  const Account* writing_for_ = nullptr;  // guarded by mutex_
  std::optional<Error> failure_;          // guarded by mutex_
  std::atomic<bool> closing_ = false;     // set under mutex_

  std::thread thread_;  // last, since it starts at once
};

class FileSender final : public LineSender {
 public:
  FileSender(std::shared_ptr<Channel> channel, std::atomic<std::uint64_t>& dropped)
      : channel_(std::move(channel)), account_{dropped} {}

  ~FileSender() override { channel_->leave(account_); }

  const std::string& name() const override { return channel_->name(); }

  Status send(std::string line, Pace pace) override {
    return channel_->send(account_, std::move(line) + '\n', pace);
  }

  Status drain(Pace pace) override { return channel_->drain(account_, pace); }

  void set_interrupted(bool interrupted) override {
    channel_->set_interrupted(account_, interrupted);
  }

 private:
  std::shared_ptr<Channel> channel_;
  Account account_;
};

}  // namespace

Result<std::unique_ptr<LineSender>> open_file_sender(const std::string& location, bool append,
                                                     std::atomic<std::uint64_t>& dropped) {
  std::unique_ptr<LineFile> file = QTIQNN_TRY(LineFile::open(location));
  return std::unique_ptr<LineSender>(
      std::make_unique<FileSender>(Channel::of(std::move(file), append), dropped));
}

}  // namespace qtiqnn
