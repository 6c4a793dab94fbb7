#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "runtime/graph/operators/elementwise.h"
#include "runtime/graph/operators/matrix.h"
#include "runtime/graph/operators/movement.h"
#include "runtime/graph/operators/normalization.h"
#include "runtime/graph/operators/quantization.h"
#include "runtime/graph/operators/reduction.h"
#include "runtime/graph/operators/spatial.h"
#include "tests/runtime/cpu/random_layer.h"
#include "tests/runtime/cpu/trial_graph.h"
#include "tests/support/results.h"

namespace qtiqnn::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::StartsWith;

enum class Weights { symmetric_by_channel, signed_with_offsets, unsigned_with_one_offset };

/// Its real tensors come from bytes, and go to them.
class QuantizedGraph : public TrialGraph {
 public:
  explicit QuantizedGraph(DataType type = DataType::uint8) : type_(type) {}

  TensorId real_input(const Shape& shape, bool with_gaps = false) {
    const TensorId bytes = with_gaps ? input_with_gaps(shape, type_) : input(shape, type_);
    ++inputs_;
    return node(ops::Dequantize{{0.01 * inputs_}, {lowest() + 37 * inputs_}}, {bytes});
  }

  /// As real activations are: all but one in 120 are within 64 steps of the zero point.
  TensorId calm_input(const Shape& shape, int zero_point) {
    const Tensor values = must(Tensor::allocate({.type = DataType::uint8, .shape = shape}));
    std::minstd_rand random;
    for (std::uint8_t& byte : values.values<std::uint8_t>()) {
      const auto bits = static_cast<int>(random() >> 8);
      byte = bits % 120 == 0 ? bits / 120 % 2 * 255
                             : std::clamp(zero_point - 64 + bits / 120 % 120, 0, 255);
    }
    return node(ops::Dequantize{{0.01}, {zero_point}}, {input(values)});
  }

  TensorId weights(const Shape& shape, std::int64_t axis, Weights form) {
    if (form == Weights::unsigned_with_one_offset)
      return node(ops::Dequantize{{0.004}, {shape[axis] % 2 * 151}},
                  {constant(shape, DataType::uint8)});
    ops::Dequantize op{{}, {}, axis};
    for (std::int64_t channel = 0; channel < shape[axis]; ++channel) {
      op.scales.push_back(0.002 + 0.001 * static_cast<double>(channel % 3));
      op.zero_points.push_back(form == Weights::symmetric_by_channel ? 0
                                                                     : channel * 51 % 256 - 128);
    }
    return node(op, {constant(shape, DataType::int8)});
  }

  /// The range leaves out the extremes, so that both ends saturate.
  ops::Quantize encoding_for(TensorId real) const {
    const Tensor values = values_of(real);
    const auto [least, most] = std::ranges::minmax(values.values<float>());
    const double low = 0.9 * std::min(least, 0.0F);
    const double scale = (0.9 * std::max(most, 0.0F) - low) / 255;
    return {type_, {scale}, {lowest() + std::lround(-low / scale)}};
  }
  TensorId bytes(TensorId real) { return node(encoding_for(real), {real}); }
  TensorId rounded(TensorId real) {
    const ops::Quantize quantize = encoding_for(real);
    return node(quantize.inverse(), {node(quantize, {real})});
  }

 private:
  std::int64_t lowest() const { return type_ == DataType::int8 ? -128 : 0; }

  DataType type_;
  int inputs_ = 0;
};

template <typename Op>
void check_integer_convolution(std::string_view kernel, const Op& op, const Shape& input,
                               ops::Pair taps, std::int64_t outputs) {
  SCOPED_TRACE(fmt::format("{} with {}x{} taps to {} channels", to_string(input), taps[0], taps[1],
                           outputs));
  const Shape weights{taps[0], taps[1], input[3] / op.groups, outputs};
  QuantizedGraph plain;
  plain.output(plain.bytes(plain.node(
      op, {plain.real_input(input), plain.weights(weights, 3, Weights::symmetric_by_channel),
           plain.constant({outputs})})));
  plain.check(kernel);
  QuantizedGraph gaps;
  const Weights form =
      input[2] % 2 == 0 ? Weights::signed_with_offsets : Weights::unsigned_with_one_offset;
  gaps.output_with_gaps(
      gaps.bytes(gaps.node(op, {gaps.real_input(input, true), gaps.weights(weights, 3, form)})));
  gaps.check(kernel);
}

