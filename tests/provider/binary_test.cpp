#include <algorithm>
#include <filesystem>

#include "tests/provider/client.h"
#include "tests/support/shared_memory.h"

namespace qtiqnn::test {
namespace {

using testing::ElementsAre;
using ContextOption = abi::ContextConfig::Option;

const abi::SystemFunctions& our_system() {
  return system_of(std::filesystem::path(QTIQNN_PROVIDER).replace_filename("libQnnSystem.so"));
}

TEST(Binaries, TheSystemLibraryTellsAllThatRunningOneNeeds) {
  Client client;
  client.scaling("first");
  client.scaling("second", TensorRole::updatable_constant);
  std::vector<std::byte> binary = client.binary();
  EXPECT_EQ(std::string_view(reinterpret_cast<const char*>(binary.data()), 8), "QTIQNNCB");

  Handle system = nullptr;
  must(our_system().context_create(&system));
  const abi::BinaryInfo* info = nullptr;
  std::uint64_t size = 0;
  must(our_system().context_get_binary_info(system, binary.data(), binary.size(), &info, &size));
  const char* build_id = nullptr;
  must(client.qnn.backend_get_build_id(&build_id));
  EXPECT_STREQ(info->build_id, build_id);
  ASSERT_EQ(info->v3.contents.graph_count, 2);
  const abi::GraphInfo& second = info->v3.contents.graphs[1];
  ASSERT_EQ(second.updatable_count, 1);
  EXPECT_EQ(*qnn::info_of(*second.updatables), (TensorInfo{.name = "w", .shape = {2}}));
  EXPECT_EQ(second.updatables->role, TensorRole::updatable_constant);

  Handle loaded = nullptr;
  must(client.load(binary, loaded));
  std::ranges::fill(binary, std::byte{});
  const SmallGraph graph =
      client.retrieve(loaded, second.name, {nullptr, *second.inputs, *second.outputs});
  EXPECT_THAT(client.run(graph, {5, 7}), ElementsAre(10, 21));
  EXPECT_EQ(client.qnn.context_get_binary_size(loaded, &size), 1005);
  EXPECT_EQ(client.qnn.graph_create(loaded, "third", nullptr, &loaded), 1005);
  must(our_system().context_free(system));
}

TEST(Binaries, OneThatIsCutShortOrAnothersIsRefused) {
  Client client;
  client.scaling();
  const std::vector<std::byte> binary = client.binary();
  EXPECT_EQ(client.qnn.context_validate_binary(client.backend, nullptr, nullptr, binary.data(),
                                               binary.size()),
            0);
  Handle system = nullptr;
  must(our_system().context_create(&system));
  const auto expect_refusal = [&](const std::vector<std::byte>& bad) {
    Handle loaded = nullptr;
    const abi::BinaryInfo* info = nullptr;
    EXPECT_EQ(client.load(bad, loaded), 5005) << bad.size();
    EXPECT_EQ(our_system().context_get_metadata(system, bad.data(), bad.size(), &info), 30010);
  };
  for (std::size_t size = 1; size < binary.size(); size += 7)
    expect_refusal({binary.begin(), binary.begin() + size});
  Client::logged();
  expect_refusal(std::vector<std::byte>(1000));
  EXPECT_THAT(Client::logged(), testing::HasSubstr("another backend made it"));
  must(our_system().context_free(system));
}

TEST(Binaries, SavingNeedsFinalizedGraphsAndRoom) {
  Client client;
  client.scaling();
  std::vector<std::byte> buffer = client.binary();
  std::uint64_t size = 0;
  EXPECT_EQ(client.qnn.context_get_binary(client.context, buffer.data(), buffer.size() - 1, &size),
            5000);
  client.graph();
  EXPECT_EQ(client.qnn.context_get_binary_size(client.context, &size), 5003);
}

TEST(Binaries, ConfigsChooseGraphsOrAreRefused) {
  Client client;
  client.scaling("first");
  const SmallGraph second = client.scaling("second");
  const char* names[] = {"second", nullptr};
  Handle loaded = nullptr;
  EXPECT_EQ(
      client.load(client.binary(), loaded, {{.option = ContextOption::priority, .priority = 7}}),
      5010);
  must(client.load(client.binary(), loaded,
                   {{.option = ContextOption::enabled_graphs, .enabled_graphs = names}}));
  EXPECT_THAT(client.run(client.retrieve(loaded, "second", second), {1, 1}), ElementsAre(2, 3));
  Handle graph = nullptr;
  EXPECT_EQ(client.qnn.graph_retrieve(loaded, "first", &graph), 6002);

  abi::ContextConfig config{.option = ContextOption::priority, .priority = 200};
  const abi::ContextConfig* configs[] = {&config, nullptr};
  EXPECT_EQ(client.qnn.context_set_config(loaded, configs), 0);
  config = {.option = ContextOption::persistent_binary, .flag = 1};
  EXPECT_EQ(client.qnn.context_set_config(loaded, configs), 1000);
}

TEST(Binaries, AContextJoinsASpillFillGroupOnlyWhileItsFirstExists) {
  Client client;
  const SmallGraph graph = client.scaling();
  abi::htp::ContextConfig group{.option = abi::htp::ContextConfig::Option::spill_fill_group,
                                .group = {nullptr, 4096}};
  const abi::ContextConfig config{.custom = &group};
  Handle first = nullptr;
  must(client.load(client.binary(), first, {config}));
  group.group.first = first;
  Handle second = nullptr;
  must(client.load(client.binary(), second, {config}));
  must(client.qnn.context_free(first, nullptr));
  EXPECT_THAT(client.run(client.retrieve(second, "scaling", graph), {1, 1}), ElementsAre(2, 3));
  EXPECT_EQ(client.load(client.binary(), second, {config}), 5010);
}

TEST(Binaries, DeferredGraphsTakeTheCallersWeightsAndSpillFillBuffers) {
  using Property = abi::htp::ContextProperty;
  using Kind = abi::htp::Memory::Kind;
  Client client;
  const SmallGraph graph = client.scaling();
  Handle loaded = nullptr;
  must(client.load(client.binary(), loaded, {{.option = ContextOption::defer_graphs, .flag = 1}}));
  Property weight_bytes{Property::Option::weight_bytes};
  Property scratch_bytes{Property::Option::spill_fill_bytes};
  abi::ContextProperty asked[] = {{0, &weight_bytes}, {0, &scratch_bytes}};
  abi::ContextProperty* properties[] = {&asked[0], &asked[1], nullptr};
  must(client.qnn.context_get_property(loaded, properties));

  const SharedMemory weights(weight_bytes.value);
  const SharedMemory scratch(scratch_bytes.value + 64);
  Handle handles[2] = {};
  constexpr auto custom = abi::MemoryDescriptor::Kind::custom;
  must(client.register_memory(loaded, custom, {Kind::weights, weights.size(), weights.fd()},
                              handles[0]));
  must(client.register_memory(loaded, custom, {Kind::spill_fill, scratch.size(), scratch.fd()},
                              handles[1]));
  must(client.qnn.context_finalize(loaded, nullptr));
  const SmallGraph deferred = client.retrieve(loaded, "scaling", graph);
  EXPECT_THAT(client.run(deferred, {1, 1}), ElementsAre(2, 3));
  // The graph reads its weights from that very memory.
  std::ranges::replace(weights.values(), 3.0F, 4.0F);
  EXPECT_THAT(client.run(deferred, {1, 1}), ElementsAre(2, 4));
}

TEST(Binaries, RetrievingADeferredGraphFinalizesIt) {
  Client client;
  const SmallGraph graph = client.scaling();
  Handle loaded = nullptr;
  must(client.load(client.binary(), loaded, {{.option = ContextOption::defer_graphs, .flag = 1}}));
  EXPECT_THAT(client.run(client.retrieve(loaded, "scaling", graph), {1, 1}), ElementsAre(2, 3));
}

TEST(Sections, OneCarriesAnUpdateToAContextFromABinary) {
  Client client;
  const SmallGraph graph = client.scaling("scaling", TensorRole::updatable_constant);
  Handle loaded = nullptr;
  must(client.load(client.binary(), loaded));
  const SmallGraph copy = client.retrieve(loaded, "scaling", graph);

  const Floats values{10, 20};
  const abi::Tensor changed = with_data(graph.w, values);
  const abi::Tensor* update = &graph.x;
  EXPECT_EQ(client.qnn.tensor_update_in_graph(graph.handle, &update, 1), 7007);
  update = &changed;
  must(client.qnn.tensor_update_in_graph(graph.handle, &update, 1));
  must(client.qnn.graph_finalize(graph.handle, nullptr, nullptr));
  std::uint64_t size = 0;
  must(client.qnn.context_get_section_size(client.context, graph.handle, 1, &size));
  std::vector<std::byte> section(size);
  abi::SectionBuffer buffer{.data = section.data(), .size = size};
  must(client.qnn.context_get_section(client.context, graph.handle, 1, &buffer, &size, nullptr,
                                      nullptr));

  buffer.size = size / 2;
  EXPECT_EQ(client.qnn.context_apply_section(loaded, copy.handle, 1, &buffer, nullptr, nullptr),
            5005);
  EXPECT_THAT(client.run(copy, {1, 1}), ElementsAre(2, 3));
  buffer.size = size;
  must(client.qnn.context_apply_section(loaded, copy.handle, 1, &buffer, nullptr, nullptr));
  EXPECT_THAT(client.run(copy, {1, 1}), ElementsAre(10, 20));
}

}  // namespace
}  // namespace qtiqnn::test
