#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <span>
#include <thread>

#include "tests/provider/faults/details.h"
#include "tests/provider/faults/slots.h"

namespace qtiqnn::faults {
namespace {

using Clock = std::chrono::steady_clock;

/// What the rules have in store for one execution, from its start to its end.
class Fate {
 public:
  Fate(Handle graph, Handle signal) : graph_(graph), signal_(signal) {}

  abi::Status begin() {
    const std::lock_guard lock(state_.mutex);
    if (WatchedSignal* watched = watched_signal()) {
      if (std::exchange(watched->is_held, true)) return abi::status_of(Code::graph_signal_in_use);
      watched->is_triggered = false;
      if (watched->timeout) timeout_ = Clock::now() + *watched->timeout;
    }
    hang_ = state_.striking("hang");
    restart_ = state_.striking("restart");
    releases_ = state_.releases;
    return 0;
  }

  bool hangs() const { return hang_.has_value(); }

  /// Hangs and restarts, if it is to. Gives what the execution then fails with, or 0.
  abi::Status suffer() {
    std::unique_lock lock(state_.mutex);
    const Code interruption = hang_ ? hang(lock) : Code::ok;
    if (restart_) state_.restart(restart_->has("fatal"));
    const Code stale = state_.staleness_of(graph_);
    return abi::status_of(stale != Code::ok ? stale : interruption);
  }

  void end() {
    const std::lock_guard lock(state_.mutex);
    if (WatchedSignal* watched = watched_signal()) watched->is_held = false;
  }

 private:
  WatchedSignal* watched_signal() const {
    const auto found = state_.signals.find(signal_);
    return found != state_.signals.end() ? &found->second : nullptr;
  }

  Code hang(std::unique_lock<std::mutex>& lock) {
    constexpr std::uint64_t a_day = 86'400'000;
    const bool hears = !hang_->has("deaf");
    const auto end = Clock::now() + std::chrono::milliseconds(hang_->number("ms", a_day));
    const bool times_out = hears && timeout_ && *timeout_ < end;
    const auto is_aborted = [&] {
      return hears && watched_signal() != nullptr && watched_signal()->is_triggered;
    };
    ++state_.hanging;
    if (WatchedSignal* watched = watched_signal()) watched->is_hung = true;
    state_.changed.notify_all();
    const bool was_woken = state_.changed.wait_until(lock, times_out ? *timeout_ : end, [&] {
      return state_.releases != releases_ || is_aborted();
    });
    --state_.hanging;
    if (WatchedSignal* watched = watched_signal()) watched->is_hung = false;
    state_.changed.notify_all();
    if (is_aborted()) return Code::graph_aborted;
    return !was_woken && times_out ? Code::graph_timed_out : Code::ok;
  }

  Layer& state_ = layer();
  Handle graph_;
  Handle signal_;
  std::optional<Clock::time_point> timeout_;
  std::optional<FaultRule> hang_;
  std::optional<FaultRule> restart_;
  std::uint64_t releases_ = 0;
};

Call execution_call(const char* function, Handle graph, std::span<const abi::Tensor> inputs,
                    std::span<const abi::Tensor> outputs, Handle signal) {
  Call call{.function = function, .handles = {graph}};
  for (const std::span<const abi::Tensor> tensors : {inputs, outputs}) {
    for (const abi::Tensor& tensor : tensors) {
      if (tensor.memory == abi::Tensor::Memory::registered)
        call.handles.push_back(tensor.registered);
    }
  }
  const std::size_t registered = call.handles.size() - 1;
  call.details =
      fmt::format(" registered={} raw={} signal={}", registered,
                  inputs.size() + outputs.size() - registered, signal != nullptr ? 1 : 0);
  return call;
}

/// It makes a first float four times too large or too small.
void garble_if_due(std::span<abi::Tensor> outputs) {
  const std::lock_guard lock(layer().mutex);
  if (!layer().striking("garble")) return;
  for (const abi::Tensor& output : outputs) {
    if (output.memory != abi::Tensor::Memory::registered && output.raw.size >= sizeof(float))
      static_cast<std::byte*>(output.raw.data)[3] ^= std::byte{1};
  }
}

abi::Status execute(Handle graph, const abi::Tensor* inputs, std::uint32_t input_count,
                    abi::Tensor* outputs, std::uint32_t output_count, Handle profile,
                    Handle signal) {
  return pass(execution_call("graph_execute", graph, {inputs, input_count}, {outputs, output_count},
                             signal),
              [&] {
                Fate fate(graph, signal);
                if (const abi::Status busy = fate.begin()) return busy;
                abi::Status status = fate.suffer();
                if (status == 0)
                  status = real().graph_execute(graph, inputs, input_count, outputs, output_count,
                                                profile, signal);
                if (status == 0) garble_if_due({outputs, output_count});
                fate.end();
                return status;
              });
}

struct Notification {
  Fate fate;
  Handle context;
  abi::Notify notify;
  void* argument;

