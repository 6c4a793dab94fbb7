#pragma once

#include <qtiqnn/result.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "runtime/base/file_descriptor.h"

namespace qtiqnn {

/// A file that has no name until it is whole, so that nothing of it is left if the process fails
/// or is killed.
class PendingFile {
 public:
  /// Starts the name that it has for a moment while it replaces a file, and that a kill can leave.
  static constexpr std::string_view passing_prefix = ".qtiqnn-";

  /// `folder` must exist, and should be on the file system that the file is meant for.
  static Result<PendingFile> create(const std::string& folder);

  Status append(std::span<const std::byte> bytes);

  /// Waits until the content would survive a power cut.
  Status flush_to_disk();

  /// Gives it its name, replacing any file of that name in one step.
  Status publish(const std::string& path);

 private:
  PendingFile(FileDescriptor fd, std::string folder);

  FileDescriptor fd_;
  std::string folder_;
};

/// False, with errno set, beyond the process's limit, where the system would kill it with SIGXFSZ.
bool may_be_file_size(std::uint64_t size);

/// Makes the folder and any above it.
Status make_folder(const std::string& path);

Status write_whole_file(const std::string& path, std::span<const std::byte> bytes);

}  // namespace qtiqnn