template <typename Op>
void check_integer_layer(std::string_view kernel, const Op& op, const Shape& input) {
  SCOPED_TRACE(to_string(input));
  QuantizedGraph plain;
  plain.output(plain.bytes(plain.node(op, {plain.real_input(input)})));
  plain.check(kernel);
  QuantizedGraph gaps(DataType::int8);
  gaps.output_with_gaps(gaps.bytes(gaps.node(op, {gaps.real_input(input, true)})));
  gaps.check(kernel);
}

TEST(IntegerConvolution, PointwiseAtEveryWidthOfPanelHeightOfTileAndDepthOfGroup) {
  for (const std::int64_t outputs : {1, 3, 8, 15, 16, 24, 33, 48, 64, 85, 130}) {
    check_integer_convolution("int8 conv 1x1", ops::Conv2d{},
                              {1, 1 + outputs % 5, 6 + outputs % 2, 1 + outputs % 13}, {1, 1},
                              outputs);
  }
  for (std::int64_t pixels = 1; pixels <= 9; ++pixels)
    check_integer_convolution("int8 conv 1x1", ops::Conv2d{}, {1, 1, pixels, 8}, {1, 1}, 64);
}

TEST(IntegerConvolution, LargeEnoughToBeSharedBetweenThreads) {
  check_integer_convolution("int8 conv 1x1", ops::Conv2d{}, {2, 23, 19, 40}, {1, 1}, 50);
  check_integer_convolution("int8 conv 1x1", ops::Conv2d{}, {1, 7, 6, 600}, {1, 1}, 210);
}

TEST(IntegerConvolution, AChainWithAResidualRunsInBands) {
  QuantizedGraph graph;
  graph.cache_bytes = 48 << 10;
  const auto conv = [&](TensorId x, const ops::Conv2d& op, const Shape& weights) {
    return graph.node(op, {x, graph.weights(weights, 3, Weights::symmetric_by_channel)});
  };
  const TensorId x = graph.real_input({1, 150, 24, 6});
  TensorId y = graph.rounded(conv(x, {}, {1, 1, 6, 20}));
  y = graph.rounded(conv(y, {.pads{1, 1, 1, 1}, .groups = 20}, {3, 3, 1, 20}));
  y = graph.rounded(conv(y, {}, {1, 1, 20, 6}));
  graph.output(graph.bytes(graph.node(ops::Binary{ops::BinaryKind::add}, {x, y})));
  EXPECT_THAT(graph.kernels(),
              ElementsAre(AllOf(StartsWith("bands"), testing::HasSubstr("int8 add"))));
  graph.check({});
}

TEST(IntegerConvolution, InputsThatAreNearlyAllCloseToTheirZeroPoint) {
  for (const int zero_point : {0, 100, 255}) {
    for (const Shape& weights : {Shape{1, 1, 40, 70}, Shape{3, 3, 20, 17}, Shape{3, 3, 7, 48}}) {
      QuantizedGraph graph;
      const Weights form =
          zero_point == 100 ? Weights::signed_with_offsets : Weights::symmetric_by_channel;
      const ops::Conv2d op{.pads{0, weights[0] / 2, 0, 0}};
      graph.output(
          graph.bytes(graph.node(op, {graph.calm_input({1, 11, 13, weights[2]}, zero_point),
                                      graph.weights(weights, 3, form)})));
      graph.check("int8 conv");
    }
  }
}

TEST(IntegerConvolution, LinesOfPaddingAtEveryZeroPoint) {
  for (const int zero_point : {0, 9, 128}) {
    QuantizedGraph graph;
    const TensorId weights = graph.weights({3, 3, 32, 64}, 3, Weights::symmetric_by_channel);
    graph.output(graph.bytes(graph.node(ops::Conv2d{.pads{1, 1, 1, 1}},
                                        {graph.calm_input({1, 7, 7, 32}, zero_point), weights})));
    graph.check("int8 conv");
  }
}

TEST(IntegerConvolution, BiasesInTheStepsOfTheProducts) {
  for (const std::int64_t groups : {1, 24}) {
    QuantizedGraph graph;
    const TensorId x = graph.real_input({1, 6, 7, 24});
    const TensorId weights = graph.node(ops::Dequantize{{0.004}},
                                        {graph.constant({3, 3, 24 / groups, 24}, DataType::int8)});
    const TensorId bias =
        graph.node(ops::Dequantize{{0.01 * 0.004}}, {graph.constant({24}, DataType::int16)});
    graph.output(graph.bytes(graph.node(ops::Conv2d{.groups = groups}, {x, weights, bias})));
    graph.check("int8");
  }
}

