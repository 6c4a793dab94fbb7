#pragma once

#include <cstddef>
#include <span>

#include "models/model_properties.h"
#include "runtime/base/read_file.h"

namespace qtiqnn {

/// The dictionary that Ultralytics packs into a zip archive at the end of a TFLite model, with each
/// value as YAML. Empty if there is none, or it cannot be read.
ModelProperties tflite_properties(const InputFile& file);
ModelProperties tflite_properties(std::span<const std::byte> content);

}  // namespace qtiqnn
