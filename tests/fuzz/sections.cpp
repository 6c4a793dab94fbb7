#include "tests/fuzz/sections.h"

#include <cstring>

#include "runtime/base/checksum.h"
#include "runtime/binary/container.h"
#include "tests/fuzz/trial.h"
#include "tests/support/results.h"

namespace qtiqnn::fuzz {
namespace {

using binary::Section;

constexpr std::size_t magic_size = 8;
constexpr std::size_t count_offset = 12;
constexpr std::size_t checksum_offset = 24;
constexpr std::size_t table_offset = 32;

std::vector<Section> table_of(std::string_view file) {
  std::uint32_t count = 0;
  if (file.size() >= table_offset) std::memcpy(&count, &file[count_offset], sizeof count);
  if (count == 0 || count > (file.size() - table_offset) / sizeof(Section)) return {};
  std::vector<Section> table(count);
  std::memcpy(table.data(), &file[table_offset], count * sizeof(Section));
  return table;
}

std::string_view content_of(const Section& section, std::string_view file) {
  return section.offset <= file.size() ? file.substr(section.offset, section.size) : "";
}

}  // namespace

std::vector<LooseSection> sections_of(std::string_view file) {
  std::vector<LooseSection> sections;
  for (const Section& section : table_of(file)) {
    sections.push_back(
        {std::string(section.name()), section.graph, std::string(content_of(section, file))});
  }
  return sections;
}

std::string container_of(std::string_view like, const std::vector<LooseSection>& sections) {
  binary::ContainerWriter file({.magic = like.substr(0, magic_size)});
  for (const auto& [tag, graph, content] : sections) file.add(tag, graph, content);
  std::string bytes;
  test::must(file.write(
      [&](std::span<const std::byte> part) {
        bytes += as_text(part);
        return Status();
      },
      {}));
  return bytes;
}

std::string with_checksums(std::string_view file) {
  std::string mended(file);
  std::vector<Section> table = table_of(file);
  if (table.empty()) return mended;
  for (Section& section : table) {
    Checksum checksum;
    checksum.add(bytes_of(content_of(section, file)));
    section.checksum = checksum.value();
  }
  Checksum checksum;
  checksum.add(bytes_of(file.substr(0, checksum_offset)));
  checksum.add(std::as_bytes(std::span(table)));
  const std::uint64_t value = checksum.value();
  std::memcpy(&mended[checksum_offset], &value, sizeof value);
  std::memcpy(&mended[table_offset], table.data(), table.size() * sizeof(Section));
  return mended;
}

}  // namespace qtiqnn::fuzz
