#include "runtime/qnn/safe_use.h"

#include <algorithm>
#include <filesystem>

#include "runtime/base/paths.h"
#include "runtime/qnn/device.h"
#include "runtime/qnn/locations.h"

namespace qtiqnn::qnn {
namespace {

/// In place of a call that is not listed. Asynchronous execution is not, for the SA8295.
abi::Status has_listed_capability(abi::Capability capability) {
  return abi::status_of(capability == abi::Capability::abort_signals ? abi::Code::ok
                                                                     : abi::Code::not_supported);
}

/// It tells no build id, so its place has to stand for one.
Result<SystemLibrary> system_library_of_sdk(const Session& session) {
  const std::string& backend = session.library().path;
  std::error_code failure;
  if (!std::filesystem::equivalent(session.system_path(), system_library_beside(backend),
                                   failure)) {
    return fail(ErrorCode::not_permitted,
                "safety mode takes all libraries from one SDK, so it needs the {} beside {}",
                system_library_name, backend);
  }
  SystemLibrary system = QTIQNN_TRY(SystemLibrary::open(session.system_path()));
  const abi::SystemFunctions all = system.functions;
  system.functions = {.context_create = all.context_create,
                      .context_get_binary_info = all.context_get_binary_info,
                      .context_get_metadata = all.context_get_metadata,
                      .context_free = all.context_free};
  return system;
}

Status check_same_sdk(const ContextBinary& binary, const BackendLibrary& library) {
  if (!binary.build_id.empty() && sdk_name(binary.build_id) == sdk_name(library.build_id))
    return {};
  return fail(ErrorCode::binary_version,
              "it was built with {}, but {} is {}, and safety mode needs the same version; compile "
              "the model again with that one",
              sdk_name(binary.build_id), library.path, sdk_name(library.build_id));
}

/// The emulator is whichever processor it has been told to be.
Hardware device_of(const Setup& setup) {
  if (setup.session->is_emulator())
    return {.soc_model = setup.settings.soc_model, .architecture = setup.settings.architecture};
  const std::vector<Hardware>& all = setup.session->hardware();
  const auto found =
      std::ranges::find(all, static_cast<std::uint32_t>(setup.options.device), &Hardware::id);
  return found != all.end() ? *found : all.front();
}

Status check_same_device(const ContextBinary& binary, const Hardware& device) {
  if (binary.soc_model == 0 || binary.architecture == 0) {
    return fail(ErrorCode::binary_configuration,
                "it does not say which SoC it is for, which safety mode needs; compile the model "
                "again for SoC model {}",
                device.soc_model);
  }
  if (binary.soc_model == device.soc_model && binary.architecture == device.architecture) return {};
  return fail(ErrorCode::binary_configuration,
              "it is for SoC model {} with a v{} NPU, but this is SoC model {} with a v{}, and "
              "safety mode needs the same; compile the model again for this one",
              binary.soc_model, binary.architecture, device.soc_model, device.architecture);
}

/// The session lasts until its device is freed.
struct SessionsDevice {
  std::shared_ptr<Session> session;
  OwnedHandle handle;
};

}  // namespace

abi::Functions listed_calls_of(const abi::Functions& all) {
  return {.has_capability = has_listed_capability,
          .backend_create = all.backend_create,
          .backend_get_build_id = all.backend_get_build_id,
          .backend_register_op_package = all.backend_register_op_package,
          .backend_free = all.backend_free,
          .context_create_from_binary = all.context_create_from_binary,
          .context_free = all.context_free,
          .graph_retrieve = all.graph_retrieve,
          .graph_execute = all.graph_execute,
          .memory_register = all.memory_register,
          .memory_deregister = all.memory_deregister,
          .device_get_platform = all.device_get_platform,
          .device_free_platform = all.device_free_platform,
          .device_create = all.device_create,
          .device_free = all.device_free,
          .signal_create = all.signal_create,
          .signal_trigger = all.signal_trigger,
          .signal_free = all.signal_free};
}

Status begin_safe_use(Setup& setup) {
  if (setup.settings.signed_domain) {
    return fail(ErrorCode::not_permitted,
                "safety mode runs only in the unsigned process domain; take pd_session out of the "
                "config");
  }
  if (setup.settings.spill_fill_bytes > 0 || setup.options.share_scratch_with != nullptr)
    return fail(ErrorCode::not_permitted, "in safety mode, contexts share no spill-fill buffer");
  QTIQNN_TRY(check_may_vote(*setup.session, setup.performance_profile));
  OwnedHandle handle =
      QTIQNN_TRY(create_device(*setup.session, setup.settings, setup.options.device));
  const auto device = freed_on_strand(
      std::make_shared<SessionsDevice>(SessionsDevice{setup.session, std::move(handle)}));
  setup.device = {device, &device->handle};
  return setup.session->register_op_packages(false);
}

Status check_may_vote(const Session& session, PerformanceProfile profile) {
  if (!session.is_in_safety_mode() || profile == PerformanceProfile::standard) return {};
  return fail(ErrorCode::not_permitted,
              "the performance profile {} takes calls that safety mode may not make; use the "
              "default",
              to_string(profile));
}

Result<NativeModel> read_safely(const binary::ByteSource& source, const Setup& setup) {
  const Session& session = *setup.session;
  const SystemLibrary system = QTIQNN_TRY(system_library_of_sdk(session));
  SharedBytes content = QTIQNN_TRY(source.read(0, source.size()));
  ContextBinary binary =
      QTIQNN_TRY(ContextBinary::read(std::move(content), system, &session.log()));
  QTIQNN_TRY(check_same_sdk(binary, session.library()));
  QTIQNN_TRY(check_same_device(binary, device_of(setup)));
  return NativeModel::of(std::move(binary));
}

}  // namespace qtiqnn::qnn
