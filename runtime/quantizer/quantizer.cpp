#include "runtime/quantizer/quantizer.h"

#include <algorithm>

#include "runtime/base/errors.h"
#include "runtime/base/internals.h"
#include "runtime/quantizer/activation_plan.h"
#include "runtime/quantizer/equalization.h"
#include "runtime/quantizer/measurement.h"
#include "runtime/quantizer/quantized_graph.h"
#include "runtime/rewrite/simplify.h"

namespace qtiqnn::quantizer {
namespace {

Result<Probe> watch_everything(const Topology& topology, int threads) {
  const GraphForm& graph = topology.graph();
  std::vector<TensorId> watched;
  for (TensorId id = 0; id < graph.tensor_count(); ++id) {
    if (topology.is_variable(id)) watched.push_back(id);
  }
  for (const GraphOutput& output : graph.outputs()) watched.push_back(output.tensor);
  return Probe::create(graph, watched, threads);
}

Status measure(const Topology& topology, const ActivationPlan& plan,
               const QuantizedGraph& quantized, Probe& exact, const Samples& samples, int threads,
               Report& report) {
  const std::vector<GraphOutput>& outputs = topology.graph().outputs();
  std::vector<Comparison> comparisons;
  comparisons.reserve(outputs.size() + topology.nodes().size());
  for (const auto& [name, id] : outputs) comparisons.push_back({name, id, quantized.stored[id]});
  for (const Node* node : topology.nodes()) {
    const TensorId id = node->outputs[0];
    if (plan.encodings[id] && topology.is_variable(id) && !topology.only_moves(*node))
      comparisons.push_back({node->name, id, quantized.stored[id], plan.significant[id]});
  }
  std::vector<TensorId> watched(comparisons.size());
  std::ranges::transform(comparisons, watched.begin(), &Comparison::quantized);
  Probe probe = QTIQNN_TRY(Probe::create(quantized.graph, watched, threads));

  const std::vector<Accuracy> all = QTIQNN_TRY(compare(exact, probe, samples, comparisons));
  report.outputs.assign(all.begin(), all.begin() + std::ssize(outputs));
  report.layers.assign(all.begin() + std::ssize(outputs), all.end());
  for (std::size_t index = 0; TensorInfo & output : quantized.graph.output_infos())
    report.outputs[index++].tensor = std::move(output);
  std::ranges::stable_sort(report.layers, {}, &Accuracy::sqnr_db);
  constexpr double least_sqnr_db = 15;
  for (const Accuracy& output : report.outputs) {
    if (output.sqnr_db >= least_sqnr_db) continue;
    report.notes.push_back(
        fmt::format("Output \"{}\" is far from the float model's. Check its results, or try 16-bit "
                    "activations.",
                    output.tensor.name));
  }
  return {};
}

Result<QuantizedModel> calibrate_and_convert(const Model& model, const Samples& samples,
                                             const Options& options) {
  Report report;
  auto [graph, overrides] =
      QTIQNN_TRY(locate_overrides(model, options.overrides, options.reimport, report.notes));
  if (options.scheme.equalize) graph = QTIQNN_TRY(equalize(graph, overrides));
  if (options.scheme.per_channel)
    graph = QTIQNN_TRY(raise_quiet_channels(graph, overrides, samples, options.threads));

  const Topology topology(graph);
  Probe probe = QTIQNN_TRY(watch_everything(topology, options.threads));
  const std::vector<Range> ranges = QTIQNN_TRY(observe_ranges(graph, probe, samples));
  const auto fill = [&](auto& histograms) { return fill_histograms(probe, samples, histograms); };
  const ActivationPlan plan =
      QTIQNN_TRY(plan_activations(topology, ranges, fill, options, overrides, report.notes));
  std::optional<Rehearsal> rehearsal;
  if (options.scheme.correct_biases)
    rehearsal.emplace(
        QTIQNN_TRY(Rehearsal::create(topology, plan, probe, samples, options.threads)));
  QuantizedGraph quantized = QTIQNN_TRY(
      quantize_graph(topology, plan, rehearsal ? &*rehearsal : nullptr, options, overrides));
  QTIQNN_TRY(measure(topology, plan, quantized, probe, samples, options.threads, report));

  const GraphSource& original = *Internals::state(model);
  GraphSource source = QTIQNN_TRY(settle(
      {std::move(quantized.graph), original.output_layers, original.metadata, original.notes}));
  return QuantizedModel{
      Internals::make<Model>(std::make_shared<const GraphSource>(std::move(source))),
      std::move(report)};
}

}  // namespace

Status check_quantizable(const Model& model) {
  const GraphForm& graph = Internals::state(model)->form;
  if (!graph.updatables().empty())
    return fail(ErrorCode::unsupported, "it has updatable tensors, whose ranges cannot be known");
  const auto quantizes = [](const Node& node) {
    // With a scale of 1 and no zero point, it is how a Cast of bytes is simplified.
    const auto* dequantize = node.op.as<ops::Dequantize>();
    return dequantize != nullptr ? *dequantize != ops::Dequantize{}
                                 : is_any_of<ops::Quantize>(node);
  };
  if (std::ranges::any_of(graph.nodes(), quantizes))
    return fail(ErrorCode::invalid_argument, "it is already quantised; start from its float form");
  return {};
}

Result<QuantizedModel> quantize(const Model& model, const Samples& samples,
                                const Options& options) {
  QTIQNN_TRY(check_quantizable(model));
  if (samples.count == 0)
    return fail(ErrorCode::invalid_argument, "there are no samples to calibrate on");
  return catching_allocation_failure(
      [&] { return calibrate_and_convert(model, samples, options); });
}

}  // namespace qtiqnn::quantizer
