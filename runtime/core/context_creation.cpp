#include "runtime/core/context_creation.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "runtime/binary/context_file.h"
#include "runtime/core/generations.h"
#include "runtime/core/performance.h"
#include "runtime/core/safety/process_priority.h"

namespace qtiqnn {
namespace {

using binary::ContextFile;

constexpr int deepest_queue = 65'536;
constexpr int most_workers = 256;

Status check_options_apply(const ContextOptions& options, ContextOrigin origin) {
  const auto refuse = [](std::string_view option, std::string_view subject) {
    return fail(ErrorCode::invalid_config, "the option {} applies only to {}", option, subject);
  };
  if (origin == ContextOrigin::binary) {
    return options.savable ? refuse("savable", "a context that does not come from a binary")
                           : Status();
  }
  if (origin == ContextOrigin::nothing && options.defer_finalize)
    return refuse("defer_finalize", "loading");
  constexpr std::string_view binary = "a context binary";
  if (!options.enabled_graphs.empty()) return refuse("enabled_graphs", binary);
  if (options.persistent_binary) return refuse("persistent_binary", binary);
  if (!options.safety_record.empty()) return refuse("safety_record", binary);
  if (options.validated_binary) return refuse("validated_binary", binary);
  if (options.compatibility == Compatibility::strict) return refuse("compatibility", binary);
  return {};
}

/// In the file's order.
Result<std::vector<std::size_t>> enabled_graphs(const ContextFile& file,
                                                const ContextOptions& options) {
  for (const std::string& name : options.enabled_graphs) {
    if (const auto index = file.index_of(name); !index) {
      return Error{ErrorCode::invalid_config, index.error().message};
    }
  }
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < file.graphs().size(); ++index) {
    const auto& names = options.enabled_graphs;
    if (names.empty() || std::ranges::count(names, file.graphs()[index].name) > 0)
      indices.push_back(index);
  }
  return indices;
}

/// Whether the graph's packed weights can be used.
Result<bool> check_packing(const ContextFile& file, std::size_t index, const std::string& packing,
                           const ContextCore& core) {
  const ModelSignature& graph = file.graphs()[index];
  if (std::ranges::count(graph.packed_for, packing) > 0) return true;
  // Reading the weights then says that there are none.
  if (!file.has_portable_weights(index)) return false;
  const std::string mismatch = fmt::format(
      "graph \"{}\" is packed for {}, and this engine is {}", graph.name,
      graph.packed_for.empty() ? "no engine" : fmt::to_string(fmt::join(graph.packed_for, " and ")),
      packing);
  if (core.engine->options().compatibility == Compatibility::strict) {
    return fail(ErrorCode::binary_suboptimal,
                "the binary is suboptimal: {}; compile it again, or be permissive", mismatch);
  }
  core.log(graph.packed_for.empty() ? LogLevel::info : LogLevel::warning,
           "{}, so its weights are packed again; qtiqnn compile would save that time", mismatch);
  return false;
}

void adopt_context_tensors(const GraphForm& form, ContextCore& core) {
  for (const auto& [name, id, of_context] : form.updatables()) {
    if (!of_context) continue;
    ContextTensor tensor{form.info(id), form.constant(id), true};
    tensor.info.name = name;
    core.tensors.emplace(name, std::move(tensor));
  }
}

Status add_stored_graph(const ContextFile& file, std::size_t index,
                        std::span<const OpPackage> packages, const Call& call,
                        detail::ContextState& context) {
  ContextCore& core = *context.core;
  const ContextOptions& options = core.engine->options();
  const ModelSignature& signature = file.graphs()[index];
  const Packer* packer = core.engine->packer();
  const std::string packing =
      packer != nullptr ? QTIQNN_TRY(packer->packing(*options.instruction_set)) : "";
  const bool is_packed = packer != nullptr && QTIQNN_TRY(check_packing(file, index, packing, core));
  const bool needs_weights = !is_packed || !signature.updatable.empty();
  const auto source = std::make_shared<const GraphSource>(
      QTIQNN_TRY(file.read_source(index, needs_weights, packages, call.watch())));

  const auto graph = std::make_shared<detail::GraphState>(signature.name, context.core);
  const std::lock_guard lock(core.changing);
  if (is_packed) {
    graph->packed =
        QTIQNN_TRY(file.read_packed(index, packing, !options.validated_binary, call.watch()));
  }
  adopt_context_tensors(source->form, core);
  QTIQNN_TRY(adopt_source(*graph, source));
  const Result<Graph> listed = list_graph(context, graph);
  return listed ? Status() : Error{ErrorCode::invalid_binary, listed.error().message};
}

}  // namespace

