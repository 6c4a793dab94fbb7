#include "runtime/core/backend_choice.h"

#include <fmt/ranges.h>

#include <vector>

#include "runtime/base/errors.h"

namespace qtiqnn {
namespace {

class Chooser {
 public:
  Chooser(const BackendOptions& options, const BackendAttempt& attempt)
      : options_(options), attempt_(attempt) {}

  Result<std::string> choose(bool prefers_gpu) {
    Result<Backend> npu = Backend::open("htp", options_);
    const bool is_emulated = npu && npu->is_emulated();
    if (!is_emulated && works("htp", npu)) return reasons();
    if (prefers_gpu && !stop_ && works("gpu", Backend::open("gpu", options_))) return reasons();
    if (stop_) return *stop_;

    Backend cpu = QTIQNN_TRY(Backend::open("cpu", options_));
    const Status on_cpu = attempt_(cpu);
    if (on_cpu && is_emulated) passed_.emplace_back("htp: this machine only emulates the NPU");
    if (on_cpu) return reasons();
    if (on_cpu.error().code != ErrorCode::binary_configuration) return on_cpu.error();

    std::string not_for_cpu = "cpu: " + on_cpu.error().message;
    if (is_emulated && works("htp", npu)) return not_for_cpu;
    if (!prefers_gpu && !stop_ && works("gpu", Backend::open("gpu", options_))) return not_for_cpu;
    return stop_.value_or(fail(ErrorCode::binary_configuration, "no backend runs it.\n{}\n{}",
                               fmt::join(passed_, "\n"), not_for_cpu));
  }

 private:
  bool works(std::string_view name, Result<Backend> backend) {
    const Status done = backend ? attempt_(*backend) : backend.error();
    if (done) return true;
    const ErrorCode code = done.error().code;
    if (code == ErrorCode::aborted || code == ErrorCode::timed_out) stop_ = done.error();
    passed_.push_back(fmt::format("{}: {}", name, done.error().message));
    return false;
  }

  std::string reasons() const { return fmt::to_string(fmt::join(passed_, "\n")); }

  const BackendOptions& options_;
  const BackendAttempt& attempt_;
  std::vector<std::string> passed_;
  /// The caller has given up, which is no reason to try another.
  std::optional<Error> stop_;
};

}  // namespace

Result<std::string> on_first_backend_that_works(std::string_view name,
                                                const BackendOptions& options, bool prefers_gpu,
                                                const BackendAttempt& attempt) {
  if (name == "auto" && options.safety) {
    return fail(
        ErrorCode::not_permitted,
        "safety mode never falls back, so it does not take the backend auto; name htp or cpu");
  }
  if (name == "auto") return Chooser(options, attempt).choose(prefers_gpu);
  Backend backend = QTIQNN_TRY(Backend::open(name, options));
  QTIQNN_TRY(attempt(backend));
  return std::string();
}

}  // namespace qtiqnn
