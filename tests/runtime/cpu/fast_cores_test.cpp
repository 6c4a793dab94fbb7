#include "runtime/cpu/fast_cores.h"

#include <fmt/format.h>
#include <sched.h>

#include <array>
#include <atomic>

#include "runtime/cpu/thread_pool.h"
#include "tests/support/results.h"
#include "tests/support/temporary_folder.h"

namespace qtiqnn::test {
namespace {

void describe_cpus(const TemporaryFolder& sysfs, std::string_view file,
                   const std::vector<std::string>& values) {
  for (std::size_t cpu = 0; cpu < values.size(); ++cpu) {
    sysfs.write(fmt::format("devices/system/cpu/cpu{}/{}", cpu, file), values[cpu] + "\n");
  }
}

TEST(FastCores, LittleCoresAreLeftOutUnlessThereAreNoOthers) {
  const TemporaryFolder sysfs;
  describe_cpus(sysfs, "cpu_capacity", {"381", "381", "381", "381", "889", "889", "889", "1024"});
  EXPECT_EQ(cpu::find_fast_cores({0, 1, 2, 3, 4, 5, 6, 7}, sysfs.path()).count, 4);
  EXPECT_EQ(cpu::find_fast_cores({0, 1, 2}, sysfs.path()).count, 3);
  EXPECT_THAT(cpu::find_fast_cores({2, 3, 4, 7}, sysfs.path()).cpus,
              testing::UnorderedElementsAre(4, 7));
  EXPECT_THAT(cpu::find_fast_cores({0, 1, 2}, sysfs.path()).cpus, testing::IsEmpty());
}

int count_allowed_cpus() {
  cpu_set_t allowed;
  EXPECT_EQ(sched_getaffinity(0, sizeof allowed, &allowed), 0);
  return CPU_COUNT(&allowed);
}

TEST(FastCores, HelpersKeepToThemAndTheCallerOnlyVisits) {
  struct Probe final : cpu::ThreadPool::Job {
    void work(int lane) override {
      if (lane == 0) callers_cpu = sched_getcpu();
      if (lane > 0) helpers_cpus = count_allowed_cpus();
      cpu::spin_until([this] { return helpers_cpus > 0; });
    }
    int callers_cpu = -1;
    std::atomic<int> helpers_cpus = 0;
  };
  cpu_set_t allowed;
  ASSERT_EQ(sched_getaffinity(0, sizeof allowed, &allowed), 0);
  for (int fast = 0; fast < CPU_SETSIZE; ++fast) {
    if (!CPU_ISSET(fast, &allowed)) continue;
    Probe probe;
    must(cpu::ThreadPool::create(1, std::array{fast}))->run(probe, 2);
    EXPECT_EQ(probe.helpers_cpus, 1);
    EXPECT_EQ(probe.callers_cpu, fast);
    EXPECT_EQ(count_allowed_cpus(), CPU_COUNT(&allowed));
  }
}

TEST(FastCores, HardwareThreadsOfOneCoreCountOnce) {
  const TemporaryFolder sysfs;
  describe_cpus(sysfs, "topology/thread_siblings_list", {"0,2", "1,3", "0,2", "1,3"});
  EXPECT_EQ(cpu::find_fast_cores({0, 1, 2, 3}, sysfs.path()).count, 2);
}

TEST(FastCores, AContainersQuotaIsTheLimit) {
  const TemporaryFolder sysfs;
  sysfs.write("fs/cgroup/cpu.max", "max 100000\n");
  EXPECT_EQ(cpu::find_fast_cores({0, 1, 2, 3}, sysfs.path()).count, 4);
  sysfs.write("fs/cgroup/cpu.max", "150000 100000\n");
  EXPECT_EQ(cpu::find_fast_cores({0, 1, 2, 3}, sysfs.path()).count, 2);
}

}  // namespace
}  // namespace qtiqnn::test
