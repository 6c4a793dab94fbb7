#include "runtime/cpu/cpu_engine.h"

#include <algorithm>
#include <charconv>
#include <mutex>

#include "runtime/base/build_id.h"
#include "runtime/base/errors.h"
#include "runtime/base/instruction_sets.h"
#include "runtime/cpu/device.h"
#include "runtime/cpu/execution.h"
#include "runtime/cpu/fast_cores.h"
#include "runtime/cpu/kernels/gemm.h"
#include "runtime/cpu/plan/planner.h"
#include "runtime/cpu/thread_pool.h"

namespace qtiqnn::cpu {
namespace {

constexpr int most_threads = 256;

MemoryUse memory_use_of(const Plan& plan) {
  return {.weight_bytes = static_cast<std::size_t>(plan.weight_bytes),
          .scratch_bytes = plan.execution_bytes()};
}

class CpuExecutable final : public Executable {
 public:
  CpuExecutable(Plan plan, SharedBytes weights, std::shared_ptr<ThreadPool> pool)
      : plan_(std::move(plan)), weights_(std::move(weights)), pool_(std::move(pool)) {}

  Status execute(const Invocation& invocation) override {
    std::unique_ptr<Execution> execution = take_execution();
    Status status = execution->run(*pool_, invocation);
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(execution));
    return status;
  }

  MemoryUse memory_use() const override { return memory_use_of(plan_); }
  const SharedBytes& weights() const { return weights_; }

 private:
  std::unique_ptr<Execution> take_execution() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return std::make_unique<Execution>(plan_, weights_.bytes.data());
    std::unique_ptr<Execution> execution = std::move(idle_.back());
    idle_.pop_back();
    return execution;
  }

  const Plan plan_;
  const SharedBytes weights_;
  const std::shared_ptr<ThreadPool> pool_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Execution>> idle_;  // guarded by mutex_
};

Result<SharedBytes> weights_for(const PlanDraft& draft, const WeightMemory& given,
                                const Watch& watch) {
  const auto size = static_cast<std::size_t>(draft.plan.weight_bytes);
  if (given.packed && given.packed->bytes.size() != size) {
    return fail(ErrorCode::invalid_binary, "its packed weights have {} bytes, but it needs {}",
                given.packed->bytes.size(), size);
  }
  if (given.packed && !given.destination) return *given.packed;
  SharedBytes memory =
      QTIQNN_TRY(given.destination ? *given.destination : SharedBytes::allocate(size));
  if (given.packed) {
    std::ranges::copy(given.packed->bytes, memory.bytes.begin());
    return memory;
  }
  if (given.destination) std::ranges::fill(memory.bytes, std::byte{});
  for (const WeightFill& fill : draft.fills) {
    QTIQNN_TRY(watch.check());
    fill.write(memory.bytes.data() + fill.offset);
  }
  return memory;
}

Result<std::string> packing_for(InstructionSet set, Precision precision) {
  const GemmShape shape = QTIQNN_TRY(gemm_shape(set));
  // The compiler decides how many lanes the portable kernels have.
  const bool in_halves =
      Target{.instruction_set = set, .precision = precision}.halves() != HalfForm::none;
  return fmt::format("{}/{}/{}{}/{}", to_string(without_dot_product(set)), shape.lanes,
                     to_string(precision), in_halves ? "16" : "", build_id());
}

class CpuEngine final : public Engine, public Packer {
 public:
  CpuEngine(ContextOptions options, int cores, Index cache_bytes, std::shared_ptr<ThreadPool> pool)
      : options_(std::move(options)),
        cores_(cores),
        cache_bytes_(cache_bytes),
        pool_(std::move(pool)) {}

  const ContextOptions& options() const override { return options_; }
  int cores() const override { return cores_; }

  Result<MemoryUse> measure(const GraphForm& graph) const override {
    return memory_use_of(QTIQNN_TRY(make_plan(graph, target())).plan);
  }

  Result<std::unique_ptr<Executable>> finalize(const GraphForm& graph, const WeightMemory& given,
                                               const Watch& watch) const override {
    PlanDraft draft = QTIQNN_TRY(make_plan(graph, target()));
    SharedBytes weights = QTIQNN_TRY(weights_for(draft, given, watch));
    return std::unique_ptr<Executable>(
        std::make_unique<CpuExecutable>(std::move(draft.plan), std::move(weights), pool_));
  }

