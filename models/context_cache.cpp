#include "models/context_cache.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <limits>
#include <vector>

#include "models/file_identity.h"
#include "models/plain_text.h"
#include "models/setting_text.h"
#include "runtime/base/checksum.h"
#include "runtime/base/errors.h"
#include "runtime/base/folder_listing.h"
#include "runtime/base/paths.h"
#include "runtime/base/pending_file.h"
#include "runtime/base/read_file.h"

namespace qtiqnn {
namespace {

constexpr std::string_view context_extension = ".qctx";
constexpr std::string_view digest_extension = ".digest";
constexpr std::size_t digest_digits = 32;
constexpr int default_megabytes = 2000;

/// The modification time of a file whose checksums have been verified since the system started. Any
/// write changes it, so a file that still has it need not be read through again. What a disk loses
/// by itself shows at the next boot, which has another.
time_t seal() {
  static const time_t time = [] {
    std::array<char, 64> boot{};
    const FileDescriptor file(open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC));
    if (read(file.get(), boot.data(), boot.size() - 1) < 0) boot = {};
    // Before 1979, and so no real file's.
    return static_cast<time_t>(g_str_hash(boot.data()) >> 4);
  }();
  return time;
}

bool is_sealed(const struct stat& status) {
  return status.st_mtim.tv_sec == seal() && status.st_mtim.tv_nsec == 0;
}

/// The access time orders the files for removal, and most systems do not keep it up by themselves.
void note_use(const std::string& path, bool seals) {
  const std::array<timespec, 2> times{{{0, UTIME_NOW}, {seal(), seals ? 0 : UTIME_OMIT}}};
  utimensat(AT_FDCWD, path.c_str(), times.data(), 0);
}

/// The folder may be one that holds other things too.
bool is_ours(std::string_view name) {
  if (name.starts_with(PendingFile::passing_prefix)) return true;
  const std::string_view stem = name.substr(0, digest_digits);
  const std::string_view extension = name.substr(stem.size());
  return (extension == context_extension || extension == digest_extension) &&
         std::ranges::all_of(stem, [](char digit) { return g_ascii_isxdigit(digit); });
}

/// The digest of the file's own bytes, and then its external files, with a zero byte before each.
Result<std::string> read_facts(const std::string& path, bool is_onnx) {
  const AlignedMemory content = QTIQNN_TRY(read_file(path));
  Checksum checksum;
  checksum.add(content.bytes());
  std::string facts = checksum.digest();
  if (!is_onnx) return facts;
  for (const ModelSignature& graph : QTIQNN_TRY(about(path, Model::inspect(content.bytes())))) {
    for (const std::string& file : graph.external_files) facts.append(1, '\0').append(file);
  }
  return facts;
}

std::string with_checksum(const std::string& facts) {
  Checksum checksum;
  checksum.add_field(facts);
  return checksum.digest() + facts;
}

}  // namespace

Result<std::optional<ContextCache>> ContextCache::from_environment() {
  int megabytes = default_megabytes;
  if (const char* size = g_getenv("QTIQNN_CACHE_MB"); size != nullptr && *size != '\0') {
    megabytes = QTIQNN_TRY(
        about("QTIQNN_CACHE_MB", parse_integer(size, 0, std::numeric_limits<int>::max())));
  }
  if (megabytes == 0) return std::optional<ContextCache>();
  const char* folder = g_getenv("QTIQNN_CACHE_DIR");
  return std::optional(
      ContextCache(folder != nullptr && *folder != '\0' ? folder : user_cache_path("contexts"),
                   megabytes * std::uint64_t{1'000'000}));
}

Result<std::string> ContextCache::remembered_facts(const std::string& path, bool is_onnx) const {
  const FileIdentity identity = QTIQNN_TRY(identity_of(path));
  Checksum name;
  name.add_field(identity.text);
  name.add_field(is_onnx ? "onnx" : "");
  const std::string note = path_in(folder_, name.digest().append(digest_extension));
  if (const Result<std::string> text = read_text_file(note);
      text && text->size() >= 2 * digest_digits) {
    std::string facts = text->substr(digest_digits);
    if (with_checksum(facts) == *text) return facts;
  }
  std::string facts = QTIQNN_TRY(read_facts(path, is_onnx));
  if (identity.is_settled && can_store()) {
    const std::string text = with_checksum(facts);
    static_cast<void>(write_whole_file(note, std::as_bytes(std::span(text))));
  }
  return facts;
}

