#include "runtime/import/onnx/proto.h"

#include <bit>
#include <protozero/pbf_reader.hpp>

#include "runtime/base/errors.h"
#include "runtime/base/limits.h"

namespace qtiqnn::onnx {
namespace {

static_assert(std::endian::native == std::endian::little, "ONNX stores little-endian elements");

using Reader = protozero::pbf_reader;
using Wire = protozero::pbf_wire_type;

// Fields are matched by number and wire type together, because protozero only asserts the latter.
constexpr std::uint32_t varint(int field) {
  return protozero::tag_and_type(field, Wire::varint);
}
constexpr std::uint32_t fixed32(int field) {
  return protozero::tag_and_type(field, Wire::fixed32);
}
constexpr std::uint32_t delimited(int field) {
  return protozero::tag_and_type(field, Wire::length_delimited);
}

/// Thrown as protozero throws its own errors, and caught with them.
struct PastLimit {
  std::string cause;
};

/// What has been read so far, which takes far more memory than its bytes in the file.
class Tally {
 public:
  void add_record() {
    if (++records_ <= limits::most_records) return;
    throw PastLimit{fmt::format("the model has more than {} nodes, attributes and tensors in all",
                                limits::most_records)};
  }

  void add_node() {
    add_record();
    if (++nodes_ <= limits::most_nodes) return;
    throw PastLimit{fmt::format("the model has more than {} nodes", limits::most_nodes)};
  }

