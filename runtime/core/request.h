#pragma once

#include <qtiqnn/result.h>

#include <memory>
#include <span>
#include <vector>

#include "runtime/core/call.h"
#include "runtime/core/safety/supervision.h"
#include "runtime/core/states.h"

namespace qtiqnn {

/// One execution, from the moment that it is asked for: it keeps the generation and the priority
/// of that moment. The graph outlives it.
class Request {
 public:
  static Result<Request> begin(const detail::GraphState& graph, const CallOptions& options,
                               safety::CallKind kind = safety::CallKind::synchronous);

  const Generation& generation() const { return *generation_; }
  Priority priority() const { return priority_; }
  const Watch& watch() const { return call_.watch(); }

  /// Whether the graph can execute with these tensors.
  Status check(std::span<const Tensor> inputs, std::span<const Tensor> outputs) const;

  /// Says that it waits in a queue from now on.
  void enqueue() { enqueued_ = Watch::Clock::now(); }

  /// Once, with tensors that have passed `check`. The signal and the profile are free afterwards.
  Status run(std::span<const Tensor> inputs, std::span<const Tensor> outputs);

 private:
  Request(const detail::GraphState& graph, Call call) : graph_(graph), call_(std::move(call)) {}

  Status invoke(std::span<const Tensor> inputs, std::span<const Tensor> outputs,
                std::vector<ProfileEvent>* steps) const;
  void report(Watch::Clock::time_point start, std::vector<ProfileEvent> events) const;

  const detail::GraphState& graph_;
  Call call_;
  std::shared_ptr<const Generation> generation_;
  Priority priority_ = Priority::normal;
  ExecutionSettings settings_;
  std::optional<Watch::Clock::time_point> enqueued_;
  /// Only in safety mode.
  std::optional<safety::Supervision> supervision_;
};

/// For messages: "a", "b", with the quotes, or none.
std::string names_of(const std::vector<TensorInfo>& infos);

}  // namespace qtiqnn
