#pragma once

#include <qtiqnn/context.h>

namespace qtiqnn::fuzz {

/// What sections are applied to. It is finalized and savable. Graph "bytes" is a convolution in 8
/// bits whose input "x", weights "w" and output "y" are updatable. Graph "floats" has the updatable
/// indices "picks", and the context's tensor "shared".
Context updatable_context(ContextOptions options);

}  // namespace qtiqnn::fuzz
