#pragma once

#include <unistd.h>

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <string>

namespace qtiqnn::test {

inline std::size_t resident_bytes() {
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

/// How many of the process's descriptors have a target that holds this text.
inline int open_descriptors(const std::string& kind = "") {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    std::error_code closed;
    count += std::filesystem::read_symlink(entry, closed).string().find(kind) != std::string::npos
                 ? 1
                 : 0;
  }
  return count;
}

}  // namespace qtiqnn::test
