#include <algorithm>

#include "capi/objects.h"

namespace qtiqnn::capi {
namespace {

using BackendObject = qtiqnn_backend_object;

constexpr Family backend_calls{QTIQNN_BACKEND_ERROR_INVALID_ARGUMENT,
                               QTIQNN_BACKEND_ERROR_INVALID_HANDLE};
constexpr Family device_calls{QTIQNN_ERROR_INVALID_ARGUMENT, QTIQNN_DEVICE_ERROR_INVALID_HANDLE};

Result<SafetyOptions> safety_options(const qtiqnn_safety_options& given) {
  QTIQNN_TRY(require_unused(given.reserved));
  SafetyOptions options;
  if (given.load_deadline_ms > 0)
    options.load_deadline = std::chrono::milliseconds(given.load_deadline_ms);
  if (given.execution_deadline_ms > 0)
    options.execution_deadline = std::chrono::milliseconds(given.execution_deadline_ms);
  return options;
}

/// `safety` is null for the ordinary mode.
qtiqnn_status open_backend(const char* name, const qtiqnn_safety_options* safety, qtiqnn_log_fn log,
                           void* user, qtiqnn_backend* handle) {
  const auto work = [&]() -> Status {
    QTIQNN_TRY(require(name, "the name"));
    QTIQNN_TRY(require(handle, "the new handle"));
    BackendOptions options;
    if (safety != nullptr) options.safety = QTIQNN_TRY(safety_options(*safety));
    if (log != nullptr) {
      options.log = [log, user](LogLevel level, std::string_view message) {
        log(user, static_cast<qtiqnn_log_level>(level), std::string(message).c_str());
      };
    }
    const Backend backend = QTIQNN_TRY(Backend::open(name, options));
    auto object = std::make_shared<BackendObject>(
        BackendObject{backend, std::string(backend.name()), std::string(backend.version()),
                      std::string(backend.build_id()), backend.devices()});
    for (const DeviceInfo& device : object->devices) {
      std::string& list = object->instruction_sets.emplace_back();
      for (const InstructionSet set : device.instruction_sets)
        list.append(list.empty() ? "" : ",").append(to_string(set));
    }
    return give(handle, publish(std::move(object)));
  };
  return enter(backend_calls, work,
               {{ErrorCode::not_found, QTIQNN_BACKEND_ERROR_CANNOT_INITIALIZE}});
}

qtiqnn_status create(const char* name, qtiqnn_log_fn log, void* user, qtiqnn_backend* handle) {
  return open_backend(name, nullptr, log, user, handle);
}

qtiqnn_status create_in_safety_mode(const char* name, const qtiqnn_safety_options* safety,
                                    qtiqnn_log_fn log, void* user, qtiqnn_backend* handle) {
  constexpr qtiqnn_safety_options usual{};
  return open_backend(name, safety != nullptr ? safety : &usual, log, user, handle);
}

qtiqnn_status set_log_level(qtiqnn_backend handle, qtiqnn_log_level level) {
  return enter(backend_calls, handle, [&](BackendObject& object) {
    return object.backend.set_log_level(LogLevel{level});
  });
}

template <std::string BackendObject::* text>
qtiqnn_status get_text(qtiqnn_backend handle, const char** value) {
  return enter(backend_calls, handle,
               [&](const BackendObject& object) { return give(value, (object.*text).c_str()); });
}

qtiqnn_status register_op_package(qtiqnn_backend handle, const char* path, const char* provider,
                                  const char* sha256) {
  const auto work = [&](BackendObject& object) -> Status {
    QTIQNN_TRY(require(path, "the path"));
    QTIQNN_TRY(require(provider, "the provider"));
    // Before any of its code runs.
    if (object.backend.safety() && (sha256 == nullptr || *sha256 == '\0'))
      return fail(ErrorCode::not_permitted, "op package {}: safety mode needs its SHA-256", path);
    const OpPackage package =
        QTIQNN_TRY(OpPackage::load(path, provider, sha256 != nullptr ? sha256 : ""));
    return object.backend.register_op_package(package);
  };
  return enter(backend_calls, handle, work,
               {{ErrorCode::not_found, QTIQNN_BACKEND_ERROR_OP_PACKAGE_NOT_FOUND},
                {ErrorCode::missing_symbol, QTIQNN_BACKEND_ERROR_OP_PACKAGE_PROVIDER_NOT_FOUND},
                {ErrorCode::invalid_binary, QTIQNN_BACKEND_ERROR_OP_PACKAGE_REGISTRATION_FAILED},
                {ErrorCode::binary_version, QTIQNN_BACKEND_ERROR_OP_PACKAGE_UNSUPPORTED_VERSION},
                {ErrorCode::already_exists, QTIQNN_BACKEND_ERROR_OP_PACKAGE_DUPLICATE}});
}

qtiqnn_status get_device_count(qtiqnn_backend handle, std::uint32_t* count) {
  return enter(device_calls, handle,
               [&](const BackendObject& object) { return give(count, object.devices.size()); });
}

qtiqnn_status get_device_info(qtiqnn_backend handle, std::uint32_t index,
                              qtiqnn_device_info* info) {
  return enter(device_calls, handle, [&](const BackendObject& object) -> Status {
    const DeviceInfo* device = QTIQNN_TRY(item_at(object.devices, index));
    return give(info, qtiqnn_device_info{device->id, device->name.c_str(), device->cores,
                                         device->fast_cores, device->memory_bytes,
                                         object.instruction_sets[index].c_str()});
  });
}

qtiqnn_status create_device(qtiqnn_backend handle, std::int32_t id, qtiqnn_device* device) {
  return enter(device_calls, handle, [&](const BackendObject& object) -> Status {
    QTIQNN_TRY(require(device, "the new handle"));
    if (std::ranges::count(object.devices, id, &DeviceInfo::id) == 0) {
      return with_status(QTIQNN_DEVICE_ERROR_INVALID_CONFIG,
                         fmt::format("the {} backend has no device {}", object.name, id));
    }
    return give(device,
                publish(std::make_shared<qtiqnn_device_object>(qtiqnn_device_object{handle, id})));
  });
}

}  // namespace

const qtiqnn_backend_v1 backend_table{
    .size = sizeof(backend_table),
    .get_interface = qtiqnn_get_interface,
    .create = create,
    .free = free_object<backend_calls>,
    .set_log_level = set_log_level,
    .get_name = get_text<&BackendObject::name>,
    .get_version = get_text<&BackendObject::version>,
    .get_build_id = get_text<&BackendObject::build_id>,
    .register_op_package = register_op_package,
    .create_in_safety_mode = create_in_safety_mode,
};

const qtiqnn_device_v1 device_table{
    .size = sizeof(device_table),
    .get_interface = qtiqnn_get_interface,
    .get_count = get_device_count,
    .get_info = get_device_info,
    .create = create_device,
    .free = free_object<device_calls>,
};

}  // namespace qtiqnn::capi
