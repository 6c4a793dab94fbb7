#include "runtime/quantizer/measurement.h"

#include <qtiqnn/backend.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "runtime/base/errors.h"
#include "runtime/base/internals.h"
#include "runtime/graph/graph_copy.h"
#include "runtime/rewrite/simplify.h"

namespace qtiqnn::quantizer {
namespace {

// A comparison costs several times a calibration's run, and its ratios settle early.
constexpr std::size_t most_compared_samples = 16;

Status check_finite(std::span<const Tensor> inputs, std::size_t sample) {
  for (const Tensor& input : inputs) {
    if (input.info().type != DataType::float32 || Range::of(input.values<float>()).is_bounded())
      continue;
    return fail(ErrorCode::invalid_argument,
                "calibration sample {} has NaN or infinity in input \"{}\"", sample + 1,
                input.info().name);
  }
  return {};
}

/// Sums of squares.
class ErrorMeter {
 public:
  Status add(const Tensor& exact, const Tensor& quantized, Range significant) {
    const TensorInfo& info = quantized.info();
    const Tensor wanted = QTIQNN_TRY(convert(exact, DataType::float32));
    const Tensor given = QTIQNN_TRY(convert(quantized, DataType::float32));
    std::optional<Encoding> encoding;
    if (info.quantization) {
      encoding = {static_cast<int>(8 * size_of(info.type)), info.quantization->scales[0],
                  info.quantization->zero_points[0]};
    }
    const std::span<const float> values = given.values<float>();
    for (std::size_t index = 0; const float unclamped : wanted.values<float>()) {
      const float value = significant.clamp(unclamped);
      const double error = values[index++] - value;
      const double own_error = encoding ? encoding->round(value) - value : 0;
      signal_ += double{value} * value;
      noise_ += error * error;
      own_noise_ += own_error * own_error;
      largest_error_ = std::max(largest_error_, std::abs(error));
    }
    return {};
  }

  Accuracy accuracy(TensorInfo tensor) const {
    return {std::move(tensor), decibels(noise_), decibels(own_noise_), largest_error_};
  }

 private:
  double decibels(double noise) const {
    return noise == 0 ? INFINITY : 10 * std::log10(signal_ / noise);
  }

