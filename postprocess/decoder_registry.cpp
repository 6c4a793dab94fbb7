#include "postprocess/decoder_registry.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <vector>

#include "postprocess/decoders/families.h"
#include "runtime/base/errors.h"
#include "runtime/base/limits.h"
#include "runtime/base/nearest_name.h"

namespace qtiqnn {
namespace {

#define QTIQNN_ADDRESS_OF_FAMILY(name) &name##_family,
constexpr std::array families{QTIQNN_DECODER_FAMILIES(QTIQNN_ADDRESS_OF_FAMILY)};

const DecoderFamily* find_family(std::string_view name) {
  for (const DecoderFamily* family : families) {
    if (!name.empty() && (family->name == name || family->other_name == name)) return family;
  }
  return nullptr;
}

std::vector<std::string_view> family_names() {
  std::vector<std::string_view> names;
  for (const DecoderFamily* family : families) {
    names.push_back(family->name);
    if (!family->other_name.empty()) names.push_back(family->other_name);
  }
  return names;
}

std::string describe(const OutputSignature& model) {
  std::vector<std::string> outputs;
  outputs.reserve(model.outputs.size());
  for (const TensorInfo& output : model.outputs) {
    outputs.push_back(
        fmt::format("\"{}\" {} {}", output.name, to_string(output.type), to_string(output.shape)));
  }
  if (outputs.empty()) outputs.emplace_back("nothing");
  return fmt::format("{} for an input of {}x{}", fmt::join(outputs, ", "), model.input_width,
                     model.input_height);
}

Result<ChosenDecoder> choose_by_outputs(const OutputSignature& model) {
  ChosenDecoder chosen;
  std::vector<std::string_view> fitting;
  std::vector<std::string_view> possible;
  for (const DecoderFamily* family : families) {
    std::unique_ptr<Decoder> decoder = family->bind(model);
    if (!decoder) continue;
    possible.push_back(family->name);
    if (family->recognizes != nullptr && !family->recognizes(model)) continue;
    chosen = {.family = family, .decoder = std::move(decoder)};
    fitting.push_back(family->name);
  }
  if (fitting.size() == 1) return chosen;
  if (possible.empty()) {
    return fail(ErrorCode::unsupported,
                "no decoder fits a model that gives {}. The decoders are {}; name one with "
                "decoder= to see what it expects",
                describe(model), decoder_names());
  }
  if (fitting.empty()) {
    return fail(ErrorCode::unsupported,
                "no decoder is sure to fit a model that gives {}. If it is of the family {}, say "
                "so with decoder=",
                describe(model), fmt::join(possible, " or "));
  }
  return fail(ErrorCode::invalid_argument,
              "the decoders {} each fit a model that gives {}. Choose one with decoder=",
              fmt::join(fitting, " and "), describe(model));
}

Result<ChosenDecoder> choose_by_name(std::string_view name, const OutputSignature& model) {
  const DecoderFamily* family = find_family(name);
  std::unique_ptr<Decoder> decoder = family->bind(model);
  if (!decoder) {
    return fail(ErrorCode::invalid_argument,
                "the {} decoder expects {}, but the model gives {}. Try decoder=auto", name,
                family->expects, describe(model));
  }
  return ChosenDecoder{.family = family, .decoder = std::move(decoder)};
}

}  // namespace

Result<ChosenDecoder> choose_decoder(std::string_view name, const OutputSignature& model) {
  QTIQNN_TRY(check_decoder_name(name));
  ChosenDecoder chosen = QTIQNN_TRY(name == automatic_decoder ? choose_by_outputs(model)
                                                              : choose_by_name(name, model));
  // Each class gets a place for its name.
  const std::int32_t classes = chosen.decoder->traits().class_count;
  if (classes <= limits::most_labels) return chosen;
  return fail(ErrorCode::unsupported, "the model has {} classes, and the limit is {}", classes,
              limits::most_labels);
}

Status check_decoder_name(std::string_view name) {
  if (name == automatic_decoder || find_family(name) != nullptr) return {};
  const std::optional<std::string_view> meant = nearest_name(name, family_names());
  return fail(ErrorCode::not_found, "there is no decoder \"{}\". {}Choose from {}, {}", name,
              meant ? fmt::format("Did you mean \"{}\"? ", *meant) : "", automatic_decoder,
              decoder_names());
}

std::string decoder_names() {
  return fmt::format("{}", fmt::join(family_names(), ", "));
}

}  // namespace qtiqnn
