#include <thread>

#include "tests/provider/client.h"
#include "tests/support/gate.h"
#include "tests/support/shared_memory.h"

namespace qtiqnn::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using MemoryKind = abi::MemoryDescriptor::Kind;

/// y = -x, of which the first step waits at the gate.
SmallGraph gated_graph(Client& client, Gate& gate) {
  must(client.qnn.backend_register_op_package(client.backend, test_ops_path().c_str(), "test_ops",
                                              nullptr));
  SmallGraph graph{client.graph()};
  graph.x = client.create(graph.handle, {.name = "x", .shape = {2}}, TensorRole::input);
  graph.y = client.create(graph.handle, {.name = "y", .shape = {2}}, TensorRole::output);
  const abi::Tensor held =
      client.create(graph.handle, {.name = "held", .shape = {2}}, TensorRole::internal);
  const abi::Parameter hook{.name = "hook",
                            .scalar = {.type = abi::DataType::int64, .int64 = gate.address()}};
  must(client.add(graph.handle, "Hook", {graph.x}, {held}, {hook}, "test"));
  must(client.add(graph.handle, "ElementWiseNeg", {held}, {graph.y}));
  must(client.qnn.graph_finalize(graph.handle, nullptr, nullptr));
  return graph;
}

std::vector<abi::Event> events_of(const Client& client, const abi::EventId* ids,
                                  std::uint32_t count) {
  std::vector<abi::Event> events(count);
  for (std::uint32_t i = 0; i < count; ++i) must(client.qnn.profile_get_event(ids[i], &events[i]));
  return events;
}

TEST(Execution, TensorsAreKnownByTheirIdsInAnyOrder) {
  Client client;
  const Handle graph = client.graph();
  const abi::Tensor a = client.create(graph, {.name = "a", .shape = {1}}, TensorRole::input);
  const abi::Tensor b = client.create(graph, {.name = "b", .shape = {1}}, TensorRole::input);
  const abi::Tensor y = client.create(graph, {.name = "y", .shape = {1}}, TensorRole::output);
  must(client.add(graph, "ElementWiseSubtract", {a, b}, {y}));
  must(client.qnn.graph_finalize(graph, nullptr, nullptr));
  const Floats five{5};
  const Floats three{3};
  const Floats result(1);
  abi::Tensor inputs[] = {with_data(b, three), with_data(a, five)};
  inputs[0].name = inputs[1].name = nullptr;
  abi::Tensor output = with_data(y, result);
  const auto execute = [&](std::uint32_t count) {
    return client.qnn.graph_execute(graph, inputs, count, &output, 1, nullptr, nullptr);
  };
  EXPECT_EQ(execute(2), 0);
  EXPECT_THAT(result, ElementsAre(2));

  EXPECT_EQ(execute(1), 6000);
  EXPECT_THAT(Client::logged(), HasSubstr("input \"a\" was not given"));
  output.raw.size = 3;
  EXPECT_EQ(execute(2), 6004);
  inputs[0].id = a.id;
  EXPECT_EQ(execute(2), 6004);
  EXPECT_THAT(Client::logged(), HasSubstr("input \"a\" is given twice"));
}

