#pragma once

#include <qtiqnn/instruction_set.h>
#include <qtiqnn/result.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/model_arguments.h"

namespace qtiqnn {

struct CompileArguments {
  std::vector<std::string> models;
  /// For each of them. Its `model` is not used.
  ModelArguments each;
  std::string output;
  /// CPUs for the cpu backend, and a processor for the htp backend. It may be empty.
  std::string target;
  /// Further outputs, each as "GRAPH:TENSOR".
  std::vector<std::string> further_outputs;
  bool for_safety = false;
  /// An input list for each graph in turn, or none for random inputs.
  std::vector<std::string> known_answer_inputs;
  std::optional<double> known_answer_tolerance;
};

/// Comma-separated instruction sets, architectures and boards, or "none".
Result<std::vector<InstructionSet>> parse_targets(std::string_view text);

/// Exporters call nearly every graph the same, so each gets the name that the user knows it by.
Model named_for_binary(const Model& model, const ModelSource& source,
                       const ModelArguments& arguments);

/// Fails if writing `output` would replace the model.
Status check_spares_model(const std::string& output, const ModelSource& source);

/// Writes one context binary with the graphs of all the models, and prints what it holds.
Status compile(const CompileArguments& arguments);

}  // namespace qtiqnn
