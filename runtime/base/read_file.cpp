#include "runtime/base/read_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "runtime/base/errors.h"

namespace qtiqnn {
namespace {

Error system_failure(const std::string& path) {
  const int number = errno;
  Error error = fail(number == ENOENT ? ErrorCode::not_found : ErrorCode::io, "cannot read {}: {}",
                     path, std::generic_category().message(number));
  error.native_code = number;
  return error;
}

}  // namespace

Result<InputFile> InputFile::open(const std::string& path, std::size_t largest) {
  InputFile file;
  // Without O_NONBLOCK, opening a FIFO would wait for a writer.
  file.fd_ = FileDescriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file.fd_ || fstat(file.fd_.get(), &status) != 0) return system_failure(path);
  if (!S_ISREG(status.st_mode)) {
    return fail(ErrorCode::io, "cannot read {}: it is {}", path,
                S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
  }
  if (std::cmp_greater(status.st_size, largest)) {
    return fail(ErrorCode::unsupported,
                "cannot read {}: it has {} bytes, and the limit for such a file is {} MiB", path,
                status.st_size, largest / limits::mib);
  }
  file.path_ = path;
  file.size_ = status.st_size;
  return file;
}

Status InputFile::read(std::size_t offset, std::span<std::byte> target) const {
  while (!target.empty()) {
    const ssize_t count = pread(fd_.get(), target.data(), target.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return system_failure(path_);
    if (count == 0) return fail(ErrorCode::io, "cannot read {}: it shrank meanwhile", path_);
    offset += count;
    target = target.subspan(count);
  }
  return {};
}

Result<std::string> InputFile::text(std::size_t offset, std::size_t count) const {
  std::string text(std::min(count, size_ - std::min(offset, size_)), '\0');
  QTIQNN_TRY(read(offset, std::as_writable_bytes(std::span(text))));
  return text;
}

Result<SharedBytes> InputFile::map() const {
  if (size_ == 0) return SharedBytes{};
  return about(path_, map_descriptor(fd_.get(), size_, false));
}

Result<AlignedMemory> read_file(const std::string& path) {
  const InputFile file = QTIQNN_TRY(InputFile::open(path, limits::largest_file));
  AlignedMemory content = QTIQNN_TRY(about(path, AlignedMemory::allocate(file.size())));
  QTIQNN_TRY(file.read(0, content.bytes()));
  return content;
}

Result<std::string> read_text_file(const std::string& path, std::size_t largest) {
  const InputFile file = QTIQNN_TRY(InputFile::open(path, largest));
  return file.text(0, file.size());
}

Result<SharedBytes> map_descriptor(int fd, std::size_t size, bool writable) {
  void* pages = mmap(nullptr, size, PROT_READ | (writable ? PROT_WRITE : 0), MAP_SHARED, fd, 0);
  if (pages == MAP_FAILED) {
    const int number = errno;
    return Error{ErrorCode::memory_mapping,
                 "it cannot be mapped: " + std::generic_category().message(number), number};
  }
  return SharedBytes{{static_cast<std::byte*>(pages), size},
                     std::shared_ptr<void>(pages, [size](void* start) { munmap(start, size); })};
}

}  // namespace qtiqnn
