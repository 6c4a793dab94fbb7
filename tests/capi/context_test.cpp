// Tables, backends, devices, contexts, their configs, binaries and memory.

#include <cstring>

#include "tests/capi/tables.h"
#include "tests/support/shared_memory.h"

namespace qtiqnn::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StrEq;

TEST(Tables, StartWithTheirSizeAndHaveEveryFunction) {
  for (qtiqnn_interface_id id = QTIQNN_LAST_ERROR_V1; id <= QTIQNN_RESULTS_V1; ++id) {
    const auto& start = table<qtiqnn_last_error_v1>(id);
    EXPECT_EQ(start.get_interface(id), &start);
    std::vector<std::uintptr_t> words(start.size / sizeof(std::uintptr_t));
    std::memcpy(words.data(), &start, start.size);
    EXPECT_THAT(words, testing::Each(testing::Ne(0U))) << id;
  }
  EXPECT_EQ(table<qtiqnn_context_v1>(QTIQNN_CONTEXT_V1).size, sizeof(qtiqnn_context_v1));
  EXPECT_EQ(qtiqnn_get_interface(0), nullptr);
  EXPECT_EQ(qtiqnn_get_interface(1000), nullptr);
}

TEST_F(CApi, TheBackendLogsAndDescribesItself) {
  std::string line;
  const qtiqnn_log_fn log = [](void* user, qtiqnn_log_level, const char* text) {
    *static_cast<std::string*>(user) = text;
  };
  qtiqnn_backend talking = get(backends.create, "auto", log, &line);
  EXPECT_THAT(get(backends.get_name, talking), StrEq("cpu"));
  EXPECT_THAT(get(backends.get_version, talking), StrEq(QTIQNN_VERSION));
  EXPECT_THAT(get(backends.get_build_id, talking), testing::MatchesRegex("[0-9a-f]+"));
  ok(backends.set_log_level(talking, QTIQNN_LOG_INFO));
  ok(contexts.free(get(contexts.create, talking, nullptr, nullptr), nullptr));
  EXPECT_THAT(line, HasSubstr("new context"));

  EXPECT_EQ(backends.set_log_level(talking, 0), 4004);
  ok(backends.free(talking));
  EXPECT_EQ(backends.free(talking), 4011);
  EXPECT_EQ(status_of(backends.create, "npu", nullptr, nullptr), 4000);
  EXPECT_THAT(message(), HasSubstr("npu"));
}

TEST_F(CApi, OpPackagesHaveTheirStatuses) {
  const std::string path = test_ops_path();
  EXPECT_EQ(backends.register_op_package(backend, "/no/such.so", "test_ops", nullptr), 4005);
  EXPECT_EQ(backends.register_op_package(backend, path.c_str(), "other_ops", nullptr), 4006);
  EXPECT_EQ(
      backends.register_op_package(backend, path.c_str(), "test_ops", std::string(64, 'a').c_str()),
      4007);
  EXPECT_EQ(backends.register_op_package(backend, path.c_str(), "future_ops", nullptr), 4008);
  ok(backends.register_op_package(backend, path.c_str(), "test_ops", nullptr));
  EXPECT_EQ(backends.register_op_package(backend, path.c_str(), "test_ops", nullptr), 4009);
}

TEST_F(CApi, ADeviceServesItsOwnBackend) {
  ASSERT_EQ(get(devices.get_count, backend), 1U);
  const qtiqnn_device_info info = get(devices.get_info, backend, 0U);
  EXPECT_GE(info.cores, info.fast_cores);
  EXPECT_EQ(status_of(devices.get_info, backend, 1U), 1004);
  EXPECT_EQ(status_of(devices.create, backend, 5), 14001);
  qtiqnn_device device = get(devices.create, backend, info.id);
  ok(contexts.free(get(contexts.create, backend, device, nullptr), nullptr));
  EXPECT_EQ(
      status_of(contexts.create, get(backends.create, "cpu", nullptr, nullptr), device, nullptr),
      5002);
  ok(devices.free(device));
  EXPECT_EQ(devices.free(device), 14000);
}

