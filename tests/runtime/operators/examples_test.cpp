// Operators through the public builder and the CPU backend.

#include "tests/runtime/operators/examples.h"

#include <qtiqnn/backend.h>
#include <qtiqnn/graph_builder.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/graph/operators/elementwise.h"
#include "runtime/reference/reference.h"
#include "tests/support/allocation_counter.h"
#include "tests/support/results.h"

namespace qtiqnn::test {
namespace {

using testing::HasSubstr;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

Graph graph_of(const Example& example) {
  GraphBuilder builder(example.name);
  const Operand& x = example.operands.front();
  std::vector operands{builder.add_input({.name = "x", .type = x.type, .shape = x.shape})};
  for (const Operand& operand : std::span(example.operands).subspan(1)) {
    operands.push_back(builder.add_constant(operand.tensor()));
  }
  const auto add = [&](const Step& step, const std::vector<Value>& inputs) {
    std::vector<Value> outputs = builder.add_node_with_outputs(step.type, inputs, step.parameters);
    must(builder.status());
    return outputs;
  };
  for (int index = 0; const Value output : example.compose(operands, add)) {
    builder.add_output("y" + std::to_string(index++), output);
  }
  // A sanitizer allocates as a worker starts, which could be while allocations are counted.
  Context context = must(must(Backend::open("cpu")).create_context({.threads = 1}));
  Graph graph = must(context.add_graph(must(builder.build())));
  must(graph.finalize());
  return graph;
}

void check(const Example& example) {
  SCOPED_TRACE(example.name);
  const Graph graph = graph_of(example);
  const std::vector inputs{example.operands.front().tensor()};
  const std::vector<Tensor> outputs = must(graph.allocate_outputs());
  must(graph.execute(inputs, outputs));

  // Padding has to be written, not found.
  for (const Tensor& output : outputs) std::ranges::fill(output.bytes(), std::byte{0x55});
  const std::size_t allocations = allocation_count();
  must(graph.execute(inputs, outputs));
  EXPECT_EQ(allocation_count(), allocations);

  ASSERT_EQ(outputs.size(), example.expected.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Tensor real = must(reference::evaluate(ops::Cast{}, {&outputs[i], 1})).front();
    const Reals actual(real.values<float>().begin(), real.values<float>().end());
    const auto is_near = [](double a, double b) {
      return std::abs(a - b) <= 1e-5 * (1 + std::abs(b));
    };
    EXPECT_TRUE(std::ranges::equal(actual, example.expected[i], is_near))
        << "output " << i << " is " << testing::PrintToString(actual) << ", not "
        << testing::PrintToString(example.expected[i]);
  }
}

std::string failure_of(const Example& example) {
  return message_of(graph_of(example).execute({{"x", example.operands.front().tensor()}}));
}

TEST(Operators, ComputeThoseOfQnn) {
  for (const Example& example : qnn_examples()) check(example);
}

TEST(Operators, ComputeThoseThatExportersAdd) {
  for (const Example& example : further_examples()) check(example);
}

TEST(Operators, OnSparseTensorsAreRefusedByName) {
  for (const std::string type :
       {"CreateSparse", "GetSparseIndices", "GetSparseValues", "SparseToDense"}) {
    GraphBuilder builder("sparse");
    builder.add_node(type, {builder.add_input({.name = "x", .shape = {2}})});
    EXPECT_EQ(code_of(builder.status()), ErrorCode::unsupported);
    EXPECT_THAT(message_of(builder.status()),
                HasSubstr(type + " is not supported, since there are no sparse tensors"));
  }
}

// The second box has its corners the other way round, and overlaps the first by 1/3.
Operand two_boxes() {
  return {{1, 2, 4}, {0, 0, 2, 2, 2, 3, 0, 1}};
}

TEST(Suppression, ThresholdsAreReachedByAScoreAndExceededByAnOverlap) {
  const Step step{"NonMaxSuppression", {{"iou_threshold", 1.0 / 3}, {"score_threshold", 0.5}}};
  check({"tie", {two_boxes(), {{1, 1, 2}, {0.5, 0.5}}}, {step}, {{0, 0, 0, 0, 0, 1}, {2}}});
  check({"NaN", {two_boxes(), {{1, 1, 2}, {not_a_number, 1}}}, {step}, {{0, 0, 1, 0, 0, 0}, {1}}});
}

TEST(Suppression, SoftensTheScoresOfBoxesThatStay) {
  check({"soft",
         {two_boxes(), {{1, 2, 1}, {0.8, 0.9}}},
         {{"MultiClassNms", {{"soft_sigma", 0.25}, {"max_detections", 2}}}},
         {{2, 3, 0, 1, 0, 0, 2, 2}, {0.9, 0.8 * std::exp(-2.0 / 9)}, {0, 0}, {2}, {1, 0}}});
}

TEST(Suppression, AcrossClassesGivesABoxItsBestClasses) {
  const Parameters parameters{{"across_classes", true},
                              {"classes_per_box", 2},
                              {"iou_threshold", 0.3},
                              {"max_detections", 2}};
  check({"across",
         {two_boxes(), {{1, 2, 3}, {0.8, 0, 0, 0.1, 0.4, 0.9}}},
         {{"MultiClassNms", parameters}},
         {{2, 3, 0, 1, 2, 3, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0},
          {0.9, 0.4, 0, 0},
          {2, 1, 0, 0},
          {1},
          {1, 1, 0, 0}}});
}

TEST(Suppression, KeepsTheBestOfAllClassesForEachItem) {
  check({"batch",
         {{{2, 1, 4}, {0, 0, 1, 1, 5, 5, 6, 6}}, {{2, 1, 3}, {0.6, 0.9, 0.7, 0.1, 0.2, 0.8}}},
         {{"MultiClassNms", {{"score_threshold", 0.5}, {"max_detections", 2}}}},
         {{0, 0, 1, 1, 0, 0, 1, 1, 5, 5, 6, 6, 0, 0, 0, 0},
          {0.9, 0.7, 0.8, 0},
          {1, 2, 2, 0},
          {2, 1},
          {0, 0, 0, 0}}});
}

TEST(Lstm, BoundsItsCell) {
  const Operand zero{{1, 1}, {0}};
  const double h = std::tanh(0.25);
  check(
      {"clipped",
       {{{1, 1, 4}, {30, 30, 30, 30}}, {{1, 4}, Reals(4)}, {{1}, {1}, DataType::int32}, zero, zero},
       {{"Lstm", {{"cell_clip", 0.25}}}},
       {{h}, {h}, {0.25}}});
}

TEST(Operators, RefuseShapesThatWouldLeadOutOfATensor) {
  const auto refusal = [](const char* type, const std::vector<Shape>& shapes,
                          const Parameters& parameters = {}) {
    GraphBuilder builder("wrong");
    std::vector<Value> inputs;
    inputs.reserve(shapes.size());
    for (const Shape& shape : shapes) {
      inputs.push_back(builder.add_input({.name = std::to_string(inputs.size()), .shape = shape}));
    }
    builder.add_node(type, inputs, parameters);
    return message_of(builder.status());
  };
  EXPECT_THAT(refusal("NonMaxSuppression", {{1, 5, 4}, {1, 5, 2}}), HasSubstr("must be [B,C,N]"));
  EXPECT_THAT(refusal("MultiClassNms", {{1, 5, 4}, {1, 5, 2}}, {{"first_class", 2}}),
              HasSubstr("first_class must be from 0 to 1"));
  EXPECT_THAT(refusal("DetectionOutput", {{1, 5, 4}, {1, 5, 2}, {4, 4}}),
              HasSubstr("the anchors must be [5,4]"));
  EXPECT_THAT(refusal("Gru", {{2, 1, 6}, {6, 2}, {1}, {1, 2}, {2}}),
              HasSubstr("the recurrent weights must be [2,6]"));
  EXPECT_THAT(refusal("Conv3d", {{1, 1, 4, 4, 1}, {2, 2, 2, 1, 1}}),
              HasSubstr("padded depth of 1"));
  EXPECT_THAT(refusal("ExtractGlimpse", {{2, 4, 4, 1}, {1, 2}}),
              HasSubstr("the centres must be [2,2]"));
}

TEST(Operators, FailOnDataThatLeadsOutOfATensor) {
  const Operand one{{1, 1}, {1}};
  EXPECT_THAT(
      failure_of({"long", {{{1, 1, 1}, {1}}, one, {{1}, {2}, DataType::int32}, one}, {{"Rnn"}}}),
      HasSubstr("length is 2, but there are 1 steps"));

  const auto region = [](double right, double image) {
    return failure_of(
        {"region",
         {{{1, 1, 1, 1}, {1}}, {{1, 4}, {0, 0, right, 1}}, {{1}, {image}, DataType::int64}},
         {{"RoiAlign"}}});
  };
  EXPECT_THAT(region(1, 1), HasSubstr("region 0 is on image 1 of 1"));
  EXPECT_THAT(region(not_a_number, 0), HasSubstr("region 0 is not finite"));
  EXPECT_THAT(region(1e9, 0), HasSubstr("bins of over 4096 pixels"));
}

}  // namespace
}  // namespace qtiqnn::test
