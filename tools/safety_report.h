#pragma once

#include <qtiqnn/model.h>

#include "tools/model_arguments.h"
#include "tools/printing.h"

namespace qtiqnn {

/// Audits a model's operators, and tries to load it in safety mode. What fails is in the report.
Json safety_report(const ModelSource& source, const ModelSignature& signature,
                   const ModelArguments& arguments);

void print_safety_report(const Json& report);

}  // namespace qtiqnn
