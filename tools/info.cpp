#include "tools/info.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "models/image_input.h"
#include "models/plain_text.h"
#include "models/setting_text.h"
#include "runtime/base/errors.h"
#include "runtime/import/native_format.h"
#include "tools/description_template.h"
#include "tools/printing.h"
#include "tools/safety_report.h"
#include "vision/conversion_choice.h"
#include "vision/described_decoder.h"
#include "vision/further_inputs.h"

namespace qtiqnn {
namespace {

/// The text form shortens values to this; the JSON has them whole.
constexpr std::size_t longest_value = 120;

using qtiqnn::as_typed;

Json as_typed(const ChannelValues& values) {
  return {as_typed(values[0]), as_typed(values[1]), as_typed(values[2])};
}

Json describe(const ModelDescription& description) {
  Json json = Json::object();
  const auto add = [&](const char* key, const auto& setting, auto convert) {
    if (setting) json[key] = convert(*setting);
  };
  const auto as_is = [](const auto& value) { return value; };
  const auto as_text = [](const auto& value) { return to_string(value); };
  const auto as_numbers = [](const auto& value) { return as_typed(value); };
  add("graph", description.graph, as_is);
  add("inputs", description.inputs, as_text);
  add("outputs", description.outputs, as_is);
  add("pixel-mean", description.pixel_mean, as_numbers);
  add("pixel-std", description.pixel_std, as_numbers);
  add("channel-order", description.channel_order, as_text);
  add("resize", description.resize, as_text);
  add("pad-value", description.pad_value, as_is);
  add("input-size", description.input_size, as_text);
  add("decoder", description.decoder, as_is);
  add("labels-file", description.labels_file, as_is);
  add("labels", description.labels, as_is);
  add("score-threshold", description.score_threshold, as_numbers);
  add("iou-threshold", description.iou_threshold, as_numbers);
  add("max-detections", description.max_detections, as_is);
  add("anchors", description.anchors, as_text);
  add("box-form", description.box_form, as_text);
  add("keypoint-shape", description.keypoint_shape, as_text);
  return json;
}

Json describe(const std::vector<TensorInfo>& tensors) {
  Json json = Json::array();
  for (const TensorInfo& tensor : tensors) json.push_back(json_of(tensor));
  return json;
}

Result<ChosenDecoder> decoder_for(const std::vector<TensorInfo>& inputs,
                                  const std::vector<TensorInfo>& results,
                                  const ModelDescription& description) {
  const ImageInput image = QTIQNN_TRY(find_image_input(inputs));
  return choose_described_decoder(description, signature_for(image, results));
}

void add_decoder(const Result<ChosenDecoder>& decoder, Json& report) {
  if (!decoder) {
    report["decoder_error"] = decoder.error().message;
    return;
  }
  report["decoder"] = decoder->family->name;
  // A model that takes integers has its scaling built in.
  const auto is_float = [](const Json& input) {
    return input["type"].get<std::string>().starts_with("float");
  };
  const Json& described = report["description"];
  if (described.contains("pixel-mean") || described.contains("pixel-std") ||
      !std::all_of(report["inputs"].begin(), report["inputs"].end(), is_float))
    return;
  for (const std::string_view setting : split_at(decoder->family->usual_settings, ' ')) {
    const std::vector<std::string_view> parts = split_at(setting, '=');
    if (parts.size() == 2) report["usual_settings"][std::string(parts[0])] = parts[1];
  }
}

/// What only loading tells. The shapes that it gives replace those declared.
Status add_loaded(const Assignment& assignment, const ModelArguments& arguments, Json& report) {
  if (const Result<std::string> packing = assignment.backend.packing(assignment.context))
    report["packing"] = *packing;
  const Graph graph = QTIQNN_TRY(make_ready(assignment, arguments)).graph;
  const ModelDescription description = arguments.description(assignment.source);
  report["backend"] = assignment.backend.name();
  report["inputs"] = describe(graph.inputs());
  report["outputs"] = describe(graph.outputs());
  report["memory"] = {{"weight_bytes", graph.memory_use().weight_bytes},
                      {"scratch_bytes", graph.memory_use().scratch_bytes}};
  add_decoder(decoder_for(graph.inputs(), result_infos(description, graph), description), report);
  return {};
}

Result<Json> gather(const ModelArguments& given) {
  // Only the audit is made in safety mode, which would refuse to tell the rest.
  ModelArguments arguments = given;
  arguments.backend.options.safety.reset();
  const Backend backend = QTIQNN_TRY(arguments.backend.open());
  ModelSource source = QTIQNN_TRY(arguments.source());
  // A description with no model for the CPU is still worth showing.
  if (const Result<ModelSource> its = source.for_backend(backend)) source = *its;
  const ModelSignature signature = QTIQNN_TRY(source.inspect());
  const ModelDescription description = arguments.description(source);
  Json report{{"path", source.path()},
              {"format", signature.format},
              {"version", signature.version},
              {"graph", signature.name},
              {"inputs", describe(signature.inputs)},
              {"outputs", describe(signature.outputs)},
              {"metadata", signature.metadata},
              {"description", describe(description)}};
  if (!source.description_path().empty()) report["description_path"] = source.description_path();
  if (!signature.notes.version.empty()) report["model_version"] = signature.notes.version;
  if (source.is_binary() || native_format::includes(signature.format)) {
    for (const ModelSignature& graph : QTIQNN_TRY(source.inspect_all()))
      report["graphs"].push_back(graph.name);
    report["packed_for"] = signature.packed_for;
    report["updatable"] = signature.updatable;
  }

  if (native_format::includes(signature.format) && arguments.backend.name == "cpu") {
    add_decoder(decoder_for(signature.inputs, signature.outputs, description), report);
  } else if (const Status loaded = arguments.assign([&](const Assignment& assignment) {
               return add_loaded(assignment, arguments, report);
             });
             !loaded) {
    report["load_error"] = loaded.error().message;
  }
  for (const InstructionSet set : supported_instruction_sets()) {
    report["instruction_sets"].push_back(to_string(set));
  }
  if (given.backend.options.safety) report["safety"] = safety_report(source, signature, given);
  return report;
}

std::string text_of(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_number()) return fmt::format("{}", value.get<double>());
  std::vector<std::string> items;
  for (const Json& item : value) items.push_back(text_of(item));
  return fmt::format("{}", fmt::join(items, ", "));
}

void print_tensors(std::string_view label, const Json& tensors) {
  for (const Json& tensor : tensors) {
    std::string text = fmt::format("{}  {}{}", text_of(tensor["name"]), text_of(tensor["type"]),
                                   to_string(tensor["shape"].get<Shape>()));
    if (const auto found = tensor.find("quantization"); found != tensor.end()) {
      const Json& scales = found->at("scales");
      text += scales.size() > 1 ? fmt::format("  {} scales along axis {}", scales.size(),
                                              text_of(found->at("axis")))
                                : fmt::format("  scale {}, zero point {}", text_of(scales),
                                              text_of(found->at("zero_points")));
    }
    print_field(std::exchange(label, ""), text);
  }
}

void print_pairs(std::string_view label, const Json& pairs) {
  for (const auto& [key, value] : pairs.get_ref<const Json::object_t&>()) {
    std::string text = text_of(value);
    if (text.size() > longest_value && key != "labels-file") {
      text = text.substr(0, longest_value) + "...";
    }
    print_field(std::exchange(label, ""), fmt::format("{}={}", key, text));
  }
}

void print_text(const Json& report) {
  const auto print_if_there = [&](std::string_view label, const char* key,
                                  const char* before = "") {
    const bool is_there = report.contains(key) && !report[key].empty();
    if (is_there) print_field(label, before + text_of(report[key]));
    return is_there;
  };
  print_if_there("Model", "path");
  print_field("Format", text_of(report["format"]) + ": " + text_of(report["version"]));
  print_if_there("Version", "model_version");
  if (print_if_there("Graphs", "graphs")) print_if_there("Graph", "graph");
  print_if_there("Packed for", "packed_for");
  print_if_there("Updatable", "updatable");
  print_tensors("Inputs", report["inputs"]);
  print_tensors("Outputs", report["outputs"]);
  print_pairs("Metadata", report["metadata"]);
  print_pairs(print_if_there("Description", "description_path") ? "" : "Description",
              report["description"]);
  print_if_there("Decoder", "decoder");
  print_if_there("Decoder", "decoder_error", "none: ");
  if (report.contains("memory")) {
    print_field("Memory", fmt::format("{} of weights, and {} for each inference in flight",
                                      readable_size(report["memory"]["weight_bytes"]),
                                      readable_size(report["memory"]["scratch_bytes"])));
  }
  if (report.value("backend", "cpu") != "cpu") print_if_there("Backend", "backend");
  print_if_there("Kernels", "instruction_sets");
  print_if_there("Cannot load", "load_error");
  if (report.contains("safety")) print_safety_report(report["safety"]);
}

}  // namespace

Status info(const InfoArguments& arguments) {
  const Json report = QTIQNN_TRY(gather(arguments.model));
  if (arguments.json) {
    print_json(report);
  } else if (arguments.as_template) {
    fmt::print("{}", description_template(report));
  } else {
    print_text(report);
  }
  return {};
}

}  // namespace qtiqnn
