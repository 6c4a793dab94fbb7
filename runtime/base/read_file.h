#pragma once

#include <qtiqnn/result.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "runtime/base/aligned_memory.h"
#include "runtime/base/file_descriptor.h"
#include "runtime/base/limits.h"
#include "runtime/base/shared_bytes.h"

namespace qtiqnn {

/// A regular file that is open for reading. Errors name the path.
class InputFile {
 public:
  /// A file of more than `largest` bytes is an error.
  static Result<InputFile> open(const std::string& path, std::size_t largest = SIZE_MAX);

  std::size_t size() const { return size_; }

  /// Fills all of `target`.
  Status read(std::size_t offset, std::span<std::byte> target) const;
  /// Up to `count` bytes, and fewer only at the file's end.
  Result<std::string> text(std::size_t offset, std::size_t count) const;

  /// Read-only. A mapped file that someone overwrites kills the process, so map only a file that
  /// is ours, or that the user has vouched for.
  Result<SharedBytes> map() const;

 private:
  InputFile() = default;

  FileDescriptor fd_;
  std::string path_;
  std::size_t size_ = 0;
};

/// The whole of a regular file.
Result<AlignedMemory> read_file(const std::string& path);

/// The same, as a string of the file's bytes.
Result<std::string> read_text_file(const std::string& path,
                                   std::size_t largest = limits::largest_file);

/// The first `size` bytes behind a descriptor, shared with whoever else maps them.
Result<SharedBytes> map_descriptor(int fd, std::size_t size, bool writable);

}  // namespace qtiqnn
