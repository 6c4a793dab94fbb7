// What a backend and a context are set to, and what they tell of it.

#include <sched.h>

#include "tests/runtime/core/small_models.h"

namespace qtiqnn::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

TEST(Log, GivesTheCallbackWhatIsAtOrAboveItsLevel) {
  std::vector<std::pair<LogLevel, std::string>> lines;
  Backend backend = must(Backend::open("cpu", {.log = [&](LogLevel level, std::string_view text) {
                                         lines.emplace_back(level, text);
                                       }}));
  Context context = must(backend.create_context());
  Graph graph = must(context.add_graph(small_model()));
  EXPECT_THAT(lines, IsEmpty());

  const std::string failure = message_of(graph.execute({}));
  EXPECT_THAT(lines, ElementsAre(Pair(LogLevel::error, failure)));

  must(backend.set_log_level(LogLevel::info));
  must(graph.finalize());
  run(graph);
  EXPECT_THAT(lines.back(), Pair(LogLevel::info, HasSubstr("finalized graph \"small\"")));
  must(backend.set_log_level(LogLevel::verbose));
  run(graph);
  EXPECT_THAT(lines.back(), Pair(LogLevel::verbose, HasSubstr("executed")));
  EXPECT_EQ(code_of(backend.set_log_level(LogLevel{9})), ErrorCode::invalid_argument);
}

TEST(Backend, DescribesItselfAndItsDevice) {
  const Backend backend = cpu();
  EXPECT_EQ(backend.version(), QTIQNN_VERSION);
  EXPECT_THAT(std::string(backend.build_id()), testing::MatchesRegex("[0-9a-f]{8,}"));
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof(allowed), &allowed);
  const std::vector<DeviceInfo> devices = backend.devices();
  ASSERT_EQ(devices.size(), 1U);
  EXPECT_EQ(devices[0].cores, CPU_COUNT(&allowed));
  EXPECT_THAT(devices[0].instruction_sets, testing::ElementsAreArray(supported_instruction_sets()));
  EXPECT_THAT(devices[0].name, testing::Not(IsEmpty()));
}

TEST(ContextOptions, NoneIsSilentlyIgnored) {
  const auto refusal = [](const ContextOptions& options) {
    return code_of(cpu().create_context(options));
  };
  EXPECT_EQ(refusal({.oem_key = "key"}), ErrorCode::unsupported);
  EXPECT_EQ(refusal({.custom = {{"vtcm_mb", "2"}}}), ErrorCode::unsupported);
  for (const ContextOptions& wrong : std::vector<ContextOptions>{
           {.device = 1},
           {.priority = Priority{7}},
           {.performance_profile = PerformanceProfile{99}},
           {.precision = Precision{2}},
           {.async_queue_depth = 0},
           {.async_workers = -1},
           {.defer_finalize = true},
           {.enabled_graphs = {"a"}},
           {.persistent_binary = true},
           {.validated_binary = true},
           {.compatibility = Compatibility::strict},
           {.custom = {{"threads", "two"}}},
           {.custom = {{"instruction-set", "mmx"}}},
       }) {
    EXPECT_EQ(refusal(wrong), ErrorCode::invalid_config);
  }
  const InstructionSet slowest = supported_instruction_sets().back();
  const ContextOptions chosen =
      new_context(
          {.custom = {{"threads", "3"}, {"instruction-set", std::string(to_string(slowest))}}})
          .options();
  EXPECT_EQ(chosen.threads, 3);
  EXPECT_EQ(chosen.instruction_set, slowest);
}

TEST(ContextOptions, OnlySomeChangeLater) {
  Context context = new_context({.threads = 4});
  ContextOptions options = context.options();
  options.priority = Priority::high;
  options.performance_profile = PerformanceProfile::power_saver;
  must(context.reconfigure(options));
  EXPECT_EQ(context.options(), options);
  EXPECT_EQ(context.performance().threads, 2);
  options.threads = 1;
  EXPECT_EQ(code_of(context.reconfigure(options)), ErrorCode::unsupported);
  EXPECT_EQ(code_of(context.set_priority(Priority{1})), ErrorCode::invalid_config);
}

TEST(PerformanceProfile, ChoosesThreadsAndSpinning) {
  Context context = new_context({.threads = 8});
  const auto settings = [&](PerformanceProfile profile) {
    must(context.set_performance(profile));
    return context.performance();
  };
  EXPECT_EQ(settings(PerformanceProfile::burst), (PerformanceSettings{8, 50ms}));
  EXPECT_EQ(settings(PerformanceProfile::low_balanced), (PerformanceSettings{6, 0ms}));
  EXPECT_EQ(settings(PerformanceProfile::extreme_power_saver), (PerformanceSettings{1, 0ms}));
  must(context.set_performance({3, 2ms}));
  EXPECT_EQ(code_of(context.set_performance({9, 0ms})), ErrorCode::invalid_config);
  EXPECT_EQ(code_of(context.set_performance({1, 2s})), ErrorCode::invalid_config);
  EXPECT_EQ(context.performance(), (PerformanceSettings{3, 2ms}));
}

TEST(Context, TakesAGraphsNameBeforeItsModel) {
  Context context = new_context();
  Graph graph = must(context.create_graph("later"));
  EXPECT_EQ(code_of(context.create_graph("later")), ErrorCode::already_exists);
  EXPECT_EQ(code_of(context.create_graph("")), ErrorCode::invalid_argument);
  EXPECT_EQ(code_of(context.finalize()), ErrorCode::not_finalized);
  must(graph.set_model(small_model()));
  EXPECT_EQ(code_of(graph.set_model(small_model())), ErrorCode::invalid_state);
  must(context.finalize());
  EXPECT_THAT(run(context, "later"), ElementsAre(17, -5));
}

}  // namespace
}  // namespace qtiqnn::test
