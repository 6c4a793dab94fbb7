#include "runtime/binary/byte_source.h"

#include <algorithm>
#include <cstdint>

#include "runtime/base/limits.h"

namespace qtiqnn::binary {

Result<ByteSource> ByteSource::reading(const std::string& path) {
  ByteSource source;
  source.path_ = path;
  source.file_ =
      std::make_shared<const InputFile>(QTIQNN_TRY(InputFile::open(path, limits::largest_file)));
  return source;
}

Result<ByteSource> ByteSource::mapping(const std::string& path) {
  const SharedBytes pages =
      QTIQNN_TRY(QTIQNN_TRY(InputFile::open(path, limits::largest_file)).map());
  ByteSource source = in_place(pages.bytes, pages.owner);
  source.path_ = path;
  return source;
}

ByteSource ByteSource::copying(std::span<const std::byte> memory) {
  ByteSource source;
  source.memory_.bytes = {const_cast<std::byte*>(memory.data()), memory.size()};
  return source;
}

ByteSource ByteSource::in_place(std::span<const std::byte> memory,
                                std::shared_ptr<const void> owner) {
  ByteSource source = copying(memory);
  source.memory_.owner = std::move(owner);
  source.lasts_ = true;
  return source;
}

bool ByteSource::is_read_in_place() const {
  const auto address = reinterpret_cast<std::uintptr_t>(memory_.bytes.data());
  return lasts_ && address % AlignedMemory::alignment == 0;
}

Result<SharedBytes> ByteSource::read(std::size_t offset, std::size_t count) const {
  if (is_read_in_place()) return memory_.part(offset, count);
  SharedBytes copy = QTIQNN_TRY(SharedBytes::allocate(count));
  if (file_) {
    QTIQNN_TRY(file_->read(offset, copy.bytes));
  } else {
    std::ranges::copy(memory_.bytes.subspan(offset, count), copy.bytes.begin());
  }
  return copy;
}

}  // namespace qtiqnn::binary
