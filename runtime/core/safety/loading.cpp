#include "runtime/core/safety/loading.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "runtime/base/paths.h"
#include "runtime/base/strand.h"
#include "runtime/binary/context_file.h"
#include "runtime/core/call.h"
#include "runtime/core/safety/known_answer.h"
#include "runtime/core/safety/preparation.h"
#include "runtime/core/states.h"
#include "runtime/graph/op_package_state.h"
#include "runtime/import/native_format.h"

namespace qtiqnn::safety {
namespace {

using binary::ByteSource;
using Records = std::vector<binary::SafetyRecord>;

/// Gives what `work` does, unless the watch gives up first. Then `stop` is triggered, and work that
/// is sure to heed it is waited for, so that it does not run on into the process's exit.
template <typename T>
Result<T> within(const Watch& watch, std::function<Result<T>()> work, const Signal& stop,
                 bool heeds_stop) {
  Strand strand = QTIQNN_TRY(Strand::start());
  const auto outcome = std::make_shared<std::optional<T>>();
  auto task = [outcome, work = std::move(work)]() -> Status {
    *outcome = QTIQNN_TRY(work());
    return {};
  };
  const Status done = strand.run(std::move(task), watch);
  if (const Status in_time = watch.check(); !in_time) {
    stop.trigger();
    if (!heeds_stop) strand.abandon();
    return in_time.error();
  }
  if (!done) return done.error();
  return std::move(*outcome).value();
}

Error not_prepared(const Backend& backend, std::string_view cause) {
  return fail(ErrorCode::not_permitted,
              "{}, and safety mode loads only what was prepared for it: qtiqnn compile MODEL "
              "--backend {} --safety -o FILE",
              cause, backend.name());
}

/// One load, with all that it uses.
class Loading {
 public:
  Result<Context> run() {
    ContextOptions chosen = options;
    chosen.share_scratch_with = sharer ? &*sharer : nullptr;
    chosen.validated_binary = false;
    Context context = QTIQNN_TRY(backend.is_embedded() ? load_ours(chosen) : load_native(chosen));
    for (const Graph& graph : context.graphs()) QTIQNN_TRY(source.named(check_graph(graph)));
    return context;
  }

  Backend backend;
  ByteSource source;
  LoadOptions load;
  ContextOptions options;
  std::optional<Context> sharer;
  CallOptions call;
  std::optional<Profile> profile;
  OrdinaryLoad ordinary_load;
  Records records;

 private:
  Result<Context> load_from(const ByteSource& bytes, const ContextOptions& chosen) {
    return ordinary_load(backend, bytes, load, chosen,
                         {call.deadline, call.signal, profile ? &*profile : nullptr});
  }

  Status read_ours() {
    if (native_format::of(source) == native_format::context)
      return not_prepared(backend, "it is a QNN context binary, which needs the backend htp");
    if (!starts_as(binary::context_file_kind, source))
      return not_prepared(backend, "it is not a .qctx file");
    const binary::ContextFile file = QTIQNN_TRY(binary::ContextFile::open(source));
    records = QTIQNN_TRY(binary::read_safety_records(source));
    if (records.empty()) return not_prepared(backend, "it has no known-answer test");
    const std::string packing = QTIQNN_TRY(backend.packing(options));
    for (const ModelSignature& graph : file.graphs()) {
      if (std::ranges::count(graph.packed_for, packing) > 0) continue;
      return fail(ErrorCode::binary_configuration,
                  "it is packed for {}, but this engine is {}, and safety mode needs the same "
                  "kernels, precision and build; compile the model again for this one",
                  graph.packed_for.empty() ? "no engine"
                                           : fmt::to_string(fmt::join(graph.packed_for, " and ")),
                  packing);
    }
    return {};
  }

  /// Each section's checksum is verified as it is read.
  Result<Context> load_ours(ContextOptions chosen) {
    QTIQNN_TRY(source.named(read_ours()));
    chosen.compatibility = Compatibility::strict;
    return load_from(source, chosen);
  }

  Result<SharedBytes> read_native() {
    if (native_format::of(source) != native_format::context)
      return not_prepared(backend, "it is not a QNN context binary");
    if (options.safety_record.empty() && source.path().empty()) {
      return fail(ErrorCode::invalid_config,
                  "in safety mode, a QNN context binary in memory needs the option safety_record");
    }
    const std::string path =
        options.safety_record.empty() ? record_path_for(source.path()) : options.safety_record;
    if (!path_exists(path)) return not_prepared(backend, "there is no " + path);
    binary::RecordedBinary recorded = QTIQNN_TRY(binary::read_safety_file(path, source));
    records = std::move(recorded.records);
    return recorded.bytes;
  }