 private:
  std::size_t records_ = 0;
  std::size_t nodes_ = 0;
};

std::string_view bytes(Reader& reader) {
  const protozero::data_view view = reader.get_view();
  return {view.data(), view.size()};
}

std::string_view domain(Reader& reader) {
  const std::string_view name = bytes(reader);
  return name == "ai.onnx" ? "" : name;
}

void append_integers(Reader& reader, Integers& values) {
  if (reader.wire_type() == Wire::varint) {
    values.push_back(reader.get_int64());
  } else {
    for (const std::int64_t value : reader.get_packed_int64()) values.push_back(value);
  }
}

void append_reals(Reader& reader, Reals& values) {
  if (reader.wire_type() == Wire::fixed32) {
    values.push_back(reader.get_float());
  } else {
    for (const float value : reader.get_packed_float()) values.push_back(value);
  }
}

void read_property(Reader reader, Properties& properties) {
  std::string_view key;
  std::string_view value;
  while (reader.next()) {
    switch (reader.tag_and_type()) {
      case delimited(1):
        key = bytes(reader);
        break;
      case delimited(2):
        value = bytes(reader);
        break;
      default:
        reader.skip();
    }
  }
  properties[key] = value;
}

void read_opset(Reader reader, std::int64_t& own_domain_version) {
  std::string_view name;
  std::int64_t version = 0;
  while (reader.next()) {
    switch (reader.tag_and_type()) {
      case delimited(1):
        name = domain(reader);
        break;
      case varint(2):
        version = reader.get_int64();
        break;
      default:
        reader.skip();
    }
  }
  if (name.empty()) own_domain_version = version;
}

TensorProto read_tensor(std::string_view message, Tally& tally) {
  tally.add_record();
  TensorProto tensor{.message = message};
  Reader reader(message.data(), message.size());
  while (reader.next()) {
    switch (reader.tag_and_type()) {
      case varint(1):
      case delimited(1):
        append_integers(reader, tensor.shape);
        break;
      case varint(2):
        tensor.element_type = reader.get_int64();
        break;
      case delimited(8):
        tensor.name = bytes(reader);
        break;
      case delimited(9):
        tensor.raw_data = bytes(reader);
        break;
      case delimited(13):
        read_property(reader.get_message(), tensor.external_data);
        break;
      case varint(14):
        tensor.is_external = reader.get_int64() == 1;
        break;
      default:
        reader.skip();
    }
  }
  return tensor;
}

std::vector<ValueInfoProto::Dimension> read_shape(Reader shape) {
  std::vector<ValueInfoProto::Dimension> dimensions;
  while (shape.next(1, Wire::length_delimited)) {
    ValueInfoProto::Dimension& dimension = dimensions.emplace_back();
    Reader reader = shape.get_message();
    while (reader.next()) {
      switch (reader.tag_and_type()) {
        case varint(1):
          dimension.size = std::max(reader.get_int64(), free_dimension);
          break;
        case delimited(2):
          dimension.name = bytes(reader);
          break;
        default:
          reader.skip();
      }
    }
  }
  return dimensions;
}

void read_type(Reader type, ValueInfoProto& value) {
  if (!type.next(1, Wire::length_delimited)) return;
  Reader reader = type.get_message();
  while (reader.next()) {
    switch (reader.tag_and_type()) {
      case varint(1):
        value.element_type = reader.get_int64();
        break;
      case delimited(2):
        value.shape = read_shape(reader.get_message());
        break;
      default:
        reader.skip();
    }
  }
}

ValueInfoProto read_value_info(Reader reader, Tally& tally) {
  tally.add_record();
  ValueInfoProto value;
  while (reader.next()) {
    switch (reader.tag_and_type()) {
      case delimited(1):
        value.name = bytes(reader);
        break;
      case delimited(2):
        read_type(reader.get_message(), value);
        break;
      default:
        reader.skip();
    }
  }
  return value;
}

GraphProto read_graph(Reader reader, int depth, Tally& tally);

AttributeProto read_attribute(Reader reader, int depth, Tally& tally) {
  tally.add_record();
  AttributeProto attribute;
  while (reader.next()) {
    switch (reader.tag_and_type()) {
      case delimited(1):
        attribute.name = bytes(reader);
        break;
      case fixed32(2):
        attribute.real = reader.get_float();
        break;
      case varint(3):
        attribute.integer = reader.get_int64();
        break;
      case delimited(4):
        attribute.text = bytes(reader);
        break;
      case delimited(5):
        attribute.tensor.push_back(read_tensor(bytes(reader), tally));
        break;
      case delimited(6):
        attribute.graph.push_back(read_graph(reader.get_message(), depth + 1, tally));
        break;
      case fixed32(7):
      case delimited(7):
        append_reals(reader, attribute.reals);
        break;
      case varint(8):
      case delimited(8):
        append_integers(reader, attribute.integers);
        break;
      case delimited(9):
        attribute.texts.push_back(bytes(reader));
        break;
      case varint(20):
        attribute.type = static_cast<AttributeProto::Type>(reader.get_enum());
        break;
      case delimited(21):
        attribute.reference = bytes(reader);
        break;
      default:
        reader.skip();
    }
  }
  return attribute;
}

NodeProto read_node(Reader reader, int depth, Tally& tally) {
  tally.add_node();
  NodeProto node;
  while (reader.next()) {
    switch (reader.tag_and_type()) {
      case delimited(1):
        node.inputs.push_back(bytes(reader));
        break;
      case delimited(2):
        node.outputs.push_back(bytes(reader));
        break;
      case delimited(3):
        node.name = bytes(reader);
        break;
      case delimited(4):
        node.type = bytes(reader);
        break;
      case delimited(5):
        node.attributes.push_back(read_attribute(reader.get_message(), depth, tally));
        break;
      case delimited(7):
        node.domain = domain(reader);
        break;
      case delimited(8):
        node.overload = bytes(reader);
        break;
      default:
        reader.skip();
    }
  }
  return node;
}

GraphProto read_graph(Reader reader, int depth, Tally& tally) {
  if (depth > limits::deepest_nesting)
    throw PastLimit{fmt::format("subgraphs are nested more than {} deep", limits::deepest_nesting)};
  tally.add_record();
  GraphProto graph;
  while (reader.next()) {
    switch (reader.tag_and_type()) {
      case delimited(1):
        graph.nodes.push_back(read_node(reader.get_message(), depth, tally));
        break;
      case delimited(2):
        graph.name = bytes(reader);
        break;
      case delimited(5):
        graph.initializers.push_back(read_tensor(bytes(reader), tally));
        break;
      case delimited(11):
        graph.inputs.push_back(read_value_info(reader.get_message(), tally));
        break;
      case delimited(12):
        graph.outputs.push_back(read_value_info(reader.get_message(), tally));
        break;
      case delimited(15):
        graph.has_sparse_initializers = true;
        [[fallthrough]];
      default:
        reader.skip();
    }
  }
  return graph;
}

void read_function(Reader reader, ModelProto& model, Tally& tally) {
  tally.add_record();
  FunctionProto function;
  NodeProto call;
  while (reader.next()) {
    switch (reader.tag_and_type()) {
      case delimited(1):
        call.type = bytes(reader);
        break;
      case delimited(4):
        function.inputs.push_back(bytes(reader));
        break;
      case delimited(5):
        function.outputs.push_back(bytes(reader));
        break;
      case delimited(7):
        function.nodes.push_back(read_node(reader.get_message(), 0, tally));
        break;
      case delimited(9):
        read_opset(reader.get_message(), function.opset);
        break;
      case delimited(10):
        call.domain = domain(reader);
        break;
      case delimited(11):
        function.defaults.push_back(read_attribute(reader.get_message(), 0, tally));
        break;
      case delimited(13):
        call.overload = bytes(reader);
        break;
      default:
        reader.skip();
    }
  }
  model.functions.emplace(call.operator_id(), std::move(function));
}

Error damaged(std::string_view cause) {
  return fail(ErrorCode::invalid_model,
              "the ONNX model is truncated or damaged ({}); download or export it again", cause);
}

Result<ModelProto> read_model(Reader reader) {
  ModelProto model{.size = reader.length()};
  Tally tally;
  bool has_graph = false;
  bool has_opsets = false;
  while (reader.next()) {
    switch (reader.tag_and_type()) {
      case varint(1):
        model.ir_version = reader.get_int64();
        break;
      case delimited(2):
        model.producer = bytes(reader);
        break;
      case delimited(3):
        model.producer_version = bytes(reader);
        break;
      case varint(5):
        model.model_version = reader.get_int64();
        break;
      case delimited(7):
        model.graph = read_graph(reader.get_message(), 0, tally);
        has_graph = true;
        break;
      case delimited(8):
        read_opset(reader.get_message(), model.opset);
        has_opsets = true;
        break;
      case delimited(14):
        read_property(reader.get_message(), model.metadata);
        break;
      case delimited(25):
        read_function(reader.get_message(), model, tally);
        break;
      default:
        reader.skip();
    }
  }
  if (!has_graph) return damaged("it has no graph");
  if (!has_opsets) return damaged("it names no opset");
  if (model.graph.outputs.empty()) return damaged("its graph has no outputs");
  return model;
}

}  // namespace

Result<ModelProto> parse_model(std::string_view content) {
  try {
    return read_model(Reader(content.data(), content.size()));
  } catch (const protozero::end_of_buffer_exception&) {
    return damaged("it ends within a field");
  } catch (const protozero::exception&) {
    return damaged("a field is malformed");
  } catch (const PastLimit& limit) {
    return Error{ErrorCode::unsupported, limit.cause};
  }
}

bool starts_like_model(std::string_view content) {
  return content.starts_with(static_cast<char>(varint(1)));
}

Result<std::string> listed_elements(const TensorProto& tensor, ElementList list,
                                    std::size_t element_size) {
  const Wire wire = list == ElementList::floats    ? Wire::fixed32
                    : list == ElementList::doubles ? Wire::fixed64
                                                   : Wire::varint;
  std::string elements;
  const auto append = [&](std::uint64_t bits) {
    elements.append(reinterpret_cast<const char*>(&bits), element_size);
  };
  try {
    Reader reader(tensor.message.data(), tensor.message.size());
    while (reader.next(static_cast<protozero::pbf_tag_type>(list))) {
      if (reader.wire_type() == Wire::length_delimited && wire == Wire::varint) {
        for (const std::uint64_t bits : reader.get_packed_uint64()) append(bits);
      } else if (reader.wire_type() == Wire::length_delimited) {
        elements += bytes(reader);
      } else if (reader.wire_type() != wire) {
        reader.skip();
      } else {
        append(wire == Wire::varint    ? reader.get_uint64()
               : wire == Wire::fixed32 ? reader.get_fixed32()
                                       : reader.get_fixed64());
      }
    }
  } catch (const protozero::exception&) {
    return damaged("a list of elements is malformed");
  }
  return elements;
}

}  // namespace qtiqnn::onnx
