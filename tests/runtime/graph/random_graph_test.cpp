#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "runtime/rewrite/permutation.h"
#include "tests/runtime/graph/network.h"

namespace qtiqnn::test {
namespace {

/// Grows a graph of the operators that rewrites look at, with many Transposes among them.
class RandomNetwork {
 public:
  explicit RandomNetwork(unsigned seed) : random_(seed) {
    for (int i = 0; i < 2; ++i)
      tensors_.push_back(net_.input({1 + below(2), 1 + below(4), 2 + 2 * below(2), 1 + below(4)}));
    for (std::int64_t count = 3 + below(25); count > 0; --count) {
      const TensorId y = grow(recent());
      if (element_count(net_.shape(y)) <= 600 && !net_.shape(y).empty()) tensors_.push_back(y);
    }
    net_.output(tensors_.back());
    for (std::int64_t count = below(3); count > 0; --count) net_.output(any_of(tensors_));
  }

  const GraphForm& graph() const { return net_.graph(); }

 private:
  std::int64_t below(std::int64_t limit) { return static_cast<std::int64_t>(random_() % limit); }
  bool coin() { return below(2) == 0; }

  TensorId any_of(const std::vector<TensorId>& ids) { return ids[below(std::ssize(ids))]; }
  TensorId recent() { return below(4) > 0 ? tensors_.back() : any_of(tensors_); }

  TensorId alike(TensorId x) {
    std::vector<TensorId> ids = tensors_;
    std::erase_if(ids, [&](TensorId id) { return net_.shape(id) != net_.shape(x); });
    return any_of(ids);
  }

  Integers shuffled(std::size_t rank) {
    Integers axes = rewrite::identity(rank);
    for (std::size_t i = 1; i < rank; ++i) std::swap(axes[i], axes[below(i + 1)]);
    return axes;
  }

  Shape broadcastable_to(Shape shape) {
    shape.erase(shape.begin(), shape.begin() + below(std::ssize(shape) + 1));
    for (std::int64_t& size : shape) size = coin() ? size : 1;
    return shape;
  }

  /// Merges two axes, or splits one.
  Shape regrouped(Shape shape, std::int64_t axis) {
    if (axis > 0 && (shape.size() > 4 || coin())) {
      shape[axis - 1] *= shape[axis];
      shape.erase(shape.begin() + axis);
    } else {
      const std::int64_t factor = shape[axis] % 2 == 0 ? 2 : 1;
      shape[axis] /= factor;
      shape.insert(shape.begin() + axis + below(2), factor);
    }
    return shape;
  }

  TensorId arithmetic(TensorId x) {
    const auto kind = static_cast<ops::BinaryKind>(below(3));
    const Shape smaller = broadcastable_to(net_.shape(x));
    const std::int64_t choice = below(5);
    TensorId other = alike(x);
    if (choice < 2) other = net_.weights(smaller);
    if (choice == 2) other = net_.input(smaller);
    return coin() ? net_.binary(kind, x, other) : net_.binary(kind, other, x);
  }

  TensorId grow(TensorId x) {
    Shape shape = net_.shape(x);
    const std::int64_t axis = below(std::ssize(shape));
    const std::int64_t length = shape[axis];
    Integers amounts(shape.size());
    amounts[axis] = below(3);
    switch (below(19)) {
      case 0:
      case 1:
      case 2:
        return net_.transpose(x, shuffled(shape.size()));
      case 3:
      case 4:
        return net_.reshape(x, regrouped(shape, axis));
      case 5:
        return coin() ? net_.slice(x, axis, length - 1, (length + 1) / 2, -2)
                      : net_.slice(x, axis, length / 2, (length + 1) / 2);
      case 6:
        return net_.add(ops::Concat{axis}, {x, coin() ? alike(x) : net_.weights(shape)});
      case 7:
        return net_.add(ops::Pad{amounts, amounts, static_cast<ops::PadMode>(below(2))}, {x});
      case 8:
        return net_.add(ops::Reduce{static_cast<ops::ReduceKind>(below(4)), {axis}, coin()}, {x});
      case 9:
        return net_.add(ops::Softmax{axis}, {x});
      case 10:
        return net_.add(ops::Gather{axis}, {x, coin() ? net_.indices({below(length)}, {})
                                                      : net_.indices({below(length), 0, -1}, {3})});
      case 11:
        std::ranges::replace(shape, 1, 2);
        if (coin()) shape.insert(shape.begin(), 2);
        return net_.add(ops::Broadcast{shape}, {x});
      case 12:
        return net_.activation(ops::ActivationKind::tanh, x);
      case 13:
      case 14:
        if (shape.size() == 4) return net_.conv(x, 1 + below(4), 1 + 2 * below(2));
        return shape.size() < 2
                   ? x
                   : net_.add(ops::MatMul{}, {x, net_.weights({shape.back(), 1 + below(4)})});
      default:
        return arithmetic(x);
    }
  }

  std::mt19937 random_;
  Network net_;
  std::vector<TensorId> tensors_;
};

std::int64_t transposed_elements(const GraphForm& graph) {
  std::int64_t count = 0;
  for (const Node& node : graph.nodes()) {
    const auto* transpose = node.op.as<ops::Transpose>();
    const TensorId x = node.inputs[0];
    if (transpose != nullptr && !graph.constant(x) &&
        rewrite::moves_data(graph.shape(x), transpose->permutation)) {
      count += element_count(graph.shape(x));
    }
  }
  return count;
}

TEST(RandomGraphs, GiveTheSameResultsAndTransposeNoMore) {
  for (unsigned seed = 0; seed < 1500 && !HasFailure(); ++seed) {
    const RandomNetwork network(seed);
    SCOPED_TRACE("seed " + std::to_string(seed) + ": " + outline(network.graph()));
    const GraphForm once = simplify_and_compare(network.graph());
    const GraphForm twice = simplify_and_compare(once);
    EXPECT_LE(transposed_elements(once), transposed_elements(network.graph())) << outline(once);
    EXPECT_LE(transposed_elements(twice), transposed_elements(once)) << outline(twice);
  }
}

TEST(RandomGraphs, GiveTheReferencesResultsOnTheCpuBackend) {
  for (unsigned seed = 2000; seed < 3000 && !HasFailure(); ++seed) {
    const RandomNetwork network(seed);
    SCOPED_TRACE("seed " + std::to_string(seed) + ": " + outline(network.graph()));
    optimize_and_compare(network.graph());
  }
}

}  // namespace
}  // namespace qtiqnn::test
