#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <span>
#include <stdexcept>
#include <string>

#include "runtime/base/file_descriptor.h"

namespace qtiqnn::test {

/// A memfd, which stands in for a dmabuf, with a mapping of the test's own.
class SharedMemory {
 public:
  explicit SharedMemory(std::size_t size)
      : fd_(memfd_create("qtiqnn-test", MFD_CLOEXEC)), size_(size) {
    if (ftruncate(fd(), static_cast<off_t>(size)) != 0) throw std::runtime_error("no memfd");
    start_ = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd(), 0);
  }
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory() { munmap(start_, size_); }

  int fd() const { return fd_.get(); }
  std::size_t size() const { return size_; }
  FileDescriptor read_only() const {
    return FileDescriptor(open(("/proc/self/fd/" + std::to_string(fd())).c_str(), O_RDONLY));
  }

  template <typename T = float>
  std::span<T> values() const {
    return {static_cast<T*>(start_), size_ / sizeof(T)};
  }

 private:
  FileDescriptor fd_;
  std::size_t size_;
  void* start_;
};

}  // namespace qtiqnn::test
