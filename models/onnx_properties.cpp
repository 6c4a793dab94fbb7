#include "models/onnx_properties.h"

#include <algorithm>
#include <protozero/pbf_reader.hpp>

namespace qtiqnn {
namespace {

void add_property(const std::string& message, ModelProperties& properties) {
  std::string key;
  std::string value;
  for (protozero::pbf_reader reader(message); reader.next();) {
    if (reader.wire_type() != protozero::pbf_wire_type::length_delimited || reader.tag() > 2) {
      reader.skip();
    } else {
      std::string& target = reader.tag() == 1 ? key : value;
      target = reader.get_string();
    }
  }
  properties.emplace(std::move(key), std::move(value));
}

/// `read(offset, count)` gives bytes that lie within `size`, or none.
template <typename Read>
ModelProperties scan_for_properties(std::size_t size, const Read& read) {
  // A key is a field's number and then its wire type in three bits: 0 a number, 2 a length.
  constexpr std::uint64_t ir_version_key = 1 << 3;
  constexpr std::uint64_t property_key = 14 << 3 | 2;
  constexpr std::size_t two_varints = 20;
  constexpr std::size_t longest_property = 16 << 20;
  constexpr int most_fields = 4096;

  ModelProperties properties;
  try {
    std::size_t offset = 0;
    for (int field = 0; field < most_fields && offset < size; ++field) {
      const std::string head = read(offset, std::min(two_varints, size - offset));
      const char* cursor = head.data();
      const std::uint64_t key = protozero::decode_varint(&cursor, head.data() + head.size());
      const std::uint64_t number = protozero::decode_varint(&cursor, head.data() + head.size());
      if (field == 0 && key != ir_version_key) break;
      offset += cursor - head.data();
      if (key % 8 == 0) continue;
      if (key % 8 != 2 || number > size - offset) break;
      if (key == property_key && number <= longest_property)
        add_property(read(offset, number), properties);
      offset += number;
    }
  } catch (const protozero::exception&) {
    return {};
  }
  return properties;
}

}  // namespace

ModelProperties onnx_properties(const InputFile& file) {
  return scan_for_properties(file.size(), [&](std::size_t offset, std::size_t count) {
    std::string bytes(count, '\0');
    return file.read(offset, std::as_writable_bytes(std::span(bytes))) ? bytes : std::string();
  });
}

ModelProperties onnx_properties(std::span<const std::byte> content) {
  return scan_for_properties(content.size(), [&](std::size_t offset, std::size_t count) {
    return std::string(as_text(content.subspan(offset, count)));
  });
}

}  // namespace qtiqnn
