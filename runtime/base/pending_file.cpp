#include "runtime/base/pending_file.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include "runtime/base/errors.h"
#include "runtime/base/paths.h"

namespace qtiqnn {
namespace {

Error cannot(std::string_view action, const std::string& path) {
  const int number = errno;
  return {ErrorCode::io,
          fmt::format("cannot {} {}: {}", action, path, std::generic_category().message(number)),
          number};
}

std::string passing_name_in(const std::string& folder) {
  return path_in(folder,
                 fmt::format("{}{}-{:08x}", PendingFile::passing_prefix, getpid(), g_random_int()));
}

bool link_as(int fd, const std::string& path) {
  const std::string link = fmt::format("/proc/self/fd/{}", fd);
  return linkat(AT_FDCWD, link.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

bool copy_as(int fd, const std::string& path) {
  constexpr std::size_t piece = std::size_t{1} << 30;
  const int copy = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (copy < 0) return false;
  off_t offset = 0;
  ssize_t count = 1;
  while (count > 0) count = sendfile(copy, fd, &offset, piece);
  const bool whole = count == 0 && fdatasync(copy) == 0;
  return close(copy) == 0 && whole;
}

}  // namespace

PendingFile::PendingFile(FileDescriptor fd, std::string folder)
    : fd_(std::move(fd)), folder_(std::move(folder)) {}

Result<PendingFile> PendingFile::create(const std::string& folder) {
  FileDescriptor fd(open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666));
  if (!fd) {
    // FAT and NFS have no O_TMPFILE.
    const std::string name = passing_name_in(folder);
    fd = FileDescriptor(open(name.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!fd) return cannot("write in", folder);
    unlink(name.c_str());
  }
  return PendingFile(std::move(fd), folder);
}

Status PendingFile::append(std::span<const std::byte> bytes) {
  if (!may_be_file_size(lseek(fd_.get(), 0, SEEK_CUR) + bytes.size()))
    return cannot("write in", folder_);
  while (!bytes.empty()) {
    const ssize_t count = write(fd_.get(), bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return cannot("write in", folder_);
    bytes = bytes.subspan(count);
  }
  return {};
}

Status PendingFile::flush_to_disk() {
  if (fdatasync(fd_.get()) != 0) return cannot("write in", folder_);
  return {};
}

Status PendingFile::publish(const std::string& path) {
  if (link_as(fd_.get(), path)) return {};
  // Only a rename replaces a file. And a link needs both O_TMPFILE and /proc.
  const std::string passing = passing_name_in(folder_of(path));
  // A power cut must not leave an empty file in the earlier one's place, and some file systems
  // tell of a full disk only now.
  const bool is_whole =
      link_as(fd_.get(), passing) ? fdatasync(fd_.get()) == 0 : copy_as(fd_.get(), passing);
  if (is_whole && std::rename(passing.c_str(), path.c_str()) == 0) return {};
  const int number = errno;
  unlink(passing.c_str());
  errno = number;
  return cannot("write", path);
}

bool may_be_file_size(std::uint64_t size) {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur) return true;
  errno = EFBIG;
  return false;
}

Status make_folder(const std::string& path) {
  if (g_mkdir_with_parents(path.c_str(), 0777) != 0) return cannot("make the folder", path);
  return {};
}

Status write_whole_file(const std::string& path, std::span<const std::byte> bytes) {
  PendingFile file = QTIQNN_TRY(PendingFile::create(folder_of(absolute_path(path))));
  QTIQNN_TRY(file.append(bytes));
  return file.publish(path);
}

}  // namespace qtiqnn
