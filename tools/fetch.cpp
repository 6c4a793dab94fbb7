#include "tools/fetch.h"

#include <glib.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "models/catalogue.h"
#include "runtime/base/checksum.h"
#include "runtime/base/errors.h"
#include "runtime/base/paths.h"
#include "runtime/base/pending_file.h"
#include "runtime/base/read_file.h"
#include "tools/download.h"
#include "tools/printing.h"
#include "tools/progress_bar.h"

namespace qtiqnn {
namespace {

std::string url_of(const HubFile& file) {
  const char* variable = std::getenv("HF_ENDPOINT");
  std::string_view hub =
      variable != nullptr && *variable != '\0' ? variable : "https://huggingface.co";
  while (hub.ends_with('/')) hub.remove_suffix(1);
  return fmt::format("{}/{}/resolve/{}/{}", hub, file.repository, file.revision, file.file);
}

/// The URL without any user name and password, for showing.
std::string without_credentials(const std::string& url) {
  const std::size_t scheme_end = url.find("://");
  const std::size_t host = scheme_end == std::string::npos ? 0 : scheme_end + 3;
  const std::size_t at = url.rfind('@', url.find('/', host));
  return at == std::string::npos || at < host ? url : url.substr(0, host) + url.substr(at + 1);
}

bool has_content(const std::string& path, std::string_view content) {
  const Result<std::string> found = read_text_file(path);
  return found && *found == content;
}

/// The description is written once all else has been checked, and it holds the checksums. So a
/// file that has not changed since then needs no second look.
bool was_checked(const CatalogueEntry& entry, const HubFile& file) {
  const BuiltInFile& description = entry.built_in.back();
  const std::string description_path = path_in(entry.folder(), description.name);
  struct stat checked{};
  struct stat found{};
  return stat(description_path.c_str(), &checked) == 0 &&
         stat(path_in(entry.folder(), file.name).c_str(), &found) == 0 &&
         found.st_size == file.size &&
         std::tie(found.st_ctim.tv_sec, found.st_ctim.tv_nsec) <=
             std::tie(checked.st_mtim.tv_sec, checked.st_mtim.tv_nsec) &&
         has_content(description_path, description.content);
}

bool has_right_checksum(const std::string& path, const HubFile& file) {
  const Result<AlignedMemory> content = read_file(path);
  return content && sha256_of(content->bytes()) == file.sha256;
}

Status receive_checked(const HubFile& file, PendingFile& pending, ProgressBar& progress) {
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
  std::int64_t size = 0;
  QTIQNN_TRY(download(url_of(file), [&](std::span<const std::byte> piece) -> Status {
    size += std::ssize(piece);
    if (size > file.size) {
      return fail(ErrorCode::invalid_model,
                  "the server sent more than the file's {} bytes, so nothing was kept", file.size);
    }
    g_checksum_update(checksum, reinterpret_cast<const guchar*>(piece.data()), std::ssize(piece));
    progress.advance(std::ssize(piece));
    return pending.append(piece);
  }));
  if (g_checksum_get_string(checksum) == file.sha256) return pending.flush_to_disk();
  return fail(ErrorCode::invalid_model,
              "the server sent {} bytes with SHA-256 {}, not {} with {}, so nothing was kept", size,
              g_checksum_get_string(checksum), file.size, file.sha256);
}

Status download_all(const CatalogueEntry& entry, const std::vector<HubFile>& files) {
  std::int64_t total = 0;
  for (const HubFile& file : files) total += file.size;
  // The model's own folder is made only once there is something to put in it.
  const std::string parent = folder_of(entry.folder());
  QTIQNN_TRY(make_folder(parent));

  ProgressBar progress(entry.name, total);
  for (const HubFile& file : files) {
    PendingFile pending = QTIQNN_TRY(PendingFile::create(parent));
    const Status received = receive_checked(file, pending, progress);
    if (!received) {
      return about(
          fmt::format("cannot fetch {} from {}", entry.name, without_credentials(url_of(file))),
          received.error());
    }
    QTIQNN_TRY(make_folder(entry.folder()));
    QTIQNN_TRY(pending.publish(path_in(entry.folder(), file.name)));
  }
  return {};
}

}  // namespace

Status fetch(const std::string& name) {
  const CatalogueEntry entry = QTIQNN_TRY(find_in_catalogue(name));
  const std::string folder = entry.folder();
  bool all_checked = true;
  std::vector<HubFile> missing;
  for (const HubFile& file : entry.downloads) {
    if (was_checked(entry, file)) continue;
    all_checked = false;
    if (!has_right_checksum(path_in(folder, file.name), file)) missing.push_back(file);
  }
  if (!missing.empty()) QTIQNN_TRY(download_all(entry, missing));

  for (const BuiltInFile& file : entry.built_in) {
    const std::string path = path_in(folder, file.name);
    const bool is_current = has_content(path, file.content);
    if (is_current && all_checked) continue;
    // Writing it unchanged only records the check, which a read-only cache does without.
    Status written = write_whole_file(path, std::as_bytes(std::span(file.content)));
    if (!written && !is_current) return written;
  }
  fmt::print("{}\n", folder);
  return {};
}

Status list_catalogue() {
  const std::vector<CatalogueEntry> entries = QTIQNN_TRY(read_catalogue());
  constexpr const char* row = "{:<15} {:>8}  {:<7}  {:<8}  {:<10}  {}\n";
  fmt::print(row, "NAME", "SIZE", "FETCHED", "STATUS", "LICENCE", "FINDS");
  for (const CatalogueEntry& entry : entries) {
    fmt::print(row, entry.name, readable_size(entry.download_size()),
               entry.is_fetched() ? "yes" : "no", entry.tested ? "tested" : "untested",
               entry.licence, entry.summary);
  }
  return {};
}

}  // namespace qtiqnn
