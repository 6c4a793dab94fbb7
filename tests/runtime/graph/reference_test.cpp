#include "runtime/reference/reference.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "runtime/graph/operator_list.h"
#include "tests/support/results.h"

namespace qtiqnn::test {
namespace {

using ops::BinaryKind;
using Values = std::vector<double>;

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr std::int64_t lowest = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t highest = std::numeric_limits<std::int64_t>::max();

template <typename T>
Tensor tensor(DataType type, const std::vector<T>& values, Shape shape = {}) {
  if (shape.empty()) shape = {std::ssize(values)};
  return must(Tensor::copy_of({.type = type, .shape = shape}, std::as_bytes(std::span(values))));
}

Tensor reals(const std::vector<float>& values, const Shape& shape = {}) {
  return tensor(DataType::float32, values, shape);
}

Tensor wholes(const Integers& values, const Shape& shape = {}) {
  return tensor(DataType::int64, values, shape);
}

Tensor truths(const std::vector<std::uint8_t>& values) {
  return tensor(DataType::boolean, values);
}

/// 0, 1, 2 and so on.
Tensor ramp(const Shape& shape) {
  std::vector<float> values(element_count(shape));
  std::iota(values.begin(), values.end(), 0.0F);
  return reals(values, shape);
}

Tensor run(const Operator& op, const std::vector<Tensor>& inputs, std::size_t output = 0) {
  return must(reference::evaluate(op, inputs))[output];
}

template <typename T>
std::vector<T> listed(const Tensor& result) {
  return {result.values<T>().begin(), result.values<T>().end()};
}

Integers run_wholes(const Operator& op, const std::vector<Tensor>& inputs) {
  return listed<std::int64_t>(run(op, inputs));
}

void expect_result(const Operator& op, const std::vector<Tensor>& inputs, const Values& expected) {
  const std::vector<float> actual = listed<float>(run(ops::Cast{}, {run(op, inputs)}));
  const bool same = std::ranges::equal(
      actual, expected, [](double a, double b) { return a == b || std::abs(a - b) < 1e-5; });
  EXPECT_TRUE(same) << op.name() << " gave " << testing::PrintToString(actual) << ", not "
                    << testing::PrintToString(expected);
}

TEST(Reference, Unary) {
  using ops::UnaryKind;
  expect_result(ops::Unary{UnaryKind::round}, {reals({0.5, 1.5, -2.5, 2.6})}, {0, 2, -2, 3});
  expect_result(ops::Unary{UnaryKind::rsqrt}, {reals({4})}, {0.5});
  expect_result(ops::Unary{UnaryKind::sign}, {reals({-3, 0, 2})}, {-1, 0, 1});
  expect_result(ops::Unary{UnaryKind::is_nan}, {reals({not_a_number, infinity})}, {1, 0});
  expect_result(ops::Unary{UnaryKind::logical_not}, {truths({0, 1})}, {1, 0});
  EXPECT_EQ(run_wholes(ops::Unary{UnaryKind::abs}, {wholes({-highest, 2, lowest})}),
            (Integers{highest, 2, lowest}));
}

TEST(Reference, Activations) {
  using enum ops::ActivationKind;
  const Tensor x = reals({-1, 2});
  expect_result(ops::Activation{relu}, {x}, {0, 2});
  expect_result(ops::Activation{clamp, -0.5, 1}, {x}, {-0.5, 1});
  expect_result(ops::Activation{leaky_relu, 0.1}, {x}, {-0.1, 2});
  expect_result(ops::Activation{sigmoid}, {x}, {0.268941, 0.880797});
  expect_result(ops::Activation{silu}, {x}, {-0.268941, 1.761594});
  expect_result(ops::Activation{hard_sigmoid, 0.3, 0.5}, {x}, {0.2, 1});
  expect_result(ops::Activation{hard_swish}, {x}, {-1.0 / 3, 5.0 / 3});
  expect_result(ops::Activation{gelu}, {x}, {-0.158655, 1.954500});
  expect_result(ops::Activation{gelu_tanh}, {x}, {-0.158808, 1.954598});
  expect_result(ops::Activation{elu, 2}, {x}, {-1.264241, 2});
  expect_result(ops::Activation{mish}, {x}, {-0.303401, 1.943959});
  expect_result(ops::Activation{softplus}, {reals({0, 1000, -1000})}, {0.693147, 1000, 0});
}

TEST(Reference, BinaryAndSelectBroadcast) {
  expect_result(ops::Binary{BinaryKind::subtract}, {reals({10, 20}, {2, 1}), ramp({3})},
                {10, 9, 8, 20, 19, 18});
  expect_result(ops::Binary{BinaryKind::less_equal}, {ramp({3}), reals({1})}, {1, 1, 0});
  expect_result(ops::Binary{BinaryKind::prelu}, {reals({-2, 3}), reals({0.5})}, {-1, 3});
  expect_result(ops::Binary{BinaryKind::logical_xor}, {truths({0, 1, 1}), truths({1, 1, 0})},
                {1, 0, 1});
  expect_result(ops::Select{}, {truths({1, 0}), wholes({1, 2}, {2, 1}), wholes({9})}, {1, 9, 2, 9});
}

TEST(Reference, IntegersWrapAndNeverTrap) {
  const std::vector<Tensor> operands{wholes({-7, 7, lowest}), wholes({2, -2, -1})};
  EXPECT_EQ(run_wholes(ops::Binary{BinaryKind::divide}, operands), (Integers{-3, -3, lowest}));
  EXPECT_EQ(run_wholes(ops::Binary{BinaryKind::modulo}, operands), (Integers{1, -1, 0}));
  EXPECT_EQ(run_wholes(ops::Binary{BinaryKind::fmod}, operands), (Integers{-1, 1, 0}));
  EXPECT_EQ(run_wholes(ops::Binary{}, {wholes({highest}), wholes({1})}), Integers{lowest});
  EXPECT_EQ(run_wholes(ops::Binary{BinaryKind::power}, {wholes({3, 2, -1}), wholes({5, -1, -3})}),
            (Integers{243, 0, -1}));
  const std::vector<Tensor> by_zero{wholes({1}), wholes({1, 0})};
  EXPECT_EQ(error_of(reference::evaluate(ops::Binary{BinaryKind::divide}, by_zero)).code,
            ErrorCode::execution_failed);
}

TEST(Reference, CastTruncatesAndSaturates) {
  expect_result(ops::Cast{DataType::int8}, {reals({-1.9F, 300, -300, not_a_number})},
                {-1, 127, -128, 0});
  expect_result(ops::Cast{DataType::boolean}, {reals({0, 0.1F})}, {0, 1});
  expect_result(ops::Cast{DataType::uint8}, {wholes({257, -1})}, {1, 255});
  EXPECT_EQ(run_wholes(ops::Cast{DataType::int64}, {reals({0x1p63F, -infinity})}),
            (Integers{highest, lowest}));
}

TEST(Reference, HalvesRoundToEvenAndSurviveTheWayBack) {
  const Tensor x = reals({1, -2, 65519, 65520, 0x1p-24F, 0x1p-25F, 1 + 0x1p-11F, 1 + 0x3p-11F});
  EXPECT_EQ(listed<std::uint16_t>(run(ops::Cast{DataType::float16}, {x})),
            (std::vector<std::uint16_t>{0x3c00, 0xc000, 0x7bff, 0x7c00, 1, 0, 0x3c00, 0x3c02}));
  std::vector<std::uint16_t> all(0x7c01);
  std::iota(all.begin(), all.end(), 0x8000);
  const Tensor widened = run(ops::Cast{}, {tensor(DataType::float16, all)});
  EXPECT_EQ(listed<std::uint16_t>(run(ops::Cast{DataType::float16}, {widened})), all);
}

TEST(Reference, TransposeFollowsEveryPermutationAtAwkwardSizes) {
  const Shape shape{35, 2, 17, 3};
  const Integers strides{102, 51, 3, 1};
  Integers order{0, 1, 2, 3};
  do {
    const std::vector<float> actual = listed<float>(run(ops::Transpose{order}, {ramp(shape)}));
    for (std::int64_t i = 0; i < std::ssize(actual); ++i) {
      std::int64_t source = 0;
      for (std::int64_t axis = 3, rest = i; axis >= 0; rest /= shape[order[axis--]]) {
        source += rest % shape[order[axis]] * strides[order[axis]];
      }
      ASSERT_EQ(actual[i], source) << testing::PrintToString(order);
    }
  } while (std::ranges::next_permutation(order).found);
}

TEST(Reference, Movement) {
  expect_result(ops::Slice{{1, 3}, {1, 2}, {highest, -2}}, {ramp({2, 4})}, {7, 5});
  expect_result(ops::Concat{1}, {ramp({2, 1}), ramp({2, 0}), ramp({2, 2})}, {0, 0, 1, 1, 2, 3});
  expect_result(ops::Broadcast{{2, 2, 2}}, {ramp({2, 1})}, {0, 0, 1, 1, 0, 0, 1, 1});
  expect_result(ops::DepthToSpace{2}, {ramp({1, 1, 2, 4})}, {0, 1, 4, 5, 2, 3, 6, 7});
  expect_result(ops::DepthToSpace{2, ops::BlockOrder::crd}, {ramp({1, 1, 1, 8})},
                {0, 4, 1, 5, 2, 6, 3, 7});
  expect_result(ops::SpaceToDepth{2}, {ramp({1, 2, 4, 1})}, {0, 1, 4, 5, 2, 3, 6, 7});
  expect_result(ops::SpaceToDepth{2, ops::BlockOrder::crd}, {ramp({1, 2, 2, 2})},
                {0, 2, 4, 6, 1, 3, 5, 7});
  const Tensor x = ramp({2, 3});
  EXPECT_EQ(run(ops::Reshape{{6}}, {x}).bytes().data(), x.bytes().data());
}

TEST(Reference, Padding) {
  using enum ops::PadMode;
  expect_result(ops::Pad{{1}, {2}, constant, 7}, {wholes({1})}, {7, 1, 7, 7});
  expect_result(ops::Pad{{4}, {1}, reflect}, {ramp({3})}, {0, 1, 2, 1, 0, 1, 2, 1});
  expect_result(ops::Pad{{4}, {1}, wrap}, {ramp({3})}, {2, 0, 1, 2, 0, 1, 2, 0});
  expect_result(ops::Pad{{1, 0}, {0, 1}, edge}, {ramp({2, 2})}, {0, 1, 1, 0, 1, 1, 2, 3, 3});
}

TEST(Reference, EveryOperatorThatTakesIndicesChecksThem) {
  const Tensor data = reals({1, 2, 3});
  const Tensor update = reals({9}, {1});
  for (const std::int64_t index : Integers{lowest, -4, 3, highest}) {
    const Tensor list = wholes({index}, {1});
    const Tensor tuples = wholes({index}, {1, 1});
    const std::pair<Operator, std::vector<Tensor>> calls[] = {
        {ops::Gather{}, {data, list}},
        {ops::GatherElements{}, {data, list}},
        {ops::GatherNd{}, {data, tuples}},
        {ops::ScatterElements{}, {data, list, update}},
        {ops::ScatterNd{}, {data, tuples, update}},
        {ops::RoiAlign{}, {reals({1, 2, 3}, {3, 1, 1, 1}), reals({0, 0, 1, 1}, {1, 4}), list}},
    };
    for (const auto& [op, inputs] : calls)
      EXPECT_EQ(code_of(reference::evaluate(op, inputs)), ErrorCode::execution_failed) << op.name();
  }
}

TEST(Reference, APoolsWindowMayBeFarLargerThanItsInput) {
  constexpr std::int64_t side = 1 << 17;
  const ops::Pool2d op{.kind = ops::PoolKind::average,
                       .kernel = {side, side},
                       .pads = {side / 2, side / 2, side / 2 - 1, side / 2 - 1}};
  expect_result(op, {reals({1, 2, 3, 6}, {1, 2, 2, 1})}, {3, 3, 3, 3});
}

TEST(Reference, GathersAndScatters) {
  const Tensor data = ramp({2, 3});
  expect_result(ops::Gather{1}, {data, wholes({-1, 0})}, {2, 0, 5, 3});
  expect_result(ops::Gather{0}, {data, tensor<std::int32_t>(DataType::int32, {1})}, {3, 4, 5});
  expect_result(ops::GatherElements{0}, {data, wholes({1, 0}, {1, 2})}, {3, 1});
  expect_result(ops::GatherNd{}, {data, wholes({1, -1, 0, 1}, {2, 2})}, {5, 1});
  expect_result(ops::GatherNd{1}, {data, wholes({2, 0}, {2, 1})}, {2, 3});
  expect_result(ops::ScatterElements{1, ops::ScatterKind::add},
                {data, wholes({1, 1}, {1, 2}), reals({10, 20}, {1, 2})}, {0, 31, 2, 3, 4, 5});
  expect_result(ops::ScatterNd{}, {data, wholes({1}, {1, 1}), reals({7, 8, 9}, {1, 3})},
                {0, 1, 2, 7, 8, 9});
  const std::vector<Tensor> outside{data, wholes({-3})};
  EXPECT_EQ(message_of(reference::evaluate(ops::Gather{}, outside)),
            "index -3 is outside an axis of 2 elements");
}

TEST(Reference, Reductions) {
  using enum ops::ReduceKind;
  expect_result(ops::Reduce{sum, {0, 2}}, {ramp({2, 2, 2})}, {10, 18});
  expect_result(ops::Reduce{sum, {0}}, {reals({1e8F, 1, -1e8F})}, {1});
  expect_result(ops::Reduce{mean, {0}}, {ramp({2, 2})}, {1, 2});
  expect_result(ops::Reduce{product, {0}}, {wholes({2, -3, 4})}, {-24});
  expect_result(ops::Reduce{min, {0}}, {truths({1, 1})}, {1});
  expect_result(ops::Reduce{max, {1}}, {ramp({1, 0})}, {-infinity});
  expect_result(ops::CumulativeSum{0, true, true}, {wholes({1, 2, 3})}, {5, 3, 0});
  expect_result(ops::CumulativeSum{0}, {ramp({2, 2})}, {0, 1, 2, 4});
}

TEST(Reference, TiesHaveAFixedWinner) {
  const Tensor x = reals({3, 1, 5, 5, 1});
  expect_result(ops::ArgReduce{}, {x}, {2});
  expect_result(ops::ArgReduce{.largest = false, .last_index = true}, {x}, {4});
  expect_result(ops::TopK{.k = 3}, {x}, {5, 5, 3});
  EXPECT_EQ(listed<std::int64_t>(run(ops::TopK{.k = 3, .largest = false}, {x}, 1)),
            (Integers{1, 4, 0}));
  expect_result(ops::TopK{.k = 1}, {ramp({2, 3})}, {3, 4, 5});
}

TEST(Reference, MatMul) {
  expect_result(ops::MatMul{}, {ramp({2, 3}), ramp({3, 2}), reals({100, 200})},
                {110, 213, 128, 240});
  expect_result(ops::MatMul{true, true}, {ramp({3, 2}), ramp({2, 3})}, {10, 28, 13, 40});
  expect_result(ops::MatMul{}, {ramp({1, 2}), ramp({2, 2, 1})}, {1, 3});
  expect_result(ops::MatMul{}, {ramp({1, 0}), ramp({0, 2})}, {0, 0});
}

TEST(Reference, Normalizations) {
  expect_result(ops::Softmax{0}, {reals({1000, 0, 1000, std::log(3.0F)}, {2, 2})},
                {0.5, 0.25, 0.5, 0.75});
  expect_result(ops::Softmax{0, true}, {reals({0, -200})}, {0, -200});
  expect_result(ops::LayerNorm{3}, {reals({1, 3, 7, 5}, {2, 2}), reals({2, 4}), reals({0, 10})},
                {-1, 12, 1, 8});
  expect_result(ops::GroupNorm{2, 0},
                {reals({1, 9, 3, 5}, {1, 2, 2}), reals({2, 4}), reals({0, 10})}, {-2, 14, 2, 6});
  expect_result(ops::LocalResponseNorm{2, 2, 1, 1}, {reals({1, 2, 3})},
                {1.0 / 6, 2.0 / 14, 3.0 / 10});
}

TEST(Reference, Convolutions) {
  const Tensor x = ramp({1, 3, 3, 1});
  const Tensor taps = reals({1, 2, 3, 4}, {2, 2, 1, 1});
  expect_result(ops::Conv2d{}, {x, taps, reals({100})}, {127, 137, 157, 167});
  expect_result(ops::Conv2d{.dilations = {2, 2}}, {x, taps}, {54});
  expect_result(ops::Conv2d{.strides = {2, 2}, .pads = {1, 1, 0, 0}}, {x, taps}, {0, 11, 30, 67});
  expect_result(ops::Conv2d{.groups = 2}, {reals({1, 2, 3, 4}, {1, 1, 1, 4}), ramp({1, 1, 2, 4})},
                {8, 11, 30, 37});
  expect_result(
      ops::TransposeConv2d{.strides = {1, 2}, .pads = {0, 1, 0, 0}, .output_padding = {0, 1}},
      {reals({1, 10}, {1, 1, 2, 1}), reals({1, 2, 3}, {1, 3, 1, 1})}, {2, 13, 20, 30, 0});
}

TEST(Reference, Pooling) {
  const Tensor x = reals({-2, -4, -6, -8}, {1, 1, 4, 1});
  ops::Pool2d pool{.kernel = {1, 3}, .strides = {1, 3}, .pads = {0, 1, 0, 0}, .ceil_mode = true};
  expect_result(pool, {x}, {-2, -6});
  pool.kind = ops::PoolKind::average;
  expect_result(pool, {x}, {-3, -7});
  pool.count_padding = true;
  expect_result(pool, {x}, {-2, -7});
}

TEST(Reference, Resize) {
  using enum ops::Interpolation;
  using enum ops::Coordinates;
  const Tensor x = reals({0, 4}, {1, 1, 2, 1});
  expect_result(ops::Resize{{1, 6}, {}, nearest, asymmetric, ops::Rounding::floor}, {x},
                {0, 0, 0, 4, 4, 4});
  expect_result(ops::Resize{{1, 4}, {}, linear}, {x}, {0, 1, 3, 4});
  expect_result(ops::Resize{{1, 3}, {}, linear, align_corners}, {x}, {0, 2, 4});
  // Halfway, the cubic's weights are -3/32, 19/32, 19/32 and -3/32.
  expect_result(ops::Resize{{1, 1}, {}, cubic}, {reals({32, 0, 64, 0}, {1, 4, 1, 1})}, {35});
  expect_result(ops::Resize{.size = {1, 2}, .interpolation = linear, .antialias = true},
                {reals({0, 8, 16, 24}, {1, 1, 4, 1})}, {5, 19});
}

TEST(Reference, GridSample) {
  using enum ops::SamplePadding;
  const std::vector<Tensor> inputs{reals({2, 4}, {1, 1, 2, 1}),
                                   reals({0, 0, 1, 0, 2.5, 0}, {1, 1, 3, 2})};
  expect_result(ops::GridSample{.padding = zeros}, inputs, {3, 2, 0});
  expect_result(ops::GridSample{.padding = border}, inputs, {3, 4, 4});
  expect_result(ops::GridSample{.padding = reflection}, inputs, {3, 4, 2});
  expect_result(ops::GridSample{ops::Interpolation::nearest, zeros, true}, inputs, {2, 4, 0});
  expect_result(ops::GridSample{}, {inputs[0], reals({not_a_number, infinity}, {1, 1, 1, 2})}, {0});
}

}  // namespace
}  // namespace qtiqnn::test
