#include "runtime/cpu/execution.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

#include <algorithm>

#include "runtime/base/errors.h"

namespace qtiqnn::cpu {
namespace {

/// While this lives, the thread takes subnormal numbers for zero. They change no result that
/// matters, and slow some x86 cores down a hundredfold.
class SubnormalsFlushed {
#if defined(__x86_64__)
 public:
  SubnormalsFlushed() { _mm_setcsr(saved_ | flush_to_zero | denormals_are_zero); }
  SubnormalsFlushed(const SubnormalsFlushed&) = delete;
  SubnormalsFlushed& operator=(const SubnormalsFlushed&) = delete;
  ~SubnormalsFlushed() { _mm_setcsr(saved_); }

 private:
  static constexpr unsigned flush_to_zero = 1U << 15;
  static constexpr unsigned denormals_are_zero = 1U << 6;
  unsigned saved_ = _mm_getcsr();
#endif
};

/// The first lanes get the odd tasks, so a step with one task is the caller's.
Range tasks_of_lane(const Step& step, int lanes, int lane) {
  return {divide_up(step.tasks * lane, lanes), divide_up(step.tasks * (lane + 1), lanes)};
}

}  // namespace

Execution::Execution(const Plan& plan, std::byte* weights) : plan_(plan), claimed_(plan.lanes) {
  for (const Buffer& buffer : plan.buffers) {
    buffers_.push_back(buffer.space == Space::weights ? weights + buffer.offset : nullptr);
  }
  std::vector<Index> counts(plan.lanes);
  Index tasks = 0;
  for (const Step& step : plan.steps) {
    last_task_.push_back(tasks += step.tasks);
    for (int lane = 0; lane < plan.lanes; ++lane) {
      first_claim_.push_back(counts[lane]);
      counts[lane] += tasks_of_lane(step, plan.lanes, lane).size();
    }
  }
}

void Execution::bind(const Invocation& invocation) {
  invocation_ = &invocation;
  std::size_t index = 0;
  for (const Tensor& input : invocation.inputs) buffers_[index++] = input.bytes().data();
  for (const Tensor& output : invocation.outputs) buffers_[index++] = output.bytes().data();
  for (; index < buffers_.size(); ++index) {
    const Buffer& buffer = plan_.buffers[index];
    if (buffer.space == Space::arena) buffers_[index] = invocation.scratch + buffer.offset;
  }
  if (invocation.steps == nullptr) return;
  for (const Step& step : plan_.steps) {
    invocation.steps->push_back({.kind = EventKind::step,
                                 .name = step.name,
                                 .kernel = step.kernel,
                                 .multiply_adds = step.multiply_adds});
  }
}

Status Execution::run(ThreadPool& pool, const Invocation& invocation) {
  bind(invocation);
  for (Counter& counter : claimed_) counter.value.store(0, std::memory_order_relaxed);
  finished_.value.store(0, std::memory_order_relaxed);
  failed_.store(false, std::memory_order_relaxed);

  Status status;
  for (next_step_ = 0; status && next_step_ < plan_.steps.size();) {
    status = invocation.watch.check();
    if (status) status = invocation.turn.wait(invocation.watch);
    if (!status) break;
    first_step_ = next_step_;
    halted_.store(false, std::memory_order_relaxed);
    pool.run(*this, std::min(plan_.lanes, invocation.performance.threads),
             invocation.performance.spin);
    if (failed_) status = *error_;
  }
  if (invocation.steps != nullptr) invocation.steps->resize(next_step_);
  return status;
}

void Execution::work(int lane) {
  [[maybe_unused]] const SubnormalsFlushed flushed;
  if (lane > 0) {
    for (std::size_t index = first_step_; index < plan_.steps.size(); ++index) {
      if (halted_.load(std::memory_order_relaxed)) return;
      work_on_step(index, lane);
    }
    return;
  }
  std::vector<ProfileEvent>* events = invocation_->steps;
  do {
    if (events != nullptr) (*events)[next_step_].start = Watch::Clock::now();
    work_on_step(next_step_, 0);
    if (events != nullptr)
      (*events)[next_step_].duration = Watch::Clock::now() - (*events)[next_step_].start;
  } while (++next_step_ < plan_.steps.size() && !must_halt());
  halted_.store(true, std::memory_order_relaxed);
}

bool Execution::must_halt() const {
  return failed_.load(std::memory_order_relaxed) || invocation_->turn.must_yield() ||
         !catching_allocation_failure([&] { return invocation_->watch.check(); });
}

void Execution::work_on_step(std::size_t index, int lane) {
  std::byte* scratch = invocation_->scratch + plan_.arena_bytes + lane * plan_.scratch_bytes;
  const auto is_done = [&] {
    return finished_.value.load(std::memory_order_acquire) >= last_task_[index];
  };
  // A lone task stays with the caller, which has the small tensors before it in its cache.
  const int lanes_to_try = plan_.steps[index].tasks > 1 ? plan_.lanes : 1;
  for (int i = 0; i < lanes_to_try; ++i) {
    if (i > 0 && is_done()) break;
    const Index count = run_tasks_of_lane(index, (lane + i) % plan_.lanes, scratch);
    if (count > 0) finished_.value.fetch_add(count, std::memory_order_release);
  }
  spin_until([&] { return is_done() || halted_.load(std::memory_order_relaxed); });
}

Index Execution::run_tasks_of_lane(std::size_t step_index, int owner, std::byte* scratch) {
  const Step& step = plan_.steps[step_index];
  const Range tasks = tasks_of_lane(step, plan_.lanes, owner);
  const Index first = first_claim_[step_index * plan_.lanes + owner];
  std::atomic<Index>& claimed = claimed_[owner].value;

  Index count = 0;
  for (Index claim = claimed.load(std::memory_order_relaxed); claim < first + tasks.size();) {
    if (!claimed.compare_exchange_weak(claim, claim + 1, std::memory_order_relaxed)) continue;
    const Range units = share(step.units, step.tasks, tasks.begin + claim - first);
    ++claim;
    ++count;
    if (failed_.load(std::memory_order_relaxed)) continue;
    const Status status = catching_allocation_failure(
        [&] { return step.run({.buffers = buffers_.data(), .scratch = scratch, .units = units}); });
    if (!status) fail_with(step, status.error());
  }
  return count;
}

void Execution::fail_with(const Step& step, const Error& error) {
  if (failed_.exchange(true)) return;
  // Nothing may be thrown while the lanes wait for each other.
  try {
    error_ = about(fmt::format("node \"{}\"", step.name), error);
  } catch (const std::bad_alloc&) {
    error_ = Error{ErrorCode::out_of_memory, "out of memory"};
  }
}

}  // namespace qtiqnn::cpu
