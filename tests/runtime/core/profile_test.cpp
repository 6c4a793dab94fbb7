// Profiles of calls, and recordings of a context.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tests/runtime/core/small_models.h"

namespace qtiqnn::test {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<EventKind> kinds_of(const std::vector<ProfileEvent>& events) {
  std::vector<EventKind> kinds(events.size());
  std::ranges::transform(events, kinds.begin(), &ProfileEvent::kind);
  return kinds;
}

TEST(Profile, HoldsTheLastCallsEventsAtItsLevel) {
  Graph graph = must(new_context().add_graph(small_model()));
  const TensorMap inputs{{"x", tensor_of({1, 2}, {1, 2})}};
  Profile profile{ProfilingLevel::basic};
  must(graph.finalize({.profile = &profile}));
  EXPECT_THAT(kinds_of(profile.events), ElementsAre(EventKind::finalize));
  must(graph.execute(inputs, {.profile = &profile}));
  EXPECT_THAT(kinds_of(profile.events), ElementsAre(EventKind::execute));

  profile.level = ProfilingLevel::detailed;
  must(graph.execute(inputs, {.profile = &profile}));
  ASSERT_THAT(kinds_of(profile.events),
              ElementsAre(EventKind::execute, EventKind::step, EventKind::step));
  const ProfileEvent& whole = profile.events[0];
  const ProfileEvent& product = profile.events[1];
  EXPECT_EQ(product.name, "product");
  EXPECT_THAT(product.kernel, HasSubstr("matmul"));
  EXPECT_EQ(product.multiply_adds, 4);
  EXPECT_GE(product.start, whole.start);
  EXPECT_LE(product.start + product.duration, whole.start + whole.duration);
}

TEST(Profile, BecomesAChromeTraceInWhichNamesStayText) {
  const std::chrono::steady_clock::time_point start{1s};
  const std::vector<ProfileEvent> events{
      {EventKind::execute, "say \"hi\"\n\xff", start, 1500ns, 7},
      {EventKind::step, "layer", start + 1us, 250ns, 7, "matmul", 4}};
  const auto trace = nlohmann::json::parse(chrome_trace(events))["traceEvents"];
  ASSERT_EQ(trace.size(), 2U);
  EXPECT_THAT(trace[0]["name"].get<std::string>(), HasSubstr("say \"hi\"\n"));
  EXPECT_EQ(trace[0]["ph"], "X");
  EXPECT_EQ(trace[0]["tid"], 7);
  EXPECT_DOUBLE_EQ(trace[0]["dur"].get<double>(), 1.5);
  EXPECT_DOUBLE_EQ(trace[1]["ts"].get<double>() - trace[0]["ts"].get<double>(), 1);
}

TEST(Recording, KeepsEveryExecutionFromStartToStop) {
  Context context = context_of({small_model()});
  run(context);
  context.start_recording(ProfilingLevel::basic);
  run(context);
  run(context);
  EXPECT_THAT(kinds_of(context.stop_recording()),
              ElementsAre(EventKind::execute, EventKind::execute));
  run(context);
  context.start_recording(ProfilingLevel::detailed);
  run(context);
  EXPECT_THAT(kinds_of(context.stop_recording()), Contains(EventKind::step).Times(2));
}

}  // namespace
}  // namespace qtiqnn::test