TEST(IntegerConvolution, PaddingIsTheZeroPoint) {
  const std::string_view kernel = "int8 conv";
  check_integer_convolution(kernel, ops::Conv2d{.strides{2, 2}, .pads{1, 1, 1, 1}}, {2, 33, 37, 3},
                            {3, 3}, 16);
  check_integer_convolution(kernel, ops::Conv2d{.strides{2, 2}, .pads{3, 3, 3, 3}}, {1, 19, 4, 3},
                            {7, 7}, 20);
  check_integer_convolution(kernel, ops::Conv2d{.pads{0, 6, 3, 1}}, {1, 5, 6, 1}, {2, 5}, 9);
  check_integer_convolution(kernel, ops::Conv2d{.pads{1, 0, 0, 2}}, {1, 4, 5, 6}, {1, 1}, 9);
  check_integer_convolution(kernel, ops::Conv2d{.pads{1, 1, 1, 1}}, {1, 13, 12, 72}, {3, 3}, 70);
}

TEST(IntegerConvolution, StridedDilatedAndGrouped) {
  const std::string_view kernel = "int8 conv";
  check_integer_convolution(kernel, ops::Conv2d{.strides{2, 3}, .pads{1, 0, 0, 1}}, {2, 12, 14, 17},
                            {3, 3}, 19);
  check_integer_convolution(kernel, ops::Conv2d{.dilations{2, 3}, .pads{2, 3, 2, 3}}, {1, 9, 8, 5},
                            {3, 3}, 7);
  check_integer_convolution(kernel, ops::Conv2d{.strides{2, 2}}, {1, 9, 9, 20}, {1, 1}, 33);
  check_integer_convolution(kernel, ops::Conv2d{.pads{1, 1, 1, 1}, .groups = 3}, {2, 6, 7, 12},
                            {3, 3}, 27);
  check_integer_convolution(kernel, ops::Conv2d{.groups = 4}, {1, 6, 7, 4}, {3, 3}, 8);
}

/// Only AVX2 without VNNI takes that way. The other sets must give the same bytes.
void check_integer_winograd(const QuantizedGraph& graph,
                            std::string_view kernel = "int8 conv 3x3") {
  if (std::ranges::count(supported_instruction_sets(), InstructionSet::avx2) > 0) {
    EXPECT_THAT(graph.kernels(InstructionSet::avx2),
                testing::Contains(testing::HasSubstr("winograd")));
  }
  graph.check(kernel);
}

TEST(IntegerWinograd, TilesThatOverhangThePictureAndAnyNumberOfThem) {
  for (const Shape& input : {Shape{1, 7, 7, 32}, Shape{1, 6, 9, 36}, Shape{1, 2, 34, 60},
                             Shape{2, 21, 19, 32}, Shape{3, 5, 4, 64}}) {
    SCOPED_TRACE(to_string(input));
    const std::int64_t outputs = input[2] % 2 == 0 ? 16 : 48;
    QuantizedGraph graph;
    graph.output(graph.bytes(
        graph.node(ops::Conv2d{.pads{1, 1, 1, 1}},
                   {graph.real_input(input),
                    graph.weights({3, 3, input[3], outputs}, 3, Weights::symmetric_by_channel),
                    graph.constant({outputs})})));
    check_integer_winograd(graph);
  }
}

TEST(IntegerWinograd, UnevenPaddingGapsAndALookup) {
  QuantizedGraph graph;
  const TensorId sums =
      graph.node(ops::Conv2d{.pads{0, 2, 3, 0}},
                 {graph.real_input({1, 8, 9, 40}, true),
                  graph.weights({3, 3, 40, 32}, 3, Weights::symmetric_by_channel)});
  graph.output_with_gaps(graph.bytes(
      graph.node(ops::Activation{ops::ActivationKind::sigmoid}, {graph.rounded(sums)})));
  check_integer_winograd(graph);
}

