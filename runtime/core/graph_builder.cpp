#include <qtiqnn/graph_builder.h>

#include <atomic>
#include <optional>

#include "runtime/base/errors.h"
#include "runtime/base/internals.h"
#include "runtime/graph/operator_registry.h"
#include "runtime/graph/operators/elementwise.h"
#include "runtime/graph/operators/quantization.h"
#include "runtime/rewrite/simplify.h"

namespace qtiqnn {
namespace {

using Added = Result<std::vector<TensorId>>;

std::uint32_t next_serial() {
  static std::atomic<std::uint32_t> last = 0;
  return ++last;
}

}  // namespace

struct GraphBuilder::State {
  State(std::string name, std::vector<OpPackage> op_packages)
      : graph(std::move(name)), packages(std::move(op_packages)) {}

  /// Runs one addition unless there was a mistake, and keeps the mistake that it makes.
  template <typename Addition>
  std::vector<Value> add(const Addition& addition) {
    std::vector<Value> values;
    if (mistake) return values;
    const Added added = catching_allocation_failure(addition);
    if (!added) {
      mistake = about(fmt::format("graph \"{}\"", graph.name()), added.error());
      return values;
    }
    for (const TensorId id : *added) values.push_back({serial, id});
    return values;
  }

  /// The same, for an addition that gives one tensor.
  template <typename Addition>
  Value add_one(const Addition& addition) {
    return first(add([&]() -> Added {
      const TensorId id = QTIQNN_TRY(Result<TensorId>(addition()));
      return std::vector{id};
    }));
  }

  Result<TensorId> id_of(Value value, std::string_view user) const {
    if (value.builder_ == serial) return value.id_;
    return fail(ErrorCode::invalid_argument, "{} was given a value that is not of this graph",
                user);
  }

  /// The node is named after the one before it, which makes that the layer of an output.
  Result<TensorId> follow(TensorId id, const Operator& op) {
    const Node* before = graph.producer(id);
    const std::vector<TensorId> outputs = QTIQNN_TRY(
        graph.add_node(before != nullptr ? before->name : graph.info(id).name, op, {id}));
    return outputs.front();
  }

  Result<TensorId> real_values_of(TensorId id) {
    const std::optional<Quantization> quantization = graph.info(id).quantization;
    return quantization ? follow(id, ops::Dequantize::from(*quantization)) : id;
  }

  Result<TensorId> store_as(Value value, const TensorInfo& info) {
    QTIQNN_TRY(validate(info));
    TensorId id = QTIQNN_TRY(id_of(value, fmt::format("tensor \"{}\"", info.name)));
    if (graph.shape(id) != info.shape) {
      return fail(ErrorCode::invalid_argument,
                  "tensor \"{}\" is declared as {}, but is computed as {}", info.name,
                  to_string(info.shape), to_string(graph.shape(id)));
    }
    id = QTIQNN_TRY(real_values_of(id));
    const DataType type = info.quantization ? DataType::float32 : info.type;
    if (graph.info(id).type != type) id = QTIQNN_TRY(follow(id, ops::Cast{type}));
    return info.quantization ? follow(id, ops::Quantize::into(info.type, *info.quantization)) : id;
  }

  Result<TensorId> shared(TensorId id, const ContextTensor& tensor) {
    if (tensor.updatable) QTIQNN_TRY(graph.add_updatable({tensor.info.name, id, true}));
    return id;
  }

  static Value first(const std::vector<Value>& values) {
    return values.empty() ? Value() : values.front();
  }

