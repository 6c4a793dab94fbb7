#include "runtime/qnn/flight.h"

#include <algorithm>
#include <array>

#include "runtime/qnn/profile_steps.h"

namespace qtiqnn::qnn {
namespace {

/// For a library to heed its signal. Most executions that can be stopped then end with the call.
constexpr std::chrono::milliseconds grace{20};

constexpr std::string_view execution_fails = "the backend does not execute it";

bool is_shared(const abi::Tensor& tensor) {
  return tensor.memory == abi::Tensor::Memory::registered;
}

}  // namespace

Status Flight::load(std::span<const Tensor> given, bool is_watched, Side& side) const {
  side.tensors.assign(given.begin(), given.end());
  side.stand_ins.resize(given.size());
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (given[i].bytes().size() > abi::most_tensor_bytes)
      return fail(ErrorCode::unsupported, "\"{}\" is over QNN's limit of 4 GB",
                  given[i].info().name);
    if (!is_watched || registration_of(given[i]) != nullptr) continue;
    if (!side.stand_ins[i]) side.stand_ins[i] = QTIQNN_TRY(Tensor::allocate(given[i].info()));
    side.tensors[i] = side.stand_ins[i];
    if (&side == &inputs_) std::ranges::copy(given[i].bytes(), side.tensors[i].bytes().begin());
  }
  return {};
}

Status Flight::load(const Invocation& invocation) {
  is_watched_ = invocation.watch.may_give_up();
  priority_ = invocation.priority;
  used_ = {};
  epoch_ = -1;
  QTIQNN_TRY(load(invocation.inputs, is_watched_, inputs_));
  QTIQNN_TRY(load(invocation.outputs, is_watched_, outputs_));
  profile_ = OwnedHandle(session_->functions().profile_free);
  if (invocation.steps != nullptr &&
      call(session_->functions().profile_create, session_->backend(),
           static_cast<abi::ProfilingLevel>(ProfilingLevel::detailed), profile_.out()) != 0) {
    *profile_.out() = nullptr;
  }
  const std::lock_guard lock(mutex_);
  outcome_.reset();
  return {};
}

Status Flight::wait(const Invocation& invocation, const Strand& alarms) {
  std::unique_lock lock(mutex_);
  const auto has_ended = [this] { return outcome_.has_value(); };
  if (Status waited = invocation.watch.wait(ended_, lock, has_ended); !waited) {
    // The strand leaves the signal alone from now on.
    is_given_up_ = true;
    if (!is_with_library_ || signal_.get() == nullptr) return waited;
    alarms.post([self = shared_from_this()] {
      call(self->session_->functions().signal_trigger, self->signal_.get());
    });
    ended_.wait_for(lock, grace, has_ended);
    return waited;
  }
  Status outcome = outcome_.value();
  lock.unlock();

  for (std::size_t i = 0; outcome && i < outputs_.tensors.size(); ++i) {
    const std::span<std::byte> wanted = invocation.outputs[i].bytes();
    const std::span<std::byte> written = outputs_.tensors[i].bytes();
    if (written.data() != wanted.data()) std::ranges::copy(written, wanted.begin());
  }
  if (outcome && profile_.get() != nullptr) {
    for (ProfileEvent& step : steps_in(session_->functions(), profile_.get(), start_))
      invocation.steps->push_back(std::move(step));
  }
  inputs_.tensors.clear();
  outputs_.tensors.clear();
  return outcome;
}

Result<bool> Flight::wait_until(Watch::Clock::time_point end, const Watch& watch) const {
  constexpr std::chrono::milliseconds between_looks{1};
  std::unique_lock lock(mutex_);
  while (!outcome_ && Watch::Clock::now() < end) {
    QTIQNN_TRY(watch.check());
    ended_.wait_for(lock, between_looks);
  }
  return outcome_.has_value();
}

Ability Flight::suspect(const Error& error) const {
  const bool is_of_memory =
      error.native_code >= static_cast<int>(abi::Code::memory_invalid_argument) &&
      error.native_code < static_cast<int>(abi::Code::signal_in_use);
  if (is_of_memory) return used_.registered_memory ? &Abilities::registered_memory : nullptr;
  if (!has_code(error, abi::Code::not_supported)) return nullptr;
  for (const Ability ability :
       {&Abilities::async, &Abilities::signals, &Abilities::registered_memory}) {
    if (used_.*ability) return ability;
  }
  return nullptr;
}

bool Flight::is_with_library() const {
  const std::lock_guard lock(mutex_);
  return is_with_library_;
}

void Flight::wait_for_library() const {
  std::unique_lock lock(mutex_);
  ended_.wait(lock, [this] { return !is_with_library_; });
}

void Flight::end(Status outcome) {
  const std::lock_guard lock(mutex_);
  outcome_ = std::move(outcome);
  is_with_library_ = false;
  ended_.notify_all();
}