Result<std::string> ContextCache::digest_of(const std::string& path, bool is_onnx) const {
  const std::string facts = QTIQNN_TRY(remembered_facts(path, is_onnx));
  const std::vector<std::string_view> parts = split_at(facts, '\0');
  Checksum checksum;
  checksum.add_field(facts);
  for (const std::string_view file : std::span(parts).subspan(1)) {
    const std::filesystem::path relative = std::filesystem::path(file).lexically_normal();
    if (relative.empty() || relative.is_absolute() || *relative.begin() == "..") {
      return fail(ErrorCode::invalid_model, "{} names a file outside its folder", path);
    }
    checksum.add_field(QTIQNN_TRY(remembered_facts(path_in(folder_of(path), relative), false)));
  }
  return checksum.digest();
}

std::string ContextCache::path_of(const std::string& key) const {
  return path_in(folder_, key + std::string(context_extension));
}

std::string ContextCache::digest_path_of(const std::string& key) const {
  return path_in(folder_, key + std::string(digest_extension));
}

Status ContextCache::write_digest(const std::string& key) const {
  const std::string digest = QTIQNN_TRY(read_facts(path_of(key), false));
  return write_whole_file(digest_path_of(key), std::as_bytes(std::span(digest)));
}

Status ContextCache::check_digest(const std::string& key) const {
  const std::string digest = QTIQNN_TRY(read_text_file(digest_path_of(key)));
  if (digest != QTIQNN_TRY(read_facts(path_of(key), false)))
    return fail(ErrorCode::invalid_binary, "{} is damaged", path_of(key));
  note_use(digest_path_of(key), false);
  return {};
}

std::optional<Context> ContextCache::load(const std::string& key, const Backend& backend,
                                          ContextOptions options, const CallOptions& call) const {
  const std::string path = path_of(key);
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  options.persistent_binary = true;
  options.validated_binary = is_sealed(status);
  options.compatibility = Compatibility::strict;
  const Status whole = backend.is_embedded() ? Status() : check_digest(key);
  Result<Context> context = whole ? backend.load(path, {}, options, call) : whole.error();
  if (context) {
    note_use(path, !options.validated_binary);
    return *std::move(context);
  }
  backend.log(LogLevel::warning, "the cached context is not used: " + context.error().message);
  return std::nullopt;
}

bool ContextCache::can_store() const {
  return make_folder(folder_) && access(folder_.c_str(), W_OK) == 0;
}

bool ContextCache::store(const std::string& key, const Context& context,
                         const Backend& backend) const {
  const SaveOptions options{.portable = false};
  const Result<std::size_t> size = context.binary_size(options);
  if (!size || *size > capacity_) {
    backend.log(LogLevel::info,
                "the context is larger than the cache; QTIQNN_CACHE_MB sets that size");
    return false;
  }
  // A damaged file goes first, so that it takes no other's room.
  if (path_exists(path_of(key))) unlink(path_of(key).c_str());
  make_room(*size);
  Status saved = context.save(path_of(key), options);
  if (saved && !backend.is_embedded()) saved = write_digest(key);
  if (!saved) backend.log(LogLevel::warning, "the context is not cached: " + saved.error().message);
  return saved.ok();
}

void ContextCache::make_room(std::uint64_t bytes) const {
  struct Entry {
    std::pair<time_t, long> used;
    std::uint64_t size;
    std::string path;
  };
  constexpr std::uint64_t smallest = 4096;
  std::vector<Entry> entries;
  for (const std::string& name : names_in_folder(folder_)) {
    struct stat status{};
    std::string path = path_in(folder_, name);
    if (!is_ours(name) || lstat(path.c_str(), &status) != 0) continue;
    entries.push_back({{status.st_atim.tv_sec, status.st_atim.tv_nsec},
                       std::max<std::uint64_t>(status.st_size, smallest),
                       std::move(path)});
    bytes += entries.back().size;
  }
  std::ranges::sort(entries, {}, &Entry::used);
  // A process that has one mapped keeps its pages.
  for (const Entry& entry : entries) {
    if (bytes <= capacity_) break;
    unlink(entry.path.c_str());
    bytes -= entry.size;
  }
}

}  // namespace qtiqnn
