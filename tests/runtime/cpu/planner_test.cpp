#include "runtime/cpu/plan/planner.h"

#include <gmock/gmock.h>

#include <random>

#include "runtime/cpu/plan/arena.h"
#include "runtime/graph/operator_list.h"
#include "tests/runtime/cpu/trial_graph.h"
#include "tests/support/results.h"

namespace qtiqnn::test {
namespace {

using cpu::Index;
using testing::Each;
using testing::StartsWith;

TensorId convolve(TrialGraph& graph, TensorId x, Index outputs) {
  return graph.node(ops::Conv2d{}, {x, graph.constant({1, 1, graph.shape(x)[3], outputs})});
}

TEST(Placement, ChannelSlicesConcatsAndReshapesCopyNothing) {
  TrialGraph graph;
  const TensorId x = convolve(graph, graph.input({1, 4, 5, 3}), 10);
  const TensorId half = graph.node(ops::Slice{{0, 0, 0, 4}, {1, 4, 5, 6}, {1, 1, 1, 1}}, {x});
  const TensorId inner = graph.node(ops::Concat{3}, {convolve(graph, half, 7), x});
  const TensorId outer = graph.node(ops::Concat{3}, {convolve(graph, inner, 2), inner});
  const TensorId other = convolve(graph, graph.input({1, 2, 2, 3}), 19);
  graph.output(graph.node(ops::Concat{1}, {graph.node(ops::Reshape{{1, 20, 19}}, {outer}),
                                           graph.node(ops::Reshape{{1, 4, 19}}, {other})}));
  EXPECT_THAT(graph.kernels(), Each(StartsWith("conv")));
  graph.check("conv");
}

TEST(Placement, OutputsMayBeInputsConstantsOrEachOther) {
  TrialGraph graph;
  const TensorId x = graph.input({1, 2, 3, 4});
  const TensorId y = convolve(graph, x, 5);
  for (const TensorId output :
       {y, x, graph.constant({7}), y, graph.node(ops::Reshape{{30}}, {y})}) {
    graph.output(output);
  }
  graph.check("copy");
}

/// Adds one layer that reads earlier tensors of the pool, which are all [1, 4, 6, C].
TensorId add_random_layer(TrialGraph& graph, const std::vector<TensorId>& pool,
                          std::mt19937& random) {
  const auto below = [&](Index limit) { return static_cast<Index>(random() % limit); };
  const auto pick = [&] { return pool[below(std::ssize(pool))]; };
  const TensorId x = pick();
  const Index channels = graph.shape(x)[3];
  switch (below(9)) {
    case 0:
      return graph.node(ops::Activation{ops::ActivationKind::tanh},
                        {convolve(graph, x, 1 + below(20))});
    case 1:
      return channels > 40 ? x : graph.node(ops::Concat{3}, {x, pick(), pick()});
    case 2: {
      const Index start = below(channels);
      return graph.node(
          ops::Slice{{0, 0, 0, start}, {1, 4, 6, 1 + below(channels - start)}, {1, 1, 1, 1}}, {x});
    }
    case 3:
      return graph.node(ops::Binary{}, {convolve(graph, pick(), channels), x});
    case 4:
      return graph.node(ops::Reshape{graph.shape(x)},
                        {graph.node(ops::Reshape{{channels, 24}}, {x})});
    case 5:
      return graph.node(ops::Unary{ops::UnaryKind::abs}, {x});
    case 6:
      return graph.node(ops::Pool2d{.kernel{3, 3}, .pads{1, 1, 1, 1}}, {x});
    case 7: {
      const Index axis = 1 + below(2);
      const TensorId both = graph.node(ops::Concat{axis}, {x, convolve(graph, x, channels)});
      ops::Slice middle{{0, 0, 0, 0}, graph.shape(x), {1, 1, 1, 1}};
      middle.starts[axis] = below(4);
      return graph.node(middle, {both});
    }
    default:
      return graph.node(ops::Activation{}, {x});
  }
}

TEST(Placement, RandomGraphsMatchTheReference) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    TrialGraph graph;
    std::vector<TensorId> pool{graph.input({1, 4, 6, 5}), graph.constant({1, 4, 6, 2})};
    for (int layer = 0; layer < 16; ++layer) {
      pool.push_back(add_random_layer(graph, pool, random));
      if (layer >= 13 || random() % 8 == 0) graph.output(pool.back());
    }
    graph.check("");
  }
}

TEST(Arena, AChainNeedsRoomForTwoTensors) {
  TrialGraph graph;
  TensorId x = graph.input({1, 8, 8, 16});
  for (int layer = 0; layer < 10; ++layer) x = convolve(graph, x, 16);
  graph.output(x);
  const cpu::Plan plan =
      must(cpu::make_plan(graph.form(), {supported_instruction_sets().front()})).plan;
  EXPECT_EQ(plan.arena_bytes, 2 * 8 * 8 * 16 * cpu::word_bytes);
}

TEST(Arena, BlocksThatLiveTogetherNeverOverlap) {
  std::mt19937 random(1);
  std::vector<cpu::Lifetime> blocks(300);
  for (cpu::Lifetime& block : blocks) {
    block.bytes = 1 + random() % 5000;
    block.first = random() % 100;
    block.last = block.first + random() % 20;
  }
  const auto [offsets, bytes] = cpu::lay_out_arena(blocks);
  for (std::size_t a = 0; a < blocks.size(); ++a) {
    EXPECT_EQ(offsets[a] % 64, 0);
    EXPECT_LE(offsets[a] + blocks[a].bytes, bytes);
    for (std::size_t b = 0; b < a; ++b) {
      if (blocks[a].last < blocks[b].first || blocks[b].last < blocks[a].first) continue;
      EXPECT_TRUE(offsets[a] + blocks[a].bytes <= offsets[b] ||
                  offsets[b] + blocks[b].bytes <= offsets[a]);
    }
  }
}

}  // namespace
}  // namespace qtiqnn::test
