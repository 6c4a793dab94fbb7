#include "models/safetensors.h"

#include <sys/stat.h>

#include <array>
#include <bit>
#include <cerrno>
#include <cstring>
#include <nlohmann/json.hpp>
#include <system_error>

#include "runtime/base/errors.h"
#include "runtime/base/limits.h"

namespace qtiqnn {
namespace {

using Json = nlohmann::json;

static_assert(std::endian::native == std::endian::little, "the format is little-endian");

/// The format's own limit.
constexpr std::uint64_t largest_header = 100'000'000;

Error system_failure() {
  return fail(errno == ENOENT ? ErrorCode::not_found : ErrorCode::io, "{}",
              std::generic_category().message(errno));
}

bool is_list_of_sizes(const Json& value) {
  return value.is_array() && std::all_of(value.begin(), value.end(), [](const Json& item) {
           return item.is_number_unsigned() && item.get<std::int64_t>() >= 0;
         });
}

Result<Safetensors::Entry> parse_entry(Json& json, std::uint64_t data_offset,
                                       std::uint64_t file_size) {
  if (!json.is_object() || !json["dtype"].is_string() || !is_list_of_sizes(json["shape"]) ||
      !is_list_of_sizes(json["data_offsets"]) || json["data_offsets"].size() != 2 ||
      json["data_offsets"][0] > json["data_offsets"][1]) {
    return fail(ErrorCode::invalid_model, "its entry in the header is damaged");
  }
  const auto [begin, end] = json["data_offsets"].get<std::array<std::uint64_t, 2>>();
  if (end > file_size - data_offset) {
    return fail(ErrorCode::invalid_model,
                "it ends beyond the file's {} bytes, so the file is truncated; download it again",
                file_size);
  }
  return Safetensors::Entry{.type = json["dtype"],
                            .shape = json["shape"].get<Shape>(),
                            .offset = data_offset + begin,
                            .size = end - begin};
}

/// In place: a bfloat16 is the upper half of a float32.
void widen_bfloat16(std::span<std::byte> memory) {
  for (std::size_t index = memory.size() / sizeof(float); index-- > 0;) {
    std::uint16_t narrow = 0;
    std::memcpy(&narrow, &memory[index * sizeof narrow], sizeof narrow);
    const std::uint32_t wide = std::uint32_t{narrow} << 16;
    std::memcpy(&memory[index * sizeof wide], &wide, sizeof wide);
  }
}

bool is_regular_file(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

}  // namespace

bool Safetensors::recognises(const std::string& path) {
  if (!is_regular_file(path)) return false;
  const std::unique_ptr<std::FILE, Closer> file(std::fopen(path.c_str(), "rbe"));
  std::uint64_t header_size = 0;
  return file && std::fread(&header_size, sizeof header_size, 1, file.get()) == 1 &&
         header_size <= largest_header && std::fgetc(file.get()) == '{';
}

Result<Safetensors> Safetensors::open(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return system_failure();
  if (!S_ISREG(status.st_mode)) return fail(ErrorCode::io, "it is not a regular file");
  if (status.st_size == 0) return fail(ErrorCode::invalid_model, "it is empty");
  Safetensors result;
  result.file_.reset(std::fopen(path.c_str(), "rbe"));
  if (!result.file_) return system_failure();
  if (!recognises(path)) {
    return fail(ErrorCode::invalid_model,
                "it is not a safetensors file; if it came from a Git clone, run git lfs pull");
  }

  std::uint64_t header_size = 0;
  QTIQNN_TRY(result.read_at(0, std::as_writable_bytes(std::span(&header_size, 1))));
  const std::uint64_t data_offset = sizeof header_size + header_size;
  if (data_offset > static_cast<std::uint64_t>(status.st_size)) {
    return fail(ErrorCode::invalid_model, "it is truncated within its header; download it again");
  }
  if (header_size > limits::largest_document) {
    return fail(ErrorCode::unsupported, "its header has {} bytes, and the limit is {} MiB",
                header_size, limits::largest_document / limits::mib);
  }
  std::string text(header_size, '\0');
  QTIQNN_TRY(result.read_at(sizeof header_size, std::as_writable_bytes(std::span(text))));
  Json header = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!header.is_object()) return fail(ErrorCode::invalid_model, "its header is not valid JSON");

  for (auto& [name, json] : header.get_ref<Json::object_t&>()) {
    if (name != "__metadata__") {
      Result<Entry> entry = parse_entry(json, data_offset, status.st_size);
      if (!entry) return about(fmt::format("tensor \"{}\"", name), entry.error());
      result.entries_.emplace(name, *std::move(entry));
    } else if (json.is_object()) {
      for (const auto& [key, value] : json.get_ref<Json::object_t&>()) {
        if (value.is_string()) result.metadata_.emplace(key, value.get<std::string>());
      }
    }
  }
  return result;
}

Result<Safetensors::Entry> Safetensors::find(const std::string& name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) return fail(ErrorCode::invalid_model, "it has no \"{}\"", name);
  return found->second;
}

Result<std::int64_t> Safetensors::length(const std::string& name, std::size_t axis) const {
  const Entry entry = QTIQNN_TRY(find(name));
  if (axis < entry.shape.size()) return entry.shape[axis];
  return fail(ErrorCode::invalid_model, "tensor \"{}\" {} has too few axes", name,
              to_string(entry.shape));
}

Result<Tensor> Safetensors::read(const std::string& name) const {
  const Entry entry = QTIQNN_TRY(find(name));
  const bool is_bfloat16 = entry.type == "BF16";
  if (entry.type != "F32" && entry.type != "F16" && !is_bfloat16) {
    return fail(ErrorCode::unsupported, "tensor \"{}\" is {}, not F32, F16 or BF16", name,
                entry.type);
  }
  const TensorInfo info{.name = name,
                        .type = entry.type == "F16" ? DataType::float16 : DataType::float32,
                        .shape = entry.shape};
  const std::size_t size = QTIQNN_TRY(byte_size(info));
  if (entry.size != (is_bfloat16 ? size / 2 : size)) {
    return fail(ErrorCode::invalid_model, "tensor \"{}\" is {}{}, which does not take {} bytes",
                name, entry.type, to_string(entry.shape), entry.size);
  }
  Tensor tensor = QTIQNN_TRY(Tensor::allocate(info));
  QTIQNN_TRY(read_at(entry.offset, tensor.bytes().first(entry.size)));
  if (is_bfloat16) widen_bfloat16(tensor.bytes());
  return tensor;
}

Status Safetensors::read_at(std::uint64_t offset, std::span<std::byte> destination) const {
  if (destination.empty()) return {};
  if (fseeko(file_.get(), static_cast<off_t>(offset), SEEK_SET) != 0) return system_failure();
  if (std::fread(destination.data(), destination.size(), 1, file_.get()) == 1) return {};
  if (std::ferror(file_.get()) != 0) return system_failure();
  return fail(ErrorCode::io, "it shrank while it was being read");
}

}  // namespace qtiqnn
