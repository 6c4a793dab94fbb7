#pragma once

#include <qtiqnn/backend.h>
#include <qtiqnn/export.h>

#include <string>
#include <vector>

#include "runtime/binary/safety_record.h"

// What is done beforehand, so that a binary can be loaded in safety mode. What is exported is for
// the command.
namespace qtiqnn::safety {

/// The QNN operators that a model becomes on an NPU. The cpu backend is held to the same.
QTIQNN_API Result<std::vector<binary::OperatorUse>> audit(const Model& model);

/// Fails for the first that is not listed.
Status check_operators(const std::vector<binary::OperatorUse>& uses);

/// One for each of a context's finalized graphs. It needs the context's `changing`.
Result<std::vector<binary::SafetyRecord>> make_records(const std::vector<Graph>& graphs,
                                                       const KnownAnswerOptions& options,
                                                       const Watch& watch);

/// Where the records of the QNN context binary at `path` are by default.
QTIQNN_API std::string record_path_for(const std::string& path);

/// Those that are beside a QNN context binary.
QTIQNN_API Result<std::vector<binary::SafetyRecord>> records_beside(const std::string& path);

}  // namespace qtiqnn::safety
