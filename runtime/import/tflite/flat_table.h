#pragma once

// Otherwise FlexBuffers, which can read a string as a number, would need the compiled library.
#define FLATBUFFERS_LOCALE_INDEPENDENT 0
#include <flatbuffers/table.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/base/limits.h"
#include "runtime/base/shared_bytes.h"

namespace qtiqnn::tflite {

static_assert(std::endian::native == std::endian::little, "vectors and weights are copied as is");

using Bytes = std::span<const std::byte>;

/// A field's place in its table's definition, from 0. A union has two: its type, then its table.
using Field = std::uint16_t;

/// A table of a FlatBuffer, which is verified as it is read.
///
/// A field that is absent or damaged reads as its default, and so does every field of an absent
/// table. So a reader takes what it needs, and then asks `is_damaged` once.
class FlatTable {
 public:
  /// `bytes` outlive the tables, and may go on after the FlatBuffer.
  static FlatTable root(Bytes bytes) {
    const auto* start = reinterpret_cast<const std::uint8_t*>(bytes.data());
    const std::size_t size = std::min<std::size_t>(bytes.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1);
    return FlatTable(std::make_shared<Buffer>(start, size), nullptr).table_behind(start);
  }

  explicit operator bool() const { return table_ != nullptr; }

  /// Whether any read from any table of the FlatBuffer has met damage.
  bool is_damaged() const { return buffer_->is_damaged; }

  /// Of the whole FlatBuffer, in bytes.
  std::size_t buffer_size() const { return buffer_->size; }

  template <typename T>
  T scalar(Field field, T fallback = {}) const {
    if (!table_ || !check(table_->VerifyField<T>(buffer_->verifier, slot(field), sizeof(T)))) {
      return fallback;
    }
    return table_->GetField<T>(slot(field), fallback);
  }
  std::int64_t integer(Field field, std::int32_t fallback = 0) const {
    return scalar(field, fallback);
  }
  double real(Field field) const { return scalar<float>(field); }
  /// An enum, or the type of a union.
  int choice(Field field) const { return scalar<std::uint8_t>(field); }
  bool flag(Field field) const { return choice(field) != 0; }

  Bytes bytes(Field field) const { return elements(field, 1); }
  std::string_view text(Field field) const { return as_text(to_be_copied(bytes(field))); }

  template <typename Stored, typename T = Stored>
  std::vector<T> numbers(Field field) const {
    const Bytes source = to_be_copied(elements(field, sizeof(Stored)));
    std::vector<Stored> stored(source.size() / sizeof(Stored));
    std::ranges::copy(source, reinterpret_cast<std::byte*>(stored.data()));
    return {stored.begin(), stored.end()};
  }
  std::vector<std::int64_t> integers(Field field) const {
    return numbers<std::int32_t, std::int64_t>(field);
  }

  FlatTable table(Field field) const {
    const std::uint8_t* offset = address_of(field);
    return offset ? table_behind(offset) : FlatTable(buffer_, nullptr);
  }

  std::vector<FlatTable> tables(Field field) const {
    constexpr std::size_t width = sizeof(flatbuffers::uoffset_t);
    const Bytes offsets = elements(field, width);
    std::vector<FlatTable> found;
    for (std::size_t at = 0; at < offsets.size() && !is_damaged(); at += width) {
      found.push_back(table_behind(reinterpret_cast<const std::uint8_t*>(&offsets[at])));
    }
    return found;
  }

 private:
  struct Buffer {
    Buffer(const std::uint8_t* start, std::size_t bytes) : verifier(start, bytes), size(bytes) {}

    flatbuffers::Verifier verifier;
    std::size_t size;
    std::size_t copied = 0;
    bool is_damaged = false;
  };

  FlatTable(std::shared_ptr<Buffer> buffer, const flatbuffers::Table* table)
      : buffer_(std::move(buffer)), table_(table) {}

  static flatbuffers::voffset_t slot(Field field) {
    constexpr int header_entries = 2;
    return (header_entries + field) * sizeof(flatbuffers::voffset_t);
  }

  bool check(bool is_sound) const {
    buffer_->is_damaged |= !is_sound;
    return is_sound;
  }

  /// Any number of tables can point at one long vector, which no writer's do.
  Bytes to_be_copied(Bytes source) const {
    constexpr std::size_t most_copies = 64;
    buffer_->copied += source.size();
    return check(buffer_->copied <= most_copies * buffer_->size + 16 * limits::mib) ? source
                                                                                    : Bytes();
  }

  const std::uint8_t* address_of(Field field) const {
    return table_ ? table_->GetAddressOf(slot(field)) : nullptr;
  }

  /// Where a stored offset leads, or null.
  const std::uint8_t* follow(const std::uint8_t* offset) const {
    const flatbuffers::uoffset_t distance = buffer_->verifier.VerifyOffset(offset, 0);
    return check(distance != 0) ? offset + distance : nullptr;
  }

  FlatTable table_behind(const std::uint8_t* offset) const {
    const std::uint8_t* start = follow(offset);
    flatbuffers::Verifier& verifier = buffer_->verifier;
    const bool is_sound = start && check(verifier.VerifyTableStart(start) && verifier.EndTable());
    return {buffer_, is_sound ? reinterpret_cast<const flatbuffers::Table*>(start) : nullptr};
  }

  Bytes elements(Field field, std::size_t width) const {
    const std::uint8_t* offset = address_of(field);
    const std::uint8_t* start = offset ? follow(offset) : nullptr;
    if (!start || !check(buffer_->verifier.VerifyVectorOrString(start, width))) return {};
    const auto count = flatbuffers::ReadScalar<flatbuffers::uoffset_t>(start);
    return std::as_bytes(std::span(start + sizeof(count), count * width));
  }

  std::shared_ptr<Buffer> buffer_;
  const flatbuffers::Table* table_;
};

}  // namespace qtiqnn::tflite
