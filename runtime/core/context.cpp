// A context's settings, graphs and memory. Its updates and its binaries have files of their own.

#include <fmt/ranges.h>
#include <qtiqnn/context.h>

#include "runtime/core/context_creation.h"
#include "runtime/core/context_finalizing.h"
#include "runtime/core/generations.h"
#include "runtime/core/opaque_graphs.h"
#include "runtime/core/performance.h"
#include "runtime/core/safety/process_priority.h"
#include "runtime/core/states.h"
#include "runtime/import/native_format.h"

namespace qtiqnn {
namespace {

/// Needs `settings_mutex`.
Status change_profile(ContextCore& core, PerformanceProfile profile) {
  const PerformanceSettings settings = QTIQNN_TRY(settings_of(profile, core.options.threads));
  if (const NativeEngine* native = core.engine->native())
    QTIQNN_TRY(native->set_performance(profile));
  core.settings.performance = settings;
  core.options.performance_profile = profile;
  return {};
}

}  // namespace

ContextOptions Context::options() const {
  const std::lock_guard lock(state_->core->settings_mutex);
  return state_->core->options;
}

Status Context::reconfigure(const ContextOptions& options) {
  ContextCore& core = *state_->core;
  return core.log.guard([&]() -> Status {
    QTIQNN_TRY(validate(options));
    QTIQNN_TRY(safety::check_process_priority(options.priority));
    const std::lock_guard lock(core.settings_mutex);
    ContextOptions changed = core.options;
    changed.priority = options.priority;
    changed.performance_profile = options.performance_profile;
    changed.async_queue_depth = options.async_queue_depth;
    changed.memory_limit_hint = options.memory_limit_hint;
    if (changed != options) {
      return fail(
          ErrorCode::unsupported,
          "only the priority, the performance profile, the queue depth and the memory limit of a "
          "context can change; make a new one for the rest");
    }
    if (changed.performance_profile != core.options.performance_profile)
      QTIQNN_TRY(change_profile(core, changed.performance_profile));
    core.settings.priority = changed.priority;
    core.settings.memory_limit = changed.memory_limit_hint;
    core.queue.set_depth(changed.async_queue_depth);
    core.options = std::move(changed);
    return {};
  });
}

Status Context::set_priority(Priority priority) {
  ContextCore& core = *state_->core;
  return core.log.guard([&]() -> Status {
    QTIQNN_TRY(check_priority(priority));
    QTIQNN_TRY(safety::check_process_priority(priority));
    const std::lock_guard lock(core.settings_mutex);
    core.options.priority = core.settings.priority = priority;
    return {};
  });
}

Status Context::set_performance(PerformanceProfile profile) {
  ContextCore& core = *state_->core;
  return core.log.guard([&]() -> Status {
    const std::lock_guard lock(core.settings_mutex);
    return change_profile(core, profile);
  });
}

Status Context::set_performance(const PerformanceSettings& custom) {
  ContextCore& core = *state_->core;
  return core.log.guard([&]() -> Status {
    if (core.engine->native() != nullptr)
      return fail(ErrorCode::unsupported, "a QNN backend takes only the named profiles");
    const std::lock_guard lock(core.settings_mutex);
    QTIQNN_TRY(check_settings(custom, core.options.threads));
    core.settings.performance = custom;
    return {};
  });
}

PerformanceSettings Context::performance() const {
  const std::lock_guard lock(state_->core->settings_mutex);
  return state_->core->settings.performance;
}

Result<Graph> Context::add_graph(Model model) {
  ContextCore& core = *state_->core;
  return core.log.guard([&]() -> Result<Graph> {
    QTIQNN_TRY(check_open_to_graphs(core));
    // Taken out of the argument, which may live until the caller has finalized the graph.
    std::shared_ptr<const GraphSource> source = std::move(Internals::state(model));
    const auto graph = std::make_shared<detail::GraphState>(source->form.name(), state_->core);
    // Held until the graph is listed, so that it misses no update of the context's tensors.
    const std::lock_guard lock(core.changing);
    QTIQNN_TRY(adopt_source(*graph, std::move(source)));
    return list_graph(*state_, graph);
  });
}

Status Context::add_graphs(const std::string& path, const LoadOptions& options) {
  ContextCore& core = *state_->core;
  return core.log.guard([&]() -> Status {
    QTIQNN_TRY(check_open_to_graphs(core));
    const binary::ByteSource source = QTIQNN_TRY(binary::ByteSource::reading(path));
    const std::string_view format = native_format::of(source);
    if (format != native_format::dlc && format != native_format::library) {
      return fail(ErrorCode::invalid_model, "{} is neither a DLC nor a model library", path);
    }
    if (core.engine->native() == nullptr) {
      return fail(ErrorCode::unsupported,
                  "{} can join only a context of a QNN backend, such as htp", path);
    }
    QTIQNN_TRY(source.named(add_opaque_graphs(*state_, source, options)));
    return {};
  });
}

Result<Graph> Context::create_graph(std::string name) {
  return state_->core->log.guard([&]() -> Result<Graph> {
    QTIQNN_TRY(check_open_to_graphs(*state_->core));
    return list_graph(*state_, std::make_shared<detail::GraphState>(std::move(name), state_->core));
  });
}

Result<Graph> Context::graph(std::string_view name) const {
  std::vector<std::string> names;
  for (const Graph& graph : graphs()) {
    if (name.empty() || graph.name() == name) return graph;
    names.push_back(graph.name());
  }
  if (names.empty()) return fail(ErrorCode::not_found, "the context has no graph: add one first");
  return fail(ErrorCode::not_found, R"(the context has no graph "{}", only "{}")", name,
              fmt::join(names, R"(", ")"));
}

std::vector<Graph> Context::graphs() const {
  const std::lock_guard lock(state_->mutex);
  return state_->graphs;
}

Status Context::finalize(const ExternalBuffers& buffers, const CallOptions& call) {
  return state_->core->log.guard([&]() -> Status {
    const Call begun = QTIQNN_TRY(Call::begin(call));
    return finalize_graphs(*this, buffers, begun);
  });
}

Result<MemoryUse> Context::memory_needs() const {
  return state_->core->log.guard([&] { return memory_needs_of(*this); });
}

std::size_t Context::buffer_alignment() const {
  // A device maps whole pages.
  constexpr std::size_t page = 4096;
  return state_->core->engine->native() != nullptr ? page : AlignedMemory::alignment;
}

Status Context::wait_until_idle(const CallOptions& call) const {
  const Call begun = QTIQNN_TRY(Call::begin(call));
  return state_->core->queue.wait_until_idle(begun.watch());
}

Result<std::vector<Tensor>> Context::register_memory(
    const std::vector<MemoryDescriptor>& descriptors) {
  return state_->core->log.guard([&] { return state_->core->memory.add(descriptors); });
}

Result<Tensor> Context::register_memory(const DmaBuf& buffer, TensorInfo info) {
  const std::vector<Tensor> tensors = QTIQNN_TRY(register_memory({{buffer, std::move(info)}}));
  return tensors.front();
}

Status Context::deregister_memory(const Tensor& tensor) {
  return state_->core->log.guard([&] { return state_->core->memory.remove(tensor); });
}

void Context::start_recording(ProfilingLevel level) {
  state_->core->recorder.start(level);
}

std::vector<ProfileEvent> Context::stop_recording() {
  return state_->core->recorder.stop();
}

}  // namespace qtiqnn
