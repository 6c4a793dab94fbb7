#include <fmt/format.h>
#include <gmock/gmock.h>

#include "runtime/graph/operators/elementwise.h"
#include "runtime/graph/operators/spatial.h"
#include "tests/runtime/cpu/random_layer.h"
#include "tests/runtime/cpu/trial_graph.h"

namespace qtiqnn::test {
namespace {

using ops::ActivationKind;
using ops::Pair;
using testing::ElementsAre;
using testing::EndsWith;

/// Checks one layer with and without a bias, and with and without gaps between its pixels.
template <typename Op>
void check_convolution(std::string_view kernel, const Op& op, const Shape& input, Pair taps,
                       std::int64_t outputs) {
  SCOPED_TRACE(fmt::format("{} with {}x{} taps to {} channels", to_string(input), taps[0], taps[1],
                           outputs));
  const Shape weights{taps[0], taps[1], input[3] / op.groups, outputs};
  TrialGraph plain;
  plain.output(
      plain.node(op, {plain.input(input), plain.constant(weights), plain.constant({outputs})}));
  plain.check(kernel);
  TrialGraph gaps;
  gaps.output_with_gaps(gaps.node(op, {gaps.input_with_gaps(input), gaps.constant(weights)}));
  gaps.check(kernel);
}

TEST(Convolution, PointwiseAtEveryWidthOfPanelAndHeightOfTile) {
  for (const std::int64_t outputs : {1, 3, 8, 15, 16, 24, 33, 48, 64, 85, 130}) {
    check_convolution("conv 1x1", ops::Conv2d{}, {1, 1 + outputs % 5, 7, 5 + outputs % 7}, {1, 1},
                      outputs);
  }
  for (std::int64_t pixels = 1; pixels <= 9; ++pixels) {
    check_convolution("conv 1x1", ops::Conv2d{}, {1, 1, pixels, 8}, {1, 1}, 64);
  }
}

TEST(Convolution, LargeEnoughToBeSharedBetweenThreads) {
  check_convolution("conv 1x1", ops::Conv2d{}, {2, 23, 19, 40}, {1, 1}, 50);
  check_convolution("conv 1x1", ops::Conv2d{}, {1, 7, 7, 200}, {1, 1}, 210);
}

TEST(Convolution, WindowsOverFewChannelsCrossEveryEdge) {
  check_convolution("conv 3x3/2", ops::Conv2d{.strides{2, 2}, .pads{1, 1, 1, 1}}, {2, 33, 37, 3},
                    {3, 3}, 16);
  check_convolution("conv 7x7/2", ops::Conv2d{.strides{2, 2}, .pads{3, 3, 3, 3}}, {1, 19, 5, 3},
                    {7, 7}, 20);
  check_convolution("conv 2x5", ops::Conv2d{.pads{0, 6, 3, 1}}, {1, 5, 6, 1}, {2, 5}, 9);
  check_convolution("conv 1x1", ops::Conv2d{.pads{1, 0, 0, 2}}, {1, 4, 5, 6}, {1, 1}, 9);
}

TEST(Convolution, StridedDilatedAndGrouped) {
  check_convolution("conv 3x3", ops::Conv2d{.strides{2, 3}, .pads{1, 0, 0, 1}}, {2, 12, 14, 17},
                    {3, 3}, 19);
  check_convolution("conv 3x3", ops::Conv2d{.dilations{2, 3}, .pads{2, 3, 2, 3}}, {1, 9, 8, 5},
                    {3, 3}, 7);
  check_convolution("conv 1x1/2", ops::Conv2d{.strides{2, 2}}, {1, 9, 9, 20}, {1, 1}, 33);
  check_convolution("conv 3x3", ops::Conv2d{.pads{1, 1, 1, 1}, .groups = 3}, {2, 6, 7, 12}, {3, 3},
                    27);
  check_convolution("conv 3x3", ops::Conv2d{.groups = 4}, {1, 6, 7, 4}, {3, 3}, 8);
}

TEST(Convolution, FewOutputsTakeSeveralInputsAtOnce) {
  for (const std::int64_t outputs : {1, 2, 4, 7, 16, 23}) {
    for (const std::int64_t channels : {2, 5, 18, 35})
      check_convolution("conv 1x1", ops::Conv2d{}, {1, 3, 7, channels}, {1, 1}, outputs);
    check_convolution("conv 2x3", ops::Conv2d{.pads{1, 1, 0, 1}}, {1, 4, 9, 3}, {2, 3}, outputs);
  }
}

TEST(Convolution, EveryNumberOfRowsIsCoveredByTiles) {
  for (std::int64_t pixels = 10; pixels <= 26; ++pixels)
    check_convolution("conv 1x1", ops::Conv2d{}, {1, 1, pixels, 5}, {1, 1}, 64);
}

TEST(Convolution, TapsThatOnlyMeetPaddingAreLeftOut) {
  const ops::Conv2d atrous{.dilations{6, 6}, .pads{6, 6, 6, 6}};
  check_convolution("conv 1x1", atrous, {2, 4, 6, 9}, {3, 3}, 10);
  check_convolution("conv 1x3", atrous, {1, 4, 7, 9}, {3, 3}, 10);
  check_convolution("conv 2x2", ops::Conv2d{.strides{2, 2}, .pads{1, 1, 1, 1}}, {1, 2, 2, 20},
                    {3, 3}, 10);
}

TEST(Convolution, OfVolumes) {
  const std::pair<ops::Conv3d, Shape> cases[] = {
      {{.pads{1, 1, 1, 1, 1, 1}}, {3, 3, 3, 18, 20}},
      {{.strides{2, 1, 2}, .dilations{1, 2, 1}, .pads{0, 1, 2, 1, 0, 1}}, {2, 2, 4, 3, 9}},
      {{.pads{2, 0, 0, 0, 0, 0}, .groups = 2}, {3, 1, 1, 4, 6}},
  };
  for (const auto& [op, weights] : cases) {
    for (const std::int64_t depth : {1, 5}) {
      TrialGraph graph;
      const TensorId x = graph.input({2, depth, 4, 7, weights[3] * op.groups});
      const TensorId y = graph.node(op, {x, graph.constant(weights), graph.constant({weights[4]})});
      graph.output_with_gaps(graph.node(ops::Activation{}, {y}));
      graph.check("conv");
    }
  }
}

TEST(Convolution, WinogradWithTilesThatOverhangThePicture) {
  const ops::Conv2d padded{.pads{1, 1, 1, 1}};
  check_convolution("winograd(4)", padded, {1, 22, 25, 17}, {3, 3}, 21);
  check_convolution("winograd(4)", ops::Conv2d{.pads{0, 2, 1, 0}}, {3, 18, 19, 16}, {3, 3}, 32);
  check_convolution("winograd(2)", padded, {1, 13, 11, 37}, {3, 3}, 18);
}

TEST(Convolution, WeightsThatAreInputsGoToTheReference) {
  TrialGraph graph;
  graph.output(graph.node(ops::Conv2d{}, {graph.input({1, 4, 4, 3}), graph.input({2, 2, 3, 5})}));
  graph.check("reference Conv2d");
}

TEST(Depthwise, EveryBlockedShapeAtWidthsAroundABlock) {
  for (const std::int64_t taps : {3, 5, 7}) {
    for (const std::int64_t stride : {1, 2}) {
      for (const std::int64_t width : {2, 4, 6, 8, 9, 13, 17, 43}) {
        const std::int64_t channels = width % 2 == 0 ? 16 : 21;
        const std::int64_t pad = taps / 2;
        const ops::Conv2d op{
            .strides{stride, stride}, .pads{pad, pad, pad, pad}, .groups = channels};
        check_convolution("depthwise", op, {1, 5, width, channels}, {taps, taps}, channels);
      }
    }
  }
}

TEST(Depthwise, UnevenPaddingDilationAndFewChannels) {
  check_convolution("depthwise", ops::Conv2d{.strides{2, 2}, .pads{0, 0, 1, 1}, .groups = 40},
                    {2, 32, 48, 40}, {3, 3}, 40);
  check_convolution("depthwise", ops::Conv2d{.groups = 17}, {1, 5, 26, 17}, {1, 3}, 17);
  check_convolution("depthwise", ops::Conv2d{.pads{4, 11, 0, 12}, .groups = 16}, {1, 3, 20, 16},
                    {3, 3}, 16);
  check_convolution("depthwise", ops::Conv2d{.dilations{2, 2}, .pads{2, 2, 2, 2}, .groups = 23},
                    {1, 6, 7, 23}, {3, 3}, 23);
  check_convolution("depthwise", ops::Conv2d{.pads{1, 1, 1, 1}, .groups = 3}, {1, 5, 6, 3}, {3, 4},
                    3);
}

TEST(Depthwise, ChannelsThatFillOnlyANarrowerVector) {
  for (const std::int64_t channels : {1, 5, 10}) {
    check_convolution("depthwise", ops::Conv2d{.pads{1, 1, 1, 1}, .groups = channels},
                      {1, 4, 27, channels}, {3, 3}, channels);
  }
}

TEST(TransposedConvolution, EveryPhaseOfTheStride) {
  using Op = ops::TransposeConv2d;
  const std::string_view kernel = "transposed conv";
  check_convolution(kernel, Op{.strides{2, 2}}, {2, 5, 6, 17}, {2, 2}, 9);
  check_convolution(kernel, Op{.strides{2, 2}, .pads{1, 1, 1, 1}}, {1, 5, 6, 4}, {4, 4}, 18);
  check_convolution(kernel, Op{.strides{2, 3}, .pads{1, 2, 1, 0}, .output_padding{1, 2}},
                    {1, 4, 3, 5}, {3, 5}, 3);
  check_convolution(kernel, Op{.pads{1, 0, 3, 0}, .groups = 2}, {1, 6, 3, 6}, {3, 2}, 10);
  check_convolution(kernel, Op{.strides{1, 3}, .pads{0, 4, 0, 1}}, {2, 2, 4, 2}, {1, 3}, 2);
  check_convolution("reference", Op{.strides{3, 3}}, {1, 3, 3, 2}, {2, 2}, 2);
}

struct EpilogueCase {
  const char* kernel;
  ops::Conv2d op;
  Shape weights;
};

TEST(Epilogue, ActivationsAndResidualsInEitherOrderAreOneStep) {
  const std::vector<EpilogueCase> cases{
      {"conv", {}, {1, 1, 19, 19}},
      {"winograd", {.pads{1, 1, 1, 1}}, {3, 3, 19, 19}},
      {"depthwise", {.pads{1, 1, 1, 1}, .groups = 19}, {3, 3, 1, 19}},
  };
  const std::vector<ops::Activation> activations{
      {ActivationKind::relu}, {ActivationKind::clamp, -0.5, 6}, {ActivationKind::silu}};
  for (const EpilogueCase& layer : cases) {
    for (const ops::Activation& activation : activations) {
      for (const std::string_view order : {"a", "r", "ar", "ra"}) {
        TrialGraph graph;
        TensorId y =
            graph.node(layer.op, {graph.input({1, 11, 13, 19}), graph.constant(layer.weights)});
        std::string description;
        for (const char step : order) {
          y = step == 'a' ? graph.node(activation, {y})
                          : graph.node(ops::Binary{}, {graph.input_with_gaps(graph.shape(y)), y});
          description += fmt::format(" + {}", step == 'a' ? name_of(activation.kind) : "residual");
        }
        graph.output(y);
        SCOPED_TRACE(layer.kernel + description);
        EXPECT_THAT(graph.kernels(), ElementsAre(EndsWith(description)));
        graph.check(layer.kernel);
      }
    }
  }
}

TEST(Epilogue, AResultWithTwoReadersIsKept) {
  TrialGraph graph;
  const TensorId y =
      graph.node(ops::Conv2d{}, {graph.input({1, 3, 3, 4}), graph.constant({1, 1, 4, 5})});
  graph.output(graph.node(ops::Activation{}, {y}));
  graph.output(y);
  graph.check("relu");
}

TEST(Layers, OfRandomGeometryMatchTheReference) {
  for (unsigned seed = 1000; seed < 1150 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const RandomLayer layer(seed);
    TrialGraph graph;
    std::vector inputs{seed % 5 == 0 ? graph.input_with_gaps(layer.input)
                                     : graph.input(layer.input)};
    if (!layer.weights.empty()) inputs.push_back(graph.constant(layer.weights));
    graph.output(graph.node(layer.op, inputs));
    graph.check("");
  }
}

TEST(Pooling, PaddedDilatedAndOverhangingWindows) {
  const std::vector<ops::Pool2d> windows{
      {.kernel{2, 2}, .strides{2, 2}},
      {.kernel{3, 3}, .strides{2, 2}, .pads{1, 1, 1, 1}},
      {.kernel{13, 13}, .pads{6, 6, 6, 6}},
      {.kernel{3, 2}, .strides{3, 2}, .pads{1, 0, 1, 0}, .ceil_mode = true, .count_padding = true},
      {.kernel{2, 3}, .dilations{3, 2}, .pads{1, 2, 0, 1}, .count_padding = true},
  };
  for (ops::Pool2d op : windows) {
    for (const ops::PoolKind kind : {ops::PoolKind::max, ops::PoolKind::average}) {
      op.kind = kind;
      TrialGraph graph;
      graph.output(graph.node(op, {graph.input({2, 12, 11, 21})}));
      graph.output_with_gaps(graph.node(op, {graph.input_with_gaps({1, 9, 7, 3})}));
      graph.check(fmt::format("{} pool", name_of(kind)));
    }
  }
}

TEST(Resize, NearestAndLinearUpAndDown) {
  for (const auto interpolation : {ops::Interpolation::nearest, ops::Interpolation::linear}) {
    for (const auto coordinates : {ops::Coordinates::half_pixel, ops::Coordinates::align_corners,
                                   ops::Coordinates::asymmetric}) {
      TrialGraph graph;
      ops::Resize op{.size{10, 15}, .interpolation = interpolation, .coordinates = coordinates};
      graph.output(graph.node(op, {graph.input({2, 5, 6, 21})}));
      graph.output_with_gaps(graph.node(op, {graph.input_with_gaps({1, 23, 17, 1})}));
      graph.check(fmt::format("{} resize", name_of(interpolation)));
    }
  }
}

}  // namespace
}  // namespace qtiqnn::test
