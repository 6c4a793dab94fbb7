#include "tests/provider/client.h"

#include <dlfcn.h>

#include <cstdio>
#include <mutex>
#include <stdexcept>
#include <utility>

namespace qtiqnn::test {
namespace {

template <typename Header>
const Header& first_provider(const std::string& path, const char* symbol) {
  void* library = dlopen(path.c_str(), RTLD_NOW);
  if (library == nullptr) throw std::runtime_error(dlerror());
  const Header* const* providers = nullptr;
  std::uint32_t count = 0;
  must(reinterpret_cast<abi::Status (*)(const Header* const**, std::uint32_t*)>(
      dlsym(library, symbol))(&providers, &count));
  return *providers[0];
}

std::mutex log_mutex;
std::string log_text;  // guarded by log_mutex

void keep_line(const char* format, abi::LogLevel /*level*/, std::uint64_t /*time*/,
               va_list arguments) {
  char line[1000];
  std::vsnprintf(line, sizeof line, format, arguments);
  const std::lock_guard lock(log_mutex);
  log_text += std::string(line) + '\n';
}

template <typename Config>
std::vector<const Config*> pointers_to(const std::vector<Config>& configs) {
  std::vector<const Config*> list(configs.size() + 1);
  for (std::size_t i = 0; i < configs.size(); ++i) list[i] = &configs[i];
  return list;
}

abi::Parameter scalar_of(const char* name, abi::Scalar value) {
  return {.name = name, .scalar = value};
}

}  // namespace

const abi::ProviderHeader& provider_of(const std::string& path) {
  return first_provider<abi::ProviderHeader>(path, abi::get_providers_symbol);
}

const abi::SystemFunctions& system_of(const std::string& path) {
  const auto& header =
      first_provider<abi::SystemProviderHeader>(path, abi::get_system_providers_symbol);
  return *reinterpret_cast<const abi::SystemFunctions*>(&header + 1);
}

void must(abi::Status status) {
  if (status != 0)
    throw std::runtime_error("QNN error " + std::to_string(status) + ": " + Client::logged());
}

abi::Tensor in_memory(abi::Tensor tensor, Handle memory) {
  tensor.memory = abi::Tensor::Memory::registered;
  tensor.registered = memory;
  return tensor;
}

abi::Parameter scalar(const char* name, std::uint32_t value) {
  return scalar_of(name, {.type = abi::DataType::uint32, .uint32 = value});
}

abi::Parameter scalar(const char* name, std::int32_t value) {
  return scalar_of(name, {.type = abi::DataType::int32, .int32 = value});
}

abi::Parameter scalar(const char* name, float value) {
  return scalar_of(name, {.type = abi::DataType::float32, .float32 = value});
}

abi::Parameter scalar(const char* name, bool value) {
  return scalar_of(name, {.type = abi::DataType::boolean, .uint8 = value});
}

void Ending::notify(void* self, abi::Outcome outcome) {
  // The test may end as soon as it has the value.
  std::promise<abi::Status> own = std::move(static_cast<Ending*>(self)->promise);
  own.set_value(outcome.status);
}

abi::Status Ending::wait() {
  if (future.wait_for(std::chrono::seconds(30)) == std::future_status::timeout)
    throw std::runtime_error("no notification came");
  return future.get();
}

Client::Client(const std::string& path)
    : qnn(*reinterpret_cast<const abi::Functions*>(&provider_of(path) + 1)) {
  must(qnn.log_create(keep_line, 1, &log));
  must(qnn.backend_create(log, nullptr, &backend));
  must(qnn.context_create(backend, nullptr, nullptr, &context));
  logged();
}

Client::~Client() {
  for (const Handle each : loaded_) qnn.context_free(each, nullptr);
  qnn.context_free(context, nullptr);
  for (const Handle each : signals_) qnn.signal_free(each);
  qnn.backend_free(backend);
  qnn.log_free(log);
}

std::string Client::logged() {
  const std::lock_guard lock(log_mutex);
  return std::exchange(log_text, {});
}

Handle Client::graph(const char* name) const {
  Handle made = nullptr;
  must(qnn.graph_create(context, name, nullptr, &made));
  return made;
}

abi::Tensor Client::describe(const TensorInfo& info, TensorRole role) {
  return tensors_.emplace_back(info, role).native();
}

abi::Tensor Client::create(Handle graph, abi::Tensor tensor) const {
  must(qnn.tensor_create_in_graph(graph, &tensor));
  return tensor;
}

abi::Status Client::add(Handle graph, const char* type, std::vector<abi::Tensor> inputs,
                        std::vector<abi::Tensor> outputs, std::vector<abi::Parameter> parameters,
                        const char* package) const {
  abi::Op op{.name = "under_test", .package = package, .type = type};
  op.parameter_count = parameters.size();
  op.parameters = parameters.data();
  op.input_count = inputs.size();
  op.inputs = inputs.data();
  op.output_count = outputs.size();
  op.outputs = outputs.data();
  return graph != nullptr ? qnn.graph_add_node(graph, op) : qnn.backend_validate_op(backend, op);
}

SmallGraph Client::scaling(const char* name, TensorRole weights) {
  SmallGraph made{graph(name)};
  made.x = create(made.handle, {.name = "x", .shape = {2}}, TensorRole::input);
  made.y = create(made.handle, {.name = "y", .shape = {2}}, TensorRole::output);
  made.w = create(made.handle, with_data(describe({.name = "w", .shape = {2}}, weights),
                                         buffers_.emplace_back(Floats{2, 3})));
  must(add(made.handle, "ElementWiseMultiply", {made.x, made.w}, {made.y}));
  must(qnn.graph_finalize(made.handle, nullptr, nullptr));
  return made;
}

Floats Client::run(const SmallGraph& graph, const Floats& x, Handle profile) const {
  Floats y(2);
  const abi::Tensor input = with_data(graph.x, x);
  abi::Tensor output = with_data(graph.y, y);
  must(qnn.graph_execute(graph.handle, &input, 1, &output, 1, profile, nullptr));
  return y;
}

abi::Status Client::execute(const SmallGraph& graph, Handle signal, Handle profile) const {
  const Floats x{1, 1};
  const Floats y(2);
  const abi::Tensor input = with_data(graph.x, x);
  abi::Tensor output = with_data(graph.y, y);
  return qnn.graph_execute(graph.handle, &input, 1, &output, 1, profile, signal);
}

abi::Status Client::start(const SmallGraph& graph, Ending& ending, Handle signal,
                          Handle profile) const {
  const abi::Tensor input = with_data(graph.x, ending.x);
  abi::Tensor output = with_data(graph.y, ending.y);
  return qnn.graph_execute_async(graph.handle, &input, 1, &output, 1, profile, signal,
                                 Ending::notify, &ending);
}

std::vector<std::byte> Client::binary() const {
  std::uint64_t size = 0;
  must(qnn.context_get_binary_size(context, &size));
  std::vector<std::byte> bytes(size);
  must(qnn.context_get_binary(context, bytes.data(), bytes.size(), &size));
  bytes.resize(size);
  return bytes;
}

abi::Status Client::load(const std::vector<std::byte>& binary, Handle& loaded,
                         const std::vector<abi::ContextConfig>& configs) {
  const abi::Status status =
      qnn.context_create_from_binary(backend, nullptr, pointers_to(configs).data(), binary.data(),
                                     binary.size(), &loaded, nullptr);
  if (status == 0) loaded_.push_back(loaded);
  return status;
}

SmallGraph Client::retrieve(Handle from, const char* name, SmallGraph like) const {
  must(qnn.graph_retrieve(from, name, &like.handle));
  return like;
}

Handle Client::signal(const std::vector<abi::SignalConfig>& configs) {
  must(qnn.signal_create(backend, pointers_to(configs).data(), &signals_.emplace_back()));
  return signals_.back();
}

abi::Status Client::register_memory(Handle with, abi::MemoryDescriptor::Kind kind,
                                    const abi::htp::Memory& memory, Handle& handle) const {
  std::uint32_t length = 2;
  abi::MemoryDescriptor descriptor{1, &length, nullptr, abi::DataType::float32, kind};
  descriptor.dmabuf.fd = memory.fd;
  if (kind == abi::MemoryDescriptor::Kind::custom) descriptor.custom = &memory;
  return qnn.memory_register(with, &descriptor, 1, &handle);
}

}  // namespace qtiqnn::test
