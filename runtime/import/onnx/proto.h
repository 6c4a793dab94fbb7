#pragma once

#include <qtiqnn/parameters.h>
#include <qtiqnn/result.h>
#include <qtiqnn/tensor.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

// The parts of onnx.proto that import needs. Every view refers to the parsed bytes.
namespace qtiqnn::onnx {

using Names = std::vector<std::string_view>;
using Properties = std::map<std::string_view, std::string_view>;

struct TensorProto {
  std::string_view name;
  std::int64_t element_type = 0;
  Shape shape;
  std::optional<std::string_view> raw_data;
  bool is_external = false;
  Properties external_data;
  /// The whole message, for `listed_elements`.
  std::string_view message;
};

/// The fields of TensorProto that list elements one by one.
enum class ElementList { floats = 4, int32s = 5, int64s = 7, doubles = 10, uint64s = 11 };

struct ValueInfoProto {
  struct Dimension {
    std::int64_t size = free_dimension;
    std::string_view name;
  };

  std::string_view name;
  /// 0 if this is not a tensor.
  std::int64_t element_type = 0;
  /// Absent if even the rank is free.
  std::optional<std::vector<Dimension>> shape;
};

struct NodeProto;

struct GraphProto {
  std::string_view name;
  std::vector<NodeProto> nodes;
  std::vector<TensorProto> initializers;
  bool has_sparse_initializers = false;
  std::vector<ValueInfoProto> inputs;
  std::vector<ValueInfoProto> outputs;
};

struct AttributeProto {
  enum class Type {
    none = 0,
    real = 1,
    integer = 2,
    text = 3,
    tensor,
    graph,
    reals,
    integers,
    texts
  };

  std::string_view name;
  Type type = Type::none;
  /// In a function: the attribute of the call that gives the value.
  std::string_view reference;
  double real = 0;
  std::int64_t integer = 0;
  std::string_view text;
  Reals reals;
  Integers integers;
  std::vector<std::string_view> texts;
  // One element at most.
  std::vector<TensorProto> tensor;
  std::vector<GraphProto> graph;
};

/// The domain, which is empty for ONNX's own, the name and the overload.
using OperatorId = std::tuple<std::string_view, std::string_view, std::string_view>;

struct NodeProto {
  std::string_view name;
  std::string_view domain;
  std::string_view type;
  std::string_view overload;
  /// An empty name stands for an optional input or output that is left out.
  Names inputs;
  Names outputs;
  std::vector<AttributeProto> attributes;

  OperatorId operator_id() const { return {domain, type, overload}; }
};

struct FunctionProto {
  Names inputs;
  Names outputs;
  std::vector<AttributeProto> defaults;
  std::vector<NodeProto> nodes;
  /// Of ONNX's own domain, or 0.
  std::int64_t opset = 0;
};

struct ModelProto {
  /// Of the file, in bytes.
  std::size_t size = 0;
  std::int64_t ir_version = 0;
  /// Of ONNX's own domain, or 0.
  std::int64_t opset = 0;
  std::int64_t model_version = 0;
  std::string_view producer;
  std::string_view producer_version;
  GraphProto graph;
  std::map<OperatorId, FunctionProto> functions;
  Properties metadata;
};

/// Reads the structure, and leaves the elements of tensors where they are.
Result<ModelProto> parse_model(std::string_view content);

/// Whether the first bytes are those that ONNX's writers begin with.
bool starts_like_model(std::string_view content);

/// The elements in `list` as `raw_data` would hold them, each `element_size` bytes long.
Result<std::string> listed_elements(const TensorProto& tensor, ElementList list,
                                    std::size_t element_size);

}  // namespace qtiqnn::onnx
