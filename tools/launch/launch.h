#pragma once

#include <string>
#include <vector>

namespace qtiqnn {

struct LaunchArguments {
  /// A path, or an installed pipeline's name.
  std::string file;
  /// Each is NAME=VALUE.
  std::vector<std::string> values;
  bool check = false;
  bool print = false;
  /// Describe the file and its parameters.
  bool help = false;
};

enum class LaunchOutcome { success, failure, wrong_call };

/// `qtiqnn launch`. It reports its own errors, of which there may be many, with no password in
/// them.
LaunchOutcome launch(const LaunchArguments& arguments);

/// Prints each one's name and what it does.
void list_installed_pipelines();

}  // namespace qtiqnn