TEST_F(CApi, StaleNullAndForeignHandlesAreErrors) {
  qtiqnn_graph graph = product("g", times(1));
  int on_the_stack = 0;
  for (void* wrong : std::initializer_list<void*>{nullptr, graph, backend, &on_the_stack}) {
    EXPECT_EQ(contexts.finalize(static_cast<qtiqnn_context>(wrong), nullptr), 5002);
  }
  EXPECT_EQ(contexts.create(backend, nullptr, nullptr, nullptr), 5000);

  qtiqnn_profile profile = get(profiles.create, QTIQNN_PROFILE_BASIC);
  ok(contexts.free(context, profile));
  EXPECT_EQ(get(profiles.get_event, profile, 0U).kind, QTIQNN_EVENT_FREE);
  EXPECT_NE(get(contexts.create, backend, nullptr, nullptr), context);
  EXPECT_EQ(contexts.free(context, nullptr), 5002);
  EXPECT_EQ(status_of(contexts.retrieve_graph, context, "g"), 5001);
  EXPECT_EQ(execute(graph), 6001);
  EXPECT_THAT(message(), HasSubstr("freed"));
}

TEST_F(CApi, AConfigGivesBackWhatItWasGiven) {
  qtiqnn_context_config config = get(configs.create);
  qtiqnn_custom_config custom = get(customs.create, "threads", "2");
  qtiqnn_async_depth depth = get(depths.create);
  ok(depths.set_depth(depth, 3));
  ok(configs.set_custom_configs(config, &custom, 1));
  ok(configs.set_async_queue_depth(config, depth));
  ok(customs.free(custom));
  ok(depths.free(depth));
  ok(configs.set_priority(config, QTIQNN_PRIORITY_HIGH));
  ok(configs.set_oem_key(config, "key"));
  ok(configs.set_enable_graph(config, "a"));
  ok(configs.set_enable_graph(config, "b"));
  ok(configs.set_memory_limit_hint(config, 1ULL << 33));
  ok(configs.set_is_persistent_binary(config, 1));
  ok(configs.set_binary_compatibility_type(config, QTIQNN_COMPATIBILITY_STRICT));
  ok(configs.set_precision(config, QTIQNN_PRECISION_FAST));

  EXPECT_EQ(configs.set_priority(config, 7), 5000);
  EXPECT_EQ(configs.set_precision(config, 2), 5000);
  EXPECT_EQ(configs.set_binary_compatibility_type(config, 2), 5000);
  EXPECT_EQ(configs.set_is_persistent_binary(config, 2), 5000);
  EXPECT_EQ(configs.set_enable_graph(config, nullptr), 5000);
  EXPECT_EQ(depths.set_depth(get(depths.create), 0), 5000);
  EXPECT_EQ(status_of(configs.get_enabled_graph_at, config, 2U), 5000);

  const char* key = nullptr;
  EXPECT_EQ(get(configs.get_num_custom_configs, config), 1U);
  EXPECT_THAT(get(customs.get, get(configs.get_custom_config_at, config, 0U), &key), StrEq("2"));
  EXPECT_THAT(key, StrEq("threads"));
  EXPECT_EQ(get(depths.get_depth, get(configs.get_async_queue_depth, config)), 3U);
  EXPECT_EQ(get(configs.get_priority, config), QTIQNN_PRIORITY_HIGH);
  EXPECT_EQ(get(configs.get_precision, config), QTIQNN_PRECISION_FAST);
  EXPECT_THAT(get(configs.get_oem_key, config), StrEq("key"));
  EXPECT_EQ(get(configs.get_num_enabled_graphs, config), 2U);
  EXPECT_THAT(get(configs.get_enabled_graph_at, config, 1U), StrEq("b"));
  EXPECT_EQ(get(configs.get_memory_limit_hint, config), 1ULL << 33);
  EXPECT_EQ(get(configs.get_is_persistent_binary, config), 1);
  EXPECT_EQ(get(configs.get_binary_compatibility_type, config), QTIQNN_COMPATIBILITY_STRICT);
  ok(configs.free(config));
  EXPECT_EQ(status_of(configs.get_priority, config), 5002);
}

