#include "gst/inference/dispatcher.h"

#include <pthread.h>

#include <algorithm>
#include <utility>

#include "runtime/base/errors.h"
#include "vision/batch_slots.h"

namespace qtiqnn {
namespace {

struct Interest {
  Interest() = default;
  Interest(const Interest&) = delete;
  Interest& operator=(const Interest&) = delete;
  ~Interest() { signal.trigger(); }

  Signal signal;
};

/// A batch runs for as long as any of its jobs can use the result.
std::optional<std::chrono::nanoseconds> latest_deadline(
    const std::vector<std::shared_ptr<Job>>& jobs) {
  std::chrono::milliseconds latest{};
  for (const auto& job : jobs) {
    if (!job->deadline) return std::nullopt;
    latest = std::max(latest, *job->deadline);
  }
  return latest;
}

}  // namespace

struct Dispatcher::Batch {
  std::shared_ptr<Client> owner;
  PooledTensors pooled_inputs;
  std::vector<Tensor> inputs;
  PooledTensors outputs;
  std::vector<std::shared_ptr<Job>> jobs;
  /// How many of the jobs' pictures are still being written.
  int filling = 0;
  /// From then on it need not be full to run.
  Clock::time_point due = Clock::time_point::max();
  std::weak_ptr<const Interest> interest;
  std::optional<Signal> signal;

  Status status;
  Clock::duration time{};
  std::vector<ProfileEvent> events;
};

Dispatcher::Dispatcher(const Context& context, Graph graph, std::size_t batch_size,
                       TensorPool::Memory memory)
    : graph_(std::move(graph)),
      batch_size_(batch_size),
      inputs_(context, graph_.inputs(), memory),
      outputs_(context, graph_.outputs(), memory) {
  try {
    for (int count = context.options().async_workers; count > 0; --count)
      workers_.emplace_back(&Dispatcher::work, this);
  } catch (...) {
    stop();
    throw;
  }
}

Dispatcher::~Dispatcher() {
  stop();
}

void Dispatcher::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

bool Dispatcher::has_room(const Batch& batch) const {
  return batch.jobs.size() < batch_size_;
}

Result<Dispatcher::Batches::iterator> Dispatcher::batch_with_room(
    const std::shared_ptr<Client>& client) {
  if (waiting_.empty() || !has_room(waiting_.back())) {
    const PooledTensors inputs = QTIQNN_TRY(inputs_.acquire());
    const PooledTensors outputs = QTIQNN_TRY(outputs_.acquire());
    waiting_.push_back({client, inputs, *inputs, outputs});
  }
  return std::prev(waiting_.end());
}

Result<Ticket> Dispatcher::submit(const std::shared_ptr<Client>& client,
                                  const std::shared_ptr<Job>& job, const Fill& fill) {
  std::unique_lock lock(mutex_);
  const std::uint64_t registrations = inputs_.registrations() + outputs_.registrations();
  Batch& batch = *QTIQNN_TRY(batch_with_room(client));
  std::shared_ptr<const Interest> interest = batch.interest.lock();
  if (!interest) batch.interest = interest = std::make_shared<Interest>();
  batch.signal = interest->signal;
  Ticket ticket{job, batch.outputs, batch.jobs.size(),
                inputs_.registrations() + outputs_.registrations() - registrations,
                std::move(interest)};
  batch.jobs.push_back(job);
  ++batch.filling;

  lock.unlock();
  const Status filled =
      catching_allocation_failure([&] { return fill(batch.inputs, ticket.slot); });
  lock.lock();
  --batch.filling;
  batch.due = std::min(batch.due, Clock::now() + job->patience);
  lock.unlock();
  changed_.notify_all();
  QTIQNN_TRY(filled);
  return ticket;
}

void Dispatcher::hurry(const WaitingRoom& room) {
  const std::lock_guard lock(mutex_);
  const auto waits_there = [&](const auto& job) { return job->room.get() == &room; };
  if (waiting_.empty() || std::ranges::none_of(waiting_.back().jobs, waits_there)) return;
  waiting_.back().due = Clock::now();
  changed_.notify_all();
}

Dispatcher::Batches::iterator Dispatcher::next_in_turn() {
  auto next = waiting_.end();
  for (auto batch = waiting_.begin(); batch != waiting_.end(); ++batch) {
    const Client& owner = *batch->owner;
    if (batch->filling > 0 || (has_room(*batch) && Clock::now() < batch->due)) continue;
    if (!owner.feedback.empty() && owner.running > 0) continue;
    if (next == waiting_.end() || owner.last_turn < next->owner->last_turn) next = batch;
  }
  return next;
}

void Dispatcher::run(Batch& batch) const {
  for (const Tensor& input : batch.inputs) {
    if (!has_room(batch) || !is_batched(input.info(), batch_size_)) continue;
    std::ranges::fill(input.bytes().subspan(input.bytes().size() / batch_size_ * batch.jobs.size()),
                      std::byte{});
  }
  std::optional<ProfilingLevel> level;
  for (const auto& job : batch.jobs) level = std::max(level, job->profiling);
  Profile profile{level.value_or(ProfilingLevel::basic)};
  const auto start = Clock::now();
  batch.status =
      graph_.execute(batch.inputs, *batch.outputs,
                     {latest_deadline(batch.jobs), batch.signal, level ? &profile : nullptr});
  batch.time = Clock::now() - start;
  batch.events = std::move(profile.events);
}

void Dispatcher::work() {
  pthread_setname_np(pthread_self(), "qtiqnn:infer");
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    const auto now = Clock::now();
    const auto next = next_in_turn();
    if (next == waiting_.end()) {
      const Batch* newest = waiting_.empty() ? nullptr : &waiting_.back();
      if (newest != nullptr && newest->filling == 0 && has_room(*newest) && newest->due > now) {
        changed_.wait_until(lock, Clock::time_point(newest->due));
      } else {
        changed_.wait(lock);
      }
      continue;
    }
    Batch batch = std::move(*next);
    waiting_.erase(next);
    Client& owner = *batch.owner;
    owner.last_turn = ++turns_;
    ++owner.running;
    for (const auto [input, output] : owner.feedback) {
      if (owner.previous_outputs) batch.inputs[input] = (*owner.previous_outputs)[output];
    }

    lock.unlock();
    run(batch);
    lock.lock();
    --owner.running;
    if (batch.status && !owner.feedback.empty()) owner.previous_outputs = batch.outputs;
    lock.unlock();
    finish(std::move(batch));
    lock.lock();
  }
}

void Dispatcher::finish(Batch batch) {
  // They go back first, so that whoever hears of the outcome finds them in their pools.
  batch.pooled_inputs.reset();
  batch.outputs.reset();
  for (const auto& job : batch.jobs) {
    Job::Outcome outcome{
        {}, Clock::now(), batch.time / std::ssize(batch.jobs), job == batch.jobs.front()};
    outcome.status = catching_allocation_failure([&] {
      if (job->profiling) outcome.events = batch.events;
      return batch.status;
    });
    // A backend may be unable to stop, and none stops within its last step.
    if (batch.status && job->deadline && batch.time > *job->deadline)
      outcome.status = Error{ErrorCode::timed_out, "not done by its deadline"};
    {
      const std::lock_guard lock(job->room->mutex);
      job->outcome = std::move(outcome);
    }
    job->room->changed.notify_all();
  }
}

}  // namespace qtiqnn
