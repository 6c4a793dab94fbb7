#pragma once

#include <qtiqnn/graph.h>
#include <qtiqnn/result.h>
#include <qtiqnn/tensor.h>

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

// Safety mode, which docs/safety.md describes. Nothing here is certified.
namespace qtiqnn {

/// A call that has a deadline of its own keeps it.
struct SafetyOptions {
  /// For opening the backend, and for each load with its known-answer test.
  std::chrono::nanoseconds load_deadline = std::chrono::seconds(30);
  std::chrono::nanoseconds execution_deadline = std::chrono::seconds(1);
};

/// How to make the known-answer tests that safety mode runs as it loads a binary.
struct KnownAnswerOptions {
  /// Gives the inputs of each graph's test, in the graph's order.
  std::function<Result<std::vector<Tensor>>(const Graph& graph)> inputs;
  /// How far an element may lie from its answer, as a part of that output's largest magnitude. The
  /// default is 0.001.
  std::optional<double> tolerance;
};

}  // namespace qtiqnn
