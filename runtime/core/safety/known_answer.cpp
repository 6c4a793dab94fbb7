#include "runtime/core/safety/known_answer.h"

#include <algorithm>
#include <cmath>

#include "runtime/base/errors.h"
#include "runtime/core/safety/supervision.h"

namespace qtiqnn::safety {
namespace {

constexpr double default_tolerance = 0.001;

bool is_zeros(const Tensor& tensor) {
  return std::ranges::all_of(tensor.bytes(), [](std::byte byte) { return byte == std::byte{}; });
}

Status compare(const Tensor& output, const Tensor& answer, double tolerance) {
  const Tensor real_output = QTIQNN_TRY(convert(output, DataType::float32));
  const Tensor real_answer = QTIQNN_TRY(convert(answer, DataType::float32));
  const std::span<const float> found = real_output.values<float>();
  const std::span<const float> wanted = real_answer.values<float>();
  double allowed = 0;
  for (const float value : wanted) allowed = std::max(allowed, tolerance * std::abs(value));
  // The least difference before the rounding may come to a whole step.
  if (const auto& quantization = answer.info().quantization; quantization && tolerance > 0)
    allowed += std::ranges::max(quantization->scales);
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    if (std::abs(double{found[index]} - wanted[index]) <= allowed) continue;
    return fail(ErrorCode::execution_failed,
                "element {} of output \"{}\" is {}, and not within {:.3g} of {}", index,
                output.info().name, found[index], allowed, wanted[index]);
  }
  return {};
}

}  // namespace

Result<binary::SafetyRecord> record_known_answer(const Graph& graph,
                                                 const KnownAnswerOptions& options) {
  binary::SafetyRecord record{.graph = graph.name(),
                              .tolerance = options.tolerance.value_or(default_tolerance)};
  if (std::isnan(record.tolerance) || record.tolerance < 0 || record.tolerance >= 1) {
    return fail(ErrorCode::invalid_argument, "the tolerance must be from 0 to below 1, not {}",
                record.tolerance);
  }
  if (!options.inputs) return fail(ErrorCode::invalid_argument, "it is given no inputs");
  const std::vector<Tensor> given = QTIQNN_TRY(options.inputs(graph));
  record.answers = QTIQNN_TRY(graph.allocate_outputs());
  QTIQNN_TRY(graph.execute(given, record.answers));
  QTIQNN_TRY(check_finite(graph.outputs(), record.answers));
  if (std::ranges::all_of(record.answers, is_zeros)) {
    return fail(ErrorCode::invalid_argument,
                "its outputs are all zeros, as they would be if nothing ran; give it an input on "
                "which the model finds something");
  }
  for (const TensorInfo& info : graph.inputs()) {
    Tensor named = QTIQNN_TRY(Tensor::copy_of(info, given[record.inputs.size()].bytes()));
    record.inputs.push_back(std::move(named));
  }
  return record;
}

Status run_known_answer_test(const Graph& graph, const binary::SafetyRecord& record,
                             const CallOptions& call) {
  TensorMap inputs;
  for (const Tensor& input : record.inputs) inputs[input.info().name] = input;
  for (const Tensor& output : QTIQNN_TRY(graph.execute(inputs, call))) {
    const auto answer = std::ranges::find(record.answers, output.info(), &Tensor::info);
    if (answer == record.answers.end())
      return fail(ErrorCode::invalid_binary, "output \"{}\" has no answer", output.info().name);
    QTIQNN_TRY(compare(output, *answer, record.tolerance));
  }
  return {};
}

}  // namespace qtiqnn::safety
