#include "runtime/core/safety/preparation.h"

#include <algorithm>

#include "runtime/base/pending_file.h"
#include "runtime/core/native_engine.h"
#include "runtime/core/safety/known_answer.h"
#include "runtime/core/states.h"
#include "runtime/import/native_format.h"
#include "runtime/qnn/operator_audit.h"

namespace qtiqnn {
namespace safety {
namespace {

using binary::OperatorUse;
using binary::SafetyRecord;

Result<SafetyRecord> make_record(const Graph& graph, const KnownAnswerOptions& options) {
  const detail::GraphState& state = *Internals::state(graph);
  std::optional<std::vector<OperatorUse>> uses;
  if (state.source) {
    const GraphForm& form = state.source->form;
    if (!form.updatables().empty()) {
      return fail(ErrorCode::not_permitted,
                  "safety mode allows no updatable tensor, such as \"{}\"",
                  form.updatables().front().name);
    }
    const NativeEngine* native = state.context->engine->native();
    uses = QTIQNN_TRY(
        about("safety mode allows only QNN's listed operators",
              native != nullptr ? native->audit(form) : qnn::audit_operators(form, qnn::any_npu)));
    QTIQNN_TRY(check_operators(*uses));
  }
  SafetyRecord record = QTIQNN_TRY(
      about("the known-answer test cannot be made", record_known_answer(graph, options)));
  record.operators = std::move(uses);
  return record;
}

}  // namespace

Result<std::vector<OperatorUse>> audit(const Model& model) {
  return qnn::audit_operators(Internals::state(model)->form, qnn::any_npu);
}

Status check_operators(const std::vector<OperatorUse>& uses) {
  const auto unlisted = std::ranges::find_if_not(uses, qnn::is_allowed_in_safety_mode);
  if (unlisted == uses.end()) return {};
  return fail(ErrorCode::not_permitted,
              "{} needs QNN's {}, which is not listed for safety mode; \"qtiqnn info --safety\" "
              "shows all such operators",
              unlisted->node, unlisted->type);
}

Result<std::vector<SafetyRecord>> make_records(const std::vector<Graph>& graphs,
                                               const KnownAnswerOptions& options,
                                               const Watch& watch) {
  std::vector<SafetyRecord> records;
  for (const Graph& graph : graphs) {
    QTIQNN_TRY(watch.check());
    SafetyRecord record =
        QTIQNN_TRY(about(fmt::format("graph \"{}\"", graph.name()), make_record(graph, options)));
    records.push_back(std::move(record));
  }
  return records;
}

std::string record_path_for(const std::string& path) {
  return path + std::string(binary::safety_file_extension);
}

Result<std::vector<SafetyRecord>> records_beside(const std::string& path) {
  const binary::ByteSource source = QTIQNN_TRY(binary::ByteSource::reading(path));
  return QTIQNN_TRY(binary::read_safety_file(record_path_for(path), source)).records;
}

}  // namespace safety

Status Backend::write_safety_record(const std::string& path,
                                    const KnownAnswerOptions& known_answers,
                                    const ContextOptions& options) const {
  return state_->log.guard([&]() -> Status {
    // Read once, so that the answers are those of the bytes that the record is tied to.
    const AlignedMemory content = QTIQNN_TRY(read_file(path));
    if (native_format::of_memory(content.bytes()) != native_format::context)
      return fail(ErrorCode::invalid_binary, "{} is not a QNN context binary", path);
    const Context context = QTIQNN_TRY(about(path, load_binary(content.bytes(), options)));
    const std::lock_guard lock(Internals::state(context)->core->changing);
    std::vector<binary::SafetyRecord> records =
        QTIQNN_TRY(about(path, safety::make_records(context.graphs(), known_answers, {})));
    // A binary does not show its operators, but the record that it came with may.
    if (const auto earlier =
            binary::read_safety_file(safety::record_path_for(path),
                                     binary::ByteSource::in_place(content.bytes(), nullptr))) {
      for (binary::SafetyRecord& record : records) {
        const auto same =
            std::ranges::find(earlier->records, record.graph, &binary::SafetyRecord::graph);
        if (same != earlier->records.end()) record.operators = same->operators;
      }
    }
    if (std::ranges::any_of(records, [](const auto& record) { return !record.operators; }))
      log(LogLevel::warning, path + " does not show its operators, so they have not been checked");
    return write_whole_file(safety::record_path_for(path),
                            QTIQNN_TRY(binary::safety_file(content.bytes(), records)));
  });
}

}  // namespace qtiqnn
