#include "runtime/import/tflite/schema.h"

#include <algorithm>
#include <set>

#include "runtime/base/errors.h"
#include "runtime/base/limits.h"

namespace qtiqnn::tflite {
namespace {

constexpr std::uint32_t known_version = 3;
constexpr std::int64_t custom_code = 32;
constexpr std::int64_t composite_code = 206;

// By code, each with a space after it. Nearly all later codes are StableHLO's operators.
constexpr std::string_view builtin_names =
    "ADD AVERAGE_POOL_2D CONCATENATION CONV_2D DEPTHWISE_CONV_2D DEPTH_TO_SPACE DEQUANTIZE "
    "EMBEDDING_LOOKUP FLOOR FULLY_CONNECTED HASHTABLE_LOOKUP L2_NORMALIZATION L2_POOL_2D "
    "LOCAL_RESPONSE_NORMALIZATION LOGISTIC LSH_PROJECTION LSTM MAX_POOL_2D MUL RELU RELU_N1_TO_1 "
    "RELU6 RESHAPE RESIZE_BILINEAR RNN SOFTMAX SPACE_TO_DEPTH SVDF TANH CONCAT_EMBEDDINGS "
    "SKIP_GRAM CALL CUSTOM EMBEDDING_LOOKUP_SPARSE PAD UNIDIRECTIONAL_SEQUENCE_RNN GATHER "
    "BATCH_TO_SPACE_ND SPACE_TO_BATCH_ND TRANSPOSE MEAN SUB DIV SQUEEZE "
    "UNIDIRECTIONAL_SEQUENCE_LSTM STRIDED_SLICE BIDIRECTIONAL_SEQUENCE_RNN EXP TOPK_V2 SPLIT "
    "LOG_SOFTMAX DELEGATE BIDIRECTIONAL_SEQUENCE_LSTM CAST PRELU MAXIMUM ARG_MAX MINIMUM LESS NEG "
    "PADV2 GREATER GREATER_EQUAL LESS_EQUAL SELECT SLICE SIN TRANSPOSE_CONV SPARSE_TO_DENSE TILE "
    "EXPAND_DIMS EQUAL NOT_EQUAL LOG SUM SQRT RSQRT SHAPE POW ARG_MIN FAKE_QUANT REDUCE_PROD "
    "REDUCE_MAX PACK LOGICAL_OR ONE_HOT LOGICAL_AND LOGICAL_NOT UNPACK REDUCE_MIN FLOOR_DIV "
    "REDUCE_ANY SQUARE ZEROS_LIKE FILL FLOOR_MOD RANGE RESIZE_NEAREST_NEIGHBOR LEAKY_RELU "
    "SQUARED_DIFFERENCE MIRROR_PAD ABS SPLIT_V UNIQUE CEIL REVERSE_V2 ADD_N GATHER_ND COS WHERE "
    "RANK ELU REVERSE_SEQUENCE MATRIX_DIAG QUANTIZE MATRIX_SET_DIAG ROUND HARD_SWISH IF WHILE "
    "NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5 SCATTER_ND SELECT_V2 DENSIFY SEGMENT_SUM "
    "BATCH_MATMUL PLACEHOLDER_FOR_GREATER_OP_CODES CUMSUM CALL_ONCE BROADCAST_TO RFFT2D CONV_3D "
    "IMAG REAL COMPLEX_ABS HASHTABLE HASHTABLE_FIND HASHTABLE_IMPORT HASHTABLE_SIZE REDUCE_ALL "
    "CONV_3D_TRANSPOSE VAR_HANDLE READ_VARIABLE ASSIGN_VARIABLE BROADCAST_ARGS "
    "RANDOM_STANDARD_NORMAL BUCKETIZE RANDOM_UNIFORM MULTINOMIAL GELU DYNAMIC_UPDATE_SLICE "
    "RELU_0_TO_1 UNSORTED_SEGMENT_PROD UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_SUM ATAN2 "
    "UNSORTED_SEGMENT_MIN SIGN BITCAST BITWISE_XOR RIGHT_SHIFT ";

std::string builtin_name(std::int64_t code) {
  std::string_view names = builtin_names;
  for (std::int64_t i = 0; i < code && !names.empty(); ++i)
    names.remove_prefix(names.find(' ') + 1);
  if (code < 0 || names.empty()) return fmt::format("builtin operator {}", code);
  return std::string(names.substr(0, names.find(' ')));
}

struct OperatorCode {
  std::string type;
  std::int64_t version;
  bool is_composite;
};

OperatorCode read_code(const FlatTable& table) {
  enum : Field { one_byte_code, custom_name, version, full_code };
  // Old files have only the first, and new ones stop it at 127.
  const auto code = std::max<std::int64_t>(table.choice(one_byte_code), table.integer(full_code));
  return {code == custom_code ? std::string(table.text(custom_name).substr(0, limits::longest_name))
                              : builtin_name(code),
          table.integer(version, 1), code == composite_code};
}

void make_names_unique(std::vector<TensorRecord>& tensors) {
  std::set<std::string_view> taken;
  for (std::size_t index = 0; index < tensors.size(); ++index) {
    std::string& name = tensors[index].name;
    while (name.empty() || taken.contains(name)) name += fmt::format("#{}", index);
    taken.insert(name);
  }
}

class Parser {
 public:
  explicit Parser(Bytes file) : file_(file) {}

