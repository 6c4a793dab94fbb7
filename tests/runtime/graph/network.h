#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/graph/graph_form.h"
#include "runtime/graph/operator_list.h"

namespace qtiqnn::test {

/// Writes graphs for tests, the way a naive importer would.
class Network {
 public:
  TensorId input(const Shape& shape);
  /// A random constant.
  TensorId weights(const Shape& shape);
  TensorId scalar(float value);
  TensorId indices(const Integers& values, const Shape& shape);
  void output(TensorId id);

  TensorId add(const Operator& op, const std::vector<TensorId>& inputs);
  TensorId binary(ops::BinaryKind kind, TensorId a, TensorId b);
  TensorId unary(ops::UnaryKind kind, TensorId x);
  TensorId activation(ops::ActivationKind kind, TensorId x, double alpha = 0, double beta = 0);
  TensorId reshape(TensorId x, const Shape& target);
  TensorId transpose(TensorId x, const Integers& permutation);
  TensorId slice(TensorId x, std::int64_t axis, std::int64_t start, std::int64_t size,
                 std::int64_t step = 1);
  TensorId to_nhwc(TensorId x) { return transpose(x, {0, 2, 3, 1}); }
  TensorId to_nchw(TensorId x) { return transpose(x, {0, 3, 1, 2}); }
  /// A convolution from NCHW to NCHW that keeps the size.
  TensorId conv(TensorId x, std::int64_t channels, std::int64_t kernel = 1);

  Shape shape(TensorId id) const { return graph_.shape(id); }
  const GraphForm& graph() const { return graph_; }

 private:
  GraphForm graph_{"test"};
};

/// Simplifies the graph, and expects the same inputs, outputs and results of it.
GraphForm simplify_and_compare(const GraphForm& graph);

/// Expects the reference's results from the CPU backend, which is given the simplified graph.
void optimize_and_compare(const GraphForm& graph);

/// Each node's `kind`, or else its operator's name, in order: "Conv2d relu Transpose".
std::string outline(const GraphForm& graph);

}  // namespace qtiqnn::test
