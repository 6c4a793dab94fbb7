#pragma once

#include <qtiqnn/backend.h>
#include <qtiqnn/result.h>

#include <functional>
#include <string>

namespace qtiqnn {

/// Where to say what does not stop the work: an element's log and bus, or a backend's log.
struct Reporter {
  std::function<void(const std::string&)> note;
  std::function<void(const Error&)> warn;
};

inline Reporter reporter_for(const Backend& backend) {
  return {[backend](const std::string& note) { backend.log(LogLevel::info, note); },
          [backend](const Error& warning) { backend.log(LogLevel::warning, warning.message); }};
}

}  // namespace qtiqnn
