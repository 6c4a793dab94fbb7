#pragma once

#include <qtiqnn/result.h>
#include <qtiqnn/tensor.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/binary/container.h"

// What safety mode knows of a graph from the time of its preparation. A `.qctx` file has it in a
// section, and a QNN context binary in a file beside it.
namespace qtiqnn::binary {

inline constexpr FileKind safety_file_kind{"QSAF\r\n\x1a\n", "safety record", "HASH"};
inline constexpr std::string_view safety_file_extension = ".safety";

/// The nodes of a graph that are one of QNN's operators, either on floats or not.
struct OperatorUse {
  std::string type;
  /// Empty for Qualcomm's own.
  std::string package;
  bool has_floats = false;
  /// Qualcomm's groups of risky float operators that it is in, of 2, 3 and 4.
  std::vector<std::int64_t> float_groups;
  std::int64_t count = 0;
  /// The first of them, as the model names it.
  std::string node;
};

struct SafetyRecord {
  std::string graph;
  /// Nothing if they could not be seen.
  std::optional<std::vector<OperatorUse>> operators;
  /// The known-answer test. The tensors have the graph's names.
  std::vector<Tensor> inputs;
  std::vector<Tensor> answers;
  double tolerance = 0;
};

void add_safety_record(ContainerWriter& file, std::uint32_t graph, const SafetyRecord& record);

/// Those of a `.qctx` file, which may have none.
Result<std::vector<SafetyRecord>> read_safety_records(const ByteSource& context_file);

/// The file of records for a QNN context binary, which is tied to it by its SHA-256.
Result<std::vector<std::byte>> safety_file(std::span<const std::byte> binary,
                                           const std::vector<SafetyRecord>& records);

struct RecordedBinary {
  /// The very bytes that were checked, without any that followed them.
  SharedBytes bytes;
  std::vector<SafetyRecord> records;
};

/// Fails unless the file at `path` was made for that binary.
Result<RecordedBinary> read_safety_file(const std::string& path, const ByteSource& binary);

}  // namespace qtiqnn::binary