  Result<ModelRecord> parse() && {
    enum : Field {
      version,
      operator_codes,
      subgraphs,
      description,
      buffers,
      metadata = 6,
      signatures
    };
    const FlatTable root = FlatTable::root(file_);
    ModelRecord model{.file = file_,
                      .version = root.scalar<std::uint32_t>(version),
                      .description = root.text(description)};
    if (root.is_damaged()) return damage_error();
    if (model.version != known_version) {
      return fail(ErrorCode::unsupported, "it has version {} of TFLite's schema, not {}",
                  model.version, known_version);
    }
    for (const FlatTable& code : root.tables(operator_codes)) codes_.push_back(read_code(code));
    buffers_ = root.tables(buffers);
    const std::vector<FlatTable> graphs = root.tables(subgraphs);
    subgraph_count_ = graphs.size();
    for (const FlatTable& table : graphs) {
      Subgraph graph = QTIQNN_TRY(read_subgraph(table));
      if (graph.name.empty()) graph.name = default_name(model.subgraphs.size());
      model.subgraphs.push_back(std::move(graph));
    }
    model.entry_points = QTIQNN_TRY(read_entry_points(root.tables(signatures)));
    for (const FlatTable& entry : root.tables(metadata)) {
      enum : Field { name, buffer };
      model.metadata[entry.text(name)] = QTIQNN_TRY(read_buffer(entry, buffer));
    }
    if (root.is_damaged()) return damage_error();
    return model;
  }

 private:
  static std::string default_name(std::size_t index) {
    return index == 0 ? "main" : fmt::format("subgraph{}", index);
  }

  static Result<std::size_t> read_index(const FlatTable& table, Field field, std::size_t count) {
    const std::size_t index = table.scalar<std::uint32_t>(field);
    if (index >= count) return damage_error();
    return index;
  }

  static Result<Integers> read_tensor_list(const FlatTable& table, Field field,
                                           const Subgraph& graph, std::int64_t least = 0) {
    Integers list = table.integers(field);
    for (const std::int64_t index : list) {
      if (index < least || index >= std::ssize(graph.tensors)) return damage_error();
    }
    return list;
  }

  /// A FlatBuffer ends at 2 GiB, so a large model has its bytes after it, at an offset.
  Result<Bytes> read_bytes(const FlatTable& table, Field within, Field offset, Field size) const {
    constexpr std::uint64_t placeholder = 1;
    const auto first = table.scalar<std::uint64_t>(offset);
    const auto count = table.scalar<std::uint64_t>(size);
    if (first <= placeholder) return table.bytes(within);
    if (first > file_.size() || count > file_.size() - first) return damage_error();
    return file_.subspan(first, count);
  }

