#include "runtime/binary/container.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/base/checksum.h"
#include "runtime/base/errors.h"
#include "runtime/base/failed_download.h"
#include "runtime/base/limits.h"

namespace qtiqnn::binary {
namespace {

struct Header {
  std::array<char, 8> magic;
  std::uint32_t version;
  std::uint32_t section_count;
  std::uint64_t total_size;
  /// Of the fields before it, and then the table.
  std::uint64_t checksum;
};

static_assert(std::endian::native == std::endian::little,
              "the file's numbers are copied as they are");
static_assert(sizeof(Header) == 32 && sizeof(Section) == 32);

/// Work is done in parts of this size, between which it can be given up.
constexpr std::size_t stride = std::size_t{4} << 20;

std::uint64_t checksum_of(const Header& header, std::span<const Section> table) {
  Checksum checksum;
  checksum.add(std::as_bytes(std::span(&header, 1)).first(offsetof(Header, checksum)));
  checksum.add(std::as_bytes(table));
  return checksum.value();
}

Status for_each_part(std::span<const SharedBytes> pieces, const Watch& watch,
                     const ContainerWriter::Sink& visit) {
  static constexpr std::array<std::byte, AlignedMemory::alignment> zeros{};
  std::size_t offset = 0;
  for (const SharedBytes& piece : pieces) {
    QTIQNN_TRY(visit(std::span(zeros).first(AlignedMemory::aligned(offset) - offset)));
    for (std::size_t done = 0; done < piece.bytes.size(); done += stride) {
      QTIQNN_TRY(watch.check());
      QTIQNN_TRY(visit(piece.bytes.subspan(done, std::min(stride, piece.bytes.size() - done))));
    }
    offset = AlignedMemory::aligned(offset) + piece.bytes.size();
  }
  return {};
}

Result<std::uint64_t> checksum_of(std::span<const SharedBytes> pieces, const Watch& watch) {
  Checksum checksum;
  QTIQNN_TRY(for_each_part(pieces, watch, [&](std::span<const std::byte> part) {
    checksum.add(part);
    return Status();
  }));
  return checksum.value();
}

std::string printable_tag(const Section& section) {
  std::string tag(section.name());
  std::ranges::replace_if(tag, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return tag;
}

}  // namespace

bool starts_as(const FileKind& kind, const ByteSource& source) {
  if (source.size() < kind.magic.size()) return false;
  const Result<SharedBytes> start = source.read(0, kind.magic.size());
  return start && as_text(start->bytes) == kind.magic;
}

void ContainerWriter::add(std::string_view tag, std::uint32_t graph,
                          std::vector<SharedBytes> pieces) {
  Section section{.graph = graph};
  std::ranges::copy(tag, section.tag.begin());
  for (const SharedBytes& piece : pieces)
    section.size = AlignedMemory::aligned(section.size) + piece.bytes.size();
  contents_.push_back({section, std::move(pieces)});
}

void ContainerWriter::add(std::string_view tag, std::uint32_t graph, std::string message) {
  const auto text = std::make_shared<std::string>(std::move(message));
  add(tag, graph, std::vector{SharedBytes{std::as_writable_bytes(std::span(*text)), text}});
}

std::size_t ContainerWriter::size() const {
  std::size_t size = sizeof(Header) + contents_.size() * sizeof(Section);
  for (const Content& content : contents_)
    size = AlignedMemory::aligned(size) + content.section.size;
  return size;
}

Status ContainerWriter::write(const Sink& sink, const Watch& watch) const {
  std::vector<Section> table;
  std::vector<std::byte> front(sizeof(Header) + contents_.size() * sizeof(Section));
  std::vector<SharedBytes> pieces{{front, nullptr}};
  std::size_t end = front.size();
  for (const Content& content : contents_) {
    Section& section = table.emplace_back(content.section);
    section.offset = AlignedMemory::aligned(end);
    section.checksum = QTIQNN_TRY(checksum_of(content.pieces, watch));
    end = section.offset + section.size;
    // An empty piece aligns even a section that has none.
    pieces.emplace_back();
    pieces.insert(pieces.end(), content.pieces.begin(), content.pieces.end());
  }
  Header header{.version = format_version,
                .section_count = static_cast<std::uint32_t>(table.size()),
                .total_size = end};
  std::ranges::copy(kind_.magic, header.magic.begin());
  header.checksum = checksum_of(header, table);
  std::memcpy(front.data(), &header, sizeof(header));
  std::ranges::copy(std::as_bytes(std::span(table)), front.begin() + sizeof(header));
  return for_each_part(pieces, watch, sink);
}

Result<std::size_t> ContainerWriter::write(std::span<std::byte> buffer, const Watch& watch) const {
  if (buffer.size() < size()) {
    return fail(ErrorCode::buffer_too_small, "the {} takes {} bytes, but the buffer has {}",
                kind_.name, size(), buffer.size());
  }
  auto next = buffer.begin();
  const auto append = [&](std::span<const std::byte> part) {
    next = std::copy(part.begin(), part.end(), next);
    return Status();
  };
  QTIQNN_TRY(write(append, watch));
  return size();
}

Result<std::vector<std::byte>> ContainerWriter::bytes() const {
  std::vector<std::byte> buffer(size());
  QTIQNN_TRY(write(buffer, {}));
  return buffer;
}

Result<ContainerReader> ContainerReader::open(const FileKind& kind, ByteSource source) {
  if (!starts_as(kind, source)) {
    const SharedBytes start =
        QTIQNN_TRY(source.read(0, std::min(source.size(), download_check_size)));
    QTIQNN_TRY(check_download(as_text(start.bytes)));
    return fail(ErrorCode::invalid_binary, "it is not a qtiqnn {}: its first bytes are others",
                kind.name);
  }
  ContainerReader reader(kind, std::move(source));
  QTIQNN_TRY(reader.read_table());
  return reader;
}

Status ContainerReader::read_table() {
  const auto truncated = [&](std::uint64_t needed) {
    return fail(ErrorCode::invalid_binary,
                "the {} is truncated or damaged: it has {} bytes of {}; copy or make it again",
                kind_.name, source_.size(), needed);
  };
  Header header;
  if (source_.size() < sizeof(header)) return truncated(sizeof(header));
  std::memcpy(&header, QTIQNN_TRY(source_.read(0, sizeof(header))).bytes.data(), sizeof(header));
  // This comes before the checksum, which a later version may compute otherwise.
  if (header.version > format_version) {
    return fail(ErrorCode::binary_version,
                "the {} has format version {}, and this release reads up to {}; it needs a newer "
                "qtiqnn, unless it is damaged",
                kind_.name, header.version, format_version);
  }
  const std::size_t table_size = header.section_count * sizeof(Section);
  if (source_.size() < sizeof(header) + table_size) return truncated(sizeof(header) + table_size);
  if (header.section_count > limits::most_named_parts)
    return damaged(fmt::format("it has more than {} sections", limits::most_named_parts));
  const SharedBytes table = QTIQNN_TRY(source_.read(sizeof(header), table_size));
  sections_.resize(header.section_count);
  std::ranges::copy(table.bytes, std::as_writable_bytes(std::span(sections_)).begin());
  if (checksum_of(header, sections_) != header.checksum) {
    return damaged("its header fails its checksum");
  }
  if (source_.size() < header.total_size) return truncated(header.total_size);
  std::uint64_t unclaimed = header.total_size;
  for (const Section& section : sections_) {
    QTIQNN_TRY(check_section(section, header.total_size));
    if (section.size > unclaimed) return damaged("its sections overlap");
    unclaimed -= section.size;
  }
  version_ = header.version;
  return {};
}

Status ContainerReader::check_section(const Section& section, std::uint64_t total_size) const {
  if (section.offset > total_size || section.size > total_size - section.offset ||
      section.offset != AlignedMemory::aligned(section.offset)) {
    return damaged(fmt::format("section {} is misplaced", printable_tag(section)));
  }
  if (section.tag[0] >= 'a' && section.tag[0] <= 'z') return {};
  for (std::size_t start = 0; start < kind_.tags.size(); start += section.tag.size()) {
    if (kind_.tags.substr(start).starts_with(section.name())) return {};
  }
  return fail(ErrorCode::binary_version,
              "the {} has a section {} that this release does not know; it needs a newer qtiqnn",
              kind_.name, printable_tag(section));
}

Result<Section> ContainerReader::find(std::string_view tag, std::uint32_t graph,
                                      std::size_t nth) const {
  for (const Section& section : sections_) {
    if (section.name() == tag && section.graph == graph && nth-- == 0) return section;
  }
  return damaged(fmt::format("graph {} lacks a section {}", graph, tag));
}

Result<SharedBytes> ContainerReader::read(const Section& section, const Watch& watch) const {
  QTIQNN_TRY(watch.check());
  SharedBytes content = QTIQNN_TRY(read_unchecked(section));
  if (QTIQNN_TRY(checksum_of({&content, 1}, watch)) == section.checksum) return content;
  return damaged(fmt::format("section {} of graph {} fails its checksum", printable_tag(section),
                             section.graph));
}

Result<SharedBytes> ContainerReader::read_unchecked(const Section& section) const {
  return source_.read(section.offset, section.size);
}

Error ContainerReader::damaged(std::string_view cause) const {
  return fail(ErrorCode::invalid_binary, "the {} is damaged: {}; copy or make it again", kind_.name,
              cause);
}

}  // namespace qtiqnn::binary
