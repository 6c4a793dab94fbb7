#include "tools/bench.h"

#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>

#include "runtime/base/errors.h"
#include "tools/printing.h"
#include "tools/sample_inputs.h"
#include "tools/timing.h"

namespace qtiqnn {
namespace {

struct Report {
  std::string model;
  std::string backend;
  bool is_emulated = false;
  Precision precision = Precision::full;
  /// These two are the cpu backend's.
  std::string_view instruction_set;
  int threads = 0;
  Milliseconds load{};
  Timing timing;
};

double gmac_per_second(const LayerTiming& layer) {
  const double seconds = std::chrono::duration<double>(layer.median).count();
  return seconds > 0 ? static_cast<double>(layer.multiply_adds) / seconds / 1e9 : 0;
}

Json to_json(const Report& report) {
  Json json{{"model", report.model},
            {"backend", report.backend},
            {"precision", to_string(report.precision)},
            {"runs", report.timing.runs},
            {"load_ms", report.load.count()},
            {"median_ms", report.timing.median.count()},
            {"min_ms", report.timing.minimum.count()},
            {"max_ms", report.timing.maximum.count()}};
  if (report.is_emulated) json["emulated"] = true;
  if (report.threads > 0)
    json.update({{"instruction_set", report.instruction_set}, {"threads", report.threads}});
  for (const LayerTiming& layer : report.timing.layers) {
    json["layers"].push_back({{"name", layer.name},
                              {"kernel", layer.kernel},
                              {"multiply_adds", layer.multiply_adds},
                              {"median_ms", layer.median.count()},
                              {"gmac_per_s", gmac_per_second(layer)}});
  }
  return json;
}

void print_layers(std::vector<LayerTiming> layers) {
  std::ranges::stable_sort(layers, std::greater{}, &LayerTiming::median);
  Milliseconds total{};
  std::size_t kernel_width = 0;
  for (const LayerTiming& layer : layers) {
    total += layer.median;
    kernel_width = std::max(kernel_width, layer.kernel.size());
  }
  constexpr const char* row = "{:>9}  {:>6}  {:>7}  {:<{}}  {}\n";
  fmt::print("\n");
  fmt::print(row, "median ms", "share", "GMAC/s", "kernel", kernel_width, "layer");
  for (const LayerTiming& layer : layers) {
    fmt::print(row, fmt::format("{:.3f}", layer.median.count()),
               fmt::format("{:.1f}%", total.count() > 0 ? 100 * (layer.median / total) : 0),
               layer.multiply_adds > 0 ? fmt::format("{:.1f}", gmac_per_second(layer)) : "",
               layer.kernel, kernel_width, printable(layer.name));
  }
}

void print_text(const Report& report) {
  const Timing& timing = report.timing;
  print_field("Model", report.model);
  std::string backend = report.backend;
  if (report.is_emulated) backend += ", emulated: these times say nothing of a board";
  if (report.threads > 0) {
    backend += fmt::format(", {}, {} thread{}", report.instruction_set, report.threads,
                           report.threads == 1 ? "" : "s");
  }
  if (report.precision == Precision::fast) backend += ", fast precision";
  print_field("Backend", backend);
  print_field("Load", fmt::format("{:.1f} ms", report.load.count()));
  print_field("Inference",
              fmt::format("{:.3f} ms median of {}, from {:.3f} to {:.3f}", timing.median.count(),
                          timing.runs, timing.minimum.count(), timing.maximum.count()));
  if (!timing.layers.empty()) print_layers(timing.layers);
}

}  // namespace

Status bench(const BenchArguments& arguments) {
  const auto start = std::chrono::steady_clock::now();
  Report report;
  std::optional<Graph> graph;
  QTIQNN_TRY(arguments.model.assign([&](const Assignment& assignment) -> Status {
    const LoadedModel ready = QTIQNN_TRY(make_ready(assignment, arguments.model));
    const ContextOptions options = ready.context.options();
    const Backend& backend = assignment.backend;
    report = {.model = assignment.source.path(),
              .backend = std::string(backend.name()),
              .is_emulated = backend.is_emulated(),
              .precision = options.precision,
              .load = std::chrono::steady_clock::now() - start};
    if (backend.is_embedded() && !assignment.source.is_native()) {
      report.instruction_set = to_string(*options.instruction_set);
      report.threads = options.threads;
    }
    graph = ready.graph;
    return {};
  }));
  std::vector<Tensor> inputs = QTIQNN_TRY(sample_inputs(*graph, arguments.input_list));
  report.timing = QTIQNN_TRY(
      about(report.model, time_graph(*graph, std::move(inputs), arguments.runs, arguments.layers)));
  if (arguments.json) {
    print_json(to_json(report));
  } else {
    print_text(report);
  }
  return {};
}

}  // namespace qtiqnn
