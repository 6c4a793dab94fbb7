#pragma once

#include <qtiqnn/result.h>

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "runtime/base/aligned_memory.h"
#include "runtime/import/onnx/proto.h"

namespace qtiqnn::onnx {

/// The files beside a model that hold its larger tensors. Each is read once.
///
/// A model chooses their names, so none may lie outside its folder. If the model is a symbolic
/// link, the folder of its target counts too: a Hugging Face cache links the model and its data
/// into one folder of blobs.
class ExternalData {
 public:
  explicit ExternalData(std::string model_path) : model_path_(std::move(model_path)) {}

  /// The bytes of a tensor that needs `size` of them. They live as long as this does.
  Result<std::string_view> bytes_of(const TensorProto& tensor, std::size_t size);

  /// The path of a file that the model names.
  Result<std::string> locate(std::string_view location) const;

  /// Of the files that have been read, in bytes.
  std::size_t size() const { return size_; }

 private:
  std::string model_path_;
  /// By their real paths, since a model can spell one in countless ways.
  std::map<std::string, AlignedMemory> files_;
  std::size_t size_ = 0;
};

}  // namespace qtiqnn::onnx
