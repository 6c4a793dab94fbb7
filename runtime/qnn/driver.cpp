#include "runtime/qnn/driver.h"

#include <fmt/ranges.h>

#include "runtime/base/build_id.h"
#include "runtime/base/checksum.h"
#include "runtime/base/paths.h"
#include "runtime/base/read_file.h"
#include "runtime/qnn/device.h"
#include "runtime/qnn/locations.h"
#include "runtime/qnn/qnn_engine.h"

namespace qtiqnn::qnn {
namespace {

Result<std::string> library_named(std::string_view name) {
  if (name.find_first_of("/.") != std::string_view::npos) {
    // Qualcomm's tools take a library's bare name too.
    const bool is_bare =
        name.find('/') == std::string_view::npos && !path_exists(std::string(name));
    const std::string found = is_bare ? find_library(name) : "";
    return found.empty() ? std::string(name) : found;
  }
  if (name != "htp" && name != "gpu") {
    return fail(ErrorCode::not_found,
                "there is no backend \"{}\": choose auto, cpu, htp or gpu, or give the path of a "
                "QNN backend library",
                name);
  }
  const std::string_view file = name == "htp" ? "libQnnHtp.so" : "libQnnGpu.so";
  if (std::string found = find_library(file); !found.empty()) return found;
  return fail(ErrorCode::not_found,
              "the {} backend needs Qualcomm's {}, which is not in {}. Set QTIQNN_QNN_PATH to its "
              "folder; \"qtiqnn doctor\" says more",
              name, file, fmt::join(library_folders(), ", "));
}

DriverFacts facts_of(const Session& session) {
  const BackendLibrary& library = session.library();
  const auto sdk = sdk_version_in(library.build_id);
  return {.name = std::string(name_of(library.header.backend)),
          .version = to_string(sdk.value_or(library.header.backend_version)),
          .build_id = library.build_id,
          .library = library.path,
          .system_library = session.system_path(),
          .is_emulated = session.is_emulator()};
}

class QnnDriver final : public Driver {
 public:
  explicit QnnDriver(std::shared_ptr<Session> session)
      : session_(std::move(session)), facts_(facts_of(*session_)) {}

  const DriverFacts& facts() const override { return facts_; }

  std::vector<DeviceInfo> devices() const override {
    std::vector<DeviceInfo> devices;
    for (const Hardware& device : session_->hardware()) {
      std::string name = facts_.is_emulated ? "emulated NPU" : facts_.name;
      if (!facts_.is_emulated && device.architecture != 0)
        name = fmt::format("Hexagon v{}, SoC model {}", device.architecture, device.soc_model);
      const auto cores = static_cast<int>(device.cores);
      devices.push_back(
          {static_cast<int>(device.id), name, cores, cores, std::uint64_t{device.vtcm_mb} << 20});
    }
    return devices;
  }

  Result<std::string> packing(const ContextOptions& options) const override {
    if (!session_->library().claims(abi::Capability::context_binaries))
      return fail(ErrorCode::unsupported, "{} saves no context binaries", facts_.library);
    const Settings settings = QTIQNN_TRY(settings_for(*session_, options));
    const Hardware& device = session_->hardware().front();
    const bool is_aimed = settings.has_target();
    Checksum rest;
    rest.add_field(settings.compiled_with());
    for (const OpPackageName& package : session_->op_packages())
      rest.add_field(fmt::format("{}:{}:{}", package.provider, package.target, package.sha256));
    rest.add_field(build_id());
    return fmt::format(
        "{}/v{}/{}/{}/{}", facts_.name, is_aimed ? settings.architecture : device.architecture,
        is_aimed ? settings.soc_model : device.soc_model, facts_.build_id, rest.digest());
  }

  Result<std::unique_ptr<const Engine>> create_engine(const ContextOptions& options,
                                                      const Engine* sharer) const override {
    return qnn::create_engine(session_, options, sharer);
  }

  Status probe() const override {
    QTIQNN_TRY(create_device(*session_, {}, 0));
    return {};
  }

  void set_log_level(LogLevel level) const override { session_->set_log_level(level); }

  Status add_op_package(const OpPackageName& given) const override {
    OpPackageName package = given;
    // One for the NPU itself is found by FastRPC, on its own path.
    if (path_exists(package.path) || !package.sha256.empty() || package.target != "HTP") {
      const AlignedMemory content = QTIQNN_TRY(about("op package", read_file(package.path)));
      package.sha256 =
          QTIQNN_TRY(about("op package " + package.path, given.check(content.bytes())));
      if (package.target != "HTP") package.path = absolute_path(package.path);
    }
    session_->add_op_package(std::move(package));
    return {};
  }

 private:
  const std::shared_ptr<Session> session_;
  const DriverFacts facts_;
};

}  // namespace

Result<std::unique_ptr<const Driver>> open_driver(std::string_view name,
                                                  const BackendOptions& options,
                                                  const std::shared_ptr<const Log>& log) {
  const std::string path = QTIQNN_TRY(library_named(name));
  const std::string& system_library = options.system_library;
  if (!system_library.empty()) QTIQNN_TRY(SystemLibrary::open(system_library));
  const std::string beside = system_library_beside(path);
  auto session = QTIQNN_TRY(Session::start(path, system_library.empty() ? beside : system_library,
                                           log, options.safety.has_value()));
  return std::unique_ptr<const Driver>(std::make_unique<QnnDriver>(std::move(session)));
}

}  // namespace qtiqnn::qnn
