#include "runtime/qnn/locations.h"

#include <dlfcn.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/base/folder_listing.h"
#include "runtime/base/paths.h"

namespace qtiqnn::qnn {
namespace {

#ifdef __aarch64__
constexpr std::string_view multiarch = "aarch64-linux-gnu";
constexpr std::string_view sdk_platforms[] = {"aarch64-oe-linux-gcc11.2", "aarch64-ubuntu-gcc9.4",
                                              "aarch64-oe-linux-gcc9.3"};
#else
constexpr std::string_view multiarch = "x86_64-linux-gnu";
constexpr std::string_view sdk_platforms[] = {"x86_64-linux-clang"};
#endif

std::vector<std::string> folders_in(const char* variable, char separator) {
  std::vector<std::string> folders;
  const char* value = std::getenv(variable);
  for (std::string_view rest = value != nullptr ? value : ""; !rest.empty();) {
    const std::string_view first = rest.substr(0, rest.find(separator));
    if (!first.empty()) folders.emplace_back(first);
    rest.remove_prefix(std::min(first.size() + 1, rest.size()));
  }
  return folders;
}

std::vector<std::string> skel_folders_of_user() {
  std::vector<std::string> folders = folders_in("DSP_LIBRARY_PATH", ';');
  return folders.empty() ? folders_in("ADSP_LIBRARY_PATH", ';') : folders;
}

bool holds_skel(const std::string& folder) {
  return std::ranges::any_of(names_in_folder(folder),
                             [](const std::string& name) { return name.ends_with("Skel.so"); });
}

}  // namespace

std::vector<std::string> library_folders() {
  std::vector<std::string> folders = folders_in("QTIQNN_QNN_PATH", ':');
  if (!folders.empty()) return folders;
  for (const std::string& root : folders_in("QNN_SDK_ROOT", ':')) {
    for (const std::string_view platform : sdk_platforms)
      folders.push_back(fmt::format("{}/lib/{}", root, platform));
  }
  for (std::string& folder : folders_in("LD_LIBRARY_PATH", ':'))
    folders.push_back(std::move(folder));
  folders.insert(folders.end(),
                 {"/usr/local/lib", fmt::format("/usr/lib/{}", multiarch), "/usr/lib"});
  return folders;
}

std::string find_library(std::string_view file_name) {
  for (const std::string& folder : library_folders()) {
    const std::string path = path_in(folder, std::string(file_name));
    if (path_exists(path)) return absolute_path(path);
  }
  return {};
}

std::string system_library_beside(const std::string& backend_path) {
  if (backend_path.empty()) return {};
  const std::string path =
      path_in(folder_of(absolute_path(backend_path)), std::string(system_library_name));
  return path_exists(path) ? path : "";
}

std::vector<std::string> skel_folders() {
  std::vector<std::string> folders = skel_folders_of_user();
  folders.insert(folders.end(), {"/usr/lib/rfsa/adsp", "/usr/lib/dsp",
                                 "/usr/share/qcom/qcm6490/Thundercomm/RB3gen2/dsp/cdsp"});
  return folders;
}

void offer_skels_beside(const std::string& backend_path) {
  if (!skel_folders_of_user().empty()) return;
  const std::string own = folder_of(backend_path);
  const std::string above = folder_of(own);
  std::vector<std::string> folders{own};
  for (const std::string& name : names_in_folder(above)) {
    if (name.starts_with("hexagon-v")) folders.push_back(path_in(above, name + "/unsigned"));
  }
  std::erase_if(folders, [](const std::string& folder) { return !holds_skel(folder); });
  if (folders.empty()) return;
  const std::string path =
      fmt::format("{};{}", fmt::join(folders, ";"), fmt::join(skel_folders(), ";"));
  setenv("ADSP_LIBRARY_PATH", path.c_str(), 1);
}

std::string own_provider_path() {
  Dl_info self{};
  if (dladdr(reinterpret_cast<void*>(&holds_skel), &self) == 0) return {};
  // As it is installed, and as it is built.
  for (const char* folder : {"qtiqnn", "../provider"}) {
    const std::string path = path_in(path_in(folder_of(self.dli_fname), folder), "libQnnQtiCpu.so");
    if (path_exists(path)) return absolute_path(path);
  }
  return {};
}

}  // namespace qtiqnn::qnn
