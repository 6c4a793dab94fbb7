#include "runtime/qnn/op_graph_composer.h"

#include <fmt/ranges.h>

#include <deque>
#include <optional>

namespace qtiqnn::qnn {
namespace {

abi::Scalar scalar_of(const OpGraph::Parameter& value) {
  if (const auto* flag = std::get_if<bool>(&value))
    return {.type = abi::DataType::boolean, .uint8 = *flag};
  if (const auto* number = std::get_if<std::uint32_t>(&value))
    return {.type = abi::DataType::uint32, .uint32 = *number};
  if (const auto* number = std::get_if<std::int32_t>(&value))
    return {.type = abi::DataType::int32, .int32 = *number};
  if (const auto* number = std::get_if<float>(&value))
    return {.type = abi::DataType::float32, .float32 = *number};
  return {.type = abi::DataType::string, .string = std::get<std::string>(value).c_str()};
}

class GraphWriter {
 public:
  GraphWriter(const OpGraph& graph, const Workbench& bench)
      : graph_(graph),
        bench_(bench),
        functions_(bench.session.functions()),
        listener_(&bench.session.log()),
        created_(graph.tensors.size()) {}

  Result<NativeGraph> write() {
    NativeGraph native{graph_.name};
    QTIQNN_TRY(listener_.check(bench_.create_graph(graph_.name.c_str(), &handle_),
                               "the backend does not create the graph"));
    native.handle = handle_;
    // These come first, so that their ids keep their order in a binary.
    for (const OpGraph::Index index : graph_.inputs) {
      QTIQNN_TRY(value(index));
      native.inputs.push_back(created_[index]->described);
    }
    for (const OpGraph::Index index : graph_.outputs) {
      QTIQNN_TRY(value(index));
      native.outputs.push_back(created_[index]->described);
    }
    for (const OpGraph::Op& op : graph_.ops)
      QTIQNN_TRY(about(op.origin.empty() ? op.name : op.origin, add(op)));
    return native;
  }

 private:
  struct Created {
    DescribedTensor described;
    abi::Tensor native;
  };

  Result<const Created*> create(const TensorInfo& info, abi::TensorRole role,
                                const Tensor& constant) {
    if (*byte_size(info) > abi::most_tensor_bytes)
      return fail(ErrorCode::unsupported, "tensor \"{}\" is over QNN's limit of 4 GB", info.name);
    Created& tensor = tensors_.emplace_back(Created{DescribedTensor(info, role)});
    tensor.native = tensor.described.native();
    if (constant) {
      tensor.native.raw = {constant.bytes().data(),
                           static_cast<std::uint32_t>(constant.bytes().size())};
    }
    if (role == abi::TensorRole::input || role == abi::TensorRole::output)
      bench_.prepare_boundary(tensor.native);
    if (role == abi::TensorRole::absent) return &tensor;
    QTIQNN_TRY(
        listener_.check(call(functions_.tensor_create_in_graph, handle_, &tensor.native),
                        fmt::format("the backend refuses tensor \"{}\", {} {}", info.name,
                                    qtiqnn::to_string(info.type), qtiqnn::to_string(info.shape))));
    tensor.described.set_id(tensor.native.id);
    return &tensor;
  }

  Result<abi::Tensor> value(OpGraph::Index index) {
    if (created_[index] == nullptr) {
      const auto& [info, role, constant] = graph_.tensors[index];
      created_[index] = QTIQNN_TRY(create(info, role, constant));
    }
    return created_[index]->native;
  }

  Result<std::vector<abi::Tensor>> values(const std::vector<OpGraph::Index>& indices) {
    std::vector<abi::Tensor> tensors;
    for (const OpGraph::Index index : indices) {
      const abi::Tensor tensor = QTIQNN_TRY(value(index));
      tensors.push_back(tensor);
    }
    return tensors;
  }

  Result<std::vector<abi::Parameter>> parameters_of(const OpGraph::Op& op) {
    std::vector<abi::Parameter> parameters;
    for (const auto& [name, given] : op.parameters) {
      const auto* constant = std::get_if<Tensor>(&given);
      if (constant == nullptr) {
        parameters.push_back({.name = name.c_str(), .scalar = scalar_of(given)});
        continue;
      }
      TensorInfo info = constant->info();
      info.name = fmt::format("{}_parameter_{}", op.name, name);
      const Created* tensor = QTIQNN_TRY(create(info, abi::TensorRole::constant, *constant));
      parameters.push_back(
          {.kind = abi::Parameter::Kind::tensor, .name = name.c_str(), .tensor = tensor->native});
    }
    return parameters;
  }

  std::string types_of(const std::vector<OpGraph::Index>& indices) const {
    std::vector<std::string> types;
    for (const OpGraph::Index index : indices) {
      const TensorInfo& info = graph_.tensors[index].info;
      types.push_back(
          fmt::format("{}{}", qtiqnn::to_string(info.type), qtiqnn::to_string(info.shape)));
    }
    return fmt::format("{}", fmt::join(types, ", "));
  }

  Status add(const OpGraph::Op& op) {
    std::vector<abi::Tensor> inputs = QTIQNN_TRY(values(op.inputs));
    std::vector<abi::Parameter> parameters = QTIQNN_TRY(parameters_of(op));
    std::vector<abi::Tensor> outputs = QTIQNN_TRY(values(op.outputs));
    const abi::Op native{.name = op.name.c_str(),
                         .package = op.package.c_str(),
                         .type = op.type.c_str(),
                         .parameter_count = static_cast<std::uint32_t>(parameters.size()),
                         .parameters = parameters.data(),
                         .input_count = static_cast<std::uint32_t>(inputs.size()),
                         .inputs = inputs.data(),
                         .output_count = static_cast<std::uint32_t>(outputs.size()),
                         .outputs = outputs.data()};
    abi::Status status = call(functions_.backend_validate_op, bench_.session.backend(), native);
    const abi::Code code = abi::code_of(status);
    if (status == 0 || code == abi::Code::not_supported || code == abi::Code::backend_not_supported)
      status = call(functions_.graph_add_node, handle_, native);
    if (status == 0) return listener_.check(status, {});
    Error refusal =
        listener_
            .check(status, fmt::format("the backend refuses its {} from {} to {}", op.type,
                                       types_of(op.inputs), types_of(op.outputs)))
            .error();
    if (refusal.code == ErrorCode::execution_failed) refusal.code = ErrorCode::unsupported;
    return refusal;
  }

  const OpGraph& graph_;
  const Workbench& bench_;
  const abi::Functions& functions_;
  Listener listener_;
  abi::Handle handle_ = nullptr;
  std::deque<Created> tensors_;
  /// By the graph's index.
  std::vector<const Created*> created_;
};

}  // namespace

Composer composer_of(OpGraph graph) {
  return [shared = std::make_shared<const OpGraph>(std::move(graph))](
             const Workbench& bench) -> Result<std::vector<NativeGraph>> {
    NativeGraph native = QTIQNN_TRY(GraphWriter(*shared, bench).write());
    return std::vector{std::move(native)};
  };
}

}  // namespace qtiqnn::qnn