TEST(Execution, AFixedPointConvolutionRunsOnAnIntegerKernel) {
  Client client;
  const Handle graph = client.graph();
  const abi::Tensor x = client.create(
      graph, {"x", DataType::uint8, {1, 1, 1, 2}, Quantization{{0.5F}, {10}}}, TensorRole::input);
  const abi::Tensor y =
      client.create(graph, {"y", DataType::uint8, {1, 1, 1, 2}, Quantization{{0.25F}, {100}}},
                    TensorRole::output);
  const std::vector<std::int8_t> weights{1, 2, 3, -4};
  const std::vector<std::int32_t> biases{2, 4};
  const std::vector<std::uint32_t> ones{1, 1};
  const std::vector<std::uint32_t> zeros(4);
  const auto constant = [&](const TensorInfo& info, const auto& values) {
    return client.create(graph, with_data(client.describe(info, TensorRole::constant), values));
  };
  must(client.add(
      graph, "Conv2d",
      {x,
       constant({"w", DataType::int8, {1, 1, 2, 2}, Quantization{{1, 0.5F}, {0, 0}, 3}}, weights),
       constant({"b", DataType::int32, {2}, Quantization{{0.5F, 0.25F}, {0, 0}}}, biases)},
      {y},
      {{abi::Parameter::Kind::tensor, "stride", {constant({"s", DataType::uint32, {2}}, ones)}},
       {abi::Parameter::Kind::tensor,
        "pad_amount",
        {constant({"p", DataType::uint32, {2, 2}}, zeros)}}}));
  must(client.qnn.graph_finalize(graph, nullptr, nullptr));
  // The reals are x = {1, 2}, w = {{1, 1}, {3, -2}} and b = {1, 1}, so y = {8, -2}.
  const std::vector<std::uint8_t> stored{12, 14};
  const std::vector<std::uint8_t> result(2);
  const abi::Tensor input = with_data(x, stored);
  abi::Tensor output = with_data(y, result);
  Handle profile = nullptr;
  must(client.qnn.profile_create(client.backend, 2, &profile));
  must(client.qnn.graph_execute(graph, &input, 1, &output, 1, profile, nullptr));
  EXPECT_THAT(result, ElementsAre(132, 92));

  const abi::EventId* ids = nullptr;
  std::uint32_t count = 0;
  must(client.qnn.profile_get_events(profile, &ids, &count));
  must(client.qnn.profile_get_sub_events(ids[0], &ids, &count));
  EXPECT_EQ(count, 1) << "through floats, it would take three steps";
  must(client.qnn.profile_free(profile));
}

TEST(Memory, EachFormOfBufferIsReadAndWrittenInPlace) {
  Client client;
  const SmallGraph graph = client.scaling();
  for (const MemoryKind kind : {MemoryKind::ion, MemoryKind::dmabuf, MemoryKind::custom}) {
    const SharedMemory from(128);
    const SharedMemory to(128);
    const std::size_t first = kind == MemoryKind::custom ? 16 : 0;
    Handle handles[2] = {};
    must(client.register_memory(client.context, kind,
                                {.size = 128, .fd = from.fd(), .offset = 4 * first}, handles[0]));
    must(client.register_memory(client.context, kind,
                                {.size = 128, .fd = to.fd(), .offset = 4 * first}, handles[1]));
    from.values()[first] = 5;
    from.values()[first + 1] = 7;
    const abi::Tensor input = in_memory(graph.x, handles[0]);
    abi::Tensor output = in_memory(graph.y, handles[1]);
    must(client.qnn.graph_execute(graph.handle, &input, 1, &output, 1, nullptr, nullptr));
    EXPECT_THAT((Floats{to.values()[first], to.values()[first + 1]}), ElementsAre(10, 21));
    must(client.qnn.memory_deregister(handles, 2));
    EXPECT_EQ(client.qnn.graph_execute(graph.handle, &input, 1, &output, 1, nullptr, nullptr),
              6004);
    EXPECT_EQ(client.qnn.memory_deregister(handles, 1), 8001);
  }
}

TEST(Memory, EachRefusalHasItsCode) {
  const Client client;
  const SharedMemory buffer(64);
  Handle handle = nullptr;
  const auto add = [&](MemoryKind kind, const abi::htp::Memory& memory) {
    return client.register_memory(client.context, kind, memory, handle);
  };
  EXPECT_EQ(add(MemoryKind::ion, {.fd = -1}), 8003);
  EXPECT_EQ(add(MemoryKind::custom, {.size = 64, .fd = buffer.fd(), .offset = 60}), 8004);
  EXPECT_EQ(add(MemoryKind{9}, {.fd = buffer.fd()}), 8005);
  EXPECT_EQ(add(MemoryKind::custom, {abi::htp::Memory::Kind::weights, 64, buffer.fd()}), 8000);
  EXPECT_EQ(add(MemoryKind::ion, {.fd = buffer.fd()}), 0);
  EXPECT_EQ(add(MemoryKind::dmabuf, {.fd = buffer.fd()}), 8002);
}