  Result<Bytes> read_buffer(const FlatTable& owner, Field field) const {
    enum : Field { data, offset, size };
    // Number 0 is the empty buffer, which a file need not list.
    if (buffers_.empty() && owner.integer(field) == 0) return Bytes();
    const std::size_t index = QTIQNN_TRY(read_index(owner, field, buffers_.size()));
    return read_bytes(buffers_[index], data, offset, size);
  }

  Result<TensorRecord> read_tensor(const FlatTable& table) const {
    enum : Field {
      shape,
      type,
      buffer,
      name,
      quantization,
      is_variable,
      sparsity,
      shape_signature,
      external_buffer = 10
    };
    const Bytes data = QTIQNN_TRY(read_buffer(table, buffer));
    return TensorRecord{.name = std::string(table.text(name)),
                        .type = table.choice(type),
                        .shape = table.integers(shape),
                        .signature = table.integers(shape_signature),
                        .data = data,
                        .is_external = table.integer(external_buffer) != 0,
                        .is_variable = table.flag(is_variable),
                        .quantization = table.table(quantization),
                        .sparsity = table.table(sparsity)};
  }

  Result<OperatorRecord> read_operator(const FlatTable& table, const Subgraph& graph) const {
    enum : Field {
      code_index,
      inputs,
      outputs,
      options = 4,
      custom_options,
      custom_options_offset = 9,
      custom_options_size,
      later_options = 12
    };
    const std::size_t index = QTIQNN_TRY(read_index(table, code_index, codes_.size()));
    const OperatorCode& code = codes_[index];
    OperatorRecord op{.type = code.type, .version = code.version, .options = table.table(options)};
    op.inputs = QTIQNN_TRY(read_tensor_list(table, inputs, graph, OperatorRecord::absent));
    op.outputs = QTIQNN_TRY(read_tensor_list(table, outputs, graph));
    op.custom_options =
        QTIQNN_TRY(read_bytes(table, custom_options, custom_options_offset, custom_options_size));
    if (code.is_composite) {
      enum : Field { name, decomposition };
      const FlatTable composite = table.table(later_options);
      op.type = composite.text(name);
      op.decomposition = QTIQNN_TRY(read_index(composite, decomposition, subgraph_count_));
    }
    return op;
  }

  Result<Subgraph> read_subgraph(const FlatTable& table) const {
    enum : Field { tensors, inputs, outputs, operators, name };
    Subgraph graph{.name = std::string(table.text(name))};
    for (const FlatTable& entry : table.tables(tensors)) {
      TensorRecord tensor = QTIQNN_TRY(read_tensor(entry));
      graph.tensors.push_back(std::move(tensor));
    }
    make_names_unique(graph.tensors);
    graph.inputs = QTIQNN_TRY(read_tensor_list(table, inputs, graph));
    graph.outputs = QTIQNN_TRY(read_tensor_list(table, outputs, graph));
    const std::vector<FlatTable> entries = table.tables(operators);
    if (entries.size() > limits::most_nodes)
      return fail(ErrorCode::unsupported, "the model has more than {} operators",
                  limits::most_nodes);
    for (const FlatTable& entry : entries) {
      OperatorRecord op = QTIQNN_TRY(read_operator(entry, graph));
      graph.operators.push_back(std::move(op));
    }
    return graph;
  }

  Result<std::vector<std::size_t>> read_entry_points(
      const std::vector<FlatTable>& signatures) const {
    enum : Field { subgraph = 4 };
    if (subgraph_count_ == 0) return damage_error();
    std::set<std::size_t> indices{0};
    for (const FlatTable& signature : signatures) {
      indices.insert(QTIQNN_TRY(read_index(signature, subgraph, subgraph_count_)));
    }
    return std::vector(indices.begin(), indices.end());
  }

  Bytes file_;
  std::vector<OperatorCode> codes_;
  std::vector<FlatTable> buffers_;
  std::size_t subgraph_count_ = 0;
};

}  // namespace

Result<ModelRecord> parse_model(Bytes file) {
  return Parser(file).parse();
}

Error damage_error() {
  return fail(ErrorCode::invalid_model, "the TFLite model is cut short or damaged");
}

}  // namespace qtiqnn::tflite
