#pragma once

#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace qtiqnn::fuzz {

/// Changes one field of a Protocol Buffers message, and mends the lengths around it. Nearly every
/// blind change to such a message only makes it malformed. It knows no schema: whatever parses as
/// a message is taken for one.
class Mutator {
 public:
  using Blind = std::function<std::string(std::string bytes)>;

  Mutator(unsigned seed, Blind blind) : random_(seed), blind_(std::move(blind)) {}

  std::string mutate_message(std::string_view message);
  /// One section of a context binary or a binary section.
  std::string mutate_container(std::string_view file);

 private:
  struct Field {
    std::uint64_t key = 0;
    /// Of a varint.
    std::uint64_t number = 0;
    /// Of any other.
    std::string bytes;
  };
  using Fields = std::vector<Field>;

  static Fields fields_of(std::string_view message);
  static std::string message_of(const Fields& fields);

  std::size_t below(std::size_t limit) { return random_() % limit; }
  std::uint64_t mutate_number(std::uint64_t number);
  std::string mutate_leaf(std::string bytes);
  void mutate_fields(Fields& fields, std::uint64_t path);

  std::minstd_rand random_;
  Blind blind_;
};

}  // namespace qtiqnn::fuzz
