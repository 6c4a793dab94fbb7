#include "tests/fuzz/targets.h"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace qtiqnn::fuzz {
namespace {

int completed = 0;

}  // namespace

void count_completion() {
  ++completed;
}

int completions() {
  return completed;
}

const Target& target_named(std::string_view name) {
  static constexpr Target targets[] = {
      {"onnx", run_model, Syntax::protobuf},
      {"epcontext", run_ep_context, Syntax::protobuf},
      {"tflite", run_model},
      {"safetensors", run_hub_folder},
      {"qctx", run_context_binary, Syntax::container},
      {"section", run_section, Syntax::container},
      {"description", run_description},
      {"labels", run_labels},
      {"input-list", run_input_list},
      {"pipeline", run_pipeline},
      {"settings", run_settings},
      {"decoder", run_decoder},
  };
  const auto* found = std::ranges::find(targets, name, &Target::name);
  if (found == std::end(targets))
    throw std::invalid_argument("there is no fuzz target \"" + std::string(name) + "\"");
  return *found;
}

}  // namespace qtiqnn::fuzz
