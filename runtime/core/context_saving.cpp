// A context as a binary.

#include <qtiqnn/context.h>

#include <algorithm>
#include <filesystem>
#include <variant>

#include "runtime/base/paths.h"
#include "runtime/base/pending_file.h"
#include "runtime/binary/context_file.h"
#include "runtime/core/generations.h"
#include "runtime/core/opaque_graphs.h"
#include "runtime/core/safety/preparation.h"
#include "runtime/core/states.h"

namespace qtiqnn {
namespace {

using binary::ContainerWriter;

Result<std::vector<binary::PackedWeights>> pack_for(const std::vector<InstructionSet>& targets,
                                                    const detail::GraphState& graph,
                                                    const Watch& watch) {
  const Engine& engine = *graph.context->engine;
  const Packer& packer = *engine.packer();
  std::vector<binary::PackedWeights> packed;
  for (const InstructionSet target : targets) {
    std::string packing = QTIQNN_TRY(packer.packing(target));
    if (std::ranges::count(packed, packing, &binary::PackedWeights::packing) > 0) continue;
    SharedBytes bytes = packer.packed_weights(*graph.current()->executable);
    if (packing != QTIQNN_TRY(packer.packing(*engine.options().instruction_set))) {
      const auto form = QTIQNN_TRY(form_to_run(graph.source, graph.applied, watch));
      bytes = QTIQNN_TRY(packer.pack(*form, target, watch));
    }
    packed.push_back({std::move(packing), std::move(bytes)});
  }
  return packed;
}

/// A `.qctx` file, or a native engine's own binary. It holds on to the weights, so it needs no
/// lock.
class SavedContext {
 public:
  explicit SavedContext(std::variant<ContainerWriter, SharedBytes> content,
                        std::vector<std::byte> safety_file = {})
      : content_(std::move(content)), safety_file_(std::move(safety_file)) {}

  /// What goes beside a native engine's binary, if anything.
  const std::vector<std::byte>& safety_file() const { return safety_file_; }

  std::size_t size() const { return ours() != nullptr ? ours()->size() : native().size(); }

  Result<std::size_t> write(std::span<std::byte> buffer, const Watch& watch) const {
    if (ours() != nullptr) return ours()->write(buffer, watch);
    if (!safety_file_.empty()) {
      return fail(ErrorCode::unsupported,
                  "a QNN backend's known answers are a second file, so save the context to a path");
    }
    if (buffer.size() < size()) {
      return fail(ErrorCode::buffer_too_small, "the binary has {} bytes, and the buffer only {}",
                  size(), buffer.size());
    }
    std::ranges::copy(native(), buffer.begin());
    return size();
  }

  Status write(PendingFile& file, const Watch& watch) const {
    if (ours() == nullptr) return file.append(native());
    return ours()->write([&](std::span<const std::byte> part) { return file.append(part); }, watch);
  }

 private:
  const ContainerWriter* ours() const { return std::get_if<ContainerWriter>(&content_); }
  std::span<const std::byte> native() const { return std::get<SharedBytes>(content_).bytes; }

