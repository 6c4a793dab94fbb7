#pragma once

#include <string>
#include <vector>

namespace qtiqnn {

/// The names of what is in a folder, in no order. None if it cannot be read.
///
/// For code in a library: libstdc++'s directory_iterator ends the process if an allocation fails.
std::vector<std::string> names_in_folder(const std::string& folder);

}  // namespace qtiqnn
