#include "runtime/binary/safety_record.h"

#include <cmath>

#include "runtime/base/checksum.h"
#include "runtime/binary/context_file.h"
#include "runtime/binary/message.h"

namespace qtiqnn::binary {
namespace {

constexpr std::string_view record_tag = "safe";
constexpr std::string_view hash_tag = "HASH";

namespace record_field {
enum { graph = 1, is_audited, use, input, answer, tolerance };
}
namespace use_field {
enum { type = 1, package, has_floats, float_groups, count, node };
}
namespace elements_field {
enum { tensor = 1, bytes };
}
namespace hash_field {
enum { size = 1, sha256 };
}

void encode_tensors(MessageWriter& message, int field, const std::vector<Tensor>& tensors) {
  for (const Tensor& tensor : tensors) {
    message.text(field, MessageWriter()
                            .tensor_info(elements_field::tensor, tensor.info())
                            .text(elements_field::bytes, as_text(tensor.bytes()))
                            .bytes());
  }
}

Result<std::vector<Tensor>> decode_tensors(const MessageReader& message, int field) {
  std::vector<Tensor> tensors;
  for (const MessageReader& each : message.messages(field)) {
    const TensorInfo info = each.tensor_info(elements_field::tensor);
    const std::string_view bytes = each.text(elements_field::bytes);
    if (QTIQNN_TRY(byte_size(info)) != bytes.size()) throw MalformedMessage();
    Tensor tensor = QTIQNN_TRY(Tensor::copy_of(info, std::as_bytes(std::span(bytes))));
    tensors.push_back(std::move(tensor));
  }
  return tensors;
}

std::string encode_use(const OperatorUse& use) {
  return MessageWriter()
      .text(use_field::type, use.type)
      .text(use_field::package, use.package)
      .integer(use_field::has_floats, use.has_floats ? 1 : 0)
      .integers(use_field::float_groups, use.float_groups)
      .integer(use_field::count, use.count)
      .text(use_field::node, use.node)
      .bytes();
}

OperatorUse decode_use(const MessageReader& message) {
  return {.type = std::string(message.text(use_field::type)),
          .package = std::string(message.text(use_field::package)),
          .has_floats = message.integer(use_field::has_floats) != 0,
          .float_groups = message.integers(use_field::float_groups),
          .count = message.integer(use_field::count),
          .node = std::string(message.text(use_field::node))};
}

Result<SafetyRecord> decode_record(const MessageReader& message) {
  SafetyRecord record{.graph = std::string(message.text(record_field::graph))};
  if (message.integer(record_field::is_audited) != 0) {
    std::vector<OperatorUse>& uses = record.operators.emplace();
    for (const MessageReader& use : message.messages(record_field::use))
      uses.push_back(decode_use(use));
  }
  record.inputs = QTIQNN_TRY(decode_tensors(message, record_field::input));
  record.answers = QTIQNN_TRY(decode_tensors(message, record_field::answer));
  const Reals tolerance = message.reals(record_field::tolerance);
  if (tolerance.size() != 1 || !std::isfinite(tolerance[0])) throw MalformedMessage();
  record.tolerance = tolerance[0];
  return record;
}

Result<std::vector<SafetyRecord>> records_in(const ContainerReader& file) {
  std::vector<SafetyRecord> records;
  for (const Section& section : file.sections()) {
    if (section.name() != record_tag) continue;
    const SharedBytes content = QTIQNN_TRY(file.read(section));
    SafetyRecord record = QTIQNN_TRY(decoding(content, decode_record));
    records.push_back(std::move(record));
  }
  return records;
}

Result<RecordedBinary> recorded_binary(const ByteSource& source, const ByteSource& binary) {
  const ContainerReader file = QTIQNN_TRY(ContainerReader::open(safety_file_kind, source));
  const Section section = QTIQNN_TRY(file.find(hash_tag, 0));
  const SharedBytes hash = QTIQNN_TRY(file.read(section));
  return decoding(hash, [&](const MessageReader& message) -> Result<RecordedBinary> {
    const auto size = static_cast<std::uint64_t>(message.integer(hash_field::size));
    SharedBytes bytes = QTIQNN_TRY(binary.read(0, std::min<std::uint64_t>(size, binary.size())));
    if (sha256_of(bytes.bytes) != message.text(hash_field::sha256)) {
      return fail(ErrorCode::invalid_binary,
                  "it was made for another binary, or the binary is damaged; copy both again");
    }
    std::vector<SafetyRecord> records = QTIQNN_TRY(records_in(file));
    return RecordedBinary{std::move(bytes), std::move(records)};
  });
}

}  // namespace

void add_safety_record(ContainerWriter& file, std::uint32_t graph, const SafetyRecord& record) {
  MessageWriter message;
  message.text(record_field::graph, record.graph)
      .integer(record_field::is_audited, record.operators ? 1 : 0);
  for (const OperatorUse& use : record.operators.value_or(std::vector<OperatorUse>()))
    message.text(record_field::use, encode_use(use));
  encode_tensors(message, record_field::input, record.inputs);
  encode_tensors(message, record_field::answer, record.answers);
  file.add(record_tag, graph, message.reals(record_field::tolerance, {record.tolerance}).bytes());
}

Result<std::vector<SafetyRecord>> read_safety_records(const ByteSource& context_file) {
  return records_in(QTIQNN_TRY(ContainerReader::open(context_file_kind, context_file)));
}

Result<std::vector<std::byte>> safety_file(std::span<const std::byte> binary,
                                           const std::vector<SafetyRecord>& records) {
  ContainerWriter file(safety_file_kind);
  file.add(hash_tag, 0,
           MessageWriter()
               .integer(hash_field::size, std::ssize(binary))
               .text(hash_field::sha256, sha256_of(binary))
               .bytes());
  for (std::uint32_t index = 0; const SafetyRecord& record : records)
    add_safety_record(file, index++, record);
  return file.bytes();
}

Result<RecordedBinary> read_safety_file(const std::string& path, const ByteSource& binary) {
  const ByteSource source = QTIQNN_TRY(ByteSource::reading(path));
  return source.named(recorded_binary(source, binary));
}

}  // namespace qtiqnn::binary
