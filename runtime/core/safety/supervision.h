#pragma once

#include <qtiqnn/result.h>
#include <qtiqnn/tensor.h>

#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include "runtime/base/watch.h"

namespace qtiqnn::safety {

/// The numbers are what each adds to a graph's count of executions.
enum class CallKind { synchronous = 1, asynchronous = -1 };

/// What safety mode adds to one execution, from the moment that it is asked for.
class Supervision {
 public:
  /// `executions` is the graph's, and outlives this. Fails while it has any of the other kind.
  static Result<Supervision> begin(std::atomic<int>& executions, CallKind kind);

  /// For an execution that has succeeded. Fails if it is late, or has given NaN or an infinity.
  static Status accept(const std::vector<TensorInfo>& infos, std::span<const Tensor> outputs,
                       const Watch& watch);

 private:
  struct Leave {
    void operator()(std::atomic<int>* executions) const { *executions -= step; }
    int step;
  };

  Supervision(std::atomic<int>& executions, int step) : executions_(&executions, Leave{step}) {}

  std::unique_ptr<std::atomic<int>, Leave> executions_;
};

/// Fails for the first of them that holds NaN or an infinity.
Status check_finite(const std::vector<TensorInfo>& infos, std::span<const Tensor> outputs);

}  // namespace qtiqnn::safety
