#pragma once

#include <qtiqnn/graph.h>
#include <qtiqnn/result.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace qtiqnn {

using Milliseconds = std::chrono::duration<double, std::milli>;

struct LayerTiming {
  std::string name;
  std::string kernel;
  std::int64_t multiply_adds = 0;
  Milliseconds median{};
};

struct Timing {
  std::size_t runs = 0;
  Milliseconds median{};
  Milliseconds minimum{};
  Milliseconds maximum{};
  /// In the order of execution.
  std::vector<LayerTiming> layers;
};

/// Times a warmed-up graph. With `runs` 0 it goes on for
/// about two seconds. Layers are timed in as many further runs, as profiling slows the whole.
Result<Timing> time_graph(const Graph& graph, std::vector<Tensor> inputs, int runs, bool by_layer);

}  // namespace qtiqnn