  Result<std::string> packing(InstructionSet set) const override {
    return packing_for(set, options_.precision);
  }

  Result<SharedBytes> pack(const GraphForm& graph, InstructionSet set,
                           const Watch& watch) const override {
    Target other = target();
    QTIQNN_TRY(gemm_shape(set));
    other.foreign_set = set;
    return weights_for(QTIQNN_TRY(make_plan(graph, other)), {}, watch);
  }

  SharedBytes packed_weights(const Executable& executable) const override {
    return static_cast<const CpuExecutable&>(executable).weights();
  }

  const Packer* packer() const override { return this; }

 private:
  Target target() const {
    return {*options_.instruction_set, options_.threads, {}, cache_bytes_, options_.precision};
  }

  ContextOptions options_;
  int cores_;
  Index cache_bytes_;
  std::shared_ptr<ThreadPool> pool_;
};

Status take_custom_option(const std::string& key, const std::string& value,
                          ContextOptions& options) {
  if (key == "instruction-set") {
    const Result<InstructionSet> set = parse_instruction_set(value);
    if (!set) return Error{ErrorCode::invalid_config, set.error().message};
    options.instruction_set = *set;
    return {};
  }
  if (key != "threads") {
    return fail(ErrorCode::unsupported,
                "the cpu backend has no option \"{}\", only threads and instruction-set", key);
  }
  const char* end = value.data() + value.size();
  const std::from_chars_result read = std::from_chars(value.data(), end, options.threads);
  if (read.ec == std::errc() && read.ptr == end) return {};
  return fail(ErrorCode::invalid_config, "threads must be a number, not \"{}\"", value);
}

/// With all but the threads chosen.
Result<ContextOptions> checked(const ContextOptions& options) {
  ContextOptions chosen = options;
  for (const auto& [key, value] : options.custom)
    QTIQNN_TRY(take_custom_option(key, value, chosen));
  if (!chosen.oem_key.empty())
    return fail(ErrorCode::unsupported, "the cpu backend takes no OEM key");
  if (chosen.device != 0) {
    return fail(ErrorCode::invalid_config, "the cpu backend has only device 0, not {}",
                chosen.device);
  }
  if (chosen.threads < 0 || chosen.threads > most_threads) {
    return fail(ErrorCode::invalid_config, "threads must be from 0 to {}, not {}", most_threads,
                chosen.threads);
  }
  if (!chosen.instruction_set) chosen.instruction_set = QTIQNN_TRY(default_instruction_set());
  if (std::ranges::count(supported_instruction_sets(), *chosen.instruction_set) == 0) {
    return fail(ErrorCode::unsupported, "this machine cannot run the {} kernels",
                to_string(*chosen.instruction_set));
  }
  return chosen;
}

class CpuDriver final : public Driver {
 public:
  explicit CpuDriver(Index cache_bytes) : cache_bytes_(cache_bytes) {}

  const DriverFacts& facts() const override { return facts_; }
  std::vector<DeviceInfo> devices() const override { return {describe_device()}; }

  Result<std::string> packing(const ContextOptions& options) const override {
    return packing_for(*QTIQNN_TRY(checked(options)).instruction_set, options.precision);
  }

  Result<std::unique_ptr<const Engine>> create_engine(const ContextOptions& options,
                                                      const Engine* /*sharer*/) const override {
    ContextOptions chosen = QTIQNN_TRY(checked(options));
    FastCores cores = find_fast_cores();
    if (chosen.threads == 0) chosen.threads = std::min(cores.count, most_threads);
    if (chosen.threads > cores.count) cores.cpus.clear();
    std::shared_ptr<ThreadPool> pool =
        QTIQNN_TRY(ThreadPool::create(chosen.threads - 1, cores.cpus));
    return std::unique_ptr<const Engine>(
        std::make_unique<CpuEngine>(std::move(chosen), cores.count, cache_bytes_, std::move(pool)));
  }

 private:
  Index cache_bytes_;
  const DriverFacts facts_{
      .name = "cpu", .version = QTIQNN_VERSION, .build_id = build_id(), .is_embedded = true};
};

}  // namespace

std::unique_ptr<const Driver> open_driver(std::int64_t cache_bytes) {
  return std::make_unique<CpuDriver>(cache_bytes);
}

}  // namespace qtiqnn::cpu
