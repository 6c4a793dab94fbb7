#pragma once

#include <qtiqnn/backend.h>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "runtime/base/internals.h"
#include "runtime/core/async_queue.h"
#include "runtime/core/driver.h"
#include "runtime/core/log.h"
#include "runtime/core/recorder.h"
#include "runtime/core/registered_memory.h"
#include "runtime/core/scratch_pool.h"
#include "runtime/graph/graph_source.h"
#include "runtime/graph/updates.h"

// What stands behind the public handles that make one another. A context owns its graphs, and each
// graph owns the context's core, so that a graph works on after its context's handle has gone.
//
// Locks are taken in this order: `ContextCore::changing`, any one other, and the turns'. An
// execution never takes `changing`, so finalizing holds none up.

namespace qtiqnn {

struct detail::BackendState {
  BackendState(std::unique_ptr<const Driver> chosen, std::shared_ptr<Log> its_log)
      : driver(std::move(chosen)), shared_log(std::move(its_log)), log(*shared_log) {}

  const std::unique_ptr<const Driver> driver;
  const std::shared_ptr<Log> shared_log;
  Log& log;
  /// The user's choices. Both are set before the backend is handed out.
  std::string system_library;
  std::optional<SafetyOptions> safety;
  std::mutex mutex;
  std::vector<OpPackage> op_packages;  // guarded by mutex
  /// For the cpu backend: the libraries of those that it loaded itself, for its QNN provider.
  std::vector<OpPackageName> op_package_names;  // guarded by mutex
};

/// The settings that may change while a context lives.
struct ExecutionSettings {
  Priority priority = Priority::normal;
  PerformanceSettings performance;
  std::uint64_t memory_limit = 0;
  /// Of all finalized graphs.
  std::size_t weight_bytes = 0;
};

struct ContextCore {
  ContextCore(std::shared_ptr<detail::BackendState> its_backend,
              std::unique_ptr<const Engine> its_engine, std::shared_ptr<ScratchPool> its_scratch,
              const ContextOptions& its_options)
      : backend(std::move(its_backend)),
        log(backend->log),
        engine(std::move(its_engine)),
        scratch(std::move(its_scratch)),
        savable(its_options.savable),
        memory(engine->native() != nullptr),
        options(its_options),
        queue(its_options.async_queue_depth, its_options.async_workers) {}

  const std::shared_ptr<detail::BackendState> backend;
  const Log& log;
  const std::unique_ptr<const Engine> engine;
  const std::shared_ptr<ScratchPool> scratch;
  const bool savable;
  /// These three are set before the context is handed out.
  bool is_from_binary = false;
  std::vector<std::string> disabled_graphs;
  std::shared_ptr<const void> priority_claim;

  MemoryRegistry memory;
  EventRecorder recorder;

  std::mutex settings_mutex;
  ContextOptions options;      // guarded by settings_mutex
  ExecutionSettings settings;  // guarded by settings_mutex

  /// Held while any graph's model, updates or generation change.
  std::mutex changing;
  std::map<std::string, ContextTensor, std::less<>> tensors;  // guarded by changing
  /// All that they have had, for the graphs that come later.
  Updates tensor_updates;  // guarded by changing

  AsyncQueue queue;
};

/// A graph as one finalize left it. It never changes, and executions keep theirs alive.
struct Generation {
  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;
  std::vector<std::string> output_layers;
  ModelNotes notes;
  /// Null before the first finalize.
  std::shared_ptr<Executable> executable;
};

struct detail::GraphState {
  GraphState(std::string its_name, std::shared_ptr<ContextCore> its_context)
      : name(std::move(its_name)), context(std::move(its_context)) {}

  std::shared_ptr<const Generation> current() const {
    const std::lock_guard lock(mutex);
    return generation;
  }

  const std::string name;
  const std::shared_ptr<ContextCore> context;
  /// For `safety::Supervision`.
  mutable std::atomic<int> executions = 0;

  // Guarded by the context's `changing`.

  /// Null before there is a model, and after finalizing unless it can be updated or saved.
  std::shared_ptr<const GraphSource> source;
  /// In place of a source, for a graph from a file in the backend's own format.
  std::shared_ptr<Executable> opaque;
  /// From a context binary, until the first finalize.
  std::optional<SharedBytes> packed;
  /// Those in the current generation, and those that wait for the next.
  Updates applied;
  Updates pending;
  bool has_callers_weights = false;

  mutable std::mutex mutex;
  std::shared_ptr<const Generation> generation =
      std::make_shared<Generation>();  // guarded by mutex
  std::optional<Priority> priority;    // guarded by mutex
};

struct detail::ContextState {
  std::shared_ptr<ContextCore> core;
  mutable std::mutex mutex;
  std::vector<Graph> graphs;  // guarded by mutex
};

}  // namespace qtiqnn
