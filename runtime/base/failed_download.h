#pragma once

#include <qtiqnn/result.h>

#include <cstddef>
#include <string_view>

namespace qtiqnn {

/// As many of a file's first bytes as `check_download` looks at.
inline constexpr std::size_t download_check_size = 512;

/// Refuses what a download leaves under a file's name when it goes wrong: a Git LFS pointer, or a
/// web page. The caller names the file.
Status check_download(std::string_view content);

}  // namespace qtiqnn
