#include "gst/memory/shareable_memory.h"

#include <fcntl.h>
#include <grp.h>
#include <linux/dma-heap.h>
#include <linux/udmabuf.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <string>
#include <system_error>

#include "runtime/base/errors.h"
#include "runtime/base/pending_file.h"

namespace qtiqnn {
namespace {

Error no_memory(std::string_view kind, std::size_t size) {
  return fail(ErrorCode::out_of_memory, "cannot allocate a {} of {} bytes: {}", kind, size,
              std::generic_category().message(errno));
}

Error refusal_of(const char* device) {
  struct stat status{};
  stat(device, &status);
  group entry{};
  group* found = nullptr;
  std::array<char, 4096> storage{};
  getgrgid_r(status.st_gid, &entry, storage.data(), storage.size(), &found);
  return fail(
      ErrorCode::io,
      "this user may not open {}, whose group is {}, so frames are allocated in ordinary memory. "
      "For dmabufs, give the user that group, and the group access to the device",
      device, found != nullptr ? found->gr_name : std::to_string(status.st_gid));
}

}  // namespace

Result<FileDescriptor> allocate_memfd(std::size_t size) {
  FileDescriptor fd(memfd_create("qtiqnn", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!fd || !may_be_file_size(size) || ftruncate(fd.get(), static_cast<off_t>(size)) != 0 ||
      fcntl(fd.get(), F_ADD_SEALS, F_SEAL_SHRINK) != 0) {
    return no_memory("memfd", size);
  }
  return fd;
}

ShareableMemory::ShareableMemory() {
  for (const char* heap : {"/dev/dma_heap/qcom,system", "/dev/dma_heap/system"}) {
    FileDescriptor opened(open(heap, O_RDONLY | O_CLOEXEC));
    if (!opened && errno == EACCES && !refusal_) refusal_ = refusal_of(heap);
    if (!opened) continue;
    device_ = std::move(opened);
    is_heap_ = true;
    break;
  }
  if (!device_) device_ = FileDescriptor(open("/dev/udmabuf", O_RDWR | O_CLOEXEC));
  if (device_) refusal_.reset();
}

Result<FileDescriptor> ShareableMemory::allocate(std::size_t size) const {
  if (is_heap_) {
    dma_heap_allocation_data request{.len = size, .fd_flags = O_RDWR | O_CLOEXEC};
    if (ioctl(device_.get(), DMA_HEAP_IOCTL_ALLOC, &request) != 0) return no_memory("dmabuf", size);
    return FileDescriptor(static_cast<int>(request.fd));
  }
  const std::size_t page = sysconf(_SC_PAGESIZE);
  size = (size + page - 1) / page * page;
  FileDescriptor pages = QTIQNN_TRY(allocate_memfd(size));
  if (!device_) return pages;
  udmabuf_create request{
      .memfd = static_cast<__u32>(pages.get()), .flags = UDMABUF_FLAGS_CLOEXEC, .size = size};
  FileDescriptor dmabuf(ioctl(device_.get(), UDMABUF_CREATE, &request));
  if (!dmabuf) return no_memory("dmabuf", size);
  return dmabuf;
}

}  // namespace qtiqnn
