#include "tests/fuzz/updatable_context.h"

#include <qtiqnn/graph_builder.h>

#include "tests/fuzz/trial.h"
#include "tests/support/results.h"

namespace qtiqnn::fuzz {
namespace {

using test::must;

Model convolution_of_bytes() {
  GraphBuilder builder("bytes");
  const Value x = builder.add_input({"x", DataType::uint8, {1, 4, 4, 4}, Quantization{{0.5}, {9}}});
  const Value w = builder.add_constant(
      must(Tensor::allocate({"w", DataType::int8, {3, 3, 4, 2}, Quantization{{1, 2}, {0, 0}, 3}})));
  const Value sums =
      builder.add_node("Activation", {builder.add_node("Conv2d", {x, w})}, {{"kind", "sigmoid"}});
  const Value y = builder.store_as(
      sums, TensorInfo{"y", DataType::uint8, {1, 2, 2, 2}, Quantization{{0.25}, {100}}});
  builder.make_updatable(x, "x");
  builder.make_updatable(w, "w");
  builder.make_updatable(y, "y");
  builder.add_output("y", y);
  return must(builder.build());
}

Model picked_product(const ContextTensor& shared) {
  GraphBuilder builder("floats");
  const Value x = builder.add_input({.name = "x", .shape = {4, 2}});
  const Value picks = builder.add_constant(must(Tensor::allocate({"", DataType::int64, {3}})));
  builder.make_updatable(picks, "picks");
  const Value picked = builder.add_node("Gather", {x, picks});
  builder.add_output("y", builder.add_node("MatMul", {picked, builder.add_context_tensor(shared)}));
  return must(builder.build());
}

}  // namespace

Context updatable_context(ContextOptions options) {
  options.savable = true;
  Context context = must(cpu_backend().create_context(options));
  const TensorInfo info{.name = "shared", .shape = {2, 2}};
  const ContextTensor shared =
      must(context.create_tensor({info, must(Tensor::allocate(info)), true}));
  must(context.add_graph(convolution_of_bytes()));
  must(context.add_graph(picked_product(shared)));
  must(context.finalize());
  return context;
}

}  // namespace qtiqnn::fuzz
