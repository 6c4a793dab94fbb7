#pragma once

#include <qtiqnn/result.h>

#include <functional>
#include <memory>

#include "runtime/base/watch.h"

namespace qtiqnn {

/// One thread that makes calls into a library, in order. Such a call cannot be stopped and may
/// never return, but whoever waits for it from another thread can give up. So a task must own all
/// that it uses. It is thread-safe.
class Strand {
 public:
  static Result<Strand> start();
  Strand(Strand&&) noexcept = default;
  Strand& operator=(Strand&&) = delete;
  /// Waits some seconds for the tasks, and then leaves the thread to itself.
  ~Strand();

  /// Leaves the thread to itself now. Nothing but the destructor may follow.
  void abandon();

  void post(std::function<void()> task) const;
  /// A task that has not begun when the watch gives up is never run.
  Status run(std::function<Status()> task, const Watch& watch) const;

 private:
  struct Queue;
  Strand() = default;

  std::shared_ptr<Queue> queue_;
};

}  // namespace qtiqnn
