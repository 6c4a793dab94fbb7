#include "tests/provider/faults/layer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "provider/log.h"
#include "tests/provider/faults.h"

namespace qtiqnn::faults {
namespace {

bool add_rules(Layer& state, const char* text) {
  const Result<std::vector<FaultRule>> parsed = parse_rules(text != nullptr ? text : "");
  if (!parsed) {
    fmt::print(stderr, "libQnnFaulty.so: {}\n", parsed.error().message);
    return false;
  }
  const std::lock_guard lock(state.mutex);
  state.rules.insert(state.rules.end(), parsed->begin(), parsed->end());
  return true;
}

bool is_about(const FaultRule& rule, std::string_view verb, std::string_view word) {
  return rule.verb == verb && (word.empty() || rule.has(word));
}

}  // namespace

Layer& layer() {
  // Never destroyed, since a notification may hang while the process exits.
  static Layer& only = *[] {
    auto* made = new Layer;
    add_rules(*made, std::getenv("QTIQNN_FAULTS"));
    return made;
  }();
  return only;
}

std::optional<FaultRule> Layer::setting(std::string_view verb, std::string_view word) const {
  std::optional<FaultRule> newest;
  for (const FaultRule& rule : rules) {
    if (is_about(rule, verb, word)) newest = rule;
  }
  return newest;
}

std::optional<FaultRule> Layer::striking(std::string_view verb, std::string_view word) {
  std::optional<FaultRule> first;
  for (FaultRule& rule : rules) {
    if (is_about(rule, verb, word) && rule.strikes() && !first) first = rule;
  }
  return first;
}

std::size_t Layer::live(std::string_view kind) const {
  return std::ranges::count_if(objects,
                               [&](const auto& entry) { return entry.second.kind == kind; });
}

Code Layer::staleness_of(const void* handle) const {
  const auto found = objects.find(handle);
  return found != objects.end() ? found->second.staleness : Code::ok;
}

void Layer::restart(bool is_fatal) {
  is_dead = is_dead || is_fatal;
  for (auto& [handle, object] : objects) {
    if (object.kind == "context" || object.context != nullptr)
      object.staleness = is_dead ? Code::restart_failed : Code::restarted;
  }
  ++releases;
  changed.notify_all();
}

void Layer::write(const std::string& line) {
  record += line + '\n';
  if (const char* path = std::getenv("QTIQNN_FAULTS_RECORD"))
    std::ofstream(path, std::ios::app) << line << '\n';
}

std::optional<FaultRule> setting(std::string_view verb, std::string_view word) {
  const std::lock_guard lock(layer().mutex);
  return layer().setting(verb, word);
}

abi::Status pass(const Call& call, const std::function<abi::Status()>& work) {
  Layer& state = layer();
  std::unique_lock lock(state.mutex);
  ++state.counts[call.function];
  if (state.striking("stall", call.function)) {
    ++state.hanging;
    state.changed.notify_all();
    state.changed.wait(lock, [&, before = state.releases] { return state.releases != before; });
    --state.hanging;
  }
  const std::optional<FaultRule> failure = state.striking("fail", call.function);
  Code stale = state.is_dead && call.function.starts_with("context_create") ? Code::restart_failed
                                                                            : Code::ok;
  for (const Handle handle : call.handles) stale = std::max(stale, state.staleness_of(handle));
  const bool submits = call.function == "graph_execute_async";
  if (submits) ++state.submitting;
  lock.unlock();

  abi::Status status = abi::status_of(stale);
  if (failure) {
    status = logged(static_cast<Code>(failure->number("code")), failure->text("log"));
  } else if (stale == Code::ok) {
    status = work();
  }

  lock.lock();
  const std::string live = call.kind.empty() ? "" : fmt::format(" live={}", state.live(call.kind));
  state.write(fmt::format("{}{}{} -> {}", call.function, call.details, live, status));
  if (submits && --state.submitting == 0) state.changed.notify_all();
  return status;
}

abi::Status logged(Code code, const std::string& text) {
  provider::ClientLog log{.level = 1};
  {
    const std::lock_guard lock(layer().mutex);
    if (!layer().logs.empty()) log.callback = layer().logs.rbegin()->second;
  }
  if (log.callback != nullptr && !text.empty()) log.write(LogLevel::error, text);
  return abi::status_of(code);
}

abi::Status refusal(std::string_view what) {
  const std::optional<FaultRule> rule = setting("refuse", what);
  return rule ? rule->number("code", abi::status_of(Code::not_supported)) : 0;
}

void remember(const void* object, const std::string& kind, Handle context) {
  const std::lock_guard lock(layer().mutex);
  // A graph that is retrieved again is the same one.
  if (kind != "graph" || !layer().objects.contains(object))
    layer().objects.emplace(object, LiveObject{kind, context});
}

bool forget(const void* object) {
  Layer& state = layer();
  const std::lock_guard lock(state.mutex);
  const auto found = state.objects.find(object);
  if (found == state.objects.end()) return false;
  state.objects.erase(found);
  std::erase_if(state.objects, [&](const auto& entry) { return entry.second.context == object; });
  state.logs.erase(const_cast<Handle>(object));
  state.signals.erase(const_cast<Handle>(object));
  return true;
}

}  // namespace qtiqnn::faults

using qtiqnn::faults::layer;

bool qnn_faults_add(const char* rules) {
  return qtiqnn::faults::add_rules(layer(), rules);
}

void qnn_faults_reset() {
  {
    const std::lock_guard lock(layer().mutex);
    layer().rules.clear();
    layer().record.clear();
    layer().counts.clear();
    layer().is_dead = false;
  }
  qnn_faults_release();
}

void qnn_faults_release() {
  const std::lock_guard lock(layer().mutex);
  ++layer().releases;
  layer().changed.notify_all();
}

bool qnn_faults_wait_for_hangs(std::size_t count, int milliseconds) {
  std::unique_lock lock(layer().mutex);
  return layer().changed.wait_for(lock, std::chrono::milliseconds(milliseconds),
                                  [&] { return layer().hanging >= count; });
}

void qnn_faults_restart(bool is_fatal) {
  const std::lock_guard lock(layer().mutex);
  layer().restart(is_fatal);
}

std::size_t qnn_faults_count(const char* function) {
  const std::lock_guard lock(layer().mutex);
  return layer().counts[function];
}

std::size_t qnn_faults_live(const char* kind) {
  const std::lock_guard lock(layer().mutex);
  return kind != nullptr ? layer().live(kind) : layer().objects.size();
}

const char* qnn_faults_record() {
  thread_local std::string copy;
  std::unique_lock lock(layer().mutex);
  layer().changed.wait_for(lock, std::chrono::seconds(10), [] { return layer().submitting == 0; });
  copy = layer().record;
  return copy.c_str();
}

void qnn_faults_note(const char* function, const char* details) {
  const std::lock_guard lock(layer().mutex);
  ++layer().counts[function];
  layer().write(fmt::format("{} {}", function, details));
}
