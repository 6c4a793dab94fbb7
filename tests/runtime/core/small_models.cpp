#include "tests/runtime/core/small_models.h"

#include <random>

namespace qtiqnn::test {

Tensor noise(const Shape& shape, unsigned seed) {
  const Tensor tensor = must(Tensor::allocate({.shape = shape}));
  std::minstd_rand random(seed);
  for (float& value : tensor.values<float>())
    value = static_cast<float>(random() % 201) / 1000 - 0.1F;
  return tensor;
}

InstructionSet foreign_set() {
#ifdef __aarch64__
  return InstructionSet::avx2;
#else
  return InstructionSet::neon;
#endif
}

Backend cpu() {
  return must(Backend::open("cpu"));
}

Context new_context(const ContextOptions& options) {
  return must(cpu().create_context(options));
}

Context context_of(const std::vector<Model>& models, ContextOptions options) {
  options.savable = true;
  Context context = new_context(options);
  for (const Model& model : models) must(context.add_graph(model));
  must(context.finalize());
  return context;
}

Graph finalized(const Model& model, const ContextOptions& options) {
  Graph graph = must(new_context(options).add_graph(model));
  must(graph.finalize());
  return graph;
}

Floats run(const Graph& graph, float a, float b) {
  return values_of(must(graph.execute({{"x", tensor_of({1, 2}, {a, b})}}))[0]);
}

Floats run(const Context& context, std::string_view graph) {
  return run(must(context.graph(graph)));
}

Model small_model(const std::string& name) {
  GraphBuilder builder(name);
  const Value x = builder.add_input({.name = "x", .shape = {1, 2}});
  const Value linear = builder.add_node("MatMul",
                                        {x, builder.add_constant(tensor_of({2, 2}, {1, 2, 3, -4})),
                                         builder.add_constant(tensor_of({2}, {10, 1}))},
                                        {}, "product");
  builder.add_output("linear", linear);
  builder.add_output("rectified",
                     builder.add_node("Activation", {linear}, {{"kind", "relu"}}, "rectifier"));
  return must(builder.build());
}

Model updatable_model(const std::string& name) {
  GraphBuilder builder(name);
  const Value x = builder.add_input({.name = "x", .shape = {1, 2}});
  const Value w = builder.add_constant(tensor_of({2, 2}, {1, 2, 3, 4}));
  builder.make_updatable(w, "w");
  builder.add_output("y", builder.add_node("MatMul", {x, w}));
  return must(builder.build());
}

Model quantized_model() {
  GraphBuilder builder("quantized");
  const Value x = builder.add_input({"x", DataType::uint8, {1, 2}, Quantization{{0.5}, {10}}});
  const std::vector<std::int8_t> weights{1, 2, 3, -4};
  const Value w = builder.add_constant(must(Tensor::copy_of(
      {"w", DataType::int8, {2, 2}, Quantization{{1}, {0}}}, std::as_bytes(std::span(weights)))));
  const Value y =
      builder.store_as(builder.add_node("MatMul", {x, w}),
                       TensorInfo{"y", DataType::uint8, {1, 2}, Quantization{{0.25}, {100}}});
  builder.make_updatable(x, "x");
  builder.make_updatable(w, "w");
  builder.make_updatable(y, "y");
  builder.add_output("y", y);
  return must(builder.build());
}

Model convolutional_model() {
  GraphBuilder builder("convolutional");
  const auto weights = [&](const Shape& shape) { return builder.add_constant(noise(shape)); };
  Value x = builder.add_input({.name = "x", .shape = {1, 24, 24, 3}});
  x = builder.add_node("Conv2d", {x, weights({3, 3, 3, 40}), weights({40})});
  x = builder.add_node("Conv2d", {x, weights({3, 3, 40, 36})});
  x = builder.add_node("Activation", {x}, {{"kind", "silu"}});
  x = builder.add_node("Conv2d", {x, weights({3, 3, 1, 36})}, {{"groups", std::int64_t{36}}});
  x = builder.add_node("TransposeConv2d", {x, weights({2, 2, 36, 7})},
                       {{"strides", Integers{2, 2}}});
  builder.add_output("y", builder.add_node("MatMul", {x, weights({7, 19})}));
  return must(builder.build());
}

OpPackage test_ops() {
  return must(OpPackage::load(test_ops_path(), "test_ops"));
}

Model hooked_model(const std::vector<Hook*>& hooks, const std::string& name) {
  GraphBuilder builder(name, {test_ops()});
  Value x = builder.add_input({.name = "x", .shape = {1, 2}});
  for (Hook* hook : hooks) x = builder.add_node("test.Hook", {x}, {{"hook", hook->address()}});
  builder.add_output("y", x);
  return must(builder.build());
}

}  // namespace qtiqnn::test
