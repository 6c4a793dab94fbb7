#include <qtiqnn/backend.h>

#include "runtime/binary/context_file.h"
#include "runtime/core/backend_choice.h"
#include "runtime/core/context_creation.h"
#include "runtime/core/context_finalizing.h"
#include "runtime/core/opaque_graphs.h"
#include "runtime/core/safety/loading.h"
#include "runtime/core/states.h"
#include "runtime/cpu/cpu_engine.h"
#include "runtime/graph/op_package_state.h"
#include "runtime/import/model_file.h"
#include "runtime/import/native_format.h"
#include "runtime/qnn/driver.h"
#include "runtime/qnn/locations.h"

namespace qtiqnn {
namespace {

using binary::ByteSource;

Status check_level(LogLevel level) {
  if (level >= LogLevel::error && level <= LogLevel::debug) return {};
  return fail(ErrorCode::invalid_argument, "{} is not a log level", static_cast<int>(level));
}

ByteSource source_of(std::span<const std::byte> memory, const ContextOptions& options,
                     std::shared_ptr<const void> owner = nullptr) {
  return options.persistent_binary ? ByteSource::in_place(memory, std::move(owner))
                                   : ByteSource::copying(memory);
}

Result<Context> unfinalized_binary(const Backend& backend, const ByteSource& source,
                                   const LoadOptions& load, ContextOptions options,
                                   const Call& call) {
  QTIQNN_TRY(check_options_for_binary(load));
  if (!load.graph.empty()) options.enabled_graphs.push_back(load.graph);
  return context_from_binary(Internals::state(backend), source, options, load.op_packages, false,
                             call);
}

Backend backend_of(std::unique_ptr<const Driver> driver, std::shared_ptr<Log> log) {
  return Internals::make<Backend>(
      std::make_shared<detail::BackendState>(std::move(driver), std::move(log)));
}

/// The cpu backend's way to run what only QNN's interface can compose.
Result<Backend> own_provider(detail::BackendState& cpu) {
  const std::string path = qnn::own_provider_path();
  if (path.empty()) {
    return fail(ErrorCode::binary_configuration,
                "the cpu backend runs it through libQnnQtiCpu.so, which is not installed");
  }
  auto driver =
      QTIQNN_TRY(qnn::open_driver(path, {.system_library = cpu.system_library}, cpu.shared_log));
  const std::lock_guard lock(cpu.mutex);
  for (const OpPackageName& package : cpu.op_package_names)
    QTIQNN_TRY(driver->add_op_package(package));
  return backend_of(std::move(driver), cpu.shared_log);
}

Result<Context> unfinalized_opaque(Backend backend, const ByteSource& source,
                                   std::string_view format, const LoadOptions& load,
                                   const ContextOptions& options, const Call& call) {
  const auto start = Watch::Clock::now();
  const bool is_compiled = native_format::is_compiled(format);
  if (backend.is_embedded()) {
    if (is_compiled && !native_format::is_providers_binary(source))
      return native_format::refusal(format);
    backend = QTIQNN_TRY(own_provider(*Internals::state(backend)));
  }
  Context context =
      QTIQNN_TRY(new_context(Internals::state(backend), options,
                             is_compiled ? ContextOrigin::binary : ContextOrigin::model));
  QTIQNN_TRY(add_opaque_graphs(*Internals::state(context), source, load));
  call.record(EventKind::load, source.path().empty() ? "context binary" : source.path(), start);
  return context;
}

Result<Context> unfinalized_model(const Backend& backend, const ByteSource& source,
                                  const LoadOptions& load, const ContextOptions& options,
                                  const Call& call) {
  const auto start = Watch::Clock::now();
  QTIQNN_TRY(source.named(validate(options)));
  Result<GraphSource> imported = import_model_file(source, load, call.watch());
  // Only parsing tells an EPContext model, which the importer refuses with this code.
  if (!imported) {
    if (imported.error().code != ErrorCode::binary_configuration || backend.is_embedded())
      return imported.error();
    return source.named(
        unfinalized_opaque(backend, source, native_format::ep_context, load, options, call));
  }
  auto graph = std::make_shared<const GraphSource>(std::move(*imported));
  Context context = QTIQNN_TRY(
      source.named(new_context(Internals::state(backend), options, ContextOrigin::model)));
  call.record(EventKind::load, source.path().empty() ? graph->form.name() : source.path(), start);
  QTIQNN_TRY(context.add_graph(Internals::make<Model>(std::move(graph))));
  return context;
}

Result<Context> unfinalized(const Backend& backend, const ByteSource& source, bool must_be_binary,
                            const LoadOptions& load, const ContextOptions& options,
                            const Call& call) {
  const bool is_ours = starts_as(binary::context_file_kind, source);
  const std::string_view format = is_ours ? "" : native_format::of(source);
  if (must_be_binary ? format == native_format::context : !format.empty())
    return source.named(unfinalized_opaque(backend, source, format, load, options, call));
  if (is_ours || must_be_binary)
    return source.named(unfinalized_binary(backend, source, load, options, call));
  return unfinalized_model(backend, source, load, options, call);
}

template <bool must_be_binary>
Result<Context> load_ordinarily(const Backend& backend, const ByteSource& source, LoadOptions load,
                                const ContextOptions& options, const CallOptions& call_options) {
  const Call call = QTIQNN_TRY(Call::begin(call_options));
  for (OpPackage& package : backend.op_packages()) load.op_packages.push_back(std::move(package));
  Context context = QTIQNN_TRY(unfinalized(backend, source, must_be_binary, load, options, call));
  if (!options.defer_finalize) QTIQNN_TRY(source.named(finalize_graphs(context, {}, call)));
  return context;
}

Result<Context> load_from(const Backend& backend, const ByteSource& source, bool must_be_binary,
                          const LoadOptions& load, const ContextOptions& options,
                          const CallOptions& call) {
  if (backend.safety())
    return safety::load_context(backend, source, load, options, call, load_ordinarily<true>);
  return must_be_binary ? load_ordinarily<true>(backend, source, load, options, call)
                        : load_ordinarily<false>(backend, source, load, options, call);
}

Result<Backend> open_named(const std::string& name, const BackendOptions& options) {
  const auto log = std::make_shared<Log>(options.log, options.log_level);
  Backend backend = backend_of(
      QTIQNN_TRY(name == "cpu" ? cpu::open_driver() : qnn::open_driver(name, options, log)), log);
  Internals::state(backend)->system_library = options.system_library;
  Internals::state(backend)->safety = options.safety;
  return backend;
}

/// With no model to try, a backend works if its device opens.
Result<Backend> open_first_that_works(const BackendOptions& options) {
  std::optional<Backend> chosen;
  const auto probe = [&](const Backend& backend) {
    chosen = backend;
    return Internals::state(backend)->driver->probe();
  };
  const std::string passed_over =
      QTIQNN_TRY(on_first_backend_that_works("auto", options, false, probe));
  if (!passed_over.empty()) chosen->log(LogLevel::info, "passed over " + passed_over);
  return *std::move(chosen);
}

}  // namespace

Result<Backend> Backend::open(std::string_view name, BackendOptions options) {
  QTIQNN_TRY(check_level(options.log_level));
  if (name == "auto") return open_first_that_works(options);
  const auto open = [name = std::string(name), options] { return open_named(name, options); };
  return options.safety ? safety::open_backend(*options.safety, open) : open();
}

std::string_view Backend::name() const {
  return state_->driver->facts().name;
}

std::string_view Backend::version() const {
  return state_->driver->facts().version;
}

std::string_view Backend::build_id() const {
  return state_->driver->facts().build_id;
}

bool Backend::is_embedded() const {
  return state_->driver->facts().is_embedded;
}

const std::string& Backend::library() const {
  return state_->driver->facts().library;
}

const std::string& Backend::system_library() const {
  return is_embedded() ? state_->system_library : state_->driver->facts().system_library;
}

bool Backend::is_emulated() const {
  return state_->driver->facts().is_emulated;
}

const std::optional<SafetyOptions>& Backend::safety() const {
  return state_->safety;
}

std::vector<DeviceInfo> Backend::devices() const {
  return state_->driver->devices();
}

Result<std::string> Backend::packing(const ContextOptions& options) const {
  return state_->driver->packing(options);
}

Status Backend::set_log_level(LogLevel level) {
  QTIQNN_TRY(check_level(level));
  state_->log.set_level(level);
  state_->driver->set_log_level(level);
  return {};
}

void Backend::log(LogLevel level, std::string_view message) const {
  state_->log(level, "{}", message);
}

Status Backend::register_op_package(const OpPackage& package) {
  return state_->log.guard([&]() -> Status {
    QTIQNN_TRY(safety::check_op_package(*state_, package));
    const std::lock_guard lock(state_->mutex);
    for (const std::string& type : package.operators()) {
      if (find_custom_operator(state_->op_packages, type) == nullptr) continue;
      return fail(ErrorCode::already_exists, "an earlier op package has the operator {} too", type);
    }
    state_->op_packages.push_back(package);
    return {};
  });
}

Status Backend::load_op_packages(std::string_view list) {
  for (const OpPackageName& name : QTIQNN_TRY(OpPackageName::parse_all(list))) {
    QTIQNN_TRY(safety::check_op_package(*state_, name));
    if (name.target == import_target || (is_embedded() && name.target.empty())) {
      QTIQNN_TRY(
          register_op_package(QTIQNN_TRY(OpPackage::load(name.path, name.provider, name.sha256))));
      const std::lock_guard lock(state_->mutex);
      state_->op_package_names.push_back({name.path, name.provider, {}, name.sha256});
    } else {
      QTIQNN_TRY(state_->driver->add_op_package(name));
    }
  }
  return {};
}

std::vector<OpPackage> Backend::op_packages() const {
  const std::lock_guard lock(state_->mutex);
  return state_->op_packages;
}

Result<Context> Backend::create_context(const ContextOptions& options) const {
  return state_->log.guard([&]() -> Result<Context> {
    QTIQNN_TRY(safety::forbid(*state_, "preparing a graph where it runs; load a compiled binary"));
    return new_context(state_, options, ContextOrigin::nothing);
  });
}

Result<Context> Backend::load(const std::string& path, const LoadOptions& load_options,
                              const ContextOptions& options, const CallOptions& call) const {
  return state_->log.guard([&]() -> Result<Context> {
    const ByteSource source = QTIQNN_TRY(options.persistent_binary ? ByteSource::mapping(path)
                                                                   : ByteSource::reading(path));
    return load_from(*this, source, false, load_options, options, call);
  });
}

Result<Context> Backend::load(std::span<const std::byte> content, const LoadOptions& load_options,
                              const ContextOptions& options, const CallOptions& call) const {
  return state_->log.guard([&] {
    return load_from(*this, source_of(content, options), false, load_options, options, call);
  });
}

Result<Context> Backend::load_binary(std::span<const std::byte> binary,
                                     const ContextOptions& options, const CallOptions& call) const {
  return state_->log.guard(
      [&] { return load_from(*this, source_of(binary, options), true, {}, options, call); });
}

Result<Context> Backend::load_binary(const Tensor& memory, const ContextOptions& options,
                                     const CallOptions& call) const {
  return state_->log.guard([&]() -> Result<Context> {
    if (!memory) return fail(ErrorCode::invalid_argument, "the binary is an empty handle");
    const CpuAccess reading({&memory, 1}, false);
    return load_from(*this, source_of(memory.bytes(), options, std::make_shared<Tensor>(memory)),
                     true, {}, options, call);
  });
}

Status Backend::validate_binary(std::span<const std::byte> binary,
                                const ContextOptions& options) const {
  return state_->log.guard([&]() -> Status {
    const ByteSource source = ByteSource::in_place(binary, nullptr);
    if (safety() || native_format::of(source) == native_format::context) {
      QTIQNN_TRY(
          load_from(*this, safety() ? ByteSource::copying(binary) : source, true, {}, options, {}));
      return {};
    }
    const Call call = QTIQNN_TRY(Call::begin({}));
    // Every section is checked once, and so need not be again.
    ContextOptions trial = options;
    trial.validated_binary = true;
    const Context context =
        QTIQNN_TRY(context_from_binary(state_, source, trial, op_packages(), true, call));
    QTIQNN_TRY(memory_needs_of(context));
    return {};
  });
}

}  // namespace qtiqnn
