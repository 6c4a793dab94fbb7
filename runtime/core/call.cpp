#include "runtime/core/call.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>
#include <utility>

#include "runtime/base/errors.h"
#include "runtime/base/internals.h"

namespace qtiqnn {
namespace {

struct ProfilesInUse {
  std::mutex mutex;
  std::set<const Profile*> profiles;  // guarded by mutex
};

/// Never destroyed, since calls may still end while the process exits.
ProfilesInUse& profiles_in_use() {
  static ProfilesInUse& all = *new ProfilesInUse;
  return all;
}

}  // namespace

struct detail::SignalState {
  std::optional<std::chrono::nanoseconds> timeout;
  std::atomic<bool> triggered = false;
  std::atomic<bool> in_use = false;
};

Signal::Signal(std::optional<std::chrono::nanoseconds> timeout)
    : state_(std::make_shared<detail::SignalState>()) {
  state_->timeout = timeout;
}

void Signal::trigger() const {
  state_->triggered = true;
}

void Signal::reset() const {
  state_->triggered = false;
}

bool Signal::in_use() const {
  return state_->in_use;
}

Result<Call> Call::begin(const CallOptions& options) {
  Call call;
  std::optional<std::chrono::nanoseconds> allowed = options.deadline;
  if (options.signal) {
    const auto& signal = Internals::state(*options.signal);
    if (signal->in_use.exchange(true)) {
      return fail(ErrorCode::in_use, "another call is using the signal; give each call its own");
    }
    call.signal_ = signal;
    if (signal->timeout) allowed = std::min(allowed.value_or(*signal->timeout), *signal->timeout);
  }
  std::optional<Watch::Clock::time_point> deadline;
  // Any longer is never, and would overflow the clock.
  constexpr std::chrono::years longest{100};
  if (allowed && *allowed < longest) deadline = Watch::Clock::now() + *allowed;
  call.watch_ = Watch(call.signal_ ? &call.signal_->triggered : nullptr, deadline);
  if (options.profile == nullptr) return call;
  const std::lock_guard lock(profiles_in_use().mutex);
  if (!profiles_in_use().profiles.insert(options.profile).second) {
    return fail(ErrorCode::in_use, "another call is using the profile; give each call its own");
  }
  call.profile_.reset(options.profile);
  call.profile_->events.clear();
  return call;
}

void Call::GiveBack::operator()(Profile* profile) const {
  const std::lock_guard lock(profiles_in_use().mutex);
  profiles_in_use().profiles.erase(profile);
}

void Call::record(EventKind kind, const std::string& name, Watch::Clock::time_point start) const {
  if (profile_ != nullptr) profile_->events.push_back(event_since(start, kind, name));
}

void Call::end() {
  watch_ = {};
  profile_.reset();
  if (const auto signal = std::move(signal_)) signal->in_use = false;
}

ProfileEvent event_since(Watch::Clock::time_point start, EventKind kind, std::string name) {
  return {kind, std::move(name), start, Watch::Clock::now() - start, gettid()};
}

}  // namespace qtiqnn
