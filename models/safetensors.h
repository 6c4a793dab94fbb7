#pragma once

#include <qtiqnn/result.h>
#include <qtiqnn/tensor.h>

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "runtime/base/read_file.h"

namespace qtiqnn {

/// An open file of named weights. The caller names the file in an error of `length` or `read`.
///
/// Each tensor is read straight into memory of its own. Published files often have their data at
/// an odd offset, and in one shared block a bias that a backend keeps would keep all the rest.
class Safetensors {
 public:
  struct Entry {
    /// As the file spells it, as in "F32".
    std::string type;
    Shape shape;
    /// Within the file.
    std::uint64_t offset = 0;
    std::uint64_t size = 0;

    /// Whether it is not a mere count or index.
    bool is_real() const { return type.starts_with('F') || type.starts_with("BF"); }
  };

  /// Whether the file's first bytes are of this format.
  static bool recognises(const std::string& path);

  /// Reads and checks the header alone.
  static Result<Safetensors> open(const std::string& path);

  const std::map<std::string, Entry>& entries() const { return entries_; }
  const std::map<std::string, std::string>& metadata() const { return metadata_; }

  /// The length of one axis of a tensor.
  Result<std::int64_t> length(const std::string& name, std::size_t axis) const;

  /// F32 and BF16 are given as float32, and F16 as float16.
  Result<Tensor> read(const std::string& name) const;

 private:
  explicit Safetensors(InputFile file) : file_(std::move(file)) {}
  Status read_header();
  Result<Entry> find(const std::string& name) const;

  InputFile file_;
  std::map<std::string, Entry> entries_;
  std::map<std::string, std::string> metadata_;
};

}  // namespace qtiqnn
