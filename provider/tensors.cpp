#include "provider/tensors.h"

#include <algorithm>

#include "runtime/qnn/described_tensor.h"

namespace qtiqnn::provider {

using abi::TensorRole;

TensorIds::TensorIds(std::span<const ModelSignature> graphs) {
  for (const ModelSignature& graph : graphs) {
    for (const TensorInfo& input : graph.inputs) id_of(input.name);
    for (const TensorInfo& output : graph.outputs) id_of(output.name);
    for (const std::string& name : graph.updatable) id_of(name);
  }
}

std::uint32_t TensorIds::id_of(const std::string& name) {
  // FNV-1a.
  std::uint32_t id = 2'166'136'261;
  for (const unsigned char letter : name) id = (id ^ letter) * 16'777'619;
  while (id == 0 || names_.try_emplace(id, name).first->second != name) ++id;
  return id;
}

Result<std::string> TensorIds::name_of(std::uint32_t id) const {
  if (const auto found = names_.find(id); found != names_.end()) return found->second;
  return fail(ErrorCode::invalid_argument,
              "no tensor has the id {}; pass the id that its creation or the binary's info gave",
              id);
}

bool is_constant(TensorRole role) {
  return role == TensorRole::constant || role == TensorRole::updatable_constant;
}

bool is_updatable(TensorRole role) {
  return role >= TensorRole::updatable_constant && role <= TensorRole::updatable_output;
}

Result<qnn::OpGraph::Value> declared_value(const abi::Tensor& tensor) {
  if (tensor.role == TensorRole::absent)
    return qnn::OpGraph::Value{{tensor.name != nullptr ? tensor.name : "", {}, {1}}, tensor.role};
  TensorInfo info = QTIQNN_TRY(qnn::info_of(tensor));
  if (tensor.role == TensorRole::input_and_output || tensor.role > TensorRole::updatable_output) {
    return fail(ErrorCode::unsupported, "tensor \"{}\" has the role {}, which is not supported",
                info.name, static_cast<std::uint32_t>(tensor.role));
  }
  if (tensor.version == 2 && tensor.is_dynamic != nullptr &&
      std::ranges::any_of(std::span(tensor.is_dynamic, tensor.rank), std::identity())) {
    return fail(ErrorCode::unsupported, "tensor \"{}\" has a dynamic dimension", info.name);
  }
  if (info.shape.empty()) info.shape = {1};
  QTIQNN_TRY(validate(info));
  return qnn::OpGraph::Value{std::move(info), tensor.role};
}

Result<std::span<std::byte>> raw_bytes(const abi::Tensor& tensor, const TensorInfo& info) {
  const std::size_t size = QTIQNN_TRY(byte_size(info));
  if (tensor.memory != abi::Tensor::Memory::raw || (size > 0 && tensor.raw.data == nullptr))
    return fail(ErrorCode::invalid_argument, "tensor \"{}\" comes with no buffer", info.name);
  if (tensor.raw.size == size) return std::span(static_cast<std::byte*>(tensor.raw.data), size);
  return fail(ErrorCode::invalid_argument, "tensor \"{}\" has {} bytes, but its buffer has {}",
              info.name, size, tensor.raw.size);
}

}  // namespace qtiqnn::provider
