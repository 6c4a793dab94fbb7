#include "runtime/qnn/session.h"

#include <span>

#include "runtime/qnn/abi/htp.h"
#include "runtime/qnn/diverted_output.h"
#include "runtime/qnn/safe_use.h"

namespace qtiqnn::qnn {

Session::Session(BackendLibrary library, std::string system_path, std::shared_ptr<const Log> log,
                 bool is_in_safety_mode)
    : library_(std::move(library)),
      system_path_(std::move(system_path)),
      log_(std::move(log)),
      is_in_safety_mode_(is_in_safety_mode),
      native_log_(library_.functions.log_free),
      backend_(library_.functions.backend_free) {}

Result<std::shared_ptr<Session>> Session::start(const std::string& path, std::string system_path,
                                                const std::shared_ptr<const Log>& log,
                                                bool is_in_safety_mode) {
  Listener listener(log.get());
  Listener::catch_strays(log);
#ifdef __x86_64__
  // The emulator greets there as it starts.
  const DivertedOutput diverted;
#endif
  BackendLibrary library = QTIQNN_TRY(BackendLibrary::open(path));
  if (is_in_safety_mode) library.functions = listed_calls_of(library.functions);
  auto session =
      std::make_shared<Session>(std::move(library), std::move(system_path), log, is_in_safety_mode);
  const abi::Functions& functions = session->functions();
  // A backend works without a log.
  if (call(functions.log_create, Listener::receive, Listener::level_for(log->level()),
           session->native_log_.out()) != 0) {
    *session->native_log_.out() = nullptr;
  }
  QTIQNN_TRY(listener.check(
      call(functions.backend_create, session->native_log(), nullptr, session->backend_.out()),
      fmt::format("{} ({}) does not start", path, sdk_name(session->library_.build_id))));
  session->read_hardware();
  return is_in_safety_mode ? freed_on_strand(std::move(session)) : std::move(session);
}

void Session::read_hardware() {
  const abi::PlatformInfo* platform = nullptr;
  if (call(functions().device_get_platform, native_log(), &platform) == 0 && platform != nullptr) {
    const std::size_t count = platform->version == 1 ? platform->device_count : 0;
    for (const abi::DeviceInfo& device : std::span(platform->devices, count)) {
      if (device.version != 1) break;
      Hardware& found = hardware_.emplace_back(Hardware{device.id, device.core_count});
      const auto* htp = static_cast<const abi::htp::DeviceInfo*>(device.custom);
      if (!library_.is_htp() || htp == nullptr || htp->type != 0) continue;
      found.soc_model = htp->soc_model;
      found.architecture = htp->architecture;
      found.vtcm_mb = htp->vtcm_mb;
    }
    call(functions().device_free_platform, native_log(), platform);
  }
  if (hardware_.empty()) hardware_.emplace_back();
}

bool Session::is_emulator() const {
#ifdef __x86_64__
  return library_.is_htp() && !library_.is_ours();
#else
  return false;
#endif
}

void Session::set_log_level(LogLevel level) const {
  if (native_log() != nullptr)
    call(functions().log_set_level, native_log(), Listener::level_for(level));
}

void Session::tell_of_copies(const Error& cause) const {
  if (has_told_of_copies_.exchange(true)) return;
  log()(is_emulator() ? LogLevel::info : LogLevel::warning,
        "tensors are copied to and from the device: {}", cause.message);
}

void Session::add_op_package(OpPackageName package) {
  const std::lock_guard lock(mutex_);
  op_packages_.push_back(std::move(package));
}

std::vector<OpPackageName> Session::op_packages() const {
  const std::lock_guard lock(mutex_);
  return op_packages_;
}

Status Session::register_op_packages(bool again) {
  const std::lock_guard lock(mutex_);
  Listener listener(log_.get());
  for (std::size_t index = again ? 0 : registered_packages_; index < op_packages_.size(); ++index) {
    const OpPackageName& package = op_packages_[index];
    const Status registered = listener.check(
        call(functions().backend_register_op_package, backend(), package.path.c_str(),
             package.provider.c_str(), package.target.empty() ? nullptr : package.target.c_str()),
        fmt::format("the backend refuses the op package {}:{}", package.path, package.provider));
    // A library keeps its packages for the whole process, or over a restart.
    if (!registered && registered.error().code != ErrorCode::already_exists) return registered;
    registered_packages_ = std::max(registered_packages_, index + 1);
  }
  return {};
}

}  // namespace qtiqnn::qnn
