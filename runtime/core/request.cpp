#include "runtime/core/request.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "runtime/core/generations.h"
#include "runtime/core/safety/process_priority.h"

namespace qtiqnn {
namespace {

Status check_tensors(bool are_outputs, const std::vector<TensorInfo>& wanted,
                     std::span<const Tensor> given, const MemoryRegistry& memory) {
  const std::string_view role = are_outputs ? "output" : "input";
  if (given.size() != wanted.size()) {
    return fail(ErrorCode::invalid_argument, "{} {}s were given, but the graph has {}: {}",
                given.size(), role, wanted.size(), names_of(wanted));
  }
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (!given[i]) {
      return fail(ErrorCode::invalid_argument, "{} \"{}\" was not given", role, wanted[i].name);
    }
    const TensorInfo& info = given[i].info();
    if (info.type != wanted[i].type || info.shape != wanted[i].shape) {
      return fail(ErrorCode::invalid_argument, "{} \"{}\" must be {} {}, not {} {}", role,
                  wanted[i].name, to_string(wanted[i].type), to_string(wanted[i].shape),
                  to_string(info.type), to_string(info.shape));
    }
    if (info.quantization && wanted[i].quantization &&
        info.quantization != wanted[i].quantization) {
      return fail(ErrorCode::invalid_argument,
                  "{} \"{}\" is quantised otherwise than the graph now has it; give it the graph's "
                  "quantisation, or none",
                  role, wanted[i].name);
    }
    if (const Status usable = memory.check(given[i], are_outputs); !usable) {
      return about(fmt::format("{} \"{}\"", role, wanted[i].name), usable.error());
    }
  }
  return {};
}

bool overlap(const Tensor& first, const Tensor& second) {
  const std::size_t first_size = first.bytes().size();
  const std::size_t second_size = second.bytes().size();
  if (first_size == 0 || second_size == 0) return false;
  // Each registration has a mapping of its own, so there the buffer tells and the address does not.
  const Registration* a = registration_of(first);
  const Registration* b = registration_of(second);
  if (a != nullptr && b != nullptr) return a->overlaps(*b);
  const std::less<> before;
  return before(first.bytes().data(), second.bytes().data() + second_size) &&
         before(second.bytes().data(), first.bytes().data() + first_size);
}

Status check_outputs_stand_alone(const std::vector<TensorInfo>& infos,
                                 std::span<const Tensor> inputs, std::span<const Tensor> outputs) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const auto overlaps = [&](const Tensor& other) { return overlap(outputs[i], other); };
    if (std::ranges::any_of(inputs, overlaps) || std::ranges::any_of(outputs.first(i), overlaps)) {
      return fail(ErrorCode::invalid_argument,
                  "output \"{}\" shares memory with another tensor of the call", infos[i].name);
    }
  }
  return {};
}

std::size_t scratch_limit(const ExecutionSettings& settings) {
  if (settings.memory_limit == 0) return ScratchPool::no_limit;
  return settings.memory_limit -
         std::min<std::size_t>(settings.weight_bytes, settings.memory_limit);
}

}  // namespace

Result<Request> Request::begin(const detail::GraphState& graph, const CallOptions& options,
                               safety::CallKind kind) {
  const std::optional<SafetyOptions>& safety = graph.context->backend->safety;
  Request request(
      graph, QTIQNN_TRY(safety && !options.deadline ? Call::begin({safety->execution_deadline,
                                                                   options.signal, options.profile})
                                                    : Call::begin(options)));
  if (safety) request.supervision_ = QTIQNN_TRY(safety::Supervision::begin(graph.executions, kind));
  {
    const std::lock_guard lock(graph.context->settings_mutex);
    request.settings_ = graph.context->settings;
  }
  const std::lock_guard lock(graph.mutex);
  request.generation_ = graph.generation;
  request.priority_ = graph.priority.value_or(request.settings_.priority);
  QTIQNN_TRY(safety::check_process_priority(request.priority_));
  if (request.generation_->executable) return request;
  return not_finalized(graph);
}

