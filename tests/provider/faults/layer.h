#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "provider/tables.h"
#include "tests/provider/faults/rules.h"

namespace qtiqnn::faults {

namespace abi = qnn::abi;
using abi::Code;
using abi::Handle;

/// Something that the client has made and not yet freed.
struct LiveObject {
  std::string kind;
  /// A graph's or a memory handle's.
  Handle context = nullptr;
  /// What it has given since a restart.
  Code staleness = Code::ok;
};

/// A signal, as far as a hang needs to know it.
struct WatchedSignal {
  std::optional<std::chrono::microseconds> timeout;
  bool can_abort = true;
  /// From the start of an execution to its end, of which the provider sees only a part.
  bool is_held = false;
  bool is_hung = false;
  bool is_triggered = false;
};

/// All that the layer remembers. Every member needs `mutex`.
struct Layer {
  /// The newest rule with that verb and, if one is given, that word.
  std::optional<FaultRule> setting(std::string_view verb, std::string_view word = {}) const;
  /// Counts a call for each such rule, and gives the first that strikes.
  std::optional<FaultRule> striking(std::string_view verb, std::string_view word = {});
  std::size_t live(std::string_view kind) const;
  Code staleness_of(const void* handle) const;
  void restart(bool is_fatal);
  void write(const std::string& line);
  /// A copy that lasts.
  const char* keep(std::string text) { return texts.insert(std::move(text)).first->c_str(); }

  std::mutex mutex;
  std::condition_variable changed;
  std::vector<FaultRule> rules;
  std::string record;
  std::map<std::string, std::size_t, std::less<>> counts;
  std::multimap<const void*, LiveObject> objects;
  std::map<Handle, abi::LogCallback> logs;
  std::map<Handle, WatchedSignal> signals;
  /// The contexts of the notifications that hang.
  std::multiset<Handle> awaited;
  std::set<std::string> texts;
  std::size_t hanging = 0;
  /// Asynchronous executions that may be notified before they return, and so before their record.
  std::size_t submitting = 0;
  /// A hang ends when this changes.
  std::uint64_t releases = 0;
  bool is_dead = false;
};

Layer& layer();

/// `Layer::setting`, for those that do not hold the mutex.
std::optional<FaultRule> setting(std::string_view verb, std::string_view word = {});

/// The provider's own.
inline const abi::Functions& real() {
  return provider::backend_table().functions;
}

struct Call {
  std::string function;
  /// Each with a space before it.
  std::string details;
  /// Those that give an error after a restart.
  std::vector<Handle> handles;
  /// Of the objects that it makes or frees.
  std::string kind;
};

/// Counts and records a call, and makes it with `work` unless a rule or a restart fails it.
abi::Status pass(const Call& call, const std::function<abi::Status()>& work);

/// Sends an error to the client's newest log, and gives the code.
abi::Status logged(Code code, const std::string& text);

/// The code of the `refuse` rule for that word, or 0.
abi::Status refusal(std::string_view what);

void remember(const void* object, const std::string& kind, Handle context = nullptr);
/// With what belongs to it. Tells whether it was known.
bool forget(const void* object);

}  // namespace qtiqnn::faults