TEST_F(CApi, AnOptionThatCannotBeHonouredIsRefused) {
  qtiqnn_context_config keyed = get(configs.create);
  ok(configs.set_oem_key(keyed, "key"));
  EXPECT_EQ(status_of(contexts.create, backend, nullptr, keyed), 1000);
  EXPECT_EQ(contexts.set_config(context, keyed), 1000);
  qtiqnn_context_config for_binaries = get(configs.create);
  ok(configs.set_enable_graph(for_binaries, "g"));
  EXPECT_EQ(status_of(contexts.create, backend, nullptr, for_binaries), 5010);

  qtiqnn_context_config urgent = get(configs.create);
  ok(configs.set_priority(urgent, QTIQNN_PRIORITY_HIGH));
  ok(contexts.set_config(context, urgent));
  ok(contexts.set_performance_profile(context, QTIQNN_PERFORMANCE_BURST));
  EXPECT_EQ(contexts.set_performance_profile(context, 99), 5010);
  EXPECT_EQ(contexts.set_custom_performance(context, 0, 0), 5010);
}

TEST_F(CApi, ABinaryIsSavedDescribedValidatedAndLoaded) {
  product("twice", times(2));
  product("thrice", times(3));
  Bytes bytes = binary();

  const auto& metadata = table<qtiqnn_metadata_v1>(QTIQNN_METADATA_V1);
  qtiqnn_metadata facts = get(metadata.create, bytes.data(), bytes.size());
  EXPECT_EQ(get(metadata.get_graph_count, facts), 2U);
  EXPECT_THAT(get(metadata.get_graph, facts, 1U).name, StrEq("thrice"));
  EXPECT_THAT(get(metadata.get_output, facts, 1U, 0U).name, StrEq("y"));
  EXPECT_EQ(get(metadata.get_input, facts, 0U, 0U).shape[1], 2);

  ok(contexts.validate_binary(backend, nullptr, nullptr, buffer_of(bytes)));
  qtiqnn_context_config config = get(configs.create);
  ok(configs.set_enable_graph(config, "thrice"));
  ok(configs.set_defer_finalize(config, 1));
  qtiqnn_context loaded = get(contexts.create_from_binary, backend, nullptr, config, nullptr,
                              nullptr, buffer_of(bytes));
  EXPECT_EQ(status_of(contexts.retrieve_graph, loaded, "twice"), 6002);
  qtiqnn_graph graph = get(contexts.retrieve_graph, loaded, "thrice");
  EXPECT_EQ(execute(graph), 6023);
  ok(contexts.finalize(loaded, nullptr));
  EXPECT_THAT(run(graph), ElementsAre(3, 6));
  EXPECT_EQ(status_of(contexts.get_binary_size, loaded), 1005);
  EXPECT_EQ(status_of(contexts.create_graph, loaded, "more", nullptr), 1005);
}

TEST_F(CApi, SavingHasItsStatuses) {
  Bytes small(10);
  EXPECT_EQ(status_of(contexts.get_binary_size, context), 5006);
  product("g", times(1));
  EXPECT_EQ(status_of(contexts.get_binary, context, buffer_of(small)), 5007);
  EXPECT_EQ(status_of(contexts.get_binary, context, get(buffers.create)), 5000);
  get(contexts.create_graph, context, "unfinished", nullptr);
  EXPECT_EQ(status_of(contexts.get_binary_size, context), 5003);
}