  GraphForm graph;
  std::vector<OpPackage> packages;
  std::uint32_t serial = next_serial();
  std::optional<Error> mistake;
};

GraphBuilder::GraphBuilder(std::string name, std::vector<OpPackage> op_packages)
    : state_(std::make_unique<State>(std::move(name), std::move(op_packages))) {}
GraphBuilder::GraphBuilder(GraphBuilder&&) noexcept = default;
GraphBuilder& GraphBuilder::operator=(GraphBuilder&&) noexcept = default;
GraphBuilder::~GraphBuilder() = default;

Value GraphBuilder::add_input(TensorInfo info) {
  return state_->add_one([&] { return state_->graph.add_input(std::move(info)); });
}

Value GraphBuilder::add_constant(Tensor tensor) {
  return state_->add_one([&]() -> Result<TensorId> {
    if (!tensor) return fail(ErrorCode::invalid_argument, "a constant is an empty handle");
    QTIQNN_TRY(validate(tensor.info()));
    return state_->graph.add_constant(std::move(tensor));
  });
}

Value GraphBuilder::add_context_tensor(const ContextTensor& tensor) {
  const Value value = tensor.value ? add_constant(tensor.value) : add_input(tensor.info);
  return state_->add_one([&] { return state_->shared(value.id_, tensor); });
}

Value GraphBuilder::add_node(std::string_view type, const std::vector<Value>& inputs,
                             const Parameters& parameters, std::string name) {
  return State::first(add_node_with_outputs(type, inputs, parameters, std::move(name)));
}

std::vector<Value> GraphBuilder::add_node_with_outputs(std::string_view type,
                                                       const std::vector<Value>& inputs,
                                                       const Parameters& parameters,
                                                       std::string name) {
  return state_->add([&]() -> Added {
    Operator op = QTIQNN_TRY(make_operator(type, parameters, state_->packages));
    std::vector<TensorId> ids;
    for (const Value input : inputs) {
      TensorId id = QTIQNN_TRY(state_->id_of(input, type));
      if (op.as<ops::Dequantize>() == nullptr) id = QTIQNN_TRY(state_->real_values_of(id));
      ids.push_back(id);
    }
    GraphForm& graph = state_->graph;
    if (name.empty()) name = fmt::format("node_{}", graph.nodes().size());
    return graph.add_node(std::move(name), std::move(op), std::move(ids));
  });
}

Value GraphBuilder::store_as(Value value, const TensorInfo& info) {
  return state_->add_one([&] { return state_->store_as(value, info); });
}

Value GraphBuilder::store_as(Value value, const ContextTensor& tensor) {
  const Value stored = store_as(value, tensor.info);
  return state_->add_one([&]() -> Result<TensorId> {
    if (!tensor.value) return state_->shared(stored.id_, tensor);
    return fail(ErrorCode::invalid_argument,
                "tensor \"{}\" is a constant, so nothing can be stored in it", tensor.info.name);
  });
}

void GraphBuilder::make_updatable(Value value, std::string name) {
  state_->add_one([&]() -> Result<TensorId> {
    const TensorId id = QTIQNN_TRY(state_->id_of(value, fmt::format("updatable \"{}\"", name)));
    QTIQNN_TRY(state_->graph.add_updatable({std::move(name), id}));
    return id;
  });
}

void GraphBuilder::add_output(std::string name, Value value) {
  state_->add_one([&]() -> Result<TensorId> {
    const TensorId id = QTIQNN_TRY(state_->id_of(value, fmt::format("output \"{}\"", name)));
    QTIQNN_TRY(state_->graph.add_output(std::move(name), id));
    return id;
  });
}

Shape GraphBuilder::shape(Value value) const {
  return value.builder_ == state_->serial ? state_->graph.shape(value.id_) : Shape();
}

Status GraphBuilder::status() const {
  return state_->mistake ? *state_->mistake : Status();
}

Status GraphBuilder::forget_mistake() {
  Status mistake = status();
  state_->mistake.reset();
  return mistake;
}

Result<Model> GraphBuilder::build() {
  const auto built =
      std::exchange(state_, std::make_unique<State>(state_->graph.name(), state_->packages));
  if (built->mistake) return *built->mistake;
  if (built->graph.outputs().empty()) {
    return fail(ErrorCode::invalid_argument, "graph \"{}\" has no output: call add_output",
                built->graph.name());
  }
  return catching_allocation_failure([&]() -> Result<Model> {
    GraphSource source = QTIQNN_TRY(settle({std::move(built->graph)}));
    return Internals::make<Model>(std::make_shared<const GraphSource>(std::move(source)));
  });
}

}  // namespace qtiqnn
