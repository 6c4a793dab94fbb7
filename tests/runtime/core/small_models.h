#pragma once

#include <qtiqnn/backend.h>
#include <qtiqnn/graph_builder.h>

#include <string>
#include <vector>

#include "tests/support/gate.h"
#include "tests/support/results.h"

// Models whose outputs can be worked out by hand, and short ways to run them.
namespace qtiqnn::test {

using Floats = std::vector<float>;
using Bytes = std::vector<std::byte>;

template <typename T = float>
Tensor tensor_of(const Shape& shape, const std::vector<T>& values,
                 DataType type = DataType::float32) {
  return must(Tensor::copy_of({.type = type, .shape = shape}, std::as_bytes(std::span(values))));
}

template <typename T = float>
std::vector<T> values_of(const Tensor& tensor) {
  return {tensor.values<T>().begin(), tensor.values<T>().end()};
}

Tensor noise(const Shape& shape, unsigned seed = 1);

/// One of another architecture.
InstructionSet foreign_set();

Backend cpu();
Context new_context(const ContextOptions& options = {});
/// Finalized, and savable.
Context context_of(const std::vector<Model>& models, ContextOptions options = {});
Graph finalized(const Model& model, const ContextOptions& options = {});

/// The first output for the input x = [[a, b]].
Floats run(const Graph& graph, float a = 1, float b = 2);
Floats run(const Context& context, std::string_view graph = {});

/// linear = x * [[1, 2], [3, -4]] + [10, 1], and rectified = relu(linear).
Model small_model(const std::string& name = "small");

/// y = x * w, where w is updatable and at first [[1, 2], [3, 4]].
Model updatable_model(const std::string& name = "updatable");

/// y = x * w in 8 bits. x has the scale 0.5 and the zero point 10, y 0.25 and 100, and w is
/// [[1, 2], [3, -4]] with the scale 1. All three are updatable.
Model quantized_model();

/// Winograd, depthwise and plain convolutions, and a product: all that packs weights. x is
/// [1,24,24,3].
Model convolutional_model();

OpPackage test_ops();

/// y = x, by way of each hook in turn.
Model hooked_model(const std::vector<Hook*>& hooks, const std::string& name = "hooked");

}  // namespace qtiqnn::test