TEST_F(CApi, LoadingHasItsStatuses) {
  product("g", times(1));
  const Bytes whole = binary();
  const auto load = [&](Bytes bytes, qtiqnn_context_config config = nullptr,
                        qtiqnn_signal signal = nullptr) {
    return status_of(contexts.create_from_binary, backend, nullptr, config, signal, nullptr,
                     buffer_of(bytes));
  };
  EXPECT_EQ(load({whole.begin(), whole.end() - 1}), 5005);
  Bytes newer = whole;
  newer[8] = 2;
  EXPECT_EQ(load(newer), 5004);
  EXPECT_EQ(contexts.validate_binary(backend, nullptr, nullptr, buffer_of(newer)), 5004);
  EXPECT_EQ(contexts.validate_binary(backend, nullptr, nullptr, nullptr), 5000);

  qtiqnn_context_config other_kernels = get(configs.create);
  qtiqnn_custom_config portable = get(customs.create, "instruction-set", "portable");
  ok(configs.set_custom_configs(other_kernels, &portable, 1));
  ok(load(whole, other_kernels));
  ok(configs.set_binary_compatibility_type(other_kernels, QTIQNN_COMPATIBILITY_STRICT));
  EXPECT_EQ(load(whole, other_kernels), 5011);

  qtiqnn_signal signal = get(signals.create, 0U);
  ok(signals.trigger(signal));
  EXPECT_EQ(load(whole, nullptr, signal), 5012);
  EXPECT_EQ(load(whole, nullptr, get(signals.create, 1U)), 5013);
}

TEST_F(CApi, ABinaryThatOnlyAnotherBuildCanRunIsNotConfiguredForThisOne) {
  const auto& models = table<qtiqnn_model_v1>(QTIQNN_MODEL_V1);
  EXPECT_EQ(status_of(models.load_file, backend, QTIQNN_STORED_FILES "/packed-only.qctx", nullptr),
            5008);
}

TEST_F(CApi, ABinaryLoadsFromABufferOrFromRegisteredMemory) {
  product("g", times(2));
  Bytes bytes = binary();
  const auto& binaries = table<qtiqnn_binary_v1>(QTIQNN_BINARY_V1);
  qtiqnn_binary handle = get(binaries.create);
  const auto result = [&] {
    qtiqnn_context loaded = get(contexts.create_from_binary_handle, backend, nullptr, nullptr,
                                nullptr, nullptr, handle);
    return run(get(contexts.retrieve_graph, loaded, "g"));
  };
  EXPECT_EQ(get(binaries.get_type, handle), QTIQNN_BINARY_TYPE_UNDEFINED);
  ok(binaries.set_buffer(handle, buffer_of(bytes)));
  EXPECT_EQ(get(buffers.get_size, get(binaries.get_buffer, handle)), bytes.size());
  EXPECT_THAT(result(), ElementsAre(2, 4));

  const SharedMemory memory(bytes.size());
  std::ranges::copy(std::exchange(bytes, {}), memory.values<char>().begin());
  const std::int64_t size = std::ssize(memory.values<char>());
  const qtiqnn_tensor_info info{.type = QTIQNN_UINT8, .shape = &size, .rank = 1};
  qtiqnn_memory_descriptor descriptor =
      get(memories.create_descriptor, QTIQNN_MEMORY_DMA_BUF, memory.fd(), 0U, 0U, &info);
  ok(binaries.set_memory(handle, get(contexts.register_mem, context, &descriptor, 1U)));
  EXPECT_EQ(get(binaries.get_type, handle), QTIQNN_BINARY_TYPE_MEM_HANDLE);
  EXPECT_THAT(result(), ElementsAre(2, 4));
}

TEST_F(CApi, MemoryIsRegisteredWhollyOrNotAtAllAndUsedInPlace) {
  qtiqnn_graph graph = product("g", times(3));
  const SharedMemory memory(16);
  const qtiqnn_tensor_info info = get(tensors.get_info, x);
  const auto describe = [&](int fd, std::uint64_t offset,
                            qtiqnn_memory_type type = QTIQNN_MEMORY_DMA_BUF) {
    return get(memories.create_descriptor, type, fd, 0U, offset, &info);
  };
  std::array<qtiqnn_memory, 2> handles{};
  const auto register_after_a_good_one = [&](qtiqnn_memory_descriptor second) {
    const std::array descriptors{describe(memory.fd(), 0), second};
    return contexts.register_mem(context, descriptors.data(), 2, handles.data());
  };
  EXPECT_EQ(register_after_a_good_one(describe(memory.fd(), 0)), 5015);
  EXPECT_EQ(register_after_a_good_one(describe(memory.fd(), 8, QTIQNN_MEMORY_CUSTOM)), 5016);
  EXPECT_EQ(register_after_a_good_one(describe(-1, 0)), 5017);
  EXPECT_EQ(register_after_a_good_one(describe(memory.fd(), 12)), 5018);
  EXPECT_EQ(register_after_a_good_one(nullptr), 5000);
  EXPECT_THAT(handles, ElementsAre(nullptr, nullptr));

  ok(register_after_a_good_one(describe(memory.fd(), 8)));
  ok(tensors.set_memory(x, handles[0]));
  ok(tensors.set_memory(y, handles[1]));
  memory.values()[1] = 5;
  ok(execute(graph));
  EXPECT_EQ(memory.values()[3], 15);

  ok(memories.deregister(handles[0]));
  EXPECT_EQ(memories.deregister(handles[0]), 8001);
  EXPECT_EQ(execute(graph), 6001);
  EXPECT_EQ(status_of(memories.create_descriptor, QTIQNN_MEMORY_DMA_BUF, 0, 0U, 0U, nullptr), 8000);
}

