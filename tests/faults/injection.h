#pragma once

#include <cstdint>

// Makes chosen calls of the C and C++ libraries fail, on any thread. A program either links
// injection.cpp, or preloads it and sets QTIQNN_TEST_FAULT to such as "space 3" or "memory 40
// lasting".
namespace qtiqnn::test {

enum class Fault : std::uint8_t {
  /// operator new, posix_memalign and mmap.
  memory,
  /// open, fopen and memfd_create, with EMFILE.
  descriptors,
  /// Whatever writes, flushes or names a file, with ENOSPC.
  space,
  /// The same calls, at which the process gets SIGKILL.
  kill,
};

/// The call of that kind with this number, from 0, fails. If `lasting`, so do all later ones.
void arm_fault(Fault kind, std::int64_t call, bool lasting);

/// Gives whether any call has failed.
bool disarm_fault();

}  // namespace qtiqnn::test
