// The translation into QNN's operators, with no library. tests/qnn runs it on the real ones.

#include "runtime/qnn/translate/translate.h"

#include <cmath>
#include <random>
#include <set>

#include "runtime/graph/operator_list.h"
#include "runtime/qnn/translate/decomposition.h"
#include "tests/support/reference_graph.h"
#include "tests/support/results.h"

namespace qtiqnn::test {
namespace {

using qnn::OpGraph;
using testing::ElementsAre;
using testing::HasSubstr;
using namespace ops;

constexpr qnn::Dialect v68{qnn::abi::BackendId::htp, 68};
constexpr qnn::Dialect v73{qnn::abi::BackendId::htp, 73};
constexpr qnn::Dialect qnn_cpu{qnn::abi::BackendId::cpu};

struct Sketch {
  GraphForm graph{"sketch"};
  std::vector<Tensor> sample;
  std::mt19937 random{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp)

  Tensor noise(const Shape& shape) {
    Tensor tensor = must(Tensor::allocate({.shape = shape}));
    for (float& x : tensor.values<float>()) x = std::uniform_real_distribution(-1.F, 1.F)(random);
    return tensor;
  }
  TensorId input(const Shape& shape, DataType type = DataType::float32,
                 const std::optional<Quantization>& quantization = {}) {
    sample.push_back(must(convert(noise(shape), type, quantization)));
    return must(graph.add_input({"x" + std::to_string(sample.size()), type, shape, quantization}));
  }
  TensorId constant(const Shape& shape) { return graph.add_constant(noise(shape)); }
  TensorId constant(const std::vector<float>& values, DataType type) {
    const Tensor real =
        must(Tensor::copy_of({.shape = {std::ssize(values)}}, std::as_bytes(std::span(values))));
    return graph.add_constant(must(convert(real, type)));
  }
  TensorId add(const Operator& op, const std::vector<TensorId>& inputs) {
    return must(graph.add_node("layer", op, inputs)).front();
  }
  void output(TensorId id) {
    must(graph.add_output("y" + std::to_string(graph.outputs().size()), id));
  }

  TensorId real(TensorId id) {
    return add(Dequantize::from(graph.info(id).quantization.value()), {id});
  }
  TensorId bytes(const Shape& shape) {
    return real(input(shape, DataType::uint8, Quantization{{0.01F}, {100}}));
  }
  TensorId weights(const Shape& shape, DataType type, const Quantization& quantization) {
    return real(graph.add_constant(must(convert(noise(shape), type, quantization))));
  }
  void quantized_output(TensorId id, DataType type = DataType::uint8, std::int64_t zero = 0) {
    output(add(Quantize{type, {0.02}, {zero}}, {id}));
  }

