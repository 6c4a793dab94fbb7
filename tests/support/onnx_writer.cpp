#include "tests/support/onnx_writer.h"

#include <protozero/pbf_writer.hpp>

namespace qtiqnn::test {
namespace {

using protozero::pbf_writer;

// Field numbers and constants from onnx.proto.
namespace model {
constexpr int ir_version = 1, graph = 7, opset_import = 8, opset_version = 2;
}
namespace graph {
constexpr int node = 1, name = 2, initializer = 5, input = 11, output = 12;
}
namespace node {
constexpr int input = 1, output = 2, op_type = 4, domain = 7, attribute = 5;
}
namespace attribute {
constexpr int name = 1, i = 3, ints = 8, type = 20, type_int = 2, type_ints = 7;
}
namespace tensor {
constexpr int dims = 1, data_type = 2, name = 8, raw_data = 9, float32 = 1, uint8 = 2;
}
namespace value {
constexpr int name = 1, type = 2, tensor_type = 1, elem_type = 1, shape = 2;
}
namespace dimension {
constexpr int dim = 1, value = 1, param = 2;
}

std::string value_info(const std::string& name, const Shape& shape, DataType type) {
  std::string dimensions;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    std::string one;
    if (shape[axis] == free_dimension) {
      pbf_writer(one).add_string(dimension::param, "axis" + std::to_string(axis));
    } else {
      pbf_writer(one).add_int64(dimension::value, shape[axis]);
    }
    pbf_writer(dimensions).add_message(dimension::dim, one);
  }
  std::string bytes;
  pbf_writer info(bytes);
  info.add_string(value::name, name);
  {
    pbf_writer any_type(info, value::type);
    pbf_writer tensor_type(any_type, value::tensor_type);
    tensor_type.add_int32(value::elem_type,
                          type == DataType::uint8 ? tensor::uint8 : tensor::float32);
    tensor_type.add_message(value::shape, dimensions);
  }
  return bytes;
}

}  // namespace

OnnxWriter& OnnxWriter::input(const std::string& name, const Shape& shape, DataType type) {
  pbf_writer(graph_).add_message(graph::input, value_info(name, shape, type));
  return *this;
}

OnnxWriter& OnnxWriter::output(const std::string& name, const Shape& shape, DataType type) {
  pbf_writer(graph_).add_message(graph::output, value_info(name, shape, type));
  return *this;
}

OnnxWriter& OnnxWriter::constant(const std::string& name, const Shape& shape,
                                 const std::vector<float>& values) {
  pbf_writer parent(graph_);
  pbf_writer writer(parent, graph::initializer);
  for (const std::int64_t size : shape) writer.add_int64(tensor::dims, size);
  writer.add_int32(tensor::data_type, tensor::float32);
  writer.add_string(tensor::name, name);
  writer.add_bytes(tensor::raw_data, reinterpret_cast<const char*>(values.data()),
                   values.size() * sizeof(float));
  return *this;
}

OnnxWriter& OnnxWriter::node(const std::string& type, const std::vector<std::string>& inputs,
                             const std::string& output, const Attributes& attributes) {
  pbf_writer parent(graph_);
  pbf_writer writer(parent, graph::node);
  for (const std::string& input : inputs) writer.add_string(node::input, input);
  writer.add_string(node::output, output);
  const std::size_t dot = type.rfind('.');
  writer.add_string(node::op_type, type.substr(dot + 1));
  if (dot != std::string::npos) writer.add_string(node::domain, type.substr(0, dot));
  for (const auto& [name, numbers] : attributes) {
    pbf_writer entry(writer, node::attribute);
    const bool single = numbers.size() == 1;
    entry.add_string(attribute::name, name);
    entry.add_int32(attribute::type, single ? attribute::type_int : attribute::type_ints);
    for (const std::int64_t number : numbers) {
      entry.add_int64(single ? attribute::i : attribute::ints, number);
    }
  }
  return *this;
}

std::string OnnxWriter::bytes() const {
  std::string named_graph = graph_;
  pbf_writer(named_graph).add_string(graph::name, "test");
  std::string opset;
  pbf_writer(opset).add_int64(model::opset_version, 13);

  std::string file;
  pbf_writer writer(file);
  writer.add_int64(model::ir_version, 7);
  writer.add_message(model::graph, named_graph);
  writer.add_message(model::opset_import, opset);
  return file;
}

std::string mirror_model(const Shape& shape, DataType type) {
  return OnnxWriter()
      .input("image", shape, type)
      .node("Identity", {"image"}, "seen")
      .output("seen", shape, type)
      .bytes();
}

std::string mean_color_model(std::int64_t side, std::int64_t batch) {
  return OnnxWriter()
      .input("image", {batch, 3, side, side})
      .node("ReduceMean", {"image"}, "scores", {{"axes", {2, 3}}, {"keepdims", {0}}})
      .output("scores", {batch, 3})
      .bytes();
}

std::string fixed_output_model(const Shape& input_shape, const std::vector<FixedOutput>& outputs) {
  // Each output is its values plus zero times the picture, as a network's depend on its input.
  OnnxWriter writer;
  writer.input("image", input_shape)
      .node("ReduceMean", {"image"}, "mean", {{"keepdims", {0}}})
      .constant("zero", {}, {0})
      .node("Mul", {"mean", "zero"}, "nothing");
  for (const auto& [name, shape, values] : outputs) {
    writer.constant(name + ".values", shape, values)
        .node("Add", {name + ".values", "nothing"}, name)
        .output(name, shape);
  }
  return writer.bytes();
}

std::string one_box_model() {
  // The first of the 21 cells has nothing, and the second has the box.
  std::vector<float> rows{0, 0, 0, 0, 0, 0, 0.5, 0.5, 0, 0, 1, 1};
  rows.resize(std::size_t{21} * 6);
  return fixed_output_model({1, 3, 32, 32}, {{"out", {1, 21, 6}, rows}});
}

}  // namespace qtiqnn::test
