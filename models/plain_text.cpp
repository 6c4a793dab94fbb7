#include "models/plain_text.h"

#include <glib.h>

#include <algorithm>

#include "runtime/base/errors.h"
#include "runtime/base/read_file.h"
#include "runtime/base/saved_text.h"

namespace qtiqnn {

Result<std::string> read_plain_text(const std::string& path, std::size_t largest) {
  return about(path, as_plain_text(QTIQNN_TRY(read_text_file(path, largest))));
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && g_ascii_isspace(text.front())) text.remove_prefix(1);
  while (!text.empty() && g_ascii_isspace(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), g_ascii_tolower);
  return lower;
}

std::vector<std::string_view> split_at(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    pieces.push_back(text.substr(0, end));
  }
  return pieces;
}

}  // namespace qtiqnn
