// The C library's fortified inline functions could not be replaced.
#undef _FORTIFY_SOURCE

#include "tests/faults/injection.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <string_view>

namespace qtiqnn::test {
namespace {

std::atomic<bool> is_armed = false;
std::atomic<Fault> armed_kind = Fault::memory;
std::atomic<std::int64_t> calls_left = 0;
std::atomic<bool> is_lasting = false;
std::atomic<bool> any_has_failed = false;
std::atomic<bool> is_preloaded = false;

bool strikes(Fault kind, int error) {
  if (!is_armed || armed_kind != kind) return false;
  const std::int64_t left = calls_left--;
  if (left > 0 || (left < 0 && !is_lasting)) return false;
  if (!any_has_failed.exchange(true) && is_preloaded) std::fputs("[fault]\n", stderr);
  errno = error;
  return true;
}

bool has_no_space() {
  if (strikes(Fault::kill, 0)) raise(SIGKILL);
  return strikes(Fault::space, ENOSPC);
}

/// Not until the program opens a file, since nothing can catch what is thrown before main().
void arm_from_environment() {
  const char* variable = std::getenv("QTIQNN_TEST_FAULT");
  if (variable == nullptr || is_preloaded.exchange(true)) return;
  constexpr std::array<std::string_view, 4> names{"memory", "descriptors", "space", "kill"};
  const std::string_view text = variable;
  const std::string_view name = text.substr(0, text.find(' '));
  arm_fault(static_cast<Fault>(std::ranges::find(names, name) - names.begin()),
            std::strtol(variable + name.size(), nullptr, 10), text.ends_with("lasting"));
}

template <typename Function>
Function* next(Function& /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

void arm_fault(Fault kind, std::int64_t call, bool lasting) {
  armed_kind = kind;
  calls_left = call;
  is_lasting = lasting;
  any_has_failed = false;
  is_armed = true;
}

bool disarm_fault() {
  is_armed = false;
  return any_has_failed;
}

}  // namespace qtiqnn::test

using namespace qtiqnn::test;

void* operator new(std::size_t size) {
  void* memory = strikes(Fault::memory, ENOMEM) ? nullptr : std::malloc(size);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

// AddressSanitizer would serve this one itself, and then object to our delete.
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return strikes(Fault::memory, ENOMEM) ? nullptr : std::malloc(size);
}

void operator delete(void* memory) noexcept {
  std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

// With 64-bit offsets, the headers give open, fopen and mmap the names that end in 64.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

int posix_memalign(void** memory, std::size_t alignment, std::size_t size) noexcept {
  // GLib asks for its slices at larger alignments than ours, and aborts without them.
  constexpr std::size_t ours = 64;
  *memory =
      alignment == ours && strikes(Fault::memory, ENOMEM) ? nullptr : memalign(alignment, size);
  return *memory != nullptr ? 0 : ENOMEM;
}

void* mmap(void* address, std::size_t size, int protection, int flags, int fd,
           off_t offset) noexcept {
  static const auto real = next(mmap, "mmap64");
  return strikes(Fault::memory, ENOMEM) ? MAP_FAILED
                                        : real(address, size, protection, flags, fd, offset);
}

int open(const char* path, int flags, ...) {
  static const auto real = next(open, "open64");
  const bool is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
  std::va_list rest;
  va_start(rest, flags);
  const mode_t mode = is_nameless || (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  arm_from_environment();
  if (is_nameless && std::getenv("QTIQNN_TEST_AS_FAT") != nullptr) {
    errno = EOPNOTSUPP;
    return -1;
  }
  return strikes(Fault::descriptors, EMFILE) ? -1 : real(path, flags, mode);
}

std::FILE* fopen(const char* path, const char* mode) {
  static const auto real = next(fopen, "fopen64");
  return strikes(Fault::descriptors, EMFILE) ? nullptr : real(path, mode);
}

int memfd_create(const char* name, unsigned flags) noexcept {
  static const auto real = next(memfd_create, "memfd_create");
  return strikes(Fault::descriptors, EMFILE) ? -1 : real(name, flags);
}

ssize_t write(int fd, const void* bytes, std::size_t size) {
  static const auto real = next(write, "write");
  struct stat status{};
  const bool is_file = fd > STDERR_FILENO && fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
  return is_file && has_no_space() ? -1 : real(fd, bytes, size);
}

int fdatasync(int fd) {
  static const auto real = next(fdatasync, "fdatasync");
  return has_no_space() ? -1 : real(fd);
}

int linkat(int from_folder, const char* from, int to_folder, const char* to, int flags) noexcept {
  static const auto real = next(linkat, "linkat");
  return has_no_space() ? -1 : real(from_folder, from, to_folder, to, flags);
}

int rename(const char* from, const char* to) noexcept {
  static const auto real = next(rename, "rename");
  return has_no_space() ? -1 : real(from, to);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