/// Gives whether any is registered with the backend.
Result<bool> Flight::bind(const std::vector<DescribedTensor>& wanted, MemoryHandles* memory,
                          Side& side) const {
  side.native.clear();
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    abi::Tensor& native = side.native.emplace_back(wanted[i].native());
    const Registration* registration = registration_of(side.tensors[i]);
    const abi::Handle handle = memory != nullptr && registration != nullptr
                                   ? QTIQNN_TRY(memory->handle_for(*registration, native))
                                   : nullptr;
    if (handle != nullptr) {
      native.memory = abi::Tensor::Memory::registered;
      native.registered = handle;
    } else {
      const std::span<std::byte> bytes = side.tensors[i].bytes();
      native.raw = {bytes.data(), static_cast<std::uint32_t>(bytes.size())};
    }
  }
  return std::ranges::any_of(side.native, is_shared);
}

// Between executions the CPU has the tensors. Those that the device is to use are given up to it,
// and the others are the CPU's still, as the library copies them.
void Flight::hand_over() const {
  for (const Side* side : {&inputs_, &outputs_}) {
    for (std::size_t i = 0; i < side->tensors.size(); ++i) {
      const Registration* memory = registration_of(side->tensors[i]);
      if (memory == nullptr) continue;
      is_shared(side->native[i]) ? memory->end_access(memory->is_writable())
                                 : memory->begin_access(side == &outputs_);
    }
  }
}

void Flight::take_back() const {
  for (const Side* side : {&inputs_, &outputs_}) {
    for (std::size_t i = 0; i < side->tensors.size(); ++i) {
      const Registration* memory = registration_of(side->tensors[i]);
      if (memory == nullptr) continue;
      if (!is_shared(side->native[i])) {
        memory->end_access(side == &outputs_);
      } else if (side == &outputs_) {
        memory->begin_access(true);
      }
    }
  }
}

bool Flight::arm(Abilities& abilities, int epoch) {
  const abi::Functions& functions = session_->functions();
  std::unique_lock lock(mutex_);
  is_with_library_ = true;
  if (is_given_up_ || !is_watched_ || !abilities.signals || signal_epoch_ == epoch)
    return !is_given_up_;
  lock.unlock();
  OwnedHandle signal(functions.signal_free);
  const abi::SignalConfig abort;
  std::array<const abi::SignalConfig*, 2> configs{&abort, nullptr};
  if (call(functions.signal_create, session_->backend(), configs.data(), signal.out()) != 0) {
    *signal.out() = nullptr;
    abilities.signals = false;
  }
  lock.lock();
  if (is_given_up_) return false;
  std::swap(signal_, signal);
  signal_epoch_ = epoch;
  return true;
}

void Flight::notify(void* flight, abi::Outcome outcome) {
  Flight& self = *static_cast<Flight*>(flight);
  self.take_back();
  self.end(catching_allocation_failure(
      [&] { return Listener(&self.session_->log()).check(outcome.status, execution_fails); }));
}

std::optional<Status> Flight::execute(abi::Handle graph) {
  const abi::Functions& functions = session_->functions();
  const auto& inputs = inputs_.native;
  auto& outputs = outputs_.native;
  const abi::Handle signal = used_.signals ? signal_.get() : nullptr;
  const bool is_async = used_.async;
  Listener listener(&session_->log());
  hand_over();
  start_ = Watch::Clock::now();
  const abi::Status status =
      is_async ? call(functions.graph_execute_async, graph, inputs.data(), inputs.size(),
                      outputs.data(), outputs.size(), profile_.get(), signal, notify, this)
               : call(functions.graph_execute, graph, inputs.data(), inputs.size(), outputs.data(),
                      outputs.size(), profile_.get(), signal);
  if (is_async && status == 0) return std::nullopt;
  take_back();
  return listener.check(status, execution_fails);
}

void Flight::launch(const NativeGraph& graph, MemoryHandles& memory, Abilities& abilities,
                    int epoch) {
  bool is_airborne = false;
  epoch_ = epoch;
  Status outcome = catching_allocation_failure([&]() -> Status {
    if (!arm(abilities, epoch)) return Error{ErrorCode::aborted};
    MemoryHandles* handles = abilities.registered_memory ? &memory : nullptr;
    const bool shares_inputs = QTIQNN_TRY(bind(graph.inputs, handles, inputs_));
    const bool shares_outputs = QTIQNN_TRY(bind(graph.outputs, handles, outputs_));
    used_ = {abilities.async, is_watched_ && abilities.signals, shares_inputs || shares_outputs};
    const std::optional<Status> done = execute(graph.handle);
    is_airborne = !done;
    return done.value_or(Status());
  });
  if (!is_airborne) end(std::move(outcome));
}

}  // namespace qtiqnn::qnn
