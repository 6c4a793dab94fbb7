#pragma once

#include <qtiqnn/model.h>

#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "provider/door.h"
#include "runtime/qnn/op_graph.h"

// A client's tensors in our terms.
namespace qtiqnn::provider {

/// A context's ids for the names of tensors. An id is a hash of the name, or the next free number,
/// so that a binary need not store them.
class TensorIds {
 public:
  TensorIds() = default;
  /// Those of a context binary.
  explicit TensorIds(std::span<const ModelSignature> graphs);

  /// The same each time for one name, and never 0.
  std::uint32_t id_of(const std::string& name);
  Result<std::string> name_of(std::uint32_t id) const;

 private:
  std::map<std::uint32_t, std::string> names_;
};

bool is_constant(abi::TensorRole role);
bool is_updatable(abi::TensorRole role);

/// Without a constant's elements. A scalar gets a dimension of 1.
Result<qnn::OpGraph::Value> declared_value(const abi::Tensor& tensor);

/// The client's memory of a tensor that is not registered, which must have the size of `info`.
Result<std::span<std::byte>> raw_bytes(const abi::Tensor& tensor, const TensorInfo& info);

}  // namespace qtiqnn::provider
