#pragma once

#include <string_view>

// Each target gives some bytes to one of our parsers, and uses what comes of them as the product
// would. An error is a right answer. A crash, an exception, a sanitizer's report or a hang is not.
namespace qtiqnn::fuzz {

/// What the bytes are, so that a mutation can keep them well formed.
enum class Syntax { bytes, protobuf, container };

struct Target {
  std::string_view name;
  void (*run)(std::string_view input);
  Syntax syntax = Syntax::bytes;
};

/// Throws if there is none of that name.
const Target& target_named(std::string_view name);

/// For an input that has come all the way, with no error. Seeds that do not would test little.
void count_completion();
int completions();

// The input is a file of the format.
void run_model(std::string_view input);
void run_ep_context(std::string_view input);
/// Or the safety record of an empty QNN context binary.
void run_context_binary(std::string_view input);
void run_section(std::string_view input);
void run_labels(std::string_view input);
void run_input_list(std::string_view input);
/// The quantiser's overrides, or a backend's config.
void run_settings(std::string_view input);

// The input is several files, with `part_separator` between them.
inline constexpr std::string_view part_separator = "\n=====\n";
/// config.json, preprocessor_config.json, and the header and the data of model.safetensors. With
/// no header, the data is that whole file.
void run_hub_folder(std::string_view input);
/// model.modelinfo and AI Hub's metadata.json, for a small detector.
void run_description(std::string_view input);
/// A pipeline file, and the file "part" beside it.
void run_pipeline(std::string_view input);
/// A description, a line "NAME TYPE DIMENSION..." for each of a model's outputs, and their bytes.
void run_decoder(std::string_view input);

}  // namespace qtiqnn::fuzz
