#include "tests/fuzz/mutator.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <map>
#include <protozero/pbf_reader.hpp>
#include <protozero/varint.hpp>

#include "tests/fuzz/sections.h"

namespace qtiqnn::fuzz {
namespace {

using Wire = protozero::pbf_wire_type;

Wire wire_of(std::uint64_t key) {
  return static_cast<Wire>(key % 8);
}

template <typename T>
std::string bits_of(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace

/// Empty if it is no message.
Mutator::Fields Mutator::fields_of(std::string_view message) {
  constexpr unsigned highest_field = 31;
  Fields fields;
  try {
    for (protozero::pbf_reader reader(message.data(), message.size()); reader.next();) {
      if (reader.tag() > highest_field) return {};
      Field& field = fields.emplace_back(Field{reader.tag_and_type()});
      const Wire wire = reader.wire_type();
      if (wire == Wire::varint) field.number = reader.get_uint64();
      if (wire == Wire::length_delimited) field.bytes = reader.get_bytes();
      if (wire == Wire::fixed32) field.bytes = bits_of(reader.get_fixed32());
      if (wire == Wire::fixed64) field.bytes = bits_of(reader.get_fixed64());
    }
  } catch (const protozero::exception&) {
    return {};
  }
  return fields;
}

std::string Mutator::message_of(const Fields& fields) {
  std::string message;
  for (const auto& [key, number, bytes] : fields) {
    protozero::add_varint_to_buffer(&message, key);
    if (wire_of(key) == Wire::varint) protozero::add_varint_to_buffer(&message, number);
    if (wire_of(key) == Wire::length_delimited)
      protozero::add_varint_to_buffer(&message, bytes.size());
    message += bytes;
  }
  return message;
}

std::uint64_t Mutator::mutate_number(std::uint64_t number) {
  switch (below(8)) {
    case 0:
    case 1:
      return number + below(5) - 2;
    case 2:
      return -number;
    case 3:
    case 4:
      // Around a power of two, where sums and products overflow.
      return ((std::uint64_t{1} << below(64)) + below(3) - 1) * (below(4) == 0 ? -1 : 1);
    case 5:
      return below(70);
    default:
      return below(6) - 1;
  }
}

/// It may be a name, a list of varints, or an array of integers or floats.
std::string Mutator::mutate_leaf(std::string bytes) {
  const auto overwrite = [&](const std::string& element) {
    if (bytes.size() < element.size()) return bytes = element;
    return bytes.replace(below(bytes.size() / element.size()) * element.size(), element.size(),
                         element);
  };
  using Limits = std::numeric_limits<double>;
  constexpr double reals[] = {0,
                              -1,
                              0.5,
                              2,
                              1e-38,
                              1e-45,
                              1e9,
                              3e38,
                              -3e38,
                              1e300,
                              Limits::infinity(),
                              -Limits::infinity(),
                              Limits::quiet_NaN()};
  const double real = reals[below(std::size(reals))];
  const std::size_t choice = below(6);
  if (choice == 0 && bytes.size() % 4 == 0) return overwrite(bits_of(static_cast<float>(real)));
  if (choice == 1 && bytes.size() % 8 == 0) return overwrite(bits_of(real));
  if (choice == 2 && bytes.size() % 8 == 0) return overwrite(bits_of(mutate_number(below(8))));
  if (choice == 5 || bytes.empty()) return blind_(std::move(bytes));

  const char* start = &bytes[below(bytes.size())];
  const char* end = start;
  std::string varint;
  try {
    const std::uint64_t number = protozero::decode_varint(&end, bytes.data() + bytes.size());
    if (below(8) > 0) protozero::add_varint_to_buffer(&varint, mutate_number(number));
  } catch (const protozero::exception&) {
    return blind_(std::move(bytes));
  }
  return bytes.replace(start - bytes.data(), below(8) > 0 ? end - start : 0, varint);
}

/// `path` stands for the keys that lead to these fields, and so for their place in the schema.
void Mutator::mutate_fields(Fields& fields, std::uint64_t path) {
  // What other inputs had at each place, such as operators, their names and their attributes.
  static std::map<std::uint64_t, Fields> seen;
  constexpr std::size_t most_seen = 512;
  constexpr std::size_t longest_seen = 1024;

  // The long fields are the graph and its nodes, but a tensor's data is no better for its length.
  std::vector<double> weights;
  weights.reserve(fields.size());
  for (const Field& field : fields)
    weights.push_back(8.0 + static_cast<double>(std::min<std::size_t>(field.bytes.size(), 256)));
  const auto place =
      fields.begin() + std::discrete_distribution<int>(weights.begin(), weights.end())(random_);
  Field& field = *place;
  const std::uint64_t inner_path = path * 257 + field.key;
  Fields& alike = seen[inner_path];
  if (field.bytes.size() <= longest_seen)
    (alike.size() < most_seen ? alike.emplace_back() : alike[below(most_seen)]) = field;

  const std::size_t choice = below(path == 0 ? 128 : 24);
  if (choice == 0) {
    fields.erase(place);
  } else if (choice == 1 && !alike.empty()) {
    fields.insert(place, alike[below(alike.size())]);
  } else if (choice <= 3 && !alike.empty()) {
    field = alike[below(alike.size())];
  } else if (choice == 4) {
    std::swap(field, fields[below(fields.size())]);
  } else if (wire_of(field.key) == Wire::varint) {
    field.number = mutate_number(field.number);
  } else if (wire_of(field.key) != Wire::length_delimited) {
    const std::size_t size = field.bytes.size();
    field.bytes = mutate_leaf(field.bytes);
    field.bytes.resize(size);
  } else if (Fields inner = fields_of(field.bytes); !inner.empty() && choice > 5) {
    mutate_fields(inner, inner_path);
    field.bytes = message_of(inner);
  } else {
    field.bytes = mutate_leaf(field.bytes);
  }
}

std::string Mutator::mutate_message(std::string_view message) {
  Fields fields = fields_of(message);
  if (fields.empty() || below(16) == 0) return blind_(std::string(message));
  mutate_fields(fields, 0);
  return message_of(fields);
}

std::string Mutator::mutate_container(std::string_view file) {
  std::vector<LooseSection> sections = sections_of(file);
  if (sections.empty() || below(16) == 0) return blind_(std::string(file));
  LooseSection* section = &sections[below(sections.size())];
  // Most of what can go wrong is in a graph's structure.
  if (section->tag != "GRPH") section = &sections[below(sections.size())];
  section->content =
      section->tag == "WGHT" ? mutate_leaf(section->content) : mutate_message(section->content);
  return container_of(file, sections);
}

}  // namespace qtiqnn::fuzz
