#include "runtime/base/folder_listing.h"

#include <dirent.h>

#include <memory>
#include <string_view>

namespace qtiqnn {

std::vector<std::string> names_in_folder(const std::string& folder) {
  const std::unique_ptr<DIR, void (*)(DIR*)> listing(opendir(folder.c_str()),
                                                     [](DIR* opened) { closedir(opened); });
  std::vector<std::string> names;
  if (!listing) return names;
  while (const dirent* entry = readdir(listing.get())) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  return names;
}

}  // namespace qtiqnn
