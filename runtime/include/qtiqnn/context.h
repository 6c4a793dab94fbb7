#pragma once

#include <qtiqnn/call.h>
#include <qtiqnn/export.h>
#include <qtiqnn/graph.h>
#include <qtiqnn/instruction_set.h>
#include <qtiqnn/memory.h>
#include <qtiqnn/model.h>
#include <qtiqnn/performance.h>
#include <qtiqnn/result.h>
#include <qtiqnn/safety.h>
#include <qtiqnn/updates.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace qtiqnn {

class Context;
namespace detail {
struct ContextState;
}

/// What to do with a context binary whose weights are not packed for this machine and release.
enum class Compatibility : std::int32_t {
  permissive = 0,  ///< Pack them again.
  strict = 1,      ///< Fail with `binary_suboptimal`.
};

/// An option that a backend cannot honour, or that does not apply to the call, is an error.
struct ContextOptions {
  /// CPU threads for one execution, the caller's among them. 0 means one for each fast core that
  /// this process may use. A QNN backend has its own, and ignores this and the next.
  int threads = 0;
  /// The CPU kernels to use. Without one, `default_instruction_set()` chooses.
  std::optional<InstructionSet> instruction_set;
  /// Weights are packed for one precision, so a context binary of the other is packed again.
  Precision precision = Precision::full;
  /// One of `Backend::devices()`.
  int device = 0;
  Priority priority = Priority::normal;
  PerformanceProfile performance_profile = PerformanceProfile::standard;

  /// How many asynchronous requests may wait, besides those that run.
  int async_queue_depth = 10;
  /// How many of them run at once. 0 means as many as there are fast cores for.
  int async_workers = 0;

  /// In bytes, or 0. Executions take turns where their scratch memory, with the weights, would come
  /// to more. One can always run.
  std::uint64_t memory_limit_hint = 0;
  /// A context whose scratch memory this one uses too. It is read only during the call.
  const Context* share_scratch_with = nullptr;

  /// Keep the portable weights beside the packed ones, so that the context can be saved.
  bool savable = false;
  /// When loading: leave the graphs for `Context::finalize`.
  bool defer_finalize = false;

  /// Of a context binary: the only graphs to load. Empty means all.
  std::vector<std::string> enabled_graphs;
  /// Use a context binary where it lies, and map it if it is a file. It must then stay there
  /// unchanged for as long as the context's graphs live.
  bool persistent_binary = false;
  /// The caller has validated this very binary, so its packed weights need not be checked again.
  bool validated_binary = false;
  Compatibility compatibility = Compatibility::permissive;
  /// In safety mode: the path of a QNN context binary's record, if that is not beside its file.
  std::string safety_record;

  /// For a backend that has such keys. The CPU backend has none.
  std::string oem_key;
  /// A backend's own. The CPU backend reads "threads" and "instruction-set", and docs/board.md has
  /// the keys of a QNN backend.
  std::map<std::string, std::string> custom;

  bool operator==(const ContextOptions&) const = default;
};

/// Fails with `invalid_config` for a value that no backend takes.
QTIQNN_API Status validate(const ContextOptions& options);

struct SaveOptions {
  /// The CPUs to pack weights for, which need not be this one. The default is the context's own,
  /// and an empty list leaves the packing to whoever loads the binary.
  std::optional<std::vector<InstructionSet>> targets;
  /// Without the portable weights a binary is half the size, but only this very build can load it,
  /// and only for `targets`. That suits a cache.
  bool portable = true;
  /// Prepares the binary for safety mode: audits its operators, and executes each graph for its
  /// known answer. A QNN backend's record is a second file, so only `Context::save` writes it.
  std::optional<KnownAnswerOptions> known_answers;
};

/// Memory of the caller's for a context. Each has at least the size that `memory_needs` gives, and
/// an offset that is a multiple of `buffer_alignment`.
struct ExternalBuffers {
  /// Executions take turns in it.
  std::optional<DmaBuf> scratch;
  /// A graph leaves it when an update is finalized.
  std::optional<DmaBuf> weights;
};

