#pragma once

#include <qtiqnn/result.h>

#include <string>
#include <string_view>
#include <vector>

namespace qtiqnn {

/// The cells of one line of a table as spreadsheets save it: in a cell that starts with a double
/// quote the separator is text, and two quotes are one. Spaces around a cell do not count, and
/// empty cells at the end are left out.
Result<std::vector<std::string>> cells_of(std::string_view line, char separator);

}  // namespace qtiqnn