TEST(IntegerWinograd, MirroredTapsAndTheMiddleOnesOfALargerWindow) {
  QuantizedGraph mirrored;
  mirrored.output(mirrored.bytes(
      mirrored.node(ops::TransposeConv2d{.pads{1, 1, 1, 1}},
                    {mirrored.real_input({1, 7, 8, 32}),
                     mirrored.weights({3, 3, 32, 16}, 3, Weights::symmetric_by_channel)})));
  check_integer_winograd(mirrored, "int8 transposed conv");
  QuantizedGraph trimmed;
  trimmed.output(trimmed.bytes(
      trimmed.node(ops::Conv2d{.pads{2, 2, 2, 2}},
                   {trimmed.real_input({13, 2, 2, 32}),
                    trimmed.weights({5, 5, 32, 16}, 3, Weights::symmetric_by_channel)})));
  check_integer_winograd(trimmed);
}

TEST(IntegerWinograd, TheLargestSumsDoNotOverflow) {
  // 4 * 9 * 255 * 128 times the first is under 2^31, and times the second is over it.
  for (const std::int64_t channels : {1824, 1828}) {
    const auto filled = [](DataType type, const Shape& shape, std::byte byte) {
      const Tensor tensor = must(Tensor::allocate({.type = type, .shape = shape}));
      std::ranges::fill(tensor.bytes(), byte);
      return tensor;
    };
    QuantizedGraph graph;
    const TensorId x = graph.input(filled(DataType::uint8, {1, 5, 7, channels}, std::byte{255}));
    const TensorId w = graph.constant(filled(DataType::int8, {3, 3, channels, 16}, std::byte{128}));
    graph.output(graph.bytes(graph.node(
        ops::Conv2d{.pads{1, 1, 1, 1}},
        {graph.node(ops::Dequantize{{0.01}}, {x}), graph.node(ops::Dequantize{{0.004}}, {w})})));
    channels == 1824 ? check_integer_winograd(graph) : graph.check("int8 conv 3x3");
  }
}

TEST(IntegerDepthwise, EveryBlockedShapeAtWidthsAroundABlock) {
  for (const std::int64_t taps : {3, 5, 7}) {
    for (const std::int64_t stride : {1, 2}) {
      for (const std::int64_t width : {2, 8, 9, 43}) {
        const std::int64_t channels = width == 2 ? 80 : width == 8 ? 16 : 21;
        const std::int64_t pad = taps / 2;
        const ops::Conv2d op{
            .strides{stride, stride}, .pads{pad, pad, pad, pad}, .groups = channels};
        check_integer_convolution("int8 depthwise", op, {1, 4, width, channels}, {taps, taps},
                                  channels);
      }
    }
  }
}

TEST(IntegerDepthwise, UnevenPaddingDilationFewChannelsAndLongLines) {
  const std::string_view kernel = "int8 depthwise";
  check_integer_convolution(kernel, ops::Conv2d{.strides{2, 2}, .pads{0, 0, 1, 1}, .groups = 40},
                            {2, 12, 148, 40}, {3, 3}, 40);
  check_integer_convolution(kernel, ops::Conv2d{.groups = 17}, {1, 5, 26, 17}, {1, 3}, 17);
  check_integer_convolution(kernel, ops::Conv2d{.pads{4, 11, 0, 12}, .groups = 16}, {1, 3, 20, 16},
                            {3, 3}, 16);
  check_integer_convolution(kernel, ops::Conv2d{.dilations{2, 2}, .pads{2, 2, 2, 2}, .groups = 23},
                            {1, 6, 7, 23}, {3, 3}, 23);
  check_integer_convolution(kernel, ops::Conv2d{.pads{1, 1, 1, 1}, .groups = 3}, {1, 5, 6, 3},
                            {3, 4}, 3);
  check_integer_convolution(kernel, ops::Conv2d{.strides{3, 1}, .groups = 16}, {2, 14, 5, 16},
                            {2, 1}, 16);
  check_integer_convolution(kernel, ops::Conv2d{.groups = 16}, {1, 11, 12, 16}, {9, 9}, 16);
  check_integer_convolution("int8 conv", ops::Conv2d{.groups = 2}, {1, 18, 19, 2}, {17, 17}, 2);
}

TEST(IntegerDepthwise, ChannelsRepeatAcrossVectors) {
  for (const std::int64_t channels : {1, 8, 24, 88, 144}) {
    for (const std::int64_t stride : {1, 2}) {
      const ops::Conv2d op{.strides{stride, stride}, .pads{1, 1, 1, 1}, .groups = channels};
      check_integer_convolution("int8 depthwise", op, {2, 7, 19, channels}, {3, 3}, channels);
      QuantizedGraph gaps;
      gaps.output_with_gaps(gaps.bytes(
          gaps.node(op, {gaps.real_input({1, 6, 9, channels}, true),
                         gaps.weights({3, 3, 1, channels}, 3, Weights::symmetric_by_channel)})));
      gaps.check("int8 depthwise");
    }
  }
}

