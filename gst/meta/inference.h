#pragma once

// The tensor meta as the plugin's own elements see it.

#include <qtiqnn/export.h>
#include <qtiqnn/gst/tensor_meta.h>
#include <qtiqnn/tensor.h>

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "postprocess/results.h"

namespace qtiqnn {

struct ModelDescription;

/// What is the same for every inference of one element with one model. It never changes, so a
/// reader may keep what it derives from a stage for as long as it holds that stage.
struct Stage {
  /// The element's name.
  std::string name;
  /// As the user named it, for messages.
  std::string model;
  int input_width = 0;
  int input_height = 0;
  /// With the element's properties in place of the file's keys. Never null.
  std::shared_ptr<const ModelDescription> description;
};

/// What one tensor meta holds.
struct Inference {
  std::shared_ptr<const Stage> stage;
  /// Null once released, and for a stage that had no region to infer on. The memory returns to its
  /// pool with the last copy of this pointer, so keep the pointer rather than a `Tensor`.
  std::shared_ptr<const std::vector<Tensor>> tensors;
  /// From the input's pixels to the frame, as `qtiqnn_tensor_meta_get_mapping` gives it.
  std::array<double, 6> mapping{};
  /// The object that the model was shown, or 0.
  std::int32_t parent_id = 0;
  /// Set by the postprocess element that took these tensors.
  bool decoded = false;
  bool was_released = false;
  /// The part of the frame that the model was shown.
  Box shown{0, 0, 1, 1};
  /// What applications see in place of `tensors`, and for as long, if it is not null. Decoders keep
  /// to the model's own types, whose steps tell them how exact a value is.
  std::shared_ptr<const std::vector<Tensor>> dequantized;
};

/// Adds a tensor meta to a writable buffer.
QTIQNN_API void attach_inference(GstBuffer* buffer, Inference inference);

/// The buffer's inferences, oldest first. Change one only if the buffer is writable.
QTIQNN_API std::vector<Inference*> inferences_of(GstBuffer* buffer);

}  // namespace qtiqnn
