#include "tools/timing.h"

#include <algorithm>

#include "runtime/base/errors.h"

namespace qtiqnn {
namespace {

using Clock = std::chrono::steady_clock;
using Times = std::vector<Milliseconds>;

/// At least so many runs, and more until they have taken so long.
struct Effort {
  std::size_t runs = 0;
  Milliseconds time{};
};

constexpr Effort warm_up{.runs = 2, .time = Milliseconds(100)};
constexpr Effort default_effort{.runs = 10, .time = Milliseconds(2000)};

Milliseconds median_of(Times times) {
  std::ranges::sort(times);
  return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

struct Execution {
  const Graph& graph;
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
};

Result<Times> time_runs(const Execution& execution, Effort effort) {
  Times times;
  const Clock::time_point beginning = Clock::now();
  while (times.size() < effort.runs || Clock::now() - beginning < effort.time) {
    const Clock::time_point start = Clock::now();
    QTIQNN_TRY(execution.graph.execute(execution.inputs, execution.outputs));
    times.emplace_back(Clock::now() - start);
  }
  return times;
}

Result<std::vector<LayerTiming>> time_layers(const Execution& execution, std::size_t runs) {
  Profile profile;
  std::vector<Times> times;
  for (std::size_t run = 0; run < runs; ++run) {
    QTIQNN_TRY(execution.graph.execute(execution.inputs, execution.outputs, {.profile = &profile}));
    std::erase_if(profile.events,
                  [](const ProfileEvent& event) { return event.kind != EventKind::step; });
    times.resize(profile.events.size());
    for (std::size_t step = 0; step < times.size(); ++step) {
      times[step].emplace_back(profile.events[step].duration);
    }
  }
  std::vector<LayerTiming> layers;
  for (std::size_t index = 0; index < times.size(); ++index) {
    const ProfileEvent& step = profile.events[index];
    layers.push_back({step.name, step.kernel, step.multiply_adds, median_of(times[index])});
  }
  return layers;
}

}  // namespace

Result<Timing> time_graph(const Graph& graph, std::vector<Tensor> inputs, int runs, bool by_layer) {
  Execution execution{.graph = graph, .inputs = std::move(inputs)};
  execution.outputs = QTIQNN_TRY(graph.allocate_outputs());
  QTIQNN_TRY(time_runs(execution, warm_up));

  const Effort effort = runs > 0 ? Effort{.runs = static_cast<std::size_t>(runs)} : default_effort;
  const Times times = QTIQNN_TRY(time_runs(execution, effort));
  Timing timing{.runs = times.size(),
                .median = median_of(times),
                .minimum = std::ranges::min(times),
                .maximum = std::ranges::max(times)};
  if (by_layer) timing.layers = QTIQNN_TRY(time_layers(execution, timing.runs));
  return timing;
}

}  // namespace qtiqnn