  std::variant<ContainerWriter, SharedBytes> content_;
  std::vector<std::byte> safety_file_;
};

Result<SavedContext> native_binary(const NativeEngine& engine, const std::vector<Graph>& graphs,
                                   const SaveOptions& options, const Watch& watch) {
  if (options.targets) {
    return fail(ErrorCode::invalid_argument,
                "a QNN backend packs for no CPU; its target is an option of the context");
  }
  for (const Graph& graph : graphs) {
    const auto& source = Internals::state(graph)->source;
    if (!source || source->form.updatables().empty()) continue;
    return fail(ErrorCode::unsupported,
                "graph \"{}\" has updatable tensors, which a QNN backend's binary would fix; save "
                "it with the cpu backend",
                graph.name());
  }
  const SharedBytes content = QTIQNN_TRY(engine.binary(executables_of(graphs), watch));
  if (!options.known_answers) return SavedContext(content);
  const auto records = QTIQNN_TRY(safety::make_records(graphs, *options.known_answers, watch));
  return SavedContext(content, QTIQNN_TRY(binary::safety_file(content.bytes, records)));
}

Result<SavedContext> file_of(const Context& context, const SaveOptions& options,
                             const Watch& watch) {
  ContextCore& core = *Internals::state(context)->core;
  if (core.is_from_binary) {
    return fail(
        ErrorCode::not_permitted,
        "a context that comes from a binary cannot be saved; load that binary as a Model instead");
  }
  const std::lock_guard lock(core.changing);
  const std::vector<Graph> graphs = context.graphs();
  if (graphs.empty()) return fail(ErrorCode::invalid_state, "the context has no graph to save");
  for (const Graph& graph : graphs) QTIQNN_TRY(check_finalized(*Internals::state(graph)));
  if (!core.savable) {
    return fail(
        ErrorCode::invalid_state,
        "the context has let go of its portable weights; create it with the option savable");
  }
  if (const NativeEngine* native = core.engine->native())
    return native_binary(*native, graphs, options, watch);
  const auto targets =
      options.targets.value_or(std::vector{*core.engine->options().instruction_set});
  if (targets.empty() && !options.portable) {
    return fail(ErrorCode::invalid_argument, "a binary needs portable weights, a target, or both");
  }

  ContainerWriter file(binary::context_file_kind);
  for (std::uint32_t index = 0; const Graph& graph : graphs) {
    const detail::GraphState& state = *Internals::state(graph);
    GraphSource source = *state.source;
    const bool is_updatable = !source.form.updatables().empty();
    if (is_updatable) source.form = QTIQNN_TRY(with_updates(source.form, state.applied));
    binary::add_graph(file, index++, source, options.portable || is_updatable,
                      QTIQNN_TRY(pack_for(targets, state, watch)));
  }
  if (options.known_answers) {
    if (targets.empty())
      return fail(ErrorCode::invalid_argument, "a binary for safety mode needs a target");
    const auto records = QTIQNN_TRY(safety::make_records(graphs, *options.known_answers, watch));
    for (std::uint32_t index = 0; const binary::SafetyRecord& record : records)
      binary::add_safety_record(file, index++, record);
  }
  return SavedContext(std::move(file));
}

/// Through any symbolic links. A rename would put a file in the place of a device or a FIFO.
Result<std::string> file_to_replace(const std::string& path) {
  std::error_code failure;
  const std::filesystem::file_status status = std::filesystem::status(path, failure);
  if (!exists(status)) return absolute_path(path);
  if (!is_regular_file(status))
    return fail(ErrorCode::io, "cannot write {}: it is not a regular file", path);
  return std::filesystem::canonical(path, failure).string();
}

}  // namespace

Result<std::size_t> Context::binary_size(const SaveOptions& options) const {
  return state_->core->log.guard(
      [&]() -> Result<std::size_t> { return QTIQNN_TRY(file_of(*this, options, {})).size(); });
}

Result<std::size_t> Context::write_binary(std::span<std::byte> buffer, const SaveOptions& options,
                                          const CallOptions& call) const {
  return state_->core->log.guard([&]() -> Result<std::size_t> {
    const auto start = Watch::Clock::now();
    const Call begun = QTIQNN_TRY(Call::begin(call));
    const SavedContext file = QTIQNN_TRY(file_of(*this, options, begun.watch()));
    const std::size_t size = QTIQNN_TRY(file.write(buffer, begun.watch()));
    begun.record(EventKind::save, "context binary", start);
    return size;
  });
}

Result<std::vector<std::byte>> Context::binary(const SaveOptions& options) const {
  return state_->core->log.guard([&]() -> Result<std::vector<std::byte>> {
    const SavedContext file = QTIQNN_TRY(file_of(*this, options, {}));
    std::vector<std::byte> bytes(file.size());
    QTIQNN_TRY(file.write(bytes, {}));
    return bytes;
  });
}

Status Context::save(const std::string& path, const SaveOptions& options,
                     const CallOptions& call) const {
  return state_->core->log.guard([&]() -> Status {
    const auto start = Watch::Clock::now();
    const Call begun = QTIQNN_TRY(Call::begin(call));
    const SavedContext file = QTIQNN_TRY(file_of(*this, options, begun.watch()));
    const std::string target = QTIQNN_TRY(file_to_replace(path));
    PendingFile pending = QTIQNN_TRY(PendingFile::create(folder_of(target)));
    QTIQNN_TRY(file.write(pending, begun.watch()));
    QTIQNN_TRY(pending.flush_to_disk());
    if (!file.safety_file().empty())
      QTIQNN_TRY(write_whole_file(safety::record_path_for(path), file.safety_file()));
    QTIQNN_TRY(pending.publish(target));
    begun.record(EventKind::save, path, start);
    return {};
  });
}

}  // namespace qtiqnn
