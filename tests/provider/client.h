#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <deque>
#include <future>
#include <string>
#include <vector>

#include "runtime/qnn/abi/htp.h"
#include "runtime/qnn/abi/system.h"
#include "runtime/qnn/described_tensor.h"

namespace qtiqnn::test {

namespace abi = qnn::abi;
using abi::Handle;
using abi::TensorRole;
using Floats = std::vector<float>;

/// Loads a library for good, and gives its first provider.
const abi::ProviderHeader& provider_of(const std::string& path);
const abi::SystemFunctions& system_of(const std::string& path);

/// Throws unless it is 0, for the calls that only set a test up.
void must(abi::Status status);

template <typename T>
abi::Tensor with_data(abi::Tensor tensor, const std::vector<T>& values) {
  tensor.raw = {const_cast<T*>(values.data()),
                static_cast<std::uint32_t>(sizeof(T) * values.size())};
  return tensor;
}

abi::Tensor in_memory(abi::Tensor tensor, Handle memory);

abi::Parameter scalar(const char* name, std::uint32_t value);
abi::Parameter scalar(const char* name, std::int32_t value);
abi::Parameter scalar(const char* name, float value);
abi::Parameter scalar(const char* name, bool value);

/// A graph from "x" to "y", with the weights "w" if it has any.
struct SmallGraph {
  Handle handle = nullptr;
  abi::Tensor x;
  abi::Tensor y;
  abi::Tensor w;
};

/// One asynchronous execution's buffers, and its end.
struct Ending {
  static void notify(void* self, abi::Outcome outcome);
  /// Throws if it does not come.
  abi::Status wait();

  Floats x{1, 1};
  Floats y{0, 0};
  std::promise<abi::Status> promise;
  std::future<abi::Status> future = promise.get_future();
};

/// A QNN client with a log, a backend and a context, that talks to a library as any other would.
class Client {
 public:
  explicit Client(const std::string& path = QTIQNN_PROVIDER);
  ~Client();
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  /// The errors that have been logged since the last time, to any client.
  static std::string logged();

  Handle graph(const char* name = "graph") const;
  /// It is only described, and lasts as long as this does.
  abi::Tensor describe(const TensorInfo& info, TensorRole role);
  abi::Tensor create(Handle graph, abi::Tensor tensor) const;
  abi::Tensor create(Handle graph, const TensorInfo& info, TensorRole role) {
    return create(graph, describe(info, role));
  }
  /// With a null graph, it only asks whether the backend would take the node.
  abi::Status add(Handle graph, const char* type, std::vector<abi::Tensor> inputs,
                  std::vector<abi::Tensor> outputs, std::vector<abi::Parameter> parameters = {},
                  const char* package = abi::standard_package) const;

  /// y = x * w, for two floats, with w = {2, 3}. It is finalized.
  SmallGraph scaling(const char* name = "scaling", TensorRole weights = TensorRole::constant);
  /// For a graph of two floats.
  Floats run(const SmallGraph& graph, const Floats& x, Handle profile = nullptr) const;
  abi::Status execute(const SmallGraph& graph, Handle signal = nullptr,
                      Handle profile = nullptr) const;
  abi::Status start(const SmallGraph& graph, Ending& ending, Handle signal = nullptr,
                    Handle profile = nullptr) const;

  std::vector<std::byte> binary() const;
  /// It is freed with this.
  abi::Status load(const std::vector<std::byte>& binary, Handle& loaded,
                   const std::vector<abi::ContextConfig>& configs = {});
  SmallGraph retrieve(Handle from, const char* name, SmallGraph like) const;
  Handle signal(const std::vector<abi::SignalConfig>& configs = {});
  /// For two floats.
  abi::Status register_memory(Handle with, abi::MemoryDescriptor::Kind kind,
                              const abi::htp::Memory& memory, Handle& handle) const;

  const abi::Functions& qnn;
  Handle log = nullptr;
  Handle backend = nullptr;
  Handle context = nullptr;

 private:
  std::deque<qnn::DescribedTensor> tensors_;
  std::deque<Floats> buffers_;
  std::vector<Handle> loaded_;
  std::vector<Handle> signals_;
};

}  // namespace qtiqnn::test
