#include "tests/runtime/graph/network.h"

#include <qtiqnn/backend.h>

#include <algorithm>
#include <cmath>

#include "runtime/base/internals.h"
#include "runtime/graph/operator_registry.h"
#include "runtime/reference/reference.h"
#include "runtime/rewrite/simplify.h"
#include "tests/support/reference_graph.h"
#include "tests/support/results.h"

namespace qtiqnn::test {
namespace {

void expect_close(const Tensor& actual, const Tensor& expected) {
  const Tensor got = must(reference::evaluate(ops::Cast{}, {&actual, 1}))[0];
  const Tensor wanted = must(reference::evaluate(ops::Cast{}, {&expected, 1}))[0];
  float largest = 1;
  for (const float value : wanted.values<float>()) largest = std::max(largest, std::abs(value));
  for (std::size_t i = 0; i < wanted.values<float>().size(); ++i) {
    ASSERT_NEAR(got.values<float>()[i], wanted.values<float>()[i], 2e-5 * largest) << "at " << i;
  }
}

std::vector<Tensor> random_inputs(const GraphForm& graph) {
  std::vector<Tensor> inputs;
  for (const TensorId id : graph.inputs()) inputs.push_back(random_tensor(graph.shape(id), id));
  return inputs;
}

}  // namespace

TensorId Network::input(const Shape& shape) {
  return must(
      graph_.add_input({.name = "x" + std::to_string(graph_.inputs().size()), .shape = shape}));
}

TensorId Network::weights(const Shape& shape) {
  return graph_.add_constant(random_tensor(shape, 1000 + graph_.tensor_count()));
}

TensorId Network::scalar(float value) {
  return graph_.add_constant(must(Tensor::copy_of({}, std::as_bytes(std::span(&value, 1)))));
}

TensorId Network::indices(const Integers& values, const Shape& shape) {
  return graph_.add_constant(must(Tensor::copy_of({.type = DataType::int64, .shape = shape},
                                                  std::as_bytes(std::span(values)))));
}

void Network::output(TensorId id) {
  must(graph_.add_output("y" + std::to_string(graph_.outputs().size()), id));
}

TensorId Network::add(const Operator& op, const std::vector<TensorId>& inputs) {
  return must(graph_.add_node("", op, inputs))[0];
}

TensorId Network::binary(ops::BinaryKind kind, TensorId a, TensorId b) {
  return add(ops::Binary{kind}, {a, b});
}

TensorId Network::unary(ops::UnaryKind kind, TensorId x) {
  return add(ops::Unary{kind}, {x});
}

TensorId Network::activation(ops::ActivationKind kind, TensorId x, double alpha, double beta) {
  return add(ops::Activation{kind, alpha, beta}, {x});
}

TensorId Network::reshape(TensorId x, const Shape& target) {
  return add(ops::Reshape{target}, {x});
}

TensorId Network::transpose(TensorId x, const Integers& permutation) {
  return add(ops::Transpose{permutation}, {x});
}

TensorId Network::slice(TensorId x, std::int64_t axis, std::int64_t start, std::int64_t size,
                        std::int64_t step) {
  const Shape whole = shape(x);
  ops::Slice op{Integers(whole.size(), 0), whole, Integers(whole.size(), 1)};
  op.starts[axis] = start;
  op.sizes[axis] = size;
  op.steps[axis] = step;
  return add(op, {x});
}

TensorId Network::conv(TensorId x, std::int64_t channels, std::int64_t kernel) {
  const std::int64_t pad = kernel / 2;
  const TensorId filters =
      transpose(weights({channels, shape(x)[1], kernel, kernel}), {2, 3, 1, 0});
  return to_nchw(add(ops::Conv2d{.pads = {pad, pad, pad, pad}}, {to_nhwc(x), filters}));
}

void optimize_and_compare(const GraphForm& graph) {
  const auto source = std::make_shared<const GraphSource>(must(settle({graph})));
  Context context = must(must(Backend::open("cpu")).create_context({.threads = 1}));
  const Graph optimized = must(context.add_graph(Internals::make<Model>(source)));
  must(context.finalize());
  const std::vector<Tensor> inputs = random_inputs(graph);
  const std::vector<Tensor> expected = run_reference(graph, inputs);
  const std::vector<Tensor> actual = must(optimized.allocate_outputs());
  must(optimized.execute(inputs, actual));
  for (std::size_t i = 0; i < expected.size(); ++i) expect_close(actual[i], expected[i]);
}

GraphForm simplify_and_compare(const GraphForm& graph) {
  GraphForm simple = must(simplify(graph));
  EXPECT_TRUE(simple.input_infos() == graph.input_infos());
  EXPECT_TRUE(simple.output_infos() == graph.output_infos());
  const std::vector<Tensor> inputs = random_inputs(graph);
  const std::vector<Tensor> expected = run_reference(graph, inputs);
  const std::vector<Tensor> actual = run_reference(simple, inputs);
  for (std::size_t i = 0; i < expected.size(); ++i) expect_close(actual[i], expected[i]);
  return simple;
}

std::string outline(const GraphForm& graph) {
  std::string text;
  for (const Node& node : graph.nodes()) {
    const Parameters parameters = parameters_of(node.op);
    if (!text.empty()) text += ' ';
    text += parameters.contains("kind") ? std::get<std::string>(parameters.at("kind"))
                                        : std::string(node.op.name());
  }
  return text;
}

}  // namespace qtiqnn::test
