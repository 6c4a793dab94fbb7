#include "runtime/qnn/translate/decomposition.h"

#include <algorithm>
#include <span>

#include "runtime/base/errors.h"
#include "runtime/qnn/abi/types.h"
#include "runtime/qnn/translate/decomposition_rules.h"
#include "runtime/qnn/translate/node_errors.h"
#include "runtime/reference/reference.h"
#include "runtime/rewrite/permutation.h"
#include "runtime/rewrite/rules.h"

namespace qtiqnn::qnn {

namespace {

Result<std::vector<Tensor>> evaluate(const GraphForm& graph, const Operator& op,
                                     const Ids& inputs) {
  std::vector<Tensor> values;
  for (const TensorId id : inputs) values.push_back(QTIQNN_TRY(value_of(graph, id)));
  return reference::evaluate(op, values);
}

/// Some rules make an index for each element along an axis, so this comes before them.
Status check_sizes(const GraphForm& graph, const Node& node) {
  for (const TensorId id : node.outputs) {
    if (QTIQNN_TRY(byte_size(graph.info(id))) > abi::most_tensor_bytes)
      return untranslatable("its result {} is over QNN's limit of 4 GB",
                            to_string(graph.shape(id)));
  }
  return {};
}

}  // namespace

bool is_constant(const GraphForm& graph, TensorId id) {
  const Node* maker = graph.producer(id);
  const bool is_dequantized = maker != nullptr && maker->op.as<ops::Dequantize>() != nullptr;
  return static_cast<bool>(graph.constant(is_dequantized ? maker->inputs[0] : id));
}

Result<Tensor> value_of(const GraphForm& graph, TensorId id) {
  const Node* maker = graph.producer(id);
  if (maker == nullptr) return graph.constant(id);
  return QTIQNN_TRY(reference::evaluate(maker->op, {&graph.constant(maker->inputs[0]), 1})).front();
}

Result<PlainGraph> decompose(const GraphForm& source) {
  return Decomposer::run(source);
}

Result<PlainGraph> Decomposer::run(const GraphForm& source) {
  Decomposer graph(source.name());
  GraphForm& form = graph.plain_.form;
  Ids ids(source.tensor_count());
  for (const TensorId id : source.inputs()) ids[id] = QTIQNN_TRY(form.add_input(source.info(id)));
  for (TensorId id = 0; id < source.tensor_count(); ++id) {
    if (source.constant(id)) ids[id] = form.add_constant(source.constant(id));
  }
  for (const Node& node : source.nodes()) {
    graph.origin_ = &node;
    QTIQNN_TRY(about(describe(node), check_sizes(source, node)));
    Ids inputs = node.inputs;
    for (TensorId& id : inputs) id = ids[id];
    const Ids outputs = graph.add_with_outputs(node.op, inputs);
    if (graph.failure_) return about(describe(node), *graph.failure_);
    for (std::size_t i = 0; i < node.outputs.size(); ++i) ids[node.outputs[i]] = outputs[i];
  }
  for (const auto& [name, id] : source.outputs()) QTIQNN_TRY(form.add_output(name, ids[id]));
  graph.plain_.origins.resize(form.tensor_count());
  return std::move(graph.plain_);
}

Parts Decomposer::apply_rule(const Operator& op, const Ids& inputs) {
  Parts parts;
  const auto try_as = [&]<typename Op>(const Op* typed) {
    if constexpr (requires { parts_of(*this, *typed, inputs); }) {
      if (typed != nullptr) parts = parts_of(*this, *typed, inputs);
    }
  };
  [&]<typename... Ops>(OperatorList<Ops...>) { (try_as(op.as<Ops>()), ...); }(AllOperators{});
  return parts;
}

Ids Decomposer::keep(const Operator& op, const Ids& inputs) {
  constexpr std::size_t most_outputs = 5;
  const Result<Ids> outputs = plain_.form.add_node(origin_->name, op, inputs);
  if (!outputs && !failure_) failure_ = outputs.error();
  if (!outputs) return Ids(most_outputs);
  plain_.origins.resize(plain_.form.tensor_count());
  for (const TensorId id : *outputs) plain_.origins[id] = origin_;
  return *outputs;
}

Ids Decomposer::add_with_outputs(const Operator& op, const Ids& inputs) {
  const auto is_known = [&](TensorId id) { return is_constant(id); };
  if (!failure_ && op.as<ops::Dequantize>() == nullptr && std::ranges::all_of(inputs, is_known)) {
    // What fails here is left to fail when it runs.
    if (const Result<std::vector<Tensor>> folded = evaluate(plain_.form, op, inputs)) {
      Ids outputs;
      for (const Tensor& value : *folded) outputs.push_back(add_constant(value));
      return outputs;
    }
  }
  const Parts parts = failure_ ? Parts{} : apply_rule(op, inputs);
  return parts.empty() ? keep(op, inputs) : parts;
}

TensorId Decomposer::add_constant(Result<Tensor> value) {
  if (value) return plain_.form.add_constant(*std::move(value));
  if (!failure_) failure_ = value.error();
  return 0;
}

TensorId Decomposer::numbers(const Reals& values, DataType type) {
  const std::vector<float> floats(values.begin(), values.end());
  const TensorId id = add_constant(
      Tensor::copy_of({.shape = {std::ssize(floats)}}, std::as_bytes(std::span(floats))));
  return type == DataType::float32 ? id : add(ops::Cast{type}, {id});
}

TensorId Decomposer::indices(const Integers& values) {
  return add_constant(Tensor::copy_of({.type = DataType::int64, .shape = {std::ssize(values)}},
                                      std::as_bytes(std::span(values))));
}

TensorId Decomposer::affine(TensorId x, double factor, double term) {
  const auto scalar = [&](double value) { return reshape(numbers({value}), {}); };
  if (factor != 1) x = product(x, scalar(factor));
  return term != 0 ? sum(x, scalar(term)) : x;
}

TensorId Decomposer::reshape(TensorId x, const Shape& target) {
  if (maker<ops::Reshape>(x) != nullptr) x = plain_.form.producer(x)->inputs[0];
  return shape(x) == target ? x : add(ops::Reshape{target}, {x});
}

TensorId Decomposer::move(const Operator& op, Ids inputs) {
  const TensorId x = inputs[0];
  if (constant(x) || !is_constant(x)) return add(op, inputs);
  ops::Dequantize mapping = *maker<ops::Dequantize>(x);
  if (!mapping.is_per_tensor()) {
    const auto* gather = op.as<ops::Gather>();
    const auto* transposition = op.as<ops::Transpose>();
    if (gather != nullptr && gather->axis == mapping.axis) return add(op, inputs);
    if (transposition != nullptr)
      mapping.axis = rewrite::inverse(transposition->permutation)[mapping.axis];
  }
  const Tensor stored = constant(plain_.form.producer(x)->inputs[0]);
  const TensorInfo bare{.type = stored.info().type, .shape = stored.info().shape};
  inputs[0] = add_constant(Tensor::copy_of(bare, stored.bytes()));
  return add(mapping, {add(op, inputs)});
}

TensorId Decomposer::transpose(TensorId x, const Integers& permutation) {
  return rewrite::is_identity(permutation) ? x : move(ops::Transpose{permutation}, {x});
}

TensorId Decomposer::pick(TensorId x, std::int64_t axis, const Integers& picks) {
  return failure_ || picks == rewrite::identity(shape(x)[axis])
             ? x
             : move(ops::Gather{axis}, {x, indices(picks)});
}

TensorId Decomposer::reverse(TensorId x, std::int64_t axis) {
  if (failure_) return x;
  Integers backwards = rewrite::identity(shape(x)[axis]);
  std::ranges::reverse(backwards);
  return pick(x, axis, backwards);
}

std::optional<TensorId> Decomposer::marked(TensorId x, const Quantization& quantization,
                                           int depth) {
  constexpr int most_movements = 4;
  TensorInfo stored = info(x);
  if (stored.quantization == quantization) return x;
  stored.quantization = quantization;
  if (constant(x)) return add_constant(Tensor::copy_of(stored, constant(x).bytes()));
  if (depth == most_movements || plain_.form.producer(x) == nullptr) return {};
  Node movement = *plain_.form.producer(x);
  const bool joins = movement.op.as<ops::Concat>() != nullptr;
  if (!joins && !rewrite::only_moves(movement.op)) return {};
  for (TensorId& part : std::span(movement.inputs).first(joins ? movement.inputs.size() : 1)) {
    const std::optional<TensorId> marked_part = marked(part, quantization, depth + 1);
    if (!marked_part) return {};
    part = *marked_part;
  }
  return keep(movement.op, movement.inputs)[0];
}

TensorId Decomposer::slice(TensorId x, std::int64_t axis, std::int64_t start, std::int64_t size) {
  const Shape whole = shape(x);
  if (failure_ || whole[axis] == size) return x;
  ops::Slice part{Integers(whole.size(), 0), whole, Integers(whole.size(), 1)};
  part.starts[axis] = start;
  part.sizes[axis] = size;
  return add(part, {x});
}

}  // namespace qtiqnn::qnn