TEST(IntegerTransposedConvolution, EveryPhaseOfTheStride) {
  using Op = ops::TransposeConv2d;
  const std::string_view kernel = "int8 transposed conv";
  check_integer_convolution(kernel, Op{.strides{2, 2}}, {2, 5, 6, 17}, {2, 2}, 9);
  check_integer_convolution(kernel, Op{.strides{2, 2}, .pads{1, 1, 1, 1}}, {1, 5, 7, 4}, {4, 4},
                            18);
  check_integer_convolution(kernel, Op{.strides{2, 3}, .pads{1, 2, 1, 0}, .output_padding{1, 2}},
                            {1, 4, 3, 5}, {3, 5}, 3);
  check_integer_convolution(kernel, Op{.pads{1, 0, 3, 0}, .groups = 2}, {1, 6, 3, 6}, {3, 2}, 10);
  check_integer_convolution("reference Integer", Op{.strides{3, 3}}, {1, 3, 3, 2}, {2, 2}, 2);
}

TEST(IntegerMatMul, ByWeightsOfEveryForm) {
  for (const Weights form : {Weights::symmetric_by_channel, Weights::signed_with_offsets,
                             Weights::unsigned_with_one_offset}) {
    for (const bool transposed : {false, true}) {
      QuantizedGraph graph;
      const TensorId b =
          transposed ? graph.weights({37, 70}, 0, form) : graph.weights({70, 37}, 1, form);
      graph.output(
          graph.bytes(graph.node(ops::MatMul{.transpose_b = transposed},
                                 {graph.real_input({2, 5, 70}), b, graph.constant({37})})));
      graph.check("int8 matmul");
    }
  }
}

TEST(IntegerMatMul, OfTwoInputsInEveryTransposition) {
  for (const DataType type : {DataType::uint8, DataType::int8}) {
    for (const bool a : {false, true}) {
      for (const bool b : {false, true}) {
        QuantizedGraph graph(type);
        const TensorId left = graph.real_input(a ? Shape{2, 3, 22, 9} : Shape{2, 3, 9, 22});
        const TensorId right = graph.real_input(b ? Shape{3, 19, 22} : Shape{3, 22, 19}, true);
        graph.output(graph.bytes(graph.node(ops::MatMul{a, b}, {left, right})));
        graph.check("int8 matmul");
      }
    }
  }
}

TEST(IntegerPooling, MaximaAveragesAndMeans) {
  using enum ops::PoolKind;
  for (const std::int64_t channels : {3, 16, 70}) {
    for (const ops::PoolKind kind : {max, average}) {
      check_integer_layer(
          "int8", ops::Pool2d{.kind = kind, .kernel{3, 3}, .strides{2, 2}, .pads{1, 1, 1, 1}},
          {2, 9, 12, channels});
      check_integer_layer("int8",
                          ops::Pool2d{.kind = kind,
                                      .kernel{2, 3},
                                      .strides{2, 2},
                                      .dilations{1, 2},
                                      .pads{0, 1, 1, 0},
                                      .ceil_mode = true,
                                      .count_padding = true},
                          {1, 8, 9, channels});
    }
    check_integer_layer("int8", ops::Reduce{ops::ReduceKind::mean, {1, 2}}, {2, 7, 7, channels});
  }
}

TEST(IntegerResize, NearestAndLinear) {
  using enum ops::Interpolation;
  for (const std::int64_t channels : {1, 21, 70}) {
    for (const ops::Interpolation interpolation : {nearest, linear}) {
      check_integer_layer("int8", ops::Resize{.size{10, 12}, .interpolation = interpolation},
                          {2, 5, 6, channels});
      check_integer_layer("int8",
                          ops::Resize{.size{4, 11},
                                      .interpolation = interpolation,
                                      .coordinates = ops::Coordinates::align_corners},
                          {1, 7, 5, channels});
    }
  }
}

