#include "tools/launch/pipeline_folders.h"

#include <glib.h>

#include <filesystem>
#include <vector>

#include "runtime/base/errors.h"
#include "runtime/base/nearest_name.h"
#include "runtime/base/paths.h"

namespace qtiqnn {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> pipeline_folders() {
  std::error_code unknown;
  const fs::path command = fs::read_symlink("/proc/self/exe", unknown);
  std::vector<fs::path> folders{g_get_user_data_dir()};
  if (!unknown) folders.push_back(command.parent_path() / QTIQNN_DATADIR_FROM_BINDIR);
  for (const char* const* folder = g_get_system_data_dirs(); *folder != nullptr; ++folder)
    folders.emplace_back(*folder);
  for (fs::path& folder : folders) folder = (folder / "qtiqnn/pipelines").lexically_normal();
  return folders;
}

}  // namespace

std::map<std::string, std::string> installed_pipelines() {
  std::map<std::string, std::string> paths;
  for (const fs::path& folder : pipeline_folders()) {
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
      const fs::path& file = entry.path();
      if (file.extension() == ".pipeline") paths.emplace(file.stem(), file);
    }
  }
  return paths;
}

Result<std::string> find_pipeline_file(const std::string& name) {
  if (path_exists(name) && !is_folder(name)) return name;
  const std::map<std::string, std::string> installed = installed_pipelines();
  std::vector<std::string_view> names;
  for (const auto& [each, path] : installed) {
    if (name == each || name == each + ".pipeline") return path;
    names.emplace_back(each);
  }
  if (names.empty() || name.find('/') != std::string::npos)
    return fail(ErrorCode::not_found, "there is no pipeline file {}", name);
  return fail(ErrorCode::not_found, "{} is neither a file nor an installed pipeline; {}", name,
              suggestion_for(name, names));
}

Result<std::string> find_included_file(const std::string& name, const std::string& includer) {
  std::vector<fs::path> folders = pipeline_folders();
  folders.insert(folders.begin(), fs::path(includer).parent_path());
  for (const fs::path& folder : folders) {
    const fs::path path = folder / name;
    std::error_code absent;
    if (fs::is_regular_file(path, absent) && !fs::equivalent(path, includer, absent))
      return path.string();
  }
  return fail(ErrorCode::not_found,
              "there is no {} beside this file or among the installed pipelines", name);
}

}  // namespace qtiqnn