  double signal_ = 0;
  double noise_ = 0;
  double own_noise_ = 0;
  double largest_error_ = 0;
};

}  // namespace

Result<Probe> Probe::create(const GraphForm& graph, const std::vector<TensorId>& watched,
                            int threads) {
  std::vector<GraphOutput> outputs;
  for (const TensorId id : std::set(watched.begin(), watched.end()))
    outputs.push_back({fmt::format("watched {}", id), id});
  GraphForm exposed = QTIQNN_TRY(copy_graph(graph, {.outputs = outputs}));
  GraphSource source = QTIQNN_TRY(settle({.form = std::move(exposed)}));

  const Backend backend = QTIQNN_TRY(Backend::open("cpu"));
  Context context = QTIQNN_TRY(backend.create_context({.threads = threads}));
  Probe probe(QTIQNN_TRY(context.add_graph(
      Internals::make<Model>(std::make_shared<const GraphSource>(std::move(source))))));
  QTIQNN_TRY(context.finalize());
  probe.outputs_ = QTIQNN_TRY(probe.graph_.allocate_outputs());
  for (std::size_t i = 0; i < outputs.size(); ++i)
    probe.tensors_[outputs[i].tensor] = probe.outputs_[i];
  return probe;
}

Status Probe::run(std::span<const Tensor> inputs) {
  std::vector<Tensor> converted;
  for (const TensorInfo& info : graph_.inputs()) {
    Tensor input = inputs[converted.size()];
    if (input.info().type != info.type)
      input = QTIQNN_TRY(convert(input, info.type, info.quantization));
    converted.push_back(std::move(input));
  }
  return graph_.execute(converted, outputs_);
}

Samples some_of(const Samples& samples, std::size_t most) {
  const std::size_t count = std::min(samples.count, most);
  return {count, [&samples, count](std::size_t index) {
            return samples.load(index * samples.count / count);
          }};
}

void ChannelMeans::add(const Tensor& tensor) {
  const std::span<const float> values = tensor.values<float>();
  sums_.resize(tensor.info().shape.back());
  for (std::size_t row = 0; row < values.size(); row += sums_.size(), ++count_) {
    for (std::size_t i = 0; i < sums_.size(); ++i) sums_[i] += values[row + i];
  }
}

std::vector<float> ChannelMeans::shifts_to(const ChannelMeans& target) const {
  std::vector<float> shifts(sums_.size());
  for (std::size_t i = 0; i < shifts.size(); ++i) {
    const auto shift = static_cast<float>(target.sums_[i] / target.count_ - sums_[i] / count_);
    if (std::isfinite(shift)) shifts[i] = shift;
  }
  return shifts;
}

Result<std::vector<Range>> observe_ranges(const GraphForm& graph, Probe& probe,
                                          const Samples& samples) {
  std::vector<Range> ranges(graph.tensor_count());
  for (std::size_t sample = 0; sample < samples.count; ++sample) {
    const std::vector<Tensor> inputs = QTIQNN_TRY(samples.load(sample));
    QTIQNN_TRY(check_finite(inputs, sample));
    QTIQNN_TRY(probe.run(inputs));
    for (const auto& [id, tensor] : probe.tensors()) {
      if (tensor.info().type == DataType::float32)
        ranges[id].include(Range::of(tensor.values<float>()));
    }
  }
  return ranges;
}

Result<std::map<TensorId, std::vector<Range>>> observe_channel_ranges(Probe& probe,
                                                                      const Samples& samples) {
  std::map<TensorId, std::vector<Range>> ranges;
  for (std::size_t sample = 0; sample < samples.count; ++sample) {
    QTIQNN_TRY(probe.run(QTIQNN_TRY(samples.load(sample))));
    for (const auto& [id, tensor] : probe.tensors()) {
      std::vector<Range>& channels = ranges[id];
      channels.resize(tensor.info().shape.back());
      const std::span<const float> values = tensor.values<float>();
      for (std::size_t row = 0; row < values.size(); row += channels.size()) {
        for (std::size_t i = 0; i < channels.size(); ++i)
          channels[i].include({values[row + i], values[row + i]});
      }
    }
  }
  return ranges;
}

Status fill_histograms(Probe& probe, const Samples& samples,
                       std::map<TensorId, Histogram>& histograms) {
  for (std::size_t sample = 0; sample < samples.count; ++sample) {
    QTIQNN_TRY(probe.run(QTIQNN_TRY(samples.load(sample))));
    for (auto& [id, histogram] : histograms) histogram.add(probe.tensors().at(id).values<float>());
  }
  return {};
}

Result<std::vector<Accuracy>> compare(Probe& exact, Probe& quantized, const Samples& samples,
                                      std::span<const Comparison> comparisons) {
  std::vector<ErrorMeter> meters(comparisons.size());
  const Samples few = some_of(samples, most_compared_samples);
  for (std::size_t sample = 0; sample < few.count; ++sample) {
    const std::vector<Tensor> inputs = QTIQNN_TRY(few.load(sample));
    QTIQNN_TRY(exact.run(inputs));
    QTIQNN_TRY(quantized.run(inputs));
    for (std::size_t index = 0; const Comparison& pair : comparisons) {
      QTIQNN_TRY(meters[index++].add(exact.tensors().at(pair.exact),
                                     quantized.tensors().at(pair.quantized), pair.significant));
    }
  }
  std::vector<Accuracy> accuracies;
  for (const Comparison& pair : comparisons) {
    TensorInfo tensor = quantized.tensors().at(pair.quantized).info();
    tensor.name = pair.name;
    accuracies.push_back(meters[accuracies.size()].accuracy(std::move(tensor)));
  }
  return accuracies;
}

}  // namespace qtiqnn::quantizer