Status validate(const ContextOptions& options) {
  QTIQNN_TRY(check_priority(options.priority));
  QTIQNN_TRY(settings_of(options.performance_profile, 1));
  if (options.precision != Precision::full && options.precision != Precision::fast)
    return fail(ErrorCode::invalid_config, "the precision is neither full nor fast");
  if (options.compatibility != Compatibility::permissive &&
      options.compatibility != Compatibility::strict) {
    return fail(ErrorCode::invalid_config, "the compatibility is neither permissive nor strict");
  }
  if (options.async_workers < 0 || options.async_workers > most_workers) {
    return fail(ErrorCode::invalid_config, "async_workers must be from 0 to {}, not {}",
                most_workers, options.async_workers);
  }
  if (std::ranges::count(options.enabled_graphs, "") > 0) {
    return fail(ErrorCode::invalid_config, "an enabled graph has no name");
  }
  if (options.async_queue_depth >= 1 && options.async_queue_depth <= deepest_queue) return {};
  return fail(ErrorCode::invalid_config, "the queue depth must be from 1 to {}, not {}",
              deepest_queue, options.async_queue_depth);
}

Result<Context> new_context(const std::shared_ptr<detail::BackendState>& backend,
                            const ContextOptions& options, ContextOrigin origin) {
  QTIQNN_TRY(check_options_apply(options, origin));
  QTIQNN_TRY(validate(options));
  const Context* sharer = options.share_scratch_with;
  std::unique_ptr<const Engine> engine = QTIQNN_TRY(backend->driver->create_engine(
      options, sharer != nullptr ? Internals::state(*sharer)->core->engine.get() : nullptr));
  ContextOptions chosen = engine->options();
  if (chosen.async_workers == 0)
    chosen.async_workers = std::max(engine->cores() / chosen.threads, 1);
  chosen.share_scratch_with = nullptr;
  std::shared_ptr<ScratchPool> scratch = sharer != nullptr
                                             ? Internals::state(*sharer)->core->scratch
                                             : std::make_shared<ScratchPool>();

  QTIQNN_TRY(safety::check_process_priority(chosen.priority));
  const auto state = std::make_shared<detail::ContextState>();
  state->core =
      std::make_shared<ContextCore>(backend, std::move(engine), std::move(scratch), chosen);
  state->core->is_from_binary = origin == ContextOrigin::binary;
  if (backend->safety)
    state->core->priority_claim = QTIQNN_TRY(safety::claim_priority(chosen.priority));
  state->core->settings = {chosen.priority,
                           *settings_of(chosen.performance_profile, chosen.threads),
                           chosen.memory_limit_hint};
  if (state->core->engine->native() == nullptr) {
    backend->log(LogLevel::info, "new context on cpu, with {} kernels, {} precision and {} threads",
                 to_string(*chosen.instruction_set), to_string(chosen.precision), chosen.threads);
  }
  return Internals::make<Context>(state);
}

Result<Context> context_from_binary(const std::shared_ptr<detail::BackendState>& backend,
                                    const binary::ByteSource& source, const ContextOptions& options,
                                    std::span<const OpPackage> packages, bool check_all,
                                    const Call& call) {
  const auto start = Watch::Clock::now();
  QTIQNN_TRY(call.watch().check());
  Context context = QTIQNN_TRY(new_context(backend, options, ContextOrigin::binary));
  const ContextFile file = QTIQNN_TRY(ContextFile::open(source));
  if (check_all) QTIQNN_TRY(file.check_all());
  if (options.persistent_binary && !source.is_read_in_place()) {
    backend->log(LogLevel::warning,
                 "the persistent binary is copied, since it is not aligned to {} bytes",
                 AlignedMemory::alignment);
  }
  for (const std::size_t index : QTIQNN_TRY(enabled_graphs(file, options))) {
    QTIQNN_TRY(add_stored_graph(file, index, packages, call, *Internals::state(context)));
  }
  for (const ModelSignature& graph : file.graphs()) {
    if (!context.graph(graph.name))
      Internals::state(context)->core->disabled_graphs.push_back(graph.name);
  }
  call.record(EventKind::load, source.path().empty() ? "context binary" : source.path(), start);
  return context;
}

Status check_open_to_graphs(const ContextCore& core) {
  if (!core.is_from_binary) return {};
  return fail(ErrorCode::not_permitted,
              "a context that comes from a binary takes no further graphs or tensors");
}

Result<Graph> list_graph(detail::ContextState& context,
                         const std::shared_ptr<detail::GraphState>& graph) {
  if (graph->name.empty()) return fail(ErrorCode::invalid_argument, "a graph needs a name");
  const std::lock_guard lock(context.mutex);
  if (std::ranges::find(context.graphs, graph->name, &Graph::name) != context.graphs.end()) {
    return fail(ErrorCode::already_exists, "the context already has a graph named \"{}\"",
                graph->name);
  }
  return context.graphs.emplace_back(Internals::make<Graph>(graph));
}

}  // namespace qtiqnn
