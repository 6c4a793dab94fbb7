#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <qtiqnn/qtiqnn.h>

#include <algorithm>
#include <array>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "tests/support/gate.h"

// The C API's tables, and a context to try them on. The tests expect statuses by number, since
// the numbers are the promise.
namespace qtiqnn::test {

template <typename Table>
const Table& table(qtiqnn_interface_id id) {
  return *static_cast<const Table*>(qtiqnn_get_interface(id));
}

inline std::string message() {
  return table<qtiqnn_last_error_v1>(QTIQNN_LAST_ERROR_V1).get_message();
}

inline void ok(qtiqnn_status status) {
  if (status != QTIQNN_SUCCESS) throw std::runtime_error(std::to_string(status) + ": " + message());
}

/// What a function gives through its last argument.
template <typename... Parameters, typename... Arguments>
auto get(qtiqnn_status (*function)(Parameters...), Arguments... arguments) {
  std::remove_pointer_t<std::tuple_element_t<sizeof...(Arguments), std::tuple<Parameters...>>>
      result{};
  ok(function(arguments..., &result));
  return result;
}

/// The status of a function that would give something through its last argument.
template <typename... Parameters, typename... Arguments>
qtiqnn_status status_of(qtiqnn_status (*function)(Parameters...), Arguments... arguments) {
  std::remove_pointer_t<std::tuple_element_t<sizeof...(Arguments), std::tuple<Parameters...>>>
      result{};
  return function(arguments..., &result);
}

class CApi : public testing::Test {
 protected:
  using Floats = std::vector<float>;
  using Bytes = std::vector<char>;

  void TearDown() override {
    contexts.free(context, nullptr);
    backends.free(backend);
  }

  /// With memory of its own if it is given values.
  qtiqnn_tensor tensor(const char* name, qtiqnn_tensor_role role, const Floats& values = {},
                       const std::vector<std::int64_t>& shape = {1, 2},
                       bool updatable = false) const {
    const qtiqnn_tensor_info info{name,           role,         updatable,
                                  QTIQNN_FLOAT32, shape.data(), shape.size()};
    qtiqnn_tensor made = get(tensors.create, &info);
    if (values.empty()) return made;
    ok(tensors.allocate(made));
    std::ranges::copy(values, values_of(made).begin());
    return made;
  }

  std::span<float> values_of(qtiqnn_tensor handle) const {
    void* data = nullptr;
    const std::uint64_t size = get(tensors.get_data, handle, &data);
    return {static_cast<float*>(data), size / sizeof(float)};
  }

  /// Updatable weights that multiply by that much.
  qtiqnn_tensor times(float factor) const {
    return tensor("w", QTIQNN_TENSOR_STATIC, {factor, 0, 0, factor}, {2, 2}, true);
  }

  qtiqnn_status add_node(qtiqnn_graph graph, const char* type,
                         const std::vector<qtiqnn_tensor>& inputs, qtiqnn_tensor output,
                         const std::vector<qtiqnn_parameter>& parameters = {}) const {
    const qtiqnn_node node{nullptr,           type,
                           parameters.data(), static_cast<std::uint32_t>(parameters.size()),
                           inputs.data(),     static_cast<std::uint32_t>(inputs.size()),
                           &output,           1};
    return graphs.add_node(graph, &node);
  }

  /// y = x * weights, finalized.
  qtiqnn_graph product(const char* name, qtiqnn_tensor weights) const {
    qtiqnn_graph graph = get(contexts.create_graph, context, name, nullptr);
    ok(add_node(graph, "MatMul", {x, weights}, y));
    ok(graphs.finalize(graph, nullptr, nullptr));
    return graph;
  }

  /// y = x, by way of the gate.
  qtiqnn_graph gated(Gate& gate) const {
    ok(backends.register_op_package(backend, test_ops_path().c_str(), "test_ops", nullptr));
    qtiqnn_graph graph = get(contexts.create_graph, context, "gated", nullptr);
    ok(add_node(graph, "test.Hook", {x}, y, {{"hook", QTIQNN_PARAMETER_INTEGER, gate.address()}}));
    ok(graphs.finalize(graph, nullptr, nullptr));
    return graph;
  }

  qtiqnn_status execute(qtiqnn_graph graph, qtiqnn_profile profile = nullptr,
                        qtiqnn_signal signal = nullptr) const {
    return graphs.execute(graph, &x, 1, &y, 1, profile, signal);
  }

  /// y for x = [1, 2].
  Floats run(qtiqnn_graph graph) const {
    ok(execute(graph));
    return {values_of(y).begin(), values_of(y).end()};
  }

  qtiqnn_binary_buffer buffer_of(Bytes& bytes) const {
    qtiqnn_binary_buffer buffer = get(buffers.create);
    ok(buffers.set_data(buffer, bytes.data()));
    ok(buffers.set_size(buffer, bytes.size()));
    return buffer;
  }

  Bytes binary() const {
    Bytes bytes(get(contexts.get_binary_size, context));
    EXPECT_EQ(get(contexts.get_binary, context, buffer_of(bytes)), bytes.size());
    return bytes;
  }

  const qtiqnn_backend_v1& backends = table<qtiqnn_backend_v1>(QTIQNN_BACKEND_V1);
  const qtiqnn_device_v1& devices = table<qtiqnn_device_v1>(QTIQNN_DEVICE_V1);
  const qtiqnn_context_v1& contexts = table<qtiqnn_context_v1>(QTIQNN_CONTEXT_V1);
  const qtiqnn_context_config_v1& configs =
      table<qtiqnn_context_config_v1>(QTIQNN_CONTEXT_CONFIG_V1);
  const qtiqnn_custom_config_v1& customs = table<qtiqnn_custom_config_v1>(QTIQNN_CUSTOM_CONFIG_V1);
  const qtiqnn_async_depth_v1& depths = table<qtiqnn_async_depth_v1>(QTIQNN_ASYNC_DEPTH_V1);
  const qtiqnn_binary_buffer_v1& buffers = table<qtiqnn_binary_buffer_v1>(QTIQNN_BINARY_BUFFER_V1);
  const qtiqnn_graph_v1& graphs = table<qtiqnn_graph_v1>(QTIQNN_GRAPH_V1);
  const qtiqnn_tensor_v1& tensors = table<qtiqnn_tensor_v1>(QTIQNN_TENSOR_V1);
  const qtiqnn_memory_v1& memories = table<qtiqnn_memory_v1>(QTIQNN_MEMORY_V1);
  const qtiqnn_signal_v1& signals = table<qtiqnn_signal_v1>(QTIQNN_SIGNAL_V1);
  const qtiqnn_profile_v1& profiles = table<qtiqnn_profile_v1>(QTIQNN_PROFILE_V1);

  qtiqnn_backend backend = get(backends.create, "cpu", nullptr, nullptr);
  qtiqnn_context context = get(contexts.create, backend, nullptr, nullptr);
  qtiqnn_tensor x = tensor("x", QTIQNN_TENSOR_APP_WRITE, {1, 2});
  qtiqnn_tensor y = tensor("y", QTIQNN_TENSOR_APP_READ, {0, 0});
};

}  // namespace qtiqnn::test
