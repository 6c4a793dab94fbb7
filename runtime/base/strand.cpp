#include "runtime/base/strand.h"

#include <pthread.h>

#include <deque>
#include <optional>
#include <system_error>
#include <thread>
#include <utility>

#include "runtime/base/errors.h"

namespace qtiqnn {

struct Strand::Queue {
  void work() {
    pthread_setname_np(pthread_self(), "qtiqnn-strand");
    std::unique_lock lock(mutex);
    while (true) {
      changed.wait(lock, [this] { return is_closed || !tasks.empty(); });
      if (tasks.empty()) break;
      std::function<void()> task = std::move(tasks.front());
      tasks.pop_front();
      lock.unlock();
      static_cast<void>(catching_allocation_failure([&] { return task(), Status(); }));
      task = nullptr;
      lock.lock();
    }
    has_ended = true;
    changed.notify_all();
  }

  void close(std::chrono::seconds patience) {
    std::unique_lock lock(mutex);
    is_closed = true;
    changed.notify_all();
    const bool is_done = thread.get_id() != std::this_thread::get_id() &&
                         changed.wait_for(lock, patience, [this] { return has_ended; });
    lock.unlock();
    is_done ? thread.join() : thread.detach();
  }

  std::thread thread;
  std::mutex mutex;
  std::condition_variable changed;
  // The rest is guarded by mutex.
  std::deque<std::function<void()>> tasks;
  bool is_closed = false;
  bool has_ended = false;
};

Result<Strand> Strand::start() {
  const auto queue = std::make_shared<Queue>();
  try {
    queue->thread = std::thread([queue] { queue->work(); });
  } catch (const std::system_error& error) {
    return fail(ErrorCode::out_of_memory, "cannot start a thread: {}", error.what());
  }
  Strand strand;
  strand.queue_ = queue;
  return strand;
}

Strand::~Strand() {
  constexpr std::chrono::seconds patience{5};
  if (queue_) queue_->close(patience);
}

void Strand::abandon() {
  std::exchange(queue_, nullptr)->close({});
}

void Strand::post(std::function<void()> task) const {
  const std::lock_guard lock(queue_->mutex);
  queue_->tasks.push_back(std::move(task));
  queue_->changed.notify_all();
}

Status Strand::run(std::function<Status()> task, const Watch& watch) const {
  struct Errand {
    std::mutex mutex;
    std::condition_variable done;
    std::optional<Status> outcome;  // guarded by mutex
  };
  const auto errand = std::make_shared<Errand>();
  post([wanted = std::weak_ptr(errand), task = std::move(task)] {
    const std::shared_ptr<Errand> its = wanted.lock();
    if (!its) return;
    Status outcome = catching_allocation_failure(task);
    const std::lock_guard lock(its->mutex);
    its->outcome = std::move(outcome);
    its->done.notify_all();
  });
  std::unique_lock lock(errand->mutex);
  QTIQNN_TRY(watch.wait(errand->done, lock, [&] { return errand->outcome.has_value(); }));
  return *errand->outcome;
}

}  // namespace qtiqnn
