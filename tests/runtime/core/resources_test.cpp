#include <qtiqnn/backend.h>
#include <qtiqnn/graph_builder.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <future>
#include <thread>

#include "tests/runtime/core/small_models.h"
#include "tests/support/allocation_counter.h"
#include "tests/support/process_usage.h"
#include "tests/support/samples.h"

namespace qtiqnn::test {
namespace {

/// The builder, with its copy of the weights, is gone afterwards.
Graph built(GraphBuilder builder, int threads) {
  return finalized(must(builder.build()), {.threads = threads});
}

/// Has fast layers, a layer with a temporary, and one that only the reference implements.
Graph mixed_graph(int threads) {
  GraphBuilder builder("mixed");
  Value x = builder.add_input({.name = "x", .shape = {1, 40, 40, 3}});
  x = builder.add_node("Conv2d", {x, builder.add_constant(noise({3, 3, 3, 32}))});
  x = builder.add_node("Conv2d", {x, builder.add_constant(noise({3, 3, 32, 32}))});
  x = builder.add_node("Unary", {x}, {{"kind", "sin"}});
  x = builder.add_node("MatMul", {x, x}, {{"transpose_b", true}});
  builder.add_output("y", builder.add_node("Softmax", {x}, {{"axis", std::int64_t{3}}}));
  return built(std::move(builder), threads);
}

std::size_t allocations_after_the_first_run(const Graph& graph) {
  const std::vector<Tensor> inputs = must(graph.allocate_inputs());
  const std::vector<Tensor> outputs = must(graph.allocate_outputs());
  const std::size_t at_first = allocation_count();
  must(graph.execute(inputs, outputs));
  const std::size_t before = allocation_count();
  for (int run = 0; run < 3; ++run) must(graph.execute(inputs, outputs));
  const std::size_t after = allocation_count();
  EXPECT_GT(before, at_first) << "the counter missed the first run's arena";
  return after - before;
}

TEST(Execution, AllocatesNothingAfterTheFirstRun) {
  EXPECT_EQ(allocations_after_the_first_run(mixed_graph(1)), 0U);
  EXPECT_EQ(allocations_after_the_first_run(mixed_graph(2)), 0U);
}

TEST(Execution, RealDetectorsAllocateNothingAfterTheFirstRun) {
  QTIQNN_NEEDS_SAMPLES();
  for (const char* name : {"onnx/yolox_nano.onnx", "onnx/FastestDet.onnx"}) {
    const Context context = must(must(Backend::open("cpu")).load(sample(name), {}, {.threads = 2}));
    EXPECT_EQ(allocations_after_the_first_run(must(context.graph())), 0U) << name;
  }
}

TEST(Execution, ThreadsThatShareAGraphGetWhatOneThreadGets) {
  const Graph alone = mixed_graph(1);
  const Graph shared = mixed_graph(3);
  std::vector<std::future<int>> callers;
  for (unsigned seed = 1; seed <= 4; ++seed) {
    callers.push_back(std::async(std::launch::async, [&, seed] {
      const std::map<std::string, Tensor> inputs{{"x", noise({1, 40, 40, 3}, seed)}};
      const Tensor expected = must(alone.execute(inputs))[0];
      int equal = 0;
      for (int run = 0; run < 20; ++run) {
        const Tensor actual = must(shared.execute(inputs))[0];
        equal += std::ranges::equal(actual.bytes(), expected.bytes()) ? 1 : 0;
      }
      return equal;
    }));
  }
  for (std::future<int>& caller : callers) EXPECT_EQ(caller.get(), 20);
}

/// The kernel's letter for each of the pool's threads: 'S' for one that sleeps.
std::string states_of_pool_threads() {
  std::string states;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string id;
    std::string name;
    std::string state;
    std::ifstream(task.path() / "stat") >> id >> name >> state;
    if (name == "(qtiqnn-cpu)") states += state;
  }
  return states;
}

TEST(ThreadPool, SleepsBetweenExecutionsAndEndsWithItsGraphs) {
  const auto states_settle_at = [](const std::string& wanted) {
    for (int look = 0; look < 5000 && states_of_pool_threads() != wanted; ++look) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return states_of_pool_threads() == wanted;
  };
  {
    const Graph graph = mixed_graph(3);
    must(graph.execute({{"x", noise({1, 40, 40, 3})}}));
    EXPECT_TRUE(states_settle_at("SS"));
  }
  EXPECT_TRUE(states_settle_at(""));
}

TEST(ThreadPool, StaysAwakeForAsLongAsTheProfileSays) {
  Context context = context_of({convolutional_model()}, {.threads = 2});
  must(context.set_performance({2, std::chrono::seconds(1)}));
  const auto start = std::chrono::steady_clock::now();
  must(must(context.graph()).execute({{"x", noise({1, 24, 24, 3})}}));
  while (states_of_pool_threads() != "S")
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  EXPECT_GE(std::chrono::steady_clock::now() - start, std::chrono::seconds(1));
}

TEST(Finalize, LeavesOneCopyOfTheWeightsInTheProcess) {
  constexpr std::int64_t side = 1024;
  constexpr int layers = 8;
  constexpr double weight_bytes = layers * side * side * sizeof(float);
  const double before = resident_bytes();

  GraphBuilder builder("heavy");
  Value x = builder.add_input({.name = "x", .shape = {1, side}});
  for (int layer = 0; layer < layers; ++layer) {
    const Value weights = builder.add_constant(noise({side, side}, layer + 1));
    x = builder.add_node("Activation", {builder.add_node("MatMul", {x, weights})});
  }
  builder.add_output("y", x);
  const Graph graph = built(std::move(builder), 2);
  must(graph.execute({{"x", noise({1, side})}}));

  EXPECT_NEAR(graph.memory_use().weight_bytes, weight_bytes, weight_bytes / 100);
  EXPECT_NEAR(resident_bytes() - before, weight_bytes, weight_bytes / 4);
}

}  // namespace
}  // namespace qtiqnn::test
