#include "runtime/graph/graph_form.h"

#include <algorithm>

#include "runtime/base/errors.h"
#include "runtime/base/limits.h"

namespace qtiqnn {
namespace {

Status check_room(std::size_t count, std::size_t most, std::string_view parts) {
  if (count < most) return {};
  return fail(ErrorCode::unsupported, "the graph has more than {} {}", most, parts);
}

}  // namespace

TensorId GraphForm::add_tensor(Entry entry) {
  tensors_.push_back(std::move(entry));
  return tensor_count() - 1;
}

Result<TensorId> GraphForm::add_input(TensorInfo info) {
  QTIQNN_TRY(check_room(inputs_.size(), limits::most_named_parts, "inputs"));
  QTIQNN_TRY(validate(info));
  if (std::ranges::any_of(inputs_, [&](TensorId id) { return this->info(id).name == info.name; })) {
    return fail(ErrorCode::invalid_argument, "two inputs are named \"{}\"", info.name);
  }
  inputs_.push_back(add_tensor({.info = std::move(info)}));
  return inputs_.back();
}

TensorId GraphForm::add_constant(Tensor value) {
  TensorInfo info = value.info();
  return add_tensor({.info = std::move(info), .constant = std::move(value)});
}

Result<std::vector<TensorId>> GraphForm::add_node(std::string name, Operator op,
                                                  std::vector<TensorId> inputs) {
  QTIQNN_TRY(check_room(nodes_.size(), limits::most_nodes, "nodes"));
  const auto about_node = [&](const Error& error) {
    return about(name.empty() ? std::string(op.name()) : fmt::format("{} \"{}\"", op.name(), name),
                 error);
  };
  std::vector<TensorInfo> given;
  given.reserve(inputs.size());
  for (const TensorId id : inputs) given.push_back(info(id));
  Inferred inferred = op.infer(given);
  if (!inferred) return about_node(inferred.error());

  for (TensorInfo& output : *inferred) {
    output.name = name;
    if (const auto size = byte_size(output); !size) return about_node(size.error());
  }
  std::vector<TensorId> outputs;
  for (TensorInfo& output : *inferred) {
    outputs.push_back(
        add_tensor({.info = std::move(output), .producer = static_cast<int>(nodes_.size())}));
  }
  nodes_.push_back({std::move(name), std::move(op), std::move(inputs), outputs});
  return outputs;
}

TensorId GraphForm::adopt_constant(GraphForm& from, TensorId id) {
  return add_tensor(std::move(from.tensors_[id]));
}

const Node& GraphForm::adopt_node(GraphForm& from, std::size_t index,
                                  std::span<const TensorId> inputs) {
  Node& node = from.nodes_[index];
  std::ranges::copy(inputs, node.inputs.begin());
  for (TensorId& id : node.outputs) {
    id = add_tensor(
        {.info = std::move(from.tensors_[id].info), .producer = static_cast<int>(nodes_.size())});
  }
  return nodes_.emplace_back(std::move(node));
}

Status GraphForm::add_output(std::string name, TensorId tensor) {
  QTIQNN_TRY(check_room(outputs_.size(), limits::most_named_parts, "outputs"));
  if (std::ranges::find(outputs_, name, &GraphOutput::name) != outputs_.end()) {
    return fail(ErrorCode::invalid_argument, "two outputs are named \"{}\"", name);
  }
  outputs_.push_back({std::move(name), tensor});
  return {};
}

Status GraphForm::add_updatable(UpdatableTensor updatable) {
  QTIQNN_TRY(check_room(updatables_.size(), limits::most_named_parts, "updatable tensors"));
  if (this->updatable(updatable.name) != nullptr ||
      std::ranges::count(updatables_, updatable.tensor, &UpdatableTensor::tensor) > 0) {
    return fail(ErrorCode::already_exists, "tensor \"{}\" is made updatable twice", updatable.name);
  }
  if (!constant(updatable.tensor) && !info(updatable.tensor).quantization) {
    return fail(ErrorCode::invalid_argument,
                "tensor \"{}\" is neither a constant nor quantised, so it has nothing to update",
                updatable.name);
  }
  updatables_.push_back(std::move(updatable));
  return {};
}

const UpdatableTensor* GraphForm::updatable(std::string_view name) const {
  const auto found = std::ranges::find(updatables_, name, &UpdatableTensor::name);
  return found == updatables_.end() ? nullptr : &*found;
}

std::vector<TensorInfo> GraphForm::input_infos() const {
  std::vector<TensorInfo> infos;
  infos.reserve(inputs_.size());
  for (const TensorId id : inputs_) infos.push_back(info(id));
  return infos;
}

std::vector<TensorInfo> GraphForm::output_infos() const {
  std::vector<TensorInfo> infos;
  infos.reserve(outputs_.size());
  for (const GraphOutput& output : outputs_)
    infos.emplace_back(info(output.tensor)).name = output.name;
  return infos;
}

const Node* GraphForm::producer(TensorId id) const {
  const int index = tensors_[id].producer;
  return index < 0 ? nullptr : &nodes_[index];
}

std::vector<int> GraphForm::use_counts() const {
  std::vector<int> counts(tensors_.size());
  for (const Node& node : nodes_) {
    for (const TensorId id : node.inputs) ++counts[id];
  }
  for (const GraphOutput& output : outputs_) ++counts[output.tensor];
  return counts;
}

}  // namespace qtiqnn
