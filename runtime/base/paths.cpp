#include "runtime/base/paths.h"

#include <algorithm>
#include <filesystem>
#include <system_error>

namespace qtiqnn {

namespace fs = std::filesystem;

std::string absolute_path(const std::string& path) {
  std::error_code failure;
  const fs::path absolute = fs::absolute(path, failure);
  if (failure) return path;
  const fs::path folder = fs::canonical(absolute.parent_path(), failure);
  return failure ? absolute : (folder / absolute.filename()).lexically_normal();
}

std::string folder_of(const std::string& path) {
  return fs::path(path).parent_path();
}

std::string path_in(const std::string& folder, const std::string& path) {
  return fs::path(folder) / path;
}

bool lies_with(const std::string& path, std::span<const std::string> owners) {
  std::error_code failure;
  // The system would see only what comes before a NUL.
  if (path.find('\0') != std::string::npos) return false;
  const fs::path file = fs::weakly_canonical(fs::absolute(path, failure), failure);
  const auto holds_file = [&](const fs::path& owner) {
    const fs::path folder = owner.parent_path();
    return !folder.empty() && std::ranges::mismatch(folder, file).in1 == folder.end();
  };
  return std::ranges::any_of(owners, [&](const std::string& owner) {
    return holds_file(absolute_path(owner)) || holds_file(fs::canonical(owner, failure));
  });
}

bool path_exists(const std::string& path) {
  std::error_code failure;
  return fs::exists(path, failure);
}

bool is_folder(const std::string& path) {
  std::error_code failure;
  return fs::is_directory(path, failure);
}

}  // namespace qtiqnn
