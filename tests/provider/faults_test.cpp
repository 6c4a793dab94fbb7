// Other tests trust the fault layer to do what faults.h says.

#include "tests/provider/faults.h"

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/provider/client.h"
#include "tests/support/shared_memory.h"

namespace qtiqnn::test {
namespace {

using testing::HasSubstr;

class Faults : public testing::Test {
 protected:
  void TearDown() override {
    qnn_faults_reset();
    EXPECT_EQ(qnn_faults_live(nullptr), 0);
  }

  static void add(const char* rules) { ASSERT_TRUE(qnn_faults_add(rules)); }
};

TEST_F(Faults, AWrongRuleSpoilsThoseThatComeWithIt) {
  for (const char* rules :
       {"htp; explode", "htp; fail graph_execute", "htp; hang ms=x", "htp; refuse all"})
    EXPECT_FALSE(qnn_faults_add(rules)) << rules;
  EXPECT_EQ(provider_of(QTIQNN_FAULTY).backend, abi::BackendId::cpu);
}

TEST_F(Faults, ACallFailsAfterSoManyAndSoManyTimes) {
  add("fail graph_execute after=1 times=2 code=1003 log=the link is down");
  Client client(QTIQNN_FAULTY);
  const SmallGraph graph = client.scaling();
  for (const int expected : {0, 1003, 1003, 0}) EXPECT_EQ(client.execute(graph), expected);
  EXPECT_EQ(Client::logged(), "the link is down\nthe link is down\n");
  EXPECT_EQ(qnn_faults_count("graph_execute"), 4);
  EXPECT_THAT(qnn_faults_record(),
              HasSubstr("graph_execute registered=0 raw=2 signal=0 -> 1003\n"));
}

TEST_F(Faults, ARestartLeavesOldObjectsStaleAndNewOnesWorking) {
  add("restart after=1 times=1");
  Ending ending;
  Client client(QTIQNN_FAULTY);
  const SmallGraph graph = client.scaling();
  const std::vector<std::byte> binary = client.binary();
  EXPECT_EQ(client.execute(graph), 0);
  must(client.start(graph, ending));
  EXPECT_EQ(ending.wait(), 1007);
  EXPECT_EQ(client.execute(graph), 1007);
  Handle loaded = nullptr;
  must(client.load(binary, loaded));
  const SmallGraph again = client.retrieve(loaded, "scaling", graph);
  EXPECT_EQ(client.execute(again), 0);
  qnn_faults_restart(true);
  EXPECT_EQ(client.execute(again), 1011);
  EXPECT_EQ(client.load(binary, loaded), 1011);
}

TEST_F(Faults, AHangEndsWithItsSignalUnlessItIsDeaf) {
  add("hang times=2; hang after=2 deaf");
  Ending endings[3];
  Client client(QTIQNN_FAULTY);
  const SmallGraph graph = client.scaling();
  EXPECT_EQ(client.execute(graph, client.signal({{abi::SignalConfig::Option::timeout, 1000}})),
            6033);
  const Handle signal = client.signal();
  must(client.start(graph, endings[0], signal));
  ASSERT_TRUE(qnn_faults_wait_for_hangs(1, 30'000));
  must(client.qnn.signal_trigger(signal));
  EXPECT_EQ(endings[0].wait(), 6031);

  must(client.start(graph, endings[1], signal));
  must(client.start(graph, endings[2]));
  EXPECT_TRUE(qnn_faults_wait_for_hangs(2, 30'000));
  auto trigger = std::async(std::launch::async, [&] { return client.qnn.signal_trigger(signal); });
  EXPECT_EQ(endings[1].future.wait_for(std::chrono::milliseconds(10)), std::future_status::timeout);
  EXPECT_EQ(trigger.wait_for(std::chrono::milliseconds(10)), std::future_status::timeout);
  qnn_faults_release();
  trigger.wait();
  EXPECT_EQ(endings[1].wait(), 0);
  EXPECT_EQ(endings[2].wait(), 0);
}

TEST_F(Faults, WhatIsRefusedIsStillClaimed) {
  add("refuse async signals; refuse custom code=8003");
  Ending ending;
  Client client(QTIQNN_FAULTY);
  EXPECT_EQ(client.qnn.has_capability(abi::Capability::custom_memory), 0);
  EXPECT_EQ(client.start(client.scaling(), ending), 1000);
  Handle handle = nullptr;
  EXPECT_EQ(client.qnn.signal_create(client.backend, nullptr, &handle), 1000);
  const SharedMemory buffer(64);
  using Kind = abi::MemoryDescriptor::Kind;
  EXPECT_EQ(client.register_memory(client.context, Kind::custom, {.fd = buffer.fd()}, handle),
            8003);
  EXPECT_EQ(client.register_memory(client.context, Kind::ion, {.fd = buffer.fd()}, handle), 0);

  const auto announce = reinterpret_cast<void (*)(void*, int, int)>(
      dlsym(dlopen(QTIQNN_FAKE_RPC, RTLD_NOW), "remote_register_buf"));
  announce(buffer.values().data(), 64, buffer.fd());
  announce(buffer.values().data(), 64, -1);
  struct stat status{};
  fstat(buffer.fd(), &status);
  const std::string inode = " inode=" + std::to_string(status.st_ino);
  EXPECT_THAT(qnn_faults_record(),
              HasSubstr("memory_register kind=ion" + inode +
                        " offset=0 live=1 -> 0\nremote_register_buf" + inode + " size=64\n"));
  EXPECT_EQ(qnn_faults_count("remote_unregister_buf"), 1);
}

TEST_F(Faults, AsHtpItHasAChipAndTakesVotes) {
  add("htp arch=73 vtcm=8");
  EXPECT_EQ(provider_of(QTIQNN_FAULTY).backend, abi::BackendId::htp);
  const Client client(QTIQNN_FAULTY);
  const abi::PlatformInfo* platform = nullptr;
  must(client.qnn.device_get_platform(nullptr, &platform));
  const auto chip = *static_cast<const abi::htp::DeviceInfo*>(platform->devices->custom);
  EXPECT_EQ(std::tuple(chip.architecture, chip.soc_model, chip.vtcm_mb), std::tuple(73, 93, 8));
  must(client.qnn.device_free_platform(nullptr, platform));

  const void* infrastructure = nullptr;
  must(client.qnn.device_get_infrastructure(&infrastructure));
  const auto& power = *static_cast<const abi::htp::Infrastructure*>(infrastructure);
  std::uint32_t vote = 0;
  must(power.create_vote(0, 0, &vote));
  const abi::htp::PowerConfig config{.option = abi::htp::PowerConfig::Option::rpc_polling,
                                     .microseconds = 9999};
  const abi::htp::PowerConfig* configs[] = {&config, nullptr};
  must(power.set_power(vote, configs));
  must(power.destroy_vote(vote));
  EXPECT_THAT(qnn_faults_record(),
              HasSubstr("set_power rpc_polling=9999 -> 0\ndestroy_vote live=0"));
}

TEST_F(Faults, ItReadsADeviceConfigInTheLayoutOfItsBuild) {
  const Client client(QTIQNN_FAULTY);
  alignas(8) const std::uint32_t words[] = {0, 35, 93, 0};
  const abi::DeviceConfig config{.custom = words};
  const abi::DeviceConfig* configs[] = {&config, nullptr};
  for (const char* rule : {"build id=v2.38.0.250901", "build id=v2.47.0.260601"}) {
    add(rule);
    Handle device = nullptr;
    must(client.qnn.device_create(nullptr, configs, &device));
    must(client.qnn.device_free(device));
  }
  EXPECT_THAT(qnn_faults_record(), testing::ContainsRegex("soc_model=35 .*soc_model=93 "));
}

TEST_F(Faults, ANewerBinaryIsDescribedButNotLoaded) {
  add("build id=v2.47.0.260601; binaries id=v2.51.0.261001 version=1");
  Client client(QTIQNN_FAULTY);
  client.scaling();
  const std::vector<std::byte> binary = client.binary();
  const abi::SystemFunctions& system = system_of(QTIQNN_FAULTY);
  Handle handle = nullptr;
  must(system.context_create(&handle));
  const abi::BinaryInfo* info = nullptr;
  must(system.context_get_metadata(handle, binary.data(), binary.size(), &info));
  EXPECT_EQ(info->version, 1);
  EXPECT_STREQ(info->build_id, "v2.51.0.261001");
  EXPECT_STREQ(info->v2.contents.graphs->name, "scaling");
  must(system.context_free(handle));
  EXPECT_EQ(client.load(binary, handle), 5000);
}

TEST_F(Faults, AnOldTableEndsAtAPageThatCannotBeRead) {
  add("api version=2.20.0");
  const Client client(QTIQNN_FAULTY);
  EXPECT_NE(client.qnn.signal_free, nullptr);
  // The kernel reports a fault where we would crash.
  const SharedMemory sink(64);
  EXPECT_EQ(write(sink.fd(), &client.qnn.signal_free, sizeof(void*)), sizeof(void*));
  EXPECT_EQ(write(sink.fd(), &client.qnn.error_get_message, sizeof(void*)), -1);
}

}  // namespace
}  // namespace qtiqnn::test
