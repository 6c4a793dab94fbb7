#include "runtime/qnn/interposer.h"

#include <algorithm>
#include <utility>

namespace qtiqnn::qnn {
namespace {

// QNN's functions have no argument of ours, and the handles must stay the backend's own.
thread_local Interposer* interposed = nullptr;

using Role = abi::TensorRole;

std::string refusal_of(const abi::Op& op) {
  return fmt::format("the backend refuses node \"{}\" ({})", op.name != nullptr ? op.name : "",
                     op.type != nullptr ? op.type : "");
}

/// No exception may cross the foreign code.
template <typename Work>
abi::Status without_exceptions(const Work& work) noexcept {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return abi::status_of(abi::Code::out_of_memory);
  }
}

}  // namespace

Interposer::Interposer(const Workbench* bench, const std::vector<std::string>& outputs)
    : bench_(bench),
      outputs_(outputs.begin(), outputs.end()),
      outer_(std::exchange(interposed, this)),
      listener_(bench != nullptr ? &bench->session.log() : nullptr) {}

Interposer::~Interposer() {
  interposed = outer_;
}

abi::Functions Interposer::functions() const {
  abi::Functions table = bench_ != nullptr ? bench_->session.functions() : abi::Functions{};
  if (bench_ == nullptr) {
    table.has_capability = [](abi::Capability) { return abi::status_of(abi::Code::not_supported); };
  }
  table.graph_create = create_graph;
  table.tensor_create_in_graph = create_tensor;
  table.backend_validate_op = validate_op;
  table.graph_add_node = add_node;
  return table;
}

abi::ProviderHeader Interposer::header() const {
  if (bench_ != nullptr) return bench_->session.library().header;
  return {abi::BackendId::cpu, "QTIQNN", {2, 27, 0}, {1, 0, 0}};
}

abi::Handle Interposer::backend() const {
  return bench_ != nullptr ? bench_->session.backend() : interposed;
}

abi::Handle Interposer::context() const {
  return bench_ != nullptr ? bench_->context : interposed;
}

abi::Status Interposer::noting_failure(abi::Status status, std::string_view what) {
  if (const Status checked = listener_.check(status, what); !checked) failure_ = checked.error();
  return status;
}

void Interposer::adjust(abi::Tensor& tensor) const {
  if (tensor.role == Role::internal && tensor.name != nullptr && outputs_.contains(tensor.name))
    tensor.role = Role::output;
  if (bench_ != nullptr && (is_input(tensor.role) || is_output(tensor.role)))
    bench_->prepare_boundary(tensor);
}

abi::Status Interposer::create_graph(abi::Handle /*context*/, const char* name,
                                     const abi::GraphConfig** /*configs*/, abi::Handle* graph) {
  return without_exceptions([&] {
    Interposer& self = *interposed;
    *graph = reinterpret_cast<abi::Handle>(self.graphs_.size() + 1);
    const abi::Status status = self.bench_ != nullptr ? self.bench_->create_graph(name, graph) : 0;
    if (status == 0) self.graphs_.push_back({.name = name, .handle = *graph});
    return self.noting_failure(status, fmt::format("the backend refuses graph \"{}\"", name));
  });
}

abi::Status Interposer::create_tensor(abi::Handle graph, abi::Tensor* tensor) {
  return without_exceptions([&]() -> abi::Status {
    Interposer& self = *interposed;
    const auto owner = std::ranges::find(self.graphs_, graph, &NativeGraph::handle);
    if (owner == self.graphs_.end()) return abi::status_of(abi::Code::tensor_invalid_handle);
    abi::Tensor adjusted = *tensor;
    self.adjust(adjusted);
    adjusted.id = ++self.tensor_count_;
    if (self.bench_ != nullptr) {
      const abi::Status status =
          call(self.bench_->session.functions().tensor_create_in_graph, graph, &adjusted);
      if (status != 0) {
        return self.noting_failure(status,
                                   fmt::format("the backend refuses tensor \"{}\"",
                                               tensor->name != nullptr ? tensor->name : ""));
      }
    }
    tensor->id = adjusted.id;
    if (!is_input(adjusted.role) && !is_output(adjusted.role)) return 0;
    Result<DescribedTensor> copy = DescribedTensor::copy_of(adjusted);
    if (!copy) {
      self.failure_ = copy.error();
      return abi::status_of(abi::Code::tensor_unsupported);
    }
    (is_input(adjusted.role) ? owner->inputs : owner->outputs).push_back(*std::move(copy));
    return 0;
  });
}

abi::Status Interposer::validate_op(abi::Handle backend, abi::Op op) {
  return without_exceptions([&]() -> abi::Status {
    Interposer& self = *interposed;
    if (self.bench_ == nullptr) return 0;
    return self.noting_failure(
        call(self.bench_->session.functions().backend_validate_op, backend, op), refusal_of(op));
  });
}

abi::Status Interposer::add_node(abi::Handle graph, abi::Op op) {
  return without_exceptions([&]() -> abi::Status {
    Interposer& self = *interposed;
    if (self.bench_ == nullptr) return 0;
    std::vector<abi::Tensor> inputs(op.inputs, op.inputs + op.input_count);
    std::vector<abi::Tensor> outputs(op.outputs, op.outputs + op.output_count);
    for (abi::Tensor& tensor : inputs) self.adjust(tensor);
    for (abi::Tensor& tensor : outputs) self.adjust(tensor);
    op.inputs = inputs.data();
    op.outputs = outputs.data();
    return self.noting_failure(call(self.bench_->session.functions().graph_add_node, graph, op),
                               refusal_of(op));
  });
}

Result<std::vector<NativeGraph>> Interposer::graphs(abi::Status status, std::string_view what) {
  if (status != 0 && failure_) return *failure_;
  if (const Status composed = listener_.check(status, what); !composed)
    return Error{ErrorCode::invalid_model, composed.error().message, composed.error().native_code};
  if (graphs_.empty()) return fail(ErrorCode::invalid_model, "it holds no graph");
  return std::move(graphs_);
}

}  // namespace qtiqnn::qnn
