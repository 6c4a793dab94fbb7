#include "runtime/base/failed_download.h"

#include <glib.h>

#include <algorithm>
#include <string>

#include "runtime/base/errors.h"

namespace qtiqnn {

Status check_download(std::string_view content) {
  std::string lower(content.substr(0, download_check_size));
  std::ranges::transform(lower, lower.begin(), g_ascii_tolower);
  // Past a byte order mark and blank lines.
  const std::string_view start = std::string_view(lower).substr(
      std::min(lower.find_first_not_of("\xEF\xBB\xBF \t\r\n"), lower.size()));
  if (start.starts_with("version https://git-lfs")) {
    return fail(ErrorCode::invalid_model,
                "it is a Git LFS pointer; fetch the real file with \"git lfs pull\"");
  }
  // A vocabulary may start with a tag too, such as <blank>.
  const bool has_preamble = start.starts_with("<!") || start.starts_with("<?xml");
  if (start.starts_with("<html") || (has_preamble && start.find("html") != std::string::npos)) {
    return fail(ErrorCode::invalid_model,
                "it is an HTML page; download the file itself, not the page that shows it");
  }
  return {};
}

}  // namespace qtiqnn
