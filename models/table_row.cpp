#include "models/table_row.h"

#include <algorithm>

#include "models/plain_text.h"
#include "runtime/base/errors.h"

namespace qtiqnn {
namespace {

/// Takes a quoted text off the front of `rest`.
Result<std::string> take_quoted(std::string_view& rest) {
  std::string text;
  for (bool is_first = true; rest.starts_with('"'); is_first = false) {
    const std::size_t end = rest.find('"', 1);
    if (end == std::string_view::npos)
      return fail(ErrorCode::invalid_model, "a quote is not closed on its line");
    text.append(is_first ? "" : "\"").append(rest.substr(1, end - 1));
    rest.remove_prefix(end + 1);
  }
  return text;
}

}  // namespace

Result<std::vector<std::string>> cells_of(std::string_view line, char separator) {
  std::vector<std::string> cells;
  while (!line.empty()) {
    line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
    std::string cell = QTIQNN_TRY(take_quoted(line));
    const std::string_view unquoted = line.substr(0, line.find(separator));
    cells.emplace_back(trimmed(cell.append(unquoted)));
    line.remove_prefix(std::min(unquoted.size() + 1, line.size()));
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

}  // namespace qtiqnn