Status Request::check(std::span<const Tensor> inputs, std::span<const Tensor> outputs) const {
  QTIQNN_TRY(check_tensors(false, generation_->inputs, inputs, graph_.context->memory));
  QTIQNN_TRY(check_tensors(true, generation_->outputs, outputs, graph_.context->memory));
  return check_outputs_stand_alone(generation_->outputs, inputs, outputs);
}

Status Request::run(std::span<const Tensor> inputs, std::span<const Tensor> outputs) {
  const auto start = Watch::Clock::now();
  const Profile* profile = call_.profile();
  const std::optional<ProfilingLevel> recording = graph_.context->recorder.level();
  const bool detailed = recording == ProfilingLevel::detailed ||
                        (profile != nullptr && profile->level == ProfilingLevel::detailed);
  std::vector<ProfileEvent> steps;
  Status status = catching_allocation_failure([&] {
    Status outcome = invoke(inputs, outputs, detailed ? &steps : nullptr);
    if (outcome && supervision_)
      outcome = safety::Supervision::accept(generation_->outputs, outputs, watch());
    if (profile != nullptr || recording) report(start, std::move(steps));
    return outcome;
  });
  call_.end();
  supervision_.reset();
  if (!status) return about(fmt::format("graph \"{}\"", graph_.name), status.error());
  graph_.context->log(
      LogLevel::verbose, "executed graph \"{}\" in {:.3f} ms", graph_.name,
      std::chrono::duration<double, std::milli>(Watch::Clock::now() - start).count());
  return status;
}

Status Request::invoke(std::span<const Tensor> inputs, std::span<const Tensor> outputs,
                       std::vector<ProfileEvent>* steps) const {
  const ContextCore& context = *graph_.context;
  Executable& executable = *generation_->executable;
  QTIQNN_TRY(watch().check());
  if (context.engine->native() != nullptr) {
    // The library has the scratch memory and the cores, and decides who touches the tensors.
    const Turn none(priority_, 0, context.engine->cores());
    return executable.execute(
        {inputs, outputs, nullptr, settings_.performance, watch(), none, steps, priority_});
  }
  const ScratchPool::Loan scratch = QTIQNN_TRY(context.scratch->borrow(
      executable.memory_use().scratch_bytes, scratch_limit(settings_), priority_, watch()));
  const CpuAccess reading(inputs, false);
  const CpuAccess writing(outputs, true);
  const Turn turn(priority_, settings_.performance.threads, context.engine->cores(),
                  {&context.scratch->waiters(), enqueued_ ? &context.queue.waiters() : nullptr});
  return executable.execute(
      {inputs, outputs, scratch.data(), settings_.performance, watch(), turn, steps, priority_});
}

void Request::report(Watch::Clock::time_point start, std::vector<ProfileEvent> events) const {
  const ProfileEvent whole = event_since(start, EventKind::execute, graph_.name);
  for (ProfileEvent& step : events) step.thread = whole.thread;
  events.insert(events.begin(), whole);
  if (enqueued_) {
    events.insert(events.begin(), {EventKind::queue_wait, graph_.name, *enqueued_,
                                   start - *enqueued_, whole.thread});
  }
  graph_.context->recorder.add(events);
  Profile* profile = call_.profile();
  if (profile == nullptr) return;
  if (profile->level != ProfilingLevel::detailed) {
    std::erase_if(events, [](const ProfileEvent& event) { return event.kind == EventKind::step; });
  }
  profile->events = std::move(events);
}

std::string names_of(const std::vector<TensorInfo>& infos) {
  std::vector<std::string_view> names(infos.size());
  std::ranges::transform(infos, names.begin(), &TensorInfo::name);
  return names.empty() ? "none" : fmt::format("\"{}\"", fmt::join(names, "\", \""));
}

}  // namespace qtiqnn
