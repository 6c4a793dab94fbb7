#pragma once

#include <fmt/format.h>
#include <qtiqnn/backend.h>

#include <atomic>
#include <utility>

#include "runtime/base/errors.h"

namespace qtiqnn {

/// A backend's log. It is thread-safe.
class Log {
 public:
  Log(LogCallback callback, LogLevel level) : callback_(std::move(callback)), level_(level) {}

  LogLevel level() const { return callback_ ? level_.load() : LogLevel::error; }
  void set_level(LogLevel level) { level_ = level; }

  /// Formats nothing unless the level is wanted. With no memory for it, the line is lost.
  template <typename... Args>
  void operator()(LogLevel level, fmt::format_string<Args...> format, Args&&... args) const {
    if (callback_ && level <= level_.load(std::memory_order_relaxed)) {
      static_cast<void>(catching_allocation_failure([&] {
        callback_(level, fmt::format(format, std::forward<Args>(args)...));
        return Status();
      }));
    }
  }

  /// Runs the body of a public call, which returns a `Result`, and logs its failure.
  template <typename Work>
  auto guard(Work&& work) const -> decltype(work()) {
    auto result = catching_allocation_failure(std::forward<Work>(work));
    if (!result.ok()) (*this)(LogLevel::error, "{}", result.error().message);
    return result;
  }

 private:
  const LogCallback callback_;
  std::atomic<LogLevel> level_;
};

}  // namespace qtiqnn