TEST(Signals, ATriggerAbortsOnlyTheCallThatUsesIt) {
  Gate gate;
  Ending ending;
  Client client;
  const SmallGraph graph = gated_graph(client, gate);
  const Handle signal = client.signal({{}});
  EXPECT_EQ(client.qnn.signal_trigger(signal), 9001);
  must(client.start(graph, ending, signal));
  gate.wait_for_arrivals(1);
  EXPECT_EQ(client.execute(graph, signal), 6030);
  EXPECT_EQ(client.qnn.signal_free(signal), 9000);
  EXPECT_EQ(client.qnn.signal_set_config(signal, nullptr), 9000);
  EXPECT_EQ(client.qnn.signal_trigger(signal), 0);
  gate.open();
  EXPECT_EQ(ending.wait(), 6031);
  EXPECT_EQ(client.execute(graph, signal), 0);
}

TEST(Signals, ATimeoutEndsASlowCall) {
  Gate gate;
  Ending ending;
  Client client;
  const SmallGraph graph = gated_graph(client, gate);
  const Handle signal = client.signal({{abi::SignalConfig::Option::timeout, 1000}});
  EXPECT_EQ(client.qnn.signal_trigger(signal), 9005);
  must(client.start(graph, ending, signal));
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  gate.open();
  EXPECT_EQ(ending.wait(), 6033);
}

TEST(Async, FreeingAContextWaitsForItsRequests) {
  Gate gate;
  Ending endings[3];
  Client client;
  const SmallGraph graph = gated_graph(client, gate);
  for (Ending& ending : endings) must(client.start(graph, ending));
  gate.open();
  must(client.qnn.context_free(client.context, nullptr));
  for (Ending& ending : endings) {
    ASSERT_EQ(ending.future.wait_for(std::chrono::seconds(0)), std::future_status::ready);
    EXPECT_EQ(ending.wait(), 0);
    EXPECT_THAT(ending.y, ElementsAre(-1, -1));
  }
}

TEST(Profiles, AnExecutionHasItsNodesAsSubEvents) {
  using Type = abi::Event::Type;
  Gate gate;
  Ending ending;
  Client client;
  const SmallGraph graph = gated_graph(client, gate);
  Handle profile = nullptr;
  EXPECT_EQ(client.qnn.profile_create(client.backend, 3, &profile), 1004);
  must(client.qnn.profile_create(client.backend, 2, &profile));
  must(client.start(graph, ending, nullptr, profile));
  gate.wait_for_arrivals(1);
  EXPECT_EQ(client.execute(graph, nullptr, profile), 6032);
  EXPECT_EQ(client.qnn.profile_free(profile), 12001);
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  gate.open();
  must(ending.wait());

  const abi::EventId* ids = nullptr;
  std::uint32_t count = 0;
  must(client.qnn.profile_get_events(profile, &ids, &count));
  const auto of_type = [](Type type) { return testing::Field(&abi::Event::type, type); };
  ASSERT_THAT(events_of(client, ids, count),
              ElementsAre(of_type(Type::queue_wait), of_type(Type::execute)));
  const abi::EventId whole = ids[1];
  must(client.qnn.profile_get_sub_events(whole, &ids, &count));
  const std::vector<abi::Event> nodes = events_of(client, ids, count);
  ASSERT_THAT(nodes, ElementsAre(of_type(Type::node), of_type(Type::node)));
  EXPECT_STREQ(nodes[0].name, "under_test");
  EXPECT_GE(nodes[0].value, 2000);
  must(client.qnn.profile_free(profile));
  EXPECT_EQ(client.qnn.profile_get_sub_events(whole, &ids, &count), 12000);
}

}  // namespace
}  // namespace qtiqnn::test
