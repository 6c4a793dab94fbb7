#pragma once

namespace qtiqnn {

/// A digest of the source that decides what a model file becomes. Packed weights and cached
/// contexts suit only the build that made them.
const char* build_id();

}  // namespace qtiqnn