/// A handle to a set of graphs that share a backend and its settings. It is thread-safe.
class QTIQNN_API Context {
 public:
  /// The settings in force, with the backend's choices filled in.
  ContextOptions options() const;
  /// Takes `options()` with another priority, performance profile, queue depth or memory limit. Any
  /// other change is unsupported.
  Status reconfigure(const ContextOptions& options);

  Status set_priority(Priority priority);
  Status set_performance(PerformanceProfile profile);
  Status set_performance(const PerformanceSettings& custom);
  PerformanceSettings performance() const;

  // Graphs.

  /// Adds a model under its name. Finalize the graph before executing it.
  Result<Graph> add_graph(Model model);
  /// The same for the graphs of a DLC or a model library, on a QNN backend.
  Status add_graphs(const std::string& path, const LoadOptions& options = {});
  /// Takes a name for a graph whose model comes later.
  Result<Graph> create_graph(std::string name);

  /// The graph of that name, or the first.
  Result<Graph> graph(std::string_view name = {}) const;
  std::vector<Graph> graphs() const;

  /// Finalizes every graph that needs it, or none. Only a context none of whose graphs has been
  /// finalized takes buffers.
  Status finalize(const ExternalBuffers& buffers = {}, const CallOptions& call = {});

  /// The weights of all graphs, and the scratch memory of the largest, even before finalizing.
  Result<MemoryUse> memory_needs() const;
  std::size_t buffer_alignment() const;

  /// Waits until every asynchronous request has completed. It fails within a completion.
  Status wait_until_idle(const CallOptions& call = {}) const;

  // Memory.

  /// Gives tensors that are the buffers' own memory, for all descriptors or none. They stay
  /// registered until `deregister_memory`, or until their last handle goes.
  Result<std::vector<Tensor>> register_memory(const std::vector<MemoryDescriptor>& descriptors);
  Result<Tensor> register_memory(const DmaBuf& buffer, TensorInfo info);

  /// Executions that were asked for earlier still finish on it, and later ones refuse it.
  Status deregister_memory(const Tensor& tensor);

  // Updates.

  /// Copies the tensor's value, and gives what `GraphBuilder::add_context_tensor` takes.
  Result<ContextTensor> create_tensor(ContextTensor tensor);
  /// The context tensor of that name, with its updates.
  Result<ContextTensor> tensor(std::string_view name) const;
  /// Takes all or none. They reach each graph that uses the tensors at its next `finalize`.
  Status update_tensors(const std::vector<TensorUpdate>& updates);

  // Binaries. Saving needs finalized graphs, in a context that did not itself come from a binary.

  /// These four also need the option `savable`. A QNN backend writes its own format. A file is
  /// written whole or not at all.
  Result<std::size_t> binary_size(const SaveOptions& options = {}) const;
  /// Gives the bytes written.
  Result<std::size_t> write_binary(std::span<std::byte> buffer, const SaveOptions& options = {},
                                   const CallOptions& call = {}) const;
  Result<std::vector<std::byte>> binary(const SaveOptions& options = {}) const;
  Status save(const std::string& path, const SaveOptions& options = {},
              const CallOptions& call = {}) const;

  /// A section holds the updates that one graph, or every graph, has had so far.
  Result<std::size_t> section_size(SectionKind kind, const std::optional<Graph>& graph = {}) const;
  Result<std::size_t> write_section(std::span<std::byte> buffer, SectionKind kind,
                                    const std::optional<Graph>& graph = {},
                                    const CallOptions& call = {}) const;
  Result<std::vector<std::byte>> section(SectionKind kind,
                                         const std::optional<Graph>& graph = {}) const;

  /// Puts a section's updates in place of the earlier ones of its kind, and finalizes again. If it
  /// fails, every graph stays as it was.
  Status apply_section(std::span<const std::byte> section, SectionKind kind,
                       const std::optional<Graph>& graph = {}, const CallOptions& call = {});

  // The diagnostic log.

  /// Keeps the events of every execution from now on: the newest 100,000.
  void start_recording(ProfilingLevel level);
  std::vector<ProfileEvent> stop_recording();

  bool operator==(const Context&) const = default;

 private:
  friend struct Internals;
  Context() = default;
  std::shared_ptr<detail::ContextState> state_;
};

}  // namespace qtiqnn