  void deliver(abi::Status outcome) {
    const abi::Status suffered = fate.suffer();
    fate.end();
    const abi::Status status = pass({"notify"}, [&] { return suffered != 0 ? suffered : outcome; });
    if (notify != nullptr) notify(argument, {status});
  }
};

/// Whether this thread is one that a notification hangs on.
thread_local bool is_notifying = false;

void on_provider_done(void* argument, abi::Outcome outcome) {
  const std::shared_ptr<Notification> notification(static_cast<Notification*>(argument));
  if (!notification->fate.hangs()) return notification->deliver(outcome.status);
  // On a thread of its own, so that the provider's can go on to the next request.
  const std::lock_guard lock(layer().mutex);
  std::thread([notification, outcome, entry = layer().awaited.insert(notification->context)] {
    is_notifying = true;
    notification->deliver(outcome.status);
    const std::lock_guard inner(layer().mutex);
    layer().awaited.erase(entry);
    layer().changed.notify_all();
  }).detach();
}

Handle context_of(Handle graph) {
  const std::lock_guard lock(layer().mutex);
  const auto found = layer().objects.find(graph);
  return found != layer().objects.end() ? found->second.context : nullptr;
}

abi::Status execute_async(Handle graph, const abi::Tensor* inputs, std::uint32_t input_count,
                          abi::Tensor* outputs, std::uint32_t output_count, Handle profile,
                          Handle signal, abi::Notify notify, void* argument) {
  return pass(execution_call("graph_execute_async", graph, {inputs, input_count},
                             {outputs, output_count}, signal),
              [&] {
                if (const abi::Status refused = refusal("async")) return refused;
                Fate fate(graph, signal);
                if (const abi::Status busy = fate.begin()) return busy;
                auto* notification = new Notification{fate, context_of(graph), notify, argument};
                const abi::Status status =
                    real().graph_execute_async(graph, inputs, input_count, outputs, output_count,
                                               profile, signal, on_provider_done, notification);
                if (status == 0) return status;
                fate.end();
                delete notification;
                return status;
              });
}

abi::Status free_context(Handle context, Handle profile) {
  return pass({.function = "context_free", .kind = "context"}, [&] {
    const abi::Status status = real().context_free(context, profile);
    if (status != 0) return status;
    {
      std::unique_lock lock(layer().mutex);
      layer().changed.wait(lock,
                           [&] { return is_notifying || !layer().awaited.contains(context); });
    }
    forget(context);
    return status;
  });
}

void watch_signal(Handle signal, const abi::SignalConfig** configs) {
  WatchedSignal watched{.can_abort = false};
  for (; configs != nullptr && *configs != nullptr; ++configs) {
    if ((*configs)->option == abi::SignalConfig::Option::abort) {
      watched.can_abort = true;
    } else {
      watched.timeout =
          std::chrono::microseconds(std::min<std::uint64_t>((*configs)->timeout_us, 1ULL << 48));
    }
  }
  watched.can_abort = watched.can_abort || !watched.timeout;
  const std::lock_guard lock(layer().mutex);
  layer().signals[signal] = watched;
}

bool is_held(Handle signal) {
  const std::lock_guard lock(layer().mutex);
  return layer().signals.contains(signal) && layer().signals.at(signal).is_held;
}

abi::Status create_signal(Handle backend, const abi::SignalConfig** configs, Handle* signal) {
  return pass(call_of("signal_create", "signal", configs), [&] {
    abi::Status status = refusal("signals");
    if (status == 0) status = real().signal_create(backend, configs, signal);
    if (status != 0) return status;
    remember(*signal, "signal");
    watch_signal(*signal, configs);
    return status;
  });
}

abi::Status configure_signal(Handle signal, const abi::SignalConfig** configs) {
  return pass(call_of("signal_set_config", "", configs), [&] {
    if (is_held(signal)) return abi::status_of(Code::signal_in_use);
    const abi::Status status = real().signal_set_config(signal, configs);
    if (status == 0) watch_signal(signal, configs);
    return status;
  });
}

abi::Status trigger_signal(Handle signal) {
  return pass({"signal_trigger"}, [&] {
    std::unique_lock lock(layer().mutex);
    const auto found = layer().signals.find(signal);
    const bool hears =
        found != layer().signals.end() && found->second.is_held && found->second.can_abort;
    const bool is_hung = hears && found->second.is_hung;
    if (hears) found->second.is_triggered = true;
    layer().changed.notify_all();
    // As QNN's own does, it waits for the execution to stop.
    layer().changed.wait(lock, [&] {
      return !is_hung || !layer().signals.contains(signal) || !layer().signals.at(signal).is_hung;
    });
    lock.unlock();
    // The provider would log that the signal is idle.
    const abi::Status status = is_hung ? 0 : real().signal_trigger(signal);
    return hears ? 0 : status;
  });
}

abi::Status free_signal(Handle signal) {
  return pass({.function = "signal_free", .kind = "signal"}, [&] {
    if (is_held(signal)) return abi::status_of(Code::signal_in_use);
    const abi::Status status = real().signal_free(signal);
    if (status == 0) forget(signal);
    return status;
  });
}

}  // namespace

void watch_executions(abi::Functions& functions) {
  functions.graph_execute = execute;
  functions.graph_execute_async = execute_async;
  functions.context_free = free_context;
  functions.signal_create = create_signal;
  functions.signal_set_config = configure_signal;
  functions.signal_trigger = trigger_signal;
  functions.signal_free = free_signal;
}

}  // namespace qtiqnn::faults
