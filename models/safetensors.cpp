#include "models/safetensors.h"

#include <array>
#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>
#include <optional>

#include "runtime/base/errors.h"
#include "runtime/base/limits.h"

namespace qtiqnn {
namespace {

using Json = nlohmann::json;

static_assert(std::endian::native == std::endian::little, "the format is little-endian");

/// The format's own limit.
constexpr std::uint64_t largest_header = 100'000'000;

/// Nothing for a file of another format.
std::optional<std::uint64_t> header_size_of(const InputFile& file) {
  std::uint64_t size = 0;
  const Result<std::string> start = file.text(0, sizeof size + 1);
  if (!start || start->size() <= sizeof size || start->back() != '{') return std::nullopt;
  std::memcpy(&size, start->data(), sizeof size);
  return size <= largest_header ? std::optional(size) : std::nullopt;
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

}  // namespace

bool Safetensors::recognises(const std::string& path) {
  const Result<InputFile> file = InputFile::open(path);
  return file && header_size_of(*file);
}

Result<Safetensors> Safetensors::open(const std::string& path) {
  Safetensors weights(QTIQNN_TRY(InputFile::open(path, limits::largest_file)));
  QTIQNN_TRY(about(path, weights.read_header()));
  return weights;
}

Status Safetensors::read_header() {
  if (file_.size() == 0) return fail(ErrorCode::invalid_model, "it is empty");
  const std::optional<std::uint64_t> header_size = header_size_of(file_);
  if (!header_size) {
    return fail(ErrorCode::invalid_model,
                "it is not a safetensors file; if it came from a Git clone, run git lfs pull");
  }
  const std::uint64_t data_offset = sizeof(std::uint64_t) + *header_size;
  if (data_offset > file_.size())
    return fail(ErrorCode::invalid_model, "it is truncated within its header; download it again");
  if (*header_size > limits::largest_document) {
    return fail(ErrorCode::unsupported, "its header has {} bytes, and the limit is {} MiB",
                *header_size, limits::largest_document / limits::mib);
  }
  const std::string text = QTIQNN_TRY(file_.text(sizeof(std::uint64_t), *header_size));
  Json header = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!header.is_object()) return fail(ErrorCode::invalid_model, "its header is not valid JSON");

  for (auto& [name, json] : header.get_ref<Json::object_t&>()) {
    if (name != "__metadata__") {
      Result<Entry> entry = parse_entry(json, data_offset, file_.size());
      if (!entry) return about(fmt::format("tensor \"{}\"", name), entry.error());
      entries_.emplace(name, *std::move(entry));
    } else if (json.is_object()) {
      for (const auto& [key, value] : json.get_ref<Json::object_t&>()) {
        if (value.is_string()) metadata_.emplace(key, value.get<std::string>());
      }
    }
  }
  return {};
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
  QTIQNN_TRY(file_.read(entry.offset, tensor.bytes().first(entry.size)));
  if (is_bfloat16) widen_bfloat16(tensor.bytes());
  return tensor;
}

}  // namespace qtiqnn
