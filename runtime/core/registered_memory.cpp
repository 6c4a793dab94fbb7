#include "runtime/core/registered_memory.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>

#include "runtime/base/dmabuf.h"
#include "runtime/base/internals.h"
#include "runtime/base/read_file.h"
#include "runtime/core/tensor_state.h"

namespace qtiqnn {
namespace {

std::uint64_t next_number() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

Result<Tensor> map_tensor(const MemoryDescriptor& descriptor, bool keeps_descriptor) {
  const TensorInfo& info = descriptor.info;
  if (const Status valid = validate(info); !valid) {
    return Error{ErrorCode::memory_shape, valid.error().message};
  }
  const std::shared_ptr<Registration> registration = QTIQNN_TRY(
      Registration::map(descriptor.buffer, *byte_size(info), size_of(info.type), keeps_descriptor));
  return Internals::make<Tensor>(std::make_shared<detail::TensorState>(
      detail::TensorState{info, registration->bytes(), registration, registration.get()}));
}

}  // namespace

Result<std::shared_ptr<Registration>> Registration::map(const DmaBuf& buffer, std::size_t size,
                                                        std::size_t alignment,
                                                        bool keeps_descriptor) {
  struct stat status{};
  if (fstat(buffer.fd, &status) != 0) {
    return fail(ErrorCode::memory_mapping, "descriptor {} is not open", buffer.fd);
  }
  const bool real = is_dmabuf(buffer.fd);
  if (!real && !S_ISREG(status.st_mode)) {
    return fail(ErrorCode::unsupported_memory, "descriptor {} is not a dmabuf, a memfd or a file",
                buffer.fd);
  }
  const auto available = static_cast<std::size_t>(status.st_size);
  if (buffer.size > available) {
    return fail(ErrorCode::memory_mapping, "descriptor {} has {} bytes, not {}", buffer.fd,
                available, buffer.size);
  }
  const std::size_t total = buffer.size > 0 ? buffer.size : available;
  if (size == 0 || buffer.offset > total || size > total - buffer.offset) {
    return fail(ErrorCode::memory_shape, "{} bytes from offset {} are no part of a buffer of {}",
                size, buffer.offset, total);
  }
  if (buffer.offset % alignment != 0) {
    return fail(ErrorCode::memory_shape, "offset {} is not a multiple of {}", buffer.offset,
                alignment);
  }

  auto registration = std::make_shared<Registration>();
  const std::size_t end = buffer.offset + size;
  // A camera may export its buffers read-only.
  Result<SharedBytes> pages = map_descriptor(buffer.fd, end, true);
  registration->writable_ = pages.ok();
  if (!pages && pages.error().native_code != ENOMEM) pages = map_descriptor(buffer.fd, end, false);
  if (!pages) return about(fmt::format("descriptor {}", buffer.fd), pages.error());
  registration->memory_ = pages->part(buffer.offset, size);
  registration->room_ = total - buffer.offset;
  registration->key_ = {status.st_dev, status.st_ino, buffer.offset};
  registration->is_dmabuf_ = real;
  if (real || keeps_descriptor) {
    registration->descriptor_ = FileDescriptor(fcntl(buffer.fd, F_DUPFD_CLOEXEC, 0));
    if (!registration->descriptor_)
      return fail(ErrorCode::memory_mapping, "no file descriptor is left");
  }
  return registration;
}

bool Registration::overlaps(const Registration& other) const {
  const auto& [device, inode, offset] = key_;
  const auto& [other_device, other_inode, other_offset] = other.key_;
  return device == other_device && inode == other_inode &&
         offset < other_offset + other.bytes().size() && other_offset < offset + bytes().size();
}

void Registration::begin_access(bool writing) const {
  if (is_dmabuf_) synchronize(descriptor_.get(), Access::begins, writing);
}

void Registration::end_access(bool writing) const {
  if (is_dmabuf_) synchronize(descriptor_.get(), Access::ends, writing);
}

Registration* registration_of(const Tensor& tensor) {
  return tensor ? Internals::state(tensor)->registration : nullptr;
}

MemoryRegistry::MemoryRegistry(bool keeps_descriptors)
    : number_(next_number()), keeps_descriptors_(keeps_descriptors) {}

Result<std::vector<Tensor>> MemoryRegistry::add(const std::vector<MemoryDescriptor>& descriptors) {
  if (descriptors.empty())
    return fail(ErrorCode::invalid_argument, "there is no memory to register");
  const std::lock_guard lock(mutex_);
  std::vector<Tensor> tensors;
  // A failure drops `tensors`, and with them the entries that were made for them.
  std::erase_if(registered_, [](const auto& entry) { return entry.second.expired(); });
  for (const MemoryDescriptor& descriptor : descriptors) {
    const std::string subject = fmt::format("the memory for \"{}\"", descriptor.info.name);
    tensors.push_back(QTIQNN_TRY(about(subject, map_tensor(descriptor, keeps_descriptors_))));
    const auto& state = Internals::state(tensors.back());
    const std::shared_ptr<Registration> registration(state->owner, state->registration);
    if (!registered_.emplace(registration->key(), registration).second) {
      return fail(ErrorCode::already_registered,
                  "{}: that buffer is already registered at offset {}", subject,
                  descriptor.buffer.offset);
    }
    registration->registry = number_;
  }
  return tensors;
}

Status MemoryRegistry::remove(const Tensor& tensor) {
  Registration* registration = registration_of(tensor);
  const std::lock_guard lock(mutex_);
  if (registration == nullptr || registration->registry != number_) {
    return fail(ErrorCode::invalid_handle, "the tensor is not registered with this context");
  }
  registration->registry = 0;
  registered_.erase(registration->key());
  return {};
}

Status MemoryRegistry::check(const Tensor& tensor, bool writing) const {
  const Registration* registration = registration_of(tensor);
  if (registration == nullptr) return {};
  if (const std::uint64_t registry = registration->registry; registry != number_) {
    return fail(ErrorCode::invalid_handle, "its memory {}",
                registry == 0 ? "has been deregistered" : "is registered with another context");
  }
  if (writing && !registration->is_writable()) {
    return fail(ErrorCode::invalid_argument, "its memory is read-only");
  }
  return {};
}

}  // namespace qtiqnn
