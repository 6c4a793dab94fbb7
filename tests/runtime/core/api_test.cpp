#include <qtiqnn/backend.h>
#include <qtiqnn/graph_builder.h>

#include <algorithm>
#include <cstdlib>

#include "tests/runtime/core/small_models.h"

namespace qtiqnn::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Graph, OutlivesItsContextAndComputesByName) {
  const auto outputs = must(finalized(small_model()).execute({{"x", tensor_of({1, 2}, {1, 2})}}));
  ASSERT_EQ(outputs.size(), 2U);
  EXPECT_EQ(outputs[1].info().name, "rectified");
  EXPECT_THAT(values_of(outputs[0]), ElementsAre(17, -5));
  EXPECT_THAT(values_of(outputs[1]), ElementsAre(17, 0));
}

TEST(Graph, FillsTheCallersOwnMemory) {
  const Graph graph = finalized(must(small_model().with_outputs({"rectified"})));
  std::vector<float> result(2);
  const std::vector inputs{tensor_of({1, 2}, {2, 1})};
  const std::vector outputs{
      must(Tensor::wrap(graph.outputs()[0], std::as_writable_bytes(std::span(result))))};
  must(graph.execute(inputs, outputs));
  EXPECT_THAT(result, ElementsAre(15, 1));
}

TEST(Graph, MustBeFinalizedFirst) {
  const Graph graph = must(new_context().add_graph(small_model()));
  EXPECT_EQ(code_of(graph.execute({{"x", tensor_of({1, 2}, {1, 2})}})), ErrorCode::not_finalized);
}

TEST(Graph, NamesTheTensorThatIsWrong) {
  const Graph graph = finalized(small_model());
  const Tensor x = tensor_of({1, 2}, {1, 2});
  EXPECT_THAT(message_of(graph.execute({{"y", x}})),
              HasSubstr(R"(no input "y"; its inputs are "x")"));
  EXPECT_THAT(message_of(graph.execute({})), HasSubstr(R"(input "x" was not given)"));
  EXPECT_THAT(message_of(graph.execute({{"x", tensor_of({2}, {1, 2})}})),
              HasSubstr(R"(input "x" must be float32 [1,2], not float32 [2])"));
  const std::vector one{x};
  const std::vector overlapping{tensor_of({1, 2}, {0, 0}), x};
  EXPECT_THAT(message_of(graph.execute(one, one)),
              HasSubstr("1 outputs were given, but the graph has 2"));
  EXPECT_THAT(message_of(graph.execute(one, overlapping)),
              HasSubstr(R"(output "rectified" shares memory)"));
}

TEST(Graph, GoesOnAfterAnIndexThatIsOutOfRange) {
  GraphBuilder builder("lookup");
  const Value index = builder.add_input({.name = "index", .type = DataType::int32, .shape = {1}});
  builder.add_output(
      "value",
      builder.add_node("Gather", {builder.add_constant(tensor_of({3}, {5, 6, 7})), index}));
  const Graph graph = finalized(must(builder.build()));
  const auto look_up = [&](std::int32_t i) {
    return graph.execute({{"index", tensor_of<std::int32_t>({1}, {i}, DataType::int32)}});
  };
  EXPECT_EQ(code_of(look_up(3)), ErrorCode::execution_failed);
  EXPECT_THAT(values_of(must(look_up(2))[0]), ElementsAre(7));
}

TEST(Model, ChannelLastInputGivesTheSameOutput) {
  GraphBuilder builder("planes");
  const Value x = builder.add_input({.name = "x", .shape = {1, 2, 1, 3}});
  builder.add_output("y", builder.add_node("Activation", {x}, {{"kind", "relu"}}));
  const Graph graph = finalized(must(must(builder.build()).with_channel_last_input("x")));
  const auto outputs = must(graph.execute({{"x", tensor_of({1, 1, 3, 2}, {1, 4, 2, 5, 3, -6})}}));
  EXPECT_THAT(values_of(outputs[0]), ElementsAre(1, 2, 3, 4, 5, 0));
}

TEST(Context, FindsGraphsByName) {
  Context context = new_context();
  EXPECT_EQ(code_of(context.graph()), ErrorCode::not_found);
  must(context.add_graph(small_model("first")));
  must(context.add_graph(small_model("second")));
  EXPECT_EQ(must(context.graph()).name(), "first");
  EXPECT_EQ(must(context.graph("second")).name(), "second");
  EXPECT_THAT(message_of(context.graph("third")), HasSubstr(R"(only "first", "second")"));
  EXPECT_THAT(message_of(context.add_graph(small_model("first"))), HasSubstr("already has"));
}

TEST(Backend, RefusesWhatItDoesNotHave) {
  EXPECT_THAT(message_of(Backend::open("npu")), AllOf(HasSubstr("npu"), HasSubstr("cpu")));
  const Backend backend = must(Backend::open("auto"));
  EXPECT_EQ(backend.name(), "cpu");
  EXPECT_THAT(message_of(backend.create_context({.threads = -1})), HasSubstr("threads"));
  EXPECT_EQ(code_of(backend.create_context({.instruction_set = foreign_set()})),
            ErrorCode::unsupported);
  EXPECT_THAT(message_of(backend.load("/no/such.onnx")), HasSubstr("/no/such.onnx"));
}

TEST(Backend, TakesTheInstructionSetFromTheEnvironment) {
  const InstructionSet slowest = supported_instruction_sets().back();
  setenv("QTIQNN_ISA", std::string(to_string(slowest)).c_str(), 1);
  EXPECT_EQ(new_context().options().instruction_set, slowest);
  setenv("QTIQNN_ISA", "mmx", 1);
  EXPECT_THAT(message_of(default_instruction_set()),
              AllOf(HasSubstr("mmx"), HasSubstr(to_string(slowest))));
  unsetenv("QTIQNN_ISA");
}

TEST(GraphBuilder, KeepsTheFirstMistake) {
  GraphBuilder builder("broken");
  const Value x = builder.add_input({.name = "x", .shape = {2, 3}});
  EXPECT_EQ(builder.shape(x), (Shape{2, 3}));
  const Value product = builder.add_node("MatMul", {x, x});
  builder.add_output("y", builder.add_node("NoSuchOperator", {product}));
  EXPECT_FALSE(builder.status());
  EXPECT_THAT(message_of(builder.build()), AllOf(HasSubstr("broken"), HasSubstr("MatMul")));
}

TEST(GraphBuilder, RefusesAnotherBuildersValueAndAGraphWithNoOutput) {
  GraphBuilder first("first");
  GraphBuilder second("second");
  second.add_output("y", first.add_input({.name = "x", .shape = {1}}));
  EXPECT_THAT(message_of(second.build()), HasSubstr("not of this graph"));
  EXPECT_THAT(message_of(first.build()), HasSubstr("no output"));
}

TEST(Tensor, RefusesSizesThatAreFreeHugeOrNotItsOwn) {
  EXPECT_THAT(message_of(Tensor::allocate({.shape = {1, free_dimension}})), HasSubstr("[1,?]"));
  EXPECT_THAT(message_of(Tensor::allocate({.shape = {1LL << 40, 1LL << 40}})),
              HasSubstr("larger than"));
  alignas(float) std::array<std::byte, 9> memory{};
  EXPECT_THAT(message_of(Tensor::wrap({.shape = {2}}, memory)), HasSubstr("8 bytes, not 9"));
  EXPECT_THAT(message_of(Tensor::wrap({.shape = {2}}, std::span(memory).subspan(1))),
              HasSubstr("not aligned"));
}

}  // namespace
}  // namespace qtiqnn::test
