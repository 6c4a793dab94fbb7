#include "tools/quantize.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "models/description_file.h"
#include "models/plain_text.h"
#include "runtime/base/errors.h"
#include "runtime/base/paths.h"
#include "tools/compile.h"
#include "tools/printing.h"

namespace qtiqnn {
namespace {

using quantizer::Accuracy;
using quantizer::Range;

constexpr std::size_t listed_layers = 5;

Result<quantizer::Overrides> read_overrides(const std::string& path) {
  if (path.empty()) return quantizer::Overrides();
  return about(
      path, quantizer::parse_overrides(QTIQNN_TRY(read_plain_text(path, limits::largest_listing))));
}

Result<std::set<std::string>> preserved_names(const QuantizeArguments& arguments,
                                              const Model& model) {
  std::set<std::string> all;
  if (!arguments.preserved) return all;
  for (const TensorInfo& input : model.inputs()) all.insert(input.name);
  for (const TensorInfo& output : model.outputs()) all.insert(output.name);
  for (const std::string& name : *arguments.preserved) {
    if (all.contains(name)) continue;
    return fail(ErrorCode::not_found, R"(it has no input or output "{}" to preserve, only "{}")",
                name, fmt::join(all, R"(", ")"));
  }
  return arguments.preserved->empty()
             ? all
             : std::set(arguments.preserved->begin(), arguments.preserved->end());
}

/// Any picture may come later, and not only those of the calibration.
void allow_for_any_pixel(const Model& model, const ModelDescription& description,
                         quantizer::Options& options) {
  const Result<ImageInput> image = find_image_input(model.inputs(), description);
  if (!image || !(description.pixel_mean || description.pixel_std)) return;
  const ChannelValues mean = description.pixel_mean.value_or(Normalization().mean);
  const ChannelValues std = description.pixel_std.value_or(Normalization().std);
  for (std::int64_t channel = 0; channel < image->channels; ++channel) {
    for (const float pixel : {0.F, 255.F}) {
      const float value = (pixel - mean[channel]) / std[channel];
      options.input_ranges[image->info.name].include({value, value});
    }
  }
}

void allow_for_further_inputs(const ModelDescription& description, quantizer::Options& options) {
  using enum InputFeed::Side;
  const auto varies = [](const InputFeed::Value& value) {
    return value == InputFeed::Value(frame_width) || value == InputFeed::Value(frame_height);
  };
  for (const InputFeed& feed : description.inputs.value_or(std::vector<InputFeed>())) {
    if (std::ranges::any_of(feed.values, varies))
      options.input_ranges[feed.input] = Range::unbounded();
    // An output is fed back as it is, so both ends must have one type.
    if (!feed.output.empty()) options.preserved.insert({feed.input, feed.output});
  }
}

/// Before the minutes of work.
Status check_output(const QuantizeArguments& arguments) {
  std::vector<std::string> inputs = arguments.calibration.paths;
  inputs.push_back(arguments.overrides);
  for (const std::string& input : inputs) {
    if (std::error_code failure; std::filesystem::equivalent(input, arguments.output, failure))
      return fail(ErrorCode::invalid_argument, "{} is an input; choose another output", input);
  }
  const std::string folder = std::filesystem::path(arguments.output).parent_path();
  if (folder.empty() || is_folder(folder)) return {};
  return fail(ErrorCode::io, "cannot write {}: there is no folder {}", arguments.output, folder);
}

Status save(const Model& model, const Backend& backend, const QuantizeArguments& arguments) {
  Context context = QTIQNN_TRY(backend.create_context(
      {.threads = 1, .precision = arguments.model.precision, .savable = true}));
  QTIQNN_TRY(context.add_graph(model));
  QTIQNN_TRY(context.finalize());
  return context.save(arguments.output, {.targets = arguments.targets});
}

/// An infinite ratio becomes null.
Json describe(const std::vector<Accuracy>& accuracies) {
  Json json = Json::array();
  for (const auto& [tensor, sqnr_db, own_sqnr_db, largest_error] : accuracies) {
    json.push_back(json_of(tensor));
    json.back().update(
        {{"sqnr_db", sqnr_db}, {"own_sqnr_db", own_sqnr_db}, {"largest_error", largest_error}});
  }
  return json;
}

void print_accuracies(std::string_view label, std::span<const Accuracy> accuracies) {
  for (const auto& [tensor, sqnr_db, own_sqnr_db, largest_error] : accuracies) {
    print_field(std::exchange(label, ""),
                fmt::format("{}  {}{}  SQNR {:.1f} dB ({:.1f} alone), largest error {:.3g}",
                            tensor.name, to_string(tensor.type), to_string(tensor.shape), sqnr_db,
                            own_sqnr_db, largest_error));
  }
}

void print_report(const QuantizeArguments& arguments, std::size_t samples,
                  const quantizer::Report& report) {
  if (arguments.json) {
    print_json({{"path", arguments.output},
                {"samples", samples},
                {"outputs", describe(report.outputs)},
                {"layers", describe(report.layers)},
                {"notes", report.notes}});
    return;
  }
  std::error_code failure;
  print_field("Wrote",
              fmt::format("{}, {}", arguments.output,
                          readable_size(std::filesystem::file_size(arguments.output, failure))));
  print_field("Samples", std::to_string(samples));
  print_accuracies("Outputs", report.outputs);
  print_accuracies("Worst layers",
                   std::span(report.layers).first(std::min(listed_layers, report.layers.size())));
  for (std::string_view label = "Notes"; const std::string& note : report.notes)
    print_field(std::exchange(label, ""), note);
}

}  // namespace

Status quantize(const QuantizeArguments& arguments) {
  const Backend backend = QTIQNN_TRY(arguments.model.backend.open());
  const ModelSource source = QTIQNN_TRY(arguments.model.source());
  QTIQNN_TRY(check_spares_model(arguments.output, source));
  QTIQNN_TRY(check_output(arguments));
  const auto import = [&](const ImportSettings& settings) {
    return import_graph(source, arguments.model, backend, settings);
  };
  const Model model =
      named_for_binary(QTIQNN_TRY(import({.for_saving = true})), source, arguments.model);
  QTIQNN_TRY(about(source.path(), quantizer::check_quantizable(model)));

  quantizer::Options options{.scheme = arguments.scheme, .threads = arguments.model.threads};
  options.overrides = QTIQNN_TRY(read_overrides(arguments.overrides));
  options.reimport = [&](const auto& outputs, const auto& updatable) {
    return import({.further_outputs = outputs, .updatable = updatable});
  };
  options.preserved = QTIQNN_TRY(about(source.path(), preserved_names(arguments, model)));

  ModelDescription description = arguments.model.description(source);
  const CalibrationSet set =
      QTIQNN_TRY(CalibrationSet::gather(arguments.calibration, model, description, backend));
  // What was assumed for the float input must be stated, as a quantised one has other defaults.
  if (const std::optional<Normalization>& used = set.normalization()) {
    description.pixel_mean = used->mean;
    description.pixel_std = used->std;
  }
  allow_for_any_pixel(model, description, options);
  allow_for_further_inputs(description, options);
  ModelNotes notes = model.notes();
  notes.description = description_text(description);

  const quantizer::Samples samples{set.size(), [&](std::size_t index) { return set.load(index); }};
  const auto [quantized, report] = QTIQNN_TRY(quantizer::quantize(model, samples, options));
  QTIQNN_TRY(save(quantized.with_name(model.name()).with_notes(notes), backend, arguments));
  print_report(arguments, set.size(), report);
  return {};
}

}  // namespace qtiqnn
