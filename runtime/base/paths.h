#pragma once

#include <span>
#include <string>

namespace qtiqnn {

/// The path from the root. Its last part is not followed if it is a link, since what belongs to a
/// model lies beside the link: the hub's own cache is a folder of links.
std::string absolute_path(const std::string& path);

std::string folder_of(const std::string& path);

/// `path` as seen from `folder`: itself, if it is absolute.
std::string path_in(const std::string& folder, const std::string& path);

/// Whether `path` lies in or below the folder of one of `owners`, once links and ".." are followed.
/// If an owner is a link, the folder of its target counts too: the hub's own cache links all of a
/// model's files into one folder of blobs.
bool lies_with(const std::string& path, std::span<const std::string> owners);

bool path_exists(const std::string& path);
bool is_folder(const std::string& path);

}  // namespace qtiqnn
