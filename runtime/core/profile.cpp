#include <fmt/format.h>
#include <qtiqnn/profile.h>
#include <unistd.h>

#include <array>
#include <nlohmann/json.hpp>

namespace qtiqnn {

std::string_view to_string(EventKind kind) {
  constexpr std::array names{"load", "finalize", "queue_wait", "execute",
                             "step", "save",     "apply",      "free"};
  const auto index = static_cast<std::size_t>(kind);
  return index < names.size() ? names[index] : "unknown";
}

// Not built as a nlohmann::json, whose destructor allocates, and so ends the process if it cannot.
std::string chrome_trace(std::span<const ProfileEvent> events) {
  using Microseconds = std::chrono::duration<double, std::micro>;
  const auto quoted = [](const std::string& text) {
    return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  };
  std::string trace = R"({"traceEvents":[)";
  for (const ProfileEvent& event : events) {
    if (&event != events.data()) trace += ',';
    trace += fmt::format(R"({{"name":{},"cat":"{}","ph":"X","ts":{},"dur":{},"pid":{},"tid":{})",
                         quoted(event.name), to_string(event.kind),
                         Microseconds(event.start.time_since_epoch()).count(),
                         Microseconds(event.duration).count(), getpid(), event.thread);
    if (event.kind == EventKind::step) {
      trace += fmt::format(R"(,"args":{{"kernel":{},"multiply_adds":{}}})", quoted(event.kernel),
                           event.multiply_adds);
    }
    trace += '}';
  }
  return trace + "]}";
}

}  // namespace qtiqnn
