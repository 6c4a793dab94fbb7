#include "tests/soak/usage.h"

#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <span>

#include "tests/support/process_usage.h"

namespace qtiqnn::test {
namespace {

std::int64_t heap_kib() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<std::int64_t>((heap.uordblks + heap.hblkhd) / 1024);
}

std::int64_t resident_kib() {
  return static_cast<std::int64_t>(resident_bytes() / 1024);
}

std::int64_t mapping_count() {
  std::ifstream maps("/proc/self/maps");
  return std::count(std::istreambuf_iterator<char>(maps), {}, '\n');
}

std::int64_t descriptor_count() {
  return open_descriptors();
}

std::int64_t thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

struct Resource {
  const char* name;
  std::int64_t (*measure)();
  /// For pools and caches that are still finding their size. It does not depend on a run's length.
  std::int64_t allowance;
};

constexpr std::array<Resource, 5> resources{{{"heap KiB", heap_kib, 128},
                                             {"resident KiB", resident_kib, 4096},
                                             {"mappings", mapping_count, 32},
                                             {"descriptors", descriptor_count, 8},
                                             {"threads", thread_count, 1}}};

}  // namespace

void UsageRecord::sample() {
  auto& sample = samples_.emplace_back();
  std::ranges::transform(resources, sample.begin(), [](auto& each) { return each.measure(); });
}

std::vector<std::string> UsageRecord::judge() const {
  const std::size_t quarter = samples_.size() / 4;
  if (quarter < 2) return {"there are too few samples to judge"};
  std::vector<std::string> faults;
  fmt::print("{:14}{:>10}{:>10}{:>10}\n", "", "early", "late", "allowed");
  for (std::size_t index = 0; index < resources.size(); ++index) {
    const auto level = [&](std::size_t first) {
      const auto of_resource = [&](const auto& sample) { return sample[index]; };
      return std::ranges::min(std::span(samples_).subspan(first, quarter), {}, of_resource)[index];
    };
    const std::int64_t early = level(quarter);
    const std::int64_t late = level(samples_.size() - quarter);
    const Resource& resource = resources[index];
    fmt::print("{:14}{:10}{:10}{:+10}\n", resource.name, early, late, resource.allowance);
    if (late > early + resource.allowance)
      faults.push_back(fmt::format("{} grew from {} to {}", resource.name, early, late));
  }
  return faults;
}

}  // namespace qtiqnn::test
