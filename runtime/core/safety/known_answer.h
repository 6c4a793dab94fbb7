#pragma once

#include <qtiqnn/graph.h>
#include <qtiqnn/safety.h>

#include "runtime/binary/safety_record.h"

namespace qtiqnn::safety {

/// Executes the graph, and gives a record with no operators yet.
Result<binary::SafetyRecord> record_known_answer(const Graph& graph,
                                                 const KnownAnswerOptions& options);

Status run_known_answer_test(const Graph& graph, const binary::SafetyRecord& record,
                             const CallOptions& call);

}  // namespace qtiqnn::safety
