#pragma once

#include <cstddef>
#include <span>

#include "models/model_properties.h"
#include "runtime/base/read_file.h"

namespace qtiqnn {

/// An ONNX model's `metadata_props`, found without reading its graph. Empty for any other file.
/// Damage ends the search, and is left for loading to report.
ModelProperties onnx_properties(const InputFile& file);
ModelProperties onnx_properties(std::span<const std::byte> content);

}  // namespace qtiqnn
