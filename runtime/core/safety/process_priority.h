#pragma once

#include <qtiqnn/performance.h>
#include <qtiqnn/result.h>

#include <memory>

// While any context is in safety mode, the whole process has one priority.
namespace qtiqnn::safety {

/// Makes it the process's for as long as the result lives. Fails if that has another.
Result<std::shared_ptr<const void>> claim_priority(Priority priority);

/// Passes if the process has that one, or none. It takes no lock.
Status check_process_priority(Priority priority);

}  // namespace qtiqnn::safety
