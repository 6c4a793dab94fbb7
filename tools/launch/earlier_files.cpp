#include "tools/launch/earlier_files.h"

#include <unistd.h>

#include <fstream>

#include "runtime/base/file_descriptor.h"
#include "tools/launch/pipeline_elements.h"

namespace qtiqnn {

EarlierFiles::EarlierFiles(GstElement* pipeline) {
  for (GstElement* element : elements_of(pipeline)) {
    if (!g_str_equal(G_OBJECT_TYPE_NAME(element), "GstFileSink")) continue;
    g_autofree char* location = nullptr;
    gboolean appends = FALSE;
    g_object_get(element, "location", &location, "append", &appends, nullptr);
    if (location != nullptr && !appends) set_aside(location);
  }
}

// Where any step fails the file stays, and filesink does with it what it always does.
void EarlierFiles::set_aside(const char* location) {
  std::error_code failed;
  const std::filesystem::path place = location;
  const std::filesystem::file_status status = std::filesystem::symlink_status(place, failed);
  if (!std::filesystem::is_regular_file(status) || access(location, W_OK) != 0) return;

  std::string aside = place.string() + ".earlier-XXXXXX";
  if (!FileDescriptor(g_mkstemp(aside.data()))) return;
  std::filesystem::rename(place, aside, failed);
  if (failed) {
    std::filesystem::remove(aside, failed);
    return;
  }
  moved_.push_back({place, aside});
  const std::ofstream successor(place);
  std::filesystem::permissions(place, status.permissions(), failed);
}

void EarlierFiles::discard() {
  std::error_code ignored;
  for (const Moved& file : moved_) std::filesystem::remove(file.aside, ignored);
  moved_.clear();
}

void EarlierFiles::restore() {
  constexpr std::uintmax_t largest_header = 4096;
  std::erase_if(moved_, [](const Moved& file) {
    std::error_code failed;
    if (std::filesystem::file_size(file.place, failed) > largest_header && !failed) return false;
    std::filesystem::rename(file.aside, file.place, failed);
    return true;
  });
}

}  // namespace qtiqnn
