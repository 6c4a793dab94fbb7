#include "runtime/base/aligned_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "runtime/base/address_sanitizer.h"
#include "runtime/base/errors.h"

namespace qtiqnn {
namespace {

// AddressSanitizer guards only what comes from malloc.
#ifdef QTIQNN_ADDRESS_SANITIZER
constexpr std::size_t smallest_mapped = SIZE_MAX;
#else
constexpr std::size_t smallest_mapped = std::size_t{128} << 10;
#endif
constexpr std::size_t huge_page = std::size_t{2} << 20;

thread_local PageRecycling* recycling = nullptr;

std::size_t in_whole_pages(std::size_t size) {
  static const std::size_t page = sysconf(_SC_PAGESIZE);
  return (size + page - 1) / page * page;
}

void unmap(std::span<std::byte> block) {
  if (!block.empty()) munmap(block.data(), block.size());
}

void* map_pages(std::size_t size) {
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
  // Only a hint: it saves page faults while loading and TLB misses while executing.
  if (size >= huge_page) madvise(pages, size, MADV_HUGEPAGE);
  return pages;
}

void* allocate_lines(std::size_t size) {
  void* lines = nullptr;
  if (posix_memalign(&lines, AlignedMemory::alignment, std::max<std::size_t>(size, 1)) != 0)
    return nullptr;
  return std::memset(lines, 0, size);
}

}  // namespace

Result<AlignedMemory> AlignedMemory::allocate(std::size_t size) {
  const bool is_large = size >= smallest_mapped;
  void* memory = is_large && recycling != nullptr ? recycling->take(size) : nullptr;
  if (memory == nullptr) memory = is_large ? map_pages(size) : allocate_lines(size);
  if (memory == nullptr) return fail(ErrorCode::out_of_memory, "cannot allocate {} bytes", size);
  return AlignedMemory({static_cast<std::byte*>(memory), size});
}

AlignedMemory::AlignedMemory(AlignedMemory&& other) noexcept
    : memory_(std::exchange(other.memory_, {})) {}

AlignedMemory& AlignedMemory::operator=(AlignedMemory&& other) noexcept {
  std::swap(memory_, other.memory_);
  return *this;
}

AlignedMemory::~AlignedMemory() {
  if (size() < smallest_mapped) {
    std::free(data());
  } else if (recycling != nullptr) {
    recycling->keep({data(), in_whole_pages(size())});
  } else {
    unmap(memory_);
  }
}

PageRecycling::PageRecycling() : outer_(std::exchange(recycling, this)) {}

PageRecycling::~PageRecycling() {
  recycling = outer_;
  std::ranges::for_each(spare_, unmap);
}

std::byte* PageRecycling::take(std::size_t size) {
  std::ranges::sort(spare_, {}, &std::span<std::byte>::size);
  const auto block = std::ranges::lower_bound(spare_, size, {}, &std::span<std::byte>::size);
  if (block == spare_.end()) return nullptr;
  std::byte* start = block->data();
  *block = block->subspan(in_whole_pages(size));
  std::memset(start, 0, size);
  return start;
}

void PageRecycling::keep(std::span<std::byte> block) {
  std::span<std::byte>& smallest =
      *std::ranges::min_element(spare_, {}, &std::span<std::byte>::size);
  if (smallest.size() < block.size()) std::swap(smallest, block);
  unmap(block);
}

}  // namespace qtiqnn
