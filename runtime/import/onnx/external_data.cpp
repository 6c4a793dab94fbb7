#include "runtime/import/onnx/external_data.h"

#include <array>
#include <charconv>
#include <filesystem>

#include "runtime/base/errors.h"
#include "runtime/base/failed_download.h"
#include "runtime/base/paths.h"
#include "runtime/base/read_file.h"

namespace qtiqnn::onnx {
namespace {

namespace fs = std::filesystem;

Result<std::size_t> number(const Properties& properties, std::string_view key,
                           std::size_t fallback) {
  const auto found = properties.find(key);
  if (found == properties.end()) return fallback;
  const std::string_view text = found->second;
  std::size_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc() && end == text.data() + text.size()) return value;
  return fail(ErrorCode::invalid_model, "the {} of its external data is \"{}\"", key, text);
}

}  // namespace

Result<std::string> ExternalData::locate(std::string_view location) const {
  const Error outside =
      fail(ErrorCode::invalid_model,
           "its external data \"{}\" lies outside the model's folder; put it beside the model",
           location);
  const fs::path relative = fs::path(location).lexically_normal();
  if (relative.empty() || relative.is_absolute() || *relative.begin() == "..") return outside;

  std::error_code error;
  const std::array folders{fs::canonical(fs::absolute(model_path_, error).parent_path(), error),
                           fs::canonical(model_path_, error).parent_path()};
  if (folders[0].empty() || folders[1].empty()) {
    return fail(ErrorCode::io, "cannot find the model's folder, for \"{}\"", location);
  }
  for (const fs::path& folder : folders) {
    const fs::path file = fs::canonical(folder / relative, error);
    if (error) continue;
    if (!lies_with(file, {&model_path_, 1})) return outside;
    return file.string();
  }
  return fail(ErrorCode::not_found,
              "cannot read its external data {}: {}; that file must come with the model",
              (folders[0] / relative).string(), error.message());
}

Result<std::string_view> ExternalData::bytes_of(const TensorProto& tensor, std::size_t size) {
  const auto named = tensor.external_data.find("location");
  if (named == tensor.external_data.end()) {
    return fail(ErrorCode::invalid_model, "its external data has no location");
  }
  const std::string_view location = named->second;
  const std::size_t offset = QTIQNN_TRY(number(tensor.external_data, "offset", 0));
  const std::size_t length = QTIQNN_TRY(number(tensor.external_data, "length", size));

  const std::string path = QTIQNN_TRY(locate(location));
  if (!files_.contains(path)) {
    AlignedMemory content = QTIQNN_TRY(read_file(path));
    QTIQNN_TRY(about(path, check_download(as_text(content.bytes()))));
    size_ += content.size();
    files_.emplace(path, std::move(content));
  }
  const AlignedMemory& file = files_.at(path);
  if (offset > file.size() || length > file.size() - offset) {
    return fail(ErrorCode::invalid_model,
                "\"{}\" is truncated or belongs to another model: it has {} bytes, but {} are "
                "needed from offset {}",
                location, file.size(), length, offset);
  }
  return std::string_view(reinterpret_cast<const char*>(file.data()) + offset, length);
}

}  // namespace qtiqnn::onnx
