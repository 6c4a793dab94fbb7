#include "models/tflite_properties.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <optional>
#include <string_view>

#include "models/yaml_text.h"
#include "runtime/base/limits.h"
#include "runtime/import/tflite/zip_archive.h"

namespace qtiqnn {
namespace {

std::optional<std::string> unpacked(const tflite::ArchivedFile& file) {
  if (file.method == tflite::ArchivedFile::stored) return std::string(file.bytes);
  if (file.method != Z_DEFLATED || file.size > limits::largest_document) return std::nullopt;
  std::string text(file.size, '\0');
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(file.bytes.data()),
                  .avail_in = static_cast<uInt>(file.bytes.size()),
                  .next_out = reinterpret_cast<Bytef*>(text.data()),
                  .avail_out = static_cast<uInt>(text.size())};
  // The sign says that the data has no header of zlib's.
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) return std::nullopt;
  const bool is_whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
  inflateEnd(&stream);
  return is_whole ? std::optional(std::move(text)) : std::nullopt;
}

ModelProperties entries_in(const std::string& dictionary) {
  ModelProperties properties;
  try {
    const YAML::Node root = load_yaml(dictionary);
    if (!root.IsMap()) return {};
    for (const auto& entry : root)
      properties.emplace(entry.first.Scalar(), YAML::Dump(entry.second));
  } catch (const YAML::Exception&) {
    return {};
  }
  return properties;
}

}  // namespace

ModelProperties tflite_properties(std::span<const std::byte> content) {
  // The first is JSON, and the second, of older releases, is Python.
  for (const char* name : {"metadata.json", "temp_meta.txt"}) {
    const Result<tflite::ArchivedFile> file = tflite::find_in_archive(as_text(content), name);
    if (const auto text = file ? unpacked(*file) : std::nullopt) return entries_in(*text);
  }
  return {};
}

ModelProperties tflite_properties(const InputFile& file) {
  std::string end(std::min(file.size(), limits::largest_document), '\0');
  const std::span bytes = std::as_writable_bytes(std::span(end));
  return file.read(file.size() - end.size(), bytes) ? tflite_properties(bytes) : ModelProperties();
}

}  // namespace qtiqnn