TEST_F(CApi, ContextTensorsAreSharedUpdatedAndCarriedBySections) {
  qtiqnn_tensor w = times(2);
  ok(contexts.create_context_tensor(context, w));
  EXPECT_NE(get(tensors.get_id, w), 0U);
  qtiqnn_graph first = product("first", w);
  qtiqnn_graph second = product("second", w);
  Bytes bytes = binary();
  qtiqnn_context device = get(contexts.create_from_binary, backend, nullptr, nullptr, nullptr,
                              nullptr, buffer_of(bytes));

  values_of(w)[0] = 7;
  ok(contexts.update_context_tensors(context, &w, 1));
  constexpr qtiqnn_section_type weights = QTIQNN_SECTION_UPDATABLE_WEIGHTS;
  EXPECT_EQ(status_of(contexts.get_binary_section_size, context, nullptr, weights), 5003);
  ok(graphs.finalize(first, nullptr, nullptr));
  EXPECT_THAT(run(first), ElementsAre(7, 4));
  EXPECT_THAT(run(second), ElementsAre(2, 4));
  ok(contexts.finalize(context, nullptr));

  Bytes section(get(contexts.get_binary_section_size, context, nullptr, weights));
  EXPECT_EQ(get(contexts.get_binary_section, context, nullptr, weights, buffer_of(section), nullptr,
                nullptr),
            section.size());
  EXPECT_EQ(
      contexts.apply_binary_section(device, first, weights, buffer_of(section), nullptr, nullptr),
      5002);
  ok(contexts.apply_binary_section(device, nullptr, weights, buffer_of(section), nullptr, nullptr));
  EXPECT_THAT(run(get(contexts.retrieve_graph, device, "second")), ElementsAre(7, 4));
}

TEST_F(CApi, TensorsHaveTheirStatuses) {
  EXPECT_EQ(contexts.create_context_tensor(context, tensor("n", QTIQNN_TENSOR_NATIVE)), 7004);
  EXPECT_EQ(contexts.create_context_tensor(context, tensor("s", QTIQNN_TENSOR_STATIC)), 7004);
  EXPECT_EQ(
      contexts.create_context_tensor(context, tensor("i", QTIQNN_TENSOR_APP_WRITE, {}, {1}, true)),
      7005);
  qtiqnn_tensor fixed = tensor("fixed", QTIQNN_TENSOR_STATIC, {1, 2});
  ok(contexts.create_context_tensor(context, fixed));
  EXPECT_EQ(contexts.create_context_tensor(context, fixed), 7003);
  EXPECT_EQ(contexts.update_context_tensors(context, &fixed, 1), 7007);
  EXPECT_EQ(contexts.update_context_tensors(context, nullptr, 1), 5000);
  float one = 1;
  EXPECT_EQ(tensors.set_data(fixed, &one, sizeof(one)), 7004);
  const std::int64_t vast = 1LL << 37;
  const qtiqnn_tensor_info info{.name = "vast", .shape = &vast, .rank = 1};
  EXPECT_EQ(status_of(tensors.create, &info), 1002);
  ok(tensors.free(fixed));
  EXPECT_EQ(tensors.allocate(fixed), 7001);
}

}  // namespace
}  // namespace qtiqnn::test