TEST(IntegerArithmetic, BroadcastsEitherSide) {
  using enum ops::BinaryKind;
  const std::pair<Shape, Shape> cases[] = {{{2, 5, 7, 19}, {2, 5, 7, 19}},
                                           {{1, 6, 3, 70}, {1, 1, 1, 70}},
                                           {{4, 1}, {3, 4, 33}},
                                           {{5}, {5}}};
  for (const ops::BinaryKind kind : {add, subtract, multiply}) {
    for (const auto& [a, b] : cases) {
      QuantizedGraph graph;
      graph.output_with_gaps(graph.bytes(
          graph.node(ops::Binary{kind}, {graph.real_input(a), graph.real_input(b, a == b)})));
      graph.check(fmt::format("int8 {}", name_of(kind)));
    }
  }
}

TEST(IntegerLayers, OfRandomGeometryMatchTheReference) {
  for (unsigned seed = 0; seed < 150 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const RandomLayer layer(seed);
    QuantizedGraph graph(seed % 2 == 0 ? DataType::uint8 : DataType::int8);
    std::vector inputs{graph.real_input(layer.input, seed % 5 == 0)};
    if (!layer.weights.empty()) {
      inputs.push_back(graph.weights(layer.weights, 3, static_cast<Weights>(seed % 3)));
      inputs.push_back(graph.constant({layer.weights[3]}));
    }
    graph.output(graph.bytes(graph.node(layer.op, inputs)));
    graph.check("");
  }
}

TEST(IntegerActivation, IsALookup) {
  for (const Shape& shape : {Shape{3}, Shape{5, 33}, Shape{4, 300}})
    check_integer_layer("lookup", ops::Activation{ops::ActivationKind::silu}, shape);
}

TEST(IntegerActivation, CostsNoStepAfterAConvolution) {
  for (const std::int64_t groups : {1, 24}) {
    for (const ops::Activation activation :
         {ops::Activation{ops::ActivationKind::clamp, -0.5, 0.25},
          ops::Activation{ops::ActivationKind::sigmoid}}) {
      QuantizedGraph graph;
      TensorId y =
          graph.node(ops::Conv2d{.groups = groups},
                     {graph.real_input({1, 9, 8, 24}),
                      graph.weights({3, 3, 24 / groups, 24}, 3, Weights::symmetric_by_channel)});
      const bool clamps = activation.kind == ops::ActivationKind::clamp;
      graph.output(graph.bytes(graph.node(activation, {clamps ? y : graph.rounded(y)})));
      EXPECT_THAT(graph.kernels(),
                  ElementsAre(AllOf(StartsWith("int8"), EndsWith(clamps ? "]" : "lookup"))));
      graph.check("");
    }
  }
}

TEST(IntegerSoftmax, AlongAnyAxis) {
  for (const std::int64_t axis : {1, 2})
    check_integer_layer("int8 softmax", ops::Softmax{axis}, {2, 5, 40});
}

TEST(IntegerConcat, GivesItsPartsOneEncodingWithNoFloatStep) {
  QuantizedGraph graph;
  graph.output(graph.bytes(graph.node(
      ops::Concat{3}, {graph.real_input({1, 4, 5, 19}), graph.real_input({1, 4, 5, 70})})));
  EXPECT_THAT(graph.kernels(), testing::Each(StartsWith("lookup")));
  graph.check("lookup");
}

TEST(IntegerPad, FillsWithTheNearestByte) {
  QuantizedGraph graph;
  const ops::Pad pad{.before{0, 1, 2, 0}, .after{0, 2, 0, 3}, .value = 0.3};
  graph.output(graph.bytes(graph.node(pad, {graph.real_input({1, 4, 5, 19})})));
  EXPECT_THAT(graph.kernels(), testing::Each(testing::Not(testing::HasSubstr("quantize"))));
  graph.check("");
}

TEST(QuantizeAndDequantize, EveryTypeAtEveryLength) {
  const ops::Quantize encodings[] = {{DataType::uint8, {0.007}, {120}},
                                     {DataType::int8, {0.007}, {-3}},
                                     {DataType::uint16, {2e-5}, {30'000}},
                                     {DataType::int16, {2e-5}, {-700}}};
  for (const ops::Quantize& quantize : encodings) {
    for (const std::int64_t length : {1, 17, 64, 150}) {
      TrialGraph graph;
      graph.output(graph.node(quantize, {graph.input_with_gaps({3, length})}));
      graph.output(graph.node(quantize.inverse(), {graph.input({2, length}, quantize.to)}));
      graph.check("quantize");
    }
  }
}

}  // namespace
}  // namespace qtiqnn::test