  Result<Context> load_native(const ContextOptions& chosen) {
    const SharedBytes checked = QTIQNN_TRY(source.named(read_native()));
    return source.named(load_from(ByteSource::in_place(checked.bytes, checked.owner), chosen));
  }

  Status check_graph(const Graph& graph) const {
    const std::string subject = fmt::format("graph \"{}\"", graph.name());
    const auto record = std::ranges::find(records, graph.name(), &binary::SafetyRecord::graph);
    if (record == records.end()) return not_prepared(backend, subject + " has no known answer");
    if (const auto& operators = record->operators) {
      QTIQNN_TRY(about(subject, check_operators(*operators)));
    } else {
      backend.log(LogLevel::warning,
                  subject + " comes from other tools, so its operators have not been checked");
    }
    return about(subject + " fails its known-answer test",
                 run_known_answer_test(graph, *record, call));
  }
};

/// The caller's memory may be gone before a load that has been left behind ends.
Result<ByteSource> lasting(const ByteSource& source) {
  if (!source.path().empty()) return source;
  const SharedBytes copy = QTIQNN_TRY(source.read(0, source.size()));
  return ByteSource::in_place(copy.bytes, copy.owner);
}

Error lacks_checksum(std::string_view package) {
  return fail(ErrorCode::not_permitted,
              "op package {}: safety mode needs its SHA-256, as in path:provider:sha256", package);
}

}  // namespace

Result<Backend> open_backend(const SafetyOptions& options, std::function<Result<Backend>()> open) {
  if (options.load_deadline.count() <= 0 || options.execution_deadline.count() <= 0)
    return fail(ErrorCode::invalid_argument, "the deadlines of safety mode must be above 0");
  const Call call = QTIQNN_TRY(Call::begin({.deadline = options.load_deadline}));
  Backend backend = QTIQNN_TRY(
      about("opening the backend", within(call.watch(), std::move(open), Signal(), false)));
  if (!backend.is_embedded() && backend.name() != "htp") {
    return fail(ErrorCode::not_permitted, "safety mode takes the backend htp or cpu, and not {}",
                backend.library());
  }
  return backend;
}

Result<Context> load_context(const Backend& backend, const ByteSource& source,
                             const LoadOptions& load, const ContextOptions& options,
                             const CallOptions& call, OrdinaryLoad ordinary_load) {
  const detail::BackendState& state = *Internals::state(backend);
  if (options.defer_finalize)
    QTIQNN_TRY(forbid(state, "defer_finalize, which leaves a graph untested"));
  if (options.persistent_binary)
    QTIQNN_TRY(forbid(state, "persistent_binary, which could change after its check"));
  for (const OpPackage& package : load.op_packages) QTIQNN_TRY(check_op_package(state, package));

  const auto deadline = call.deadline.value_or(state.safety.value().load_deadline);
  const Call begun = QTIQNN_TRY(Call::begin({deadline, call.signal, call.profile}));
  const Signal stop;
  const ByteSource bytes = QTIQNN_TRY(lasting(source));
  const auto loading = std::make_shared<Loading>(Loading{.backend = backend,
                                                         .source = bytes,
                                                         .load = load,
                                                         .options = options,
                                                         .call = {deadline, stop},
                                                         .ordinary_load = ordinary_load});
  if (options.share_scratch_with != nullptr) loading->sharer = *options.share_scratch_with;
  if (call.profile != nullptr) loading->profile = *call.profile;
  Result<Context> context = within<Context>(
      begun.watch(), [loading] { return loading->run(); }, stop, backend.is_embedded());
  if (context && loading->profile) *call.profile = *loading->profile;
  // The load's own errors name the file already.
  return context || begun.watch().check() ? context : source.named(std::move(context));
}

Status check_op_package(const detail::BackendState& backend, const OpPackageName& package) {
  return backend.safety && package.sha256.empty() ? lacks_checksum(package.path) : Status();
}

Status check_op_package(const detail::BackendState& backend, const OpPackage& package) {
  return backend.safety && !Internals::state(package)->was_checked
             ? lacks_checksum(package.provider())
             : Status();
}

Status forbid(const detail::BackendState& backend, std::string_view what) {
  if (!backend.safety) return {};
  return fail(ErrorCode::not_permitted, "safety mode forbids {}", what);
}

}  // namespace qtiqnn::safety
