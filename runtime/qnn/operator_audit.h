#pragma once

#include <qtiqnn/export.h>

#include <vector>

#include "runtime/binary/safety_record.h"
#include "runtime/qnn/translate/translate.h"

// A graph against the lists of operators in Qualcomm's functional-safety page.
namespace qtiqnn::qnn {

/// Stands for any NPU that has floats.
inline constexpr Dialect any_npu{abi::BackendId::htp};

/// The operators that the graph is translated to, by name.
Result<std::vector<binary::OperatorUse>> audit_operators(const GraphForm& graph,
                                                         const Dialect& dialect);

/// Whether it is listed, or else is an op package's, which its supplier answers for.
QTIQNN_API bool is_allowed_in_safety_mode(const binary::OperatorUse& use);

}  // namespace qtiqnn::qnn
