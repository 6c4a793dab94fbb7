#pragma once

#include <qtiqnn/result.h>

#include <map>
#include <string>

namespace qtiqnn {

// Installed pipelines are in qtiqnn/pipelines under a data folder: the user's, that of the
// command's own prefix, or the system's, in that order.

/// The path of each by its name, which has no ".pipeline".
std::map<std::string, std::string> installed_pipelines();

/// `name` itself if it is a file, or else the installed pipeline of that name.
Result<std::string> find_pipeline_file(const std::string& name);

/// Beside `includer`, or else among the installed files. It is never `includer` itself, so a
/// user's file can build on the installed one of the same name.
Result<std::string> find_included_file(const std::string& name, const std::string& includer);

}  // namespace qtiqnn
