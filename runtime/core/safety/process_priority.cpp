#include "runtime/core/safety/process_priority.h"

#include <atomic>
#include <mutex>

#include "runtime/base/errors.h"

namespace qtiqnn::safety {
namespace {

constexpr int unclaimed = -1;

std::mutex claims_mutex;
int claims = 0;                        // guarded by claims_mutex
std::atomic<int> claimed = unclaimed;  // changed under claims_mutex

void give_up_claim(const void* /*claim*/) {
  const std::lock_guard lock(claims_mutex);
  if (--claims == 0) claimed = unclaimed;
}

std::string_view name_of(Priority priority) {
  switch (priority) {
    case Priority::low:
      return "low";
    case Priority::normal:
      return "normal";
    case Priority::normal_high:
      return "normal-high";
    case Priority::high:
      return "high";
  }
  return "unknown";
}

}  // namespace

Result<std::shared_ptr<const void>> claim_priority(Priority priority) {
  {
    const std::lock_guard lock(claims_mutex);
    QTIQNN_TRY(check_process_priority(priority));
    ++claims;
    claimed = static_cast<int>(priority);
  }
  return std::shared_ptr<const void>(&claims, give_up_claim);
}

Status check_process_priority(Priority priority) {
  const int only = claimed.load(std::memory_order_relaxed);
  if (only == unclaimed || only == static_cast<int>(priority)) return {};
  return fail(ErrorCode::not_permitted,
              "a model in safety mode has the priority {}, so nothing in this process may have {}",
              name_of(Priority{only}), name_of(priority));
}

}  // namespace qtiqnn::safety