  OpGraph translated(const qnn::Dialect& dialect) const {
    return must(qnn::translate(graph, dialect));
  }
  std::string refusal(const qnn::Dialect& dialect) const {
    return message_of(qnn::translate(graph, dialect));
  }
};

std::vector<std::string> types_of(const OpGraph& graph) {
  std::vector<std::string> types;
  types.reserve(graph.ops.size());
  for (const OpGraph::Op& op : graph.ops) types.push_back(op.type);
  return types;
}

std::vector<float> results_of(const GraphForm& graph, const std::vector<Tensor>& sample) {
  std::vector<float> results;
  for (const Tensor& output : run_reference(graph, sample)) {
    const Tensor real = must(convert(output, DataType::float32));
    results.insert(results.end(), real.values<float>().begin(), real.values<float>().end());
  }
  return results;
}

/// Ends the sketch with the operator, and expects a decomposition that the reference agrees with.
void expect_same_in_parts(Sketch& sketch, const Operator& op, const std::vector<TensorId>& inputs) {
  SCOPED_TRACE(op.name());
  for (const TensorId id : must(sketch.graph.add_node("whole", op, inputs))) sketch.output(id);
  const qnn::PlainGraph plain = must(qnn::decompose(sketch.graph));
  EXPECT_GT(plain.form.nodes().size(), sketch.graph.nodes().size());
  EXPECT_EQ(plain.form.output_infos(), sketch.graph.output_infos());
  EXPECT_THAT(
      results_of(plain.form, sketch.sample),
      testing::Pointwise(testing::FloatNear(1e-5), results_of(sketch.graph, sketch.sample)));
  sketch.translated(qnn_cpu);
}

void expect_same_in_parts(const Operator& op, const std::vector<Shape>& shapes) {
  Sketch sketch;
  std::vector<TensorId> inputs;
  inputs.reserve(shapes.size());
  for (const Shape& shape : shapes)
    inputs.push_back(inputs.empty() ? sketch.input(shape) : sketch.constant(shape));
  expect_same_in_parts(sketch, op, inputs);
}

TEST(Decomposition, KeepsTheValuesOfMovements) {
  expect_same_in_parts(Pad{{0, 7}, {4, 9}, PadMode::reflect}, {{2, 4}});
  expect_same_in_parts(Pad{{3, 7}, {0, 9}, PadMode::wrap}, {{2, 4}});
  expect_same_in_parts(Slice{{3, 1, 4}, {2, 2, 3}, {-2, 2, -1}}, {{4, 5, 6}});
  expect_same_in_parts(Transpose{{5, 6, 0, 2, 1, 3, 4}}, {{2, 3, 1, 2, 3, 4, 2}});
  expect_same_in_parts(CumulativeSum{.axis = 1, .exclusive = true}, {{2, 5}});
}

TEST(Decomposition, KeepsTheValuesOfLayers) {
  expect_same_in_parts(MatMul{.transpose_a = true}, {{2, 3, 4}, {3, 5}, {5}});
  expect_same_in_parts(TransposeConv2d{{3, 2}, {2, 1}, {5, 0, 1, 2}, {2, 1}, 2},
                       {{2, 4, 3, 4}, {3, 2, 2, 6}, {6}});
  expect_same_in_parts(Pool2d{PoolKind::average, {3, 4}, {2, 3}, {1, 1}, {1, 1, 1, 1}, true, true},
                       {{1, 6, 7, 2}});
}

TEST(Decomposition, KeepsTheValuesOfDetections) {
  for (const bool across_classes : {false, true}) {
    for (const std::int64_t most : {4, 50}) {
      const MultiClassNms selection{{0.3, 0.1, 6}, most, 1, across_classes};
      expect_same_in_parts(DetectionOutput{{10, 8, 5, 4}, selection},
                           {{1, 20, 6}, {1, 20, 4}, {20, 4}});
    }
  }
}

TEST(Decomposition, KeepsTheValuesOfAnLstmWithEveryOption) {
  Sketch sketch;
  expect_same_in_parts(
      sketch, Lstm{.recurrence = {.reverse = true}, .coupled = true, .cell_clip = 0.4},
      {sketch.input({3, 2, 16}), sketch.constant({4, 16}), sketch.constant({3, 3}, DataType::int32),
       sketch.input({2, 4}), sketch.input({2, 4}), sketch.constant({12})});
}

TEST(Decomposition, ReadsTheIntegersOfAQuantisedTensor) {
  Sketch sketch;
  const TensorId x = sketch.input({9}, DataType::int8, Quantization{{0.01F}, {-3}});
  expect_same_in_parts(sketch, Dequantize{{0.03}, {7}}, {x});
  expect_same_in_parts(sketch, Cast{DataType::int32}, {x});
}

TEST(Translation, MakesOneOperatorOfAQuantisedLayerAndItsRelu) {
  Sketch sketch;
  const Quantization by_channel{{0.01F, 0.02F}, {0, 0}, 3};
  const TensorId sums =
      sketch.add(Conv2d{}, {sketch.bytes({1, 4, 4, 3}),
                            sketch.weights({1, 1, 3, 2}, DataType::int8, by_channel),
                            sketch.constant({0.5, -1}, DataType::float32)});
  sketch.quantized_output(sketch.add(Activation{ActivationKind::relu}, {sums}));

  const OpGraph graph = sketch.translated(v68);
  ASSERT_THAT(types_of(graph), ElementsAre("Conv2d"));
  const OpGraph::Op& op = graph.ops[0];
  EXPECT_EQ(op.origin, "node \"layer\" (Conv2d)");
  EXPECT_EQ(graph.tensors[op.inputs[1]].info.quantization, by_channel);
  // In steps of 0.01 * 0.01 and of 0.01 * 0.02.
  const std::span<const std::int32_t> bias =
      graph.tensors[op.inputs[2]].constant.values<std::int32_t>();
  EXPECT_THAT(std::vector(bias.begin(), bias.end()), ElementsAre(5000, -5000));
  EXPECT_EQ(op.outputs, graph.outputs);
  EXPECT_EQ(graph.tensors.size(), 4);
}

TEST(Translation, KeepsAReluWhoseEncodingReachesBelowZero) {
  Sketch sketch;
  const TensorId sum = sketch.add(Binary{}, {sketch.bytes({4}), sketch.bytes({4})});
  sketch.quantized_output(sketch.add(Activation{ActivationKind::relu}, {sum}), DataType::uint8, 1);
  EXPECT_THAT(types_of(sketch.translated(v68)), ElementsAre("ElementWiseAdd", "Relu"));
}

TEST(Translation, ComputesOnUnsignedTensorsBetweenSignedEnds) {
  Sketch sketch;
  const TensorId x = sketch.input({4}, DataType::int8, Quantization{{0.5F}, {-3}});
  sketch.quantized_output(sketch.add(Unary{UnaryKind::abs}, {sketch.real(x)}), DataType::int8,
                          -128);

  const OpGraph graph = sketch.translated(v68);
  ASSERT_THAT(types_of(graph), ElementsAre("Convert", "ElementWiseAbs", "Convert"));
  const TensorInfo& operand = graph.tensors[graph.ops[1].inputs[0]].info;
  EXPECT_EQ(operand.type, DataType::uint8);
  EXPECT_EQ(operand.quantization, (Quantization{{0.5F}, {125}}));
  EXPECT_EQ(graph.tensors[graph.inputs[0]].info, sketch.graph.input_infos()[0]);
  EXPECT_EQ(graph.tensors[graph.outputs[0]].info, sketch.graph.output_infos()[0]);
}

TEST(Translation, GivesAFloatResultFixedPointOnlyWhereThereAreNoFloats) {
  Sketch sketch;
  sketch.output(sketch.add(Unary{UnaryKind::exp}, {sketch.bytes({4})}));
  EXPECT_THAT(types_of(sketch.translated(v73)), ElementsAre("Dequantize", "ElementWiseExp"));

  const OpGraph graph = sketch.translated(v68);
  ASSERT_THAT(types_of(graph), ElementsAre("Convert", "ElementWiseExp", "Dequantize"));
  // The input's last step is (255 - 100) * 0.01.
  EXPECT_FLOAT_EQ(graph.tensors[graph.ops[1].outputs[0]].info.quantization.value().scales[0],
                  std::exp(1.55F) / 65535);
}

TEST(Translation, GivesEachOutputATensorOfItsOwnAndEverythingAName) {
  Sketch sketch;
  const TensorId x = sketch.input({2, 3});
  const TensorId place = sketch.add(ArgReduce{}, {x});
  for (const TensorId id : {place, x, place, sketch.constant({2})}) sketch.output(id);

  const OpGraph graph = sketch.translated(qnn_cpu);
  std::vector<TensorInfo> outputs;
  for (const OpGraph::Index index : graph.outputs) {
    EXPECT_EQ(graph.tensors[index].role, qnn::abi::TensorRole::output);
    outputs.push_back(graph.tensors[index].info);
  }
  EXPECT_EQ(outputs, sketch.graph.output_infos());
  std::set<std::string> names;
  for (const OpGraph::Value& tensor : graph.tensors) names.insert(tensor.info.name);
  for (const OpGraph::Op& op : graph.ops) names.insert(op.name);
  EXPECT_EQ(names.size(), graph.tensors.size() + graph.ops.size());
}

TEST(Translation, TellsAFloatModelForV68ToQuantise) {
  Sketch sketch;
  sketch.output(sketch.add(MatMul{}, {sketch.input({1, 4}), sketch.constant({4, 2})}));
  EXPECT_THAT(types_of(sketch.translated(v73)), ElementsAre("FullyConnected"));
  EXPECT_THAT(sketch.refusal(v68),
              testing::AllOf(HasSubstr("node \"layer\" (MatMul): it computes in float"),
                             HasSubstr("qtiqnn quantize")));
}

TEST(Translation, RefusesWideWeightsBeforeV73) {
  Sketch sketch;
  const TensorId weights = sketch.weights({4, 2}, DataType::int16, {{1e-4F}, {0}});
  sketch.quantized_output(sketch.add(MatMul{}, {sketch.bytes({1, 4}), weights}), DataType::uint16);
  EXPECT_THAT(types_of(sketch.translated(v73)), ElementsAre("Convert", "FullyConnected"));
  EXPECT_THAT(sketch.refusal(v68), HasSubstr("--weight-bits 8"));
}

TEST(Translation, TakesWeightsByChannelOnlyIfTheyAreSymmetric) {
  const auto layer = [](std::int32_t zero_point) {
    Sketch sketch;
    const TensorId weights =
        sketch.weights({4, 2}, DataType::uint8, {{0.01F, 0.02F}, {128, zero_point}, 1});
    sketch.quantized_output(sketch.add(MatMul{}, {sketch.bytes({1, 4}), weights}));
    return sketch;
  };
  const OpGraph graph = layer(128).translated(v68);
  const TensorInfo& weights = graph.tensors[graph.ops[0].inputs[1]].info;
  EXPECT_EQ(weights.type, DataType::int8);
  EXPECT_EQ(weights.shape, (Shape{2, 4}));
  EXPECT_EQ(weights.quantization, (Quantization{{0.01F, 0.02F}, {0, 0}, 0}));
  EXPECT_THAT(layer(127).refusal(v68), HasSubstr("--weight-range symmetric"));
}

TEST(Translation, NamesWhatHasNoTranslationAndWhy) {
  const auto refusal = [](const Operator& op, const Shape& shape) {
    Sketch sketch;
    sketch.output(sketch.add(op, {sketch.input(shape)}));
    return sketch.refusal(qnn_cpu);
  };
  EXPECT_EQ(refusal(Pool2d{.kernel = {2, 2}, .dilations = {2, 1}}, {1, 4, 4, 1}),
            "node \"layer\" (Pool2d): QNN's pools have no dilation");
  EXPECT_THAT(refusal(Resize{{6, 6}, {1.3, 1.3}, Interpolation::linear}, {1, 5, 5, 1}),
              HasSubstr("is 1.2 and not 1.3"));
  EXPECT_THAT(refusal(LocalResponseNorm{.size = 4}, {1, 8}), HasSubstr("needs an odd size"));
  EXPECT_THAT(refusal(Unary{}, {2, 0}), HasSubstr("no empty tensors"));

  Sketch sketch;
  const TensorId large = sketch.constant({0x1p40F}, DataType::int64);
  sketch.output(sketch.add(Binary{}, {sketch.input({1}, DataType::int64), large}));
  EXPECT_THAT(sketch.refusal(qnn_cpu), HasSubstr("integers of 32 bits"));
}

}  // namespace
}  // namespace qtiqnn::test
