// The command line. Only this file and its completion include CLI11, which is slow to compile.

#include <CLI/CLI.hpp>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <exception>
#include <map>
#include <system_error>

#include "models/plain_text.h"
#include "models/setting_text.h"
#include "tools/bench.h"
#include "tools/compile.h"
#include "tools/completion/completion.h"
#include "tools/doctor/doctor.h"
#include "tools/fetch.h"
#include "tools/info.h"
#include "tools/launch/launch.h"
#include "tools/quantize.h"
#include "tools/run.h"

namespace qtiqnn {
namespace {

constexpr int exit_success = 0;
constexpr int exit_failure = 1;
constexpr int exit_wrong_call = 2;

constexpr const char* version = "qtiqnn " QTIQNN_VERSION;

constexpr int most_threads = 1024;
constexpr int most_devices = 255;
constexpr int most_samples = 100'000;
constexpr int an_hour_in_ms = 3'600'000;
constexpr int most_runs = 100'000'000;

int failure(const std::string& message, int status = exit_failure) {
  std::fprintf(stderr, "qtiqnn: %s\n", message.c_str());
  return status;
}

/// An option whose text one of our own parsers reads, so that it is spelled as in a description.
template <typename Target, typename Parse>
CLI::Option* add_parsed(CLI::App& command, const std::string& name, Target& target,
                        const Parse& parse, const std::string& help) {
  const auto read = [name, &target, parse = std::decay_t<Parse>(parse)](const std::string& text) {
    const auto value = parse(text);
    if (!value) throw CLI::ValidationError(name, value.error().message);
    target = *value;
  };
  return command.add_option_function<std::string>(name, read, help);
}

/// The same for one that may be given again, each time with one item for `target`.
template <typename Item, typename Parse>
CLI::Option* add_repeated(CLI::App& command, const std::string& name, std::vector<Item>& target,
                          const Parse& parse, const std::string& help) {
  const auto read = [name, &target,
                     parse = std::decay_t<Parse>(parse)](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      const Result<Item> item = parse(text);
      if (!item) throw CLI::ValidationError(name, item.error().message);
      target.push_back(*item);
    }
  };
  return command.add_option_function<std::vector<std::string>>(name, read, help)
      ->allow_extra_args(false);
}

void add_count(CLI::App& command, const std::string& name, int& target, int least, int most,
               const std::string& help) {
  const auto parse = [=](std::string_view text) { return parse_integer(text, least, most); };
  add_parsed(command, name, target, parse, help)->type_name("N");
}

/// An option that takes one of some words.
template <typename Value>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Value& target,
                        const std::vector<std::pair<std::string, Value>>& choices,
                        const std::string& help) {
  std::string words;
  for (const auto& [word, value] : choices) words += (words.empty() ? "" : "|") + word;
  const auto parse = [words, known = std::map<std::string, Value>(choices.begin(), choices.end())](
                         const std::string& text) -> Result<Value> {
    const auto found = known.find(lower_case(text));
    if (found != known.end()) return found->second;
    return Error{ErrorCode::invalid_argument, "\"" + text + "\" is not one of " + words};
  };
  return add_parsed(command, name, target, parse, help)->type_name(words);
}

constexpr const char* model_help =
    "A model file, a hub folder, a .modelinfo file or a fetched name";

void add_model_options(CLI::App& command, ModelArguments& arguments) {
  command
      .add_option("--model-info", arguments.model_info, "The description, if not beside the model")
      ->type_name("FILE");
  command.add_option("--graph", arguments.graph, "One graph of a context binary")
      ->type_name("NAME");
  add_parsed(command, "--input-size", arguments.settings.input_size, parse_input_size,
             "The picture's size, for a model with free dimensions")
      ->type_name("WxH");
  command
      .add_option("--op_packages,--op-packages", arguments.backend.op_packages,
                  "Libraries of custom operators, comma-separated")
      ->type_name("PATH:PROVIDER[:TARGET][:SHA256]");
  add_choice(command, "--log_level,--log-level", arguments.backend.options.log_level,
             {{"error", LogLevel::error},
              {"warn", LogLevel::warning},
              {"info", LogLevel::info},
              {"verbose", LogLevel::verbose},
              {"debug", LogLevel::debug}},
             "What the runtime says on standard error (default: warn)");
}

void add_model(CLI::App& command, ModelArguments& arguments) {
  command.add_option("MODEL", arguments.model, model_help)->type_name("")->required();
  add_model_options(command, arguments);
}

void add_backend(CLI::App& command, ModelArguments& arguments) {
  BackendRequest& backend = arguments.backend;
  command
      .add_option("--backend", backend.name,
                  "cpu (default), htp, gpu, auto, or the path of a QNN backend library")
      ->type_name("NAME");
  command
      .add_option("--system-library,--system_library", backend.options.system_library,
                  "Qualcomm's libQnnSystem.so, if it is not beside the backend")
      ->type_name("FILE");
  command
      .add_option_function<std::string>(
          "--backend-config,--config_file",
          [&backend](const std::string& config) { backend.custom["config"] = config; },
          "For a QNN backend: the JSON config of Qualcomm's context generator")
      ->type_name("FILE");
  add_count(command, "--backend-device-id", backend.device, 0, most_devices,
            "Which of the backend's devices (default: 0)");
}

void add_threads(CLI::App& command, ModelArguments& arguments) {
  add_count(command, "--threads", arguments.threads, 0, most_threads,
            "CPU threads (default 0: one for each fast core)");
}

void add_precision(CLI::App& command, ModelArguments& arguments) {
  add_choice(command, "--precision", arguments.precision,
             {{"full", Precision::full}, {"fast", Precision::fast}},
             "fast lets float layers compute in bf16 or fp16 (default: full)");
}

void add_safety(CLI::App& command, ModelArguments& arguments, const std::string& help) {
  std::optional<SafetyOptions>& safety = arguments.backend.options.safety;
  // It comes first, as options are read in the order in which they were added.
  CLI::Option* flag = command.add_flag_callback("--safety", [&safety] { safety.emplace(); }, help);
  const auto add_deadline = [&](const std::string& name, auto member, const std::string& what) {
    const auto set = [&safety, member](int milliseconds) {
      if (safety) (*safety).*member = std::chrono::milliseconds(milliseconds);
    };
    command.add_option_function<int>(name, set, what)
        ->check(CLI::Range(1, an_hour_in_ms))
        ->type_name("N")
        ->needs(flag);
  };
  add_deadline("--deadline-ms", &SafetyOptions::execution_deadline,
               "For each inference (default: 1000)");
  add_deadline("--load-deadline-ms", &SafetyOptions::load_deadline,
               "For opening the backend, and for loading and testing the model (default: 30000)");
}

void add_execution_options(CLI::App& command, ModelArguments& arguments) {
  add_safety(command, arguments,
             "Safety mode, for a binary from compile --safety. It is not certified.");
  add_backend(command, arguments);
  add_threads(command, arguments);
  add_precision(command, arguments);
}

void add_boundary_options(CLI::App& command, ModelArguments& arguments) {
  GraphBoundary& boundary = arguments.boundary;
  add_repeated(command, "--input-shape", boundary.input_shapes, parse_input_shape,
               "An input's whole shape, as the model lays it out")
      ->type_name("NAME=N,N,...");
  add_parsed(command, "--outputs,--out_node,--out_tensor_node", arguments.settings.outputs,
             parse_name_list, "The tensors to give, comma-separated. The graph is cut there.")
      ->type_name("NAMES")
      ->delimiter(',')
      ->multi_option_policy(CLI::MultiOptionPolicy::Join);
  add_repeated(command, "--input-layout", boundary.input_layouts, parse_layout_change,
               "An input's layout in the binary: NCHW or NHWC")
      ->type_name("NAME=[FROM:]TO");
  add_repeated(command, "--output-layout", boundary.output_layouts, parse_layout_change,
               "The same for an output")
      ->type_name("NAME=[FROM:]TO");
}

constexpr const char* cpu_targets_help =
    "The CPUs to pack for, comma-separated: avx512, avx2, sse4, neon, x86-64, aarch64, qcs6490, "
    "or none";

CLI::App& add_fetch(CLI::App& app, std::string& name) {
  CLI::App& command = *app.add_subcommand("fetch", "List the catalogue, or download a model of it");
  command.add_option("NAME", name, "The model to download")->type_name("");
  return command;
}

CLI::App& add_info(CLI::App& app, InfoArguments& arguments) {
  CLI::App& command =
      *app.add_subcommand("info", "Show a model's tensors, description and decoder");
  add_model(command, arguments.model);
  add_backend(command, arguments.model);
  add_precision(command, arguments.model);
  command.add_flag("--json", arguments.json, "Print JSON");
  add_safety(command, arguments.model, "Audit its operators, and try to load it in safety mode");
  command.add_flag("--template", arguments.as_template, "Print a .modelinfo file to start from")
      ->excludes("--json", "--safety");
  return command;
}

CLI::App& add_run(CLI::App& app, RunArguments& arguments) {
  CLI::App& command = *app.add_subcommand("run", "Infer on raw files, as qnn-sample-app does");
  command.set_version_flag("--version", version);
  CLI::Option* model =
      command.add_option("--model", arguments.model.model, model_help)->type_name("MODEL");
  CLI::Option* context = command
                             .add_option("--retrieve_context", arguments.retrieve_context,
                                         "A context binary, in place of --model")
                             ->type_name("FILE")
                             ->excludes(model);
  command.callback([=] {
    if (model->empty() && context->empty())
      throw CLI::RequiredError("--model or --retrieve_context");
  });
  command
      .add_option("--input_list", arguments.input_lists,
                  "For each graph, comma-separated: a list with a line of files, or of name:=file, "
                  "for each inference")
      ->type_name("FILE")
      ->required();
  add_choice(command, "--input_data_type", arguments.input_type,
             {{"float", InputType::float32}, {"native", InputType::native}},
             "What the input files hold (default: float)");
  command
      .add_option("--output_dir", arguments.output_dir,
                  "Where Result_N/TENSOR.raw go (default: output)")
      ->type_name("FOLDER");
  add_choice(command, "--output_data_type", arguments.output_types,
             {{"float_only", OutputTypes::float_only},
              {"native_only", OutputTypes::native_only},
              {"float_and_native", OutputTypes::float_and_native}},
             "Which output files to write (default: float_only)");
  command.add_flag("--debug", arguments.debug, "Write every layer's output too")->excludes(context);
  add_choice(command, "--profiling_level", arguments.profiling_level,
             {{"off", std::nullopt},
              {"basic", ProfilingLevel::basic},
              {"detailed", ProfilingLevel::detailed}},
             "Write OUTPUT_DIR/profile.json, a Chrome trace");
  command
      .add_option("--save_context", arguments.save_context,
                  "Save the context as OUTPUT_DIR/NAME.bin")
      ->type_name("NAME")
      ->excludes(context);
  add_count(command, "--num_inferences", arguments.num_inferences, 1, most_runs,
            "Inferences for each graph, going round its list (default: once through it)");
  add_model_options(command, arguments.model);
  context->excludes("--model-info", "--input-size");
  add_execution_options(command, arguments.model);
  command.get_option("--safety")->excludes("--debug", "--save_context", "--input-size");
  return command;
}

CLI::App& add_compile(CLI::App& app, CompileArguments& arguments) {
  CLI::App& command =
      *app.add_subcommand("compile", "Prepare a context binary, for this machine or another");
  command.add_option("MODEL", arguments.models, std::string(model_help) + "; each gives a graph")
      ->type_name("")
      ->required();
  command.add_option("-o,--output", arguments.output, "The binary to write")
      ->type_name("FILE")
      ->required();
  command
      .add_option("--target", arguments.target,
                  std::string(cpu_targets_help) +
                      " (default: this one). For htp, the processor: qcs6490, or such as v73")
      ->type_name("NAME");
  command.callback([&arguments] {
    if (arguments.each.backend.name != "cpu" || arguments.target.empty()) return;
    if (const auto targets = parse_targets(arguments.target); !targets)
      throw CLI::ValidationError("--target", targets.error().message);
  });
  command
      .add_option("--further-outputs,--set_output_tensors", arguments.further_outputs,
                  "Tensors to give besides the outputs, comma-separated")
      ->type_name("GRAPH:TENSOR")
      ->delimiter(',')
      ->allow_extra_args(false);
  command
      .add_option_function<std::string>(
          "--io-memory,--input_output_tensor_mem_type",
          [&arguments](const std::string& kind) {
            arguments.each.backend.custom["io-memory"] = kind;
          },
          "For a QNN backend: memhandle, if inputs and outputs will be registered memory")
      ->check(CLI::IsMember({"raw", "memhandle"}).description(""))
      ->type_name("raw|memhandle");
  CLI::Option* safety = command.add_flag(
      "--safety", arguments.for_safety,
      "Prepare it for safety mode: audit its operators, and store a known-answer test");
  command
      .add_option("--known-answer-inputs", arguments.known_answer_inputs,
                  "An input list whose first inputs the test takes, once for each graph (default: "
                  "random ones)")
      ->type_name("FILE")
      ->allow_extra_args(false)
      ->needs(safety);
  add_parsed(command, "--known-answer-tolerance", arguments.known_answer_tolerance, parse_fraction,
             "As a part of each output's largest magnitude (default: 0.001)")
      ->type_name("X")
      ->needs(safety);
  add_boundary_options(command, arguments.each);
  add_model_options(command, arguments.each);
  add_backend(command, arguments.each);
  add_precision(command, arguments.each);
  return command;
}

void add_preprocessing_options(CLI::App& command, ModelDescription& settings) {
  add_parsed(command, "--pixel-mean", settings.pixel_mean, parse_pixel_mean,
             "input = (pixel - mean) / std, with pixels from 0 to 255")
      ->type_name("X[,X,X]");
  add_parsed(command, "--pixel-std", settings.pixel_std, parse_pixel_std, "See --pixel-mean")
      ->type_name("X[,X,X]");
  add_parsed(command, "--channel-order", settings.channel_order, parse_channel_order, "The model's")
      ->type_name("rgb|bgr");
  add_parsed(command, "--resize", settings.resize, parse_resize,
             "auto, letterbox, letterbox-top-left, stretch or crop")
      ->type_name("MODE");
  const auto parse_pixel = [](std::string_view text) { return parse_integer(text, 0, 255); };
  add_parsed(command, "--pad-value", settings.pad_value, parse_pixel,
             "The pixel value of a letterbox's borders")
      ->type_name("N");
}

// The spellings with underscores are those of Qualcomm's converters.
void add_scheme_options(CLI::App& command, quantizer::Scheme& scheme) {
  using quantizer::RangeMethod;
  const std::vector<std::pair<std::string, RangeMethod>> methods{
      {"min-max", RangeMethod::min_max},
      {"tf", RangeMethod::min_max},
      {"enhanced", RangeMethod::enhanced},
      {"symmetric", RangeMethod::symmetric}};
  add_choice(command, "--activation-range,--act_quantizer", scheme.activation_range, methods,
             "How to choose activations' ranges (default: min-max)");
  add_choice(command, "--weight-range,--param_quantizer", scheme.weight_range, methods,
             "How to choose weights' ranges (default: symmetric)");
  add_choice(command, "--activation-bits,--act_bitwidth,--act_bw", scheme.activation_bits,
             {{"8", 8}, {"16", 16}}, "The width of activations (default: 8)");
  add_choice(command, "--weight-bits,--weights_bitwidth,--weight_bw", scheme.weight_bits,
             {{"4", 4}, {"8", 8}, {"16", 16}}, "The width of weights (default: 8)");
  add_choice(command, "--bias-bits,--bias_bitwidth,--bias_bw", scheme.bias_bits,
             {{"8", 8}, {"32", 32}}, "The width of biases (default: 32)");
  command.add_flag("--per-channel,--use_per_channel_quantization,!--per-tensor", scheme.per_channel,
                   "A scale for each channel of a layer's weights (default), or one for all");
  command.add_flag("--equalize", scheme.equalize, "Cross-layer equalisation");
  add_choice(command, "--algorithms", scheme.equalize, {{"cle", true}}, "The same as --equalize");
  command.add_flag("--correct-biases", scheme.correct_biases,
                   "Make up for the shifts of means that rounding causes");
}

CLI::App& add_quantize(CLI::App& app, QuantizeArguments& arguments) {
  CLI::App& command = *app.add_subcommand("quantize", "Make an integer model from a float one");
  add_model(command, arguments.model);
  command
      .add_option("--calibration,--input_list", arguments.calibration.paths,
                  "A video, a picture, a folder of pictures or an input list. It may be repeated.")
      ->type_name("PATH")
      ->allow_extra_args(false)
      ->required();
  command.add_option("-o,--output,--output_path", arguments.output, "The .qctx file to write")
      ->type_name("FILE")
      ->required();
  add_count(command, "--samples", arguments.calibration.most_samples, 1, most_samples,
            "The most frames, pictures and lines to use, evenly spread (default: 100)");
  command.add_flag_callback(
      "--native-inputs,--use_native_input_files",
      [&arguments] { arguments.calibration.list_type = InputType::native; },
      "A list's files hold the inputs' own types, and not float32");
  add_preprocessing_options(command, arguments.model.settings);
  add_scheme_options(command, arguments.scheme);
  command
      .add_option("--overrides,--quantization_overrides", arguments.overrides,
                  "Encodings of single tensors, as JSON in AIMET's form")
      ->type_name("FILE");
  const auto preserve = [&arguments](std::vector<std::string> names) {
    std::erase(names, "");
    arguments.preserved = std::move(names);
  };
  command
      .add_option_function<std::vector<std::string>>(
          "--preserve-types,--preserve_io_datatype", preserve,
          "Inputs and outputs that keep their types: these, or else all")
      ->type_name("NAMES")
      ->delimiter(',')
      ->expected(0, CLI::detail::expected_max_vector_size);
  add_boundary_options(command, arguments.model);
  add_parsed(command, "--target", arguments.targets, parse_targets,
             std::string(cpu_targets_help) + " (default: none)")
      ->type_name("NAME");
  add_threads(command, arguments.model);
  add_precision(command, arguments.model);
  command.add_flag("--json", arguments.json, "Print JSON");
  return command;
}

CLI::App& add_bench(CLI::App& app, BenchArguments& arguments) {
  CLI::App& command = *app.add_subcommand("bench", "Time a model's inference");
  add_model(command, arguments.model);
  add_execution_options(command, arguments.model);
  add_count(command, "--runs", arguments.runs, 1, most_runs,
            "Timed runs (default: two seconds of them, and at least 10)");
  command
      .add_option("--input_list", arguments.input_list,
                  "Time the first inputs of this list, in place of random ones")
      ->type_name("FILE");
  command.add_flag("--layers", arguments.layers, "Time each layer too");
  command.add_flag("--json", arguments.json, "Print JSON");
  return command;
}

CLI::App& add_launch(CLI::App& app, LaunchArguments& arguments) {
  CLI::App& command = *app.add_subcommand("launch", "Run a pipeline file");
  command.set_help_flag();
  command.add_flag("-h,--help", arguments.help, "Print this, or with FILE its parameters");
  command
      .add_option("FILE", arguments.file,
                  "A .pipeline file, an installed one's name, or IM SDK's YAML")
      ->type_name("");
  command.add_option("VALUES", arguments.values, "NAME=VALUE, for the file's parameters")
      ->type_name("");
  command.add_flag("--check", arguments.check,
                   "Only report mistakes, and the elements that this machine lacks");
  command.add_flag("--print", arguments.print, "Only print the equal gst-launch-1.0 line")
      ->excludes("--check");
  command.callback([&arguments] {
    if (arguments.file.empty() && !arguments.help) throw CLI::RequiredError("FILE");
  });
  return command;
}

CLI::App& add_doctor(CLI::App& app, DoctorArguments& arguments) {
  CLI::App& command = *app.add_subcommand(
      "doctor", "Say what works on this machine, and how to mend what does not");
  add_count(command, "--timeout", arguments.timeout_seconds, 1, 3600,
            "Seconds after which a check counts as hanging (default: 60)");
  command.add_option("--root", arguments.root, "Look there for /dev, /sys and the NPU's files")
      ->type_name("FOLDER");
  command.add_flag("--json", arguments.json, "Print JSON");
  return command;
}

int wrong_call(const CLI::App& app, const std::string& message) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  const std::string command = chosen.empty() ? "" : chosen.front()->get_name() + " ";
  return failure(message + "\nSee qtiqnn " + command + "--help", exit_wrong_call);
}

int output_failure(int error) {
  return failure(std::string("cannot write to standard output: ") + std::strerror(error));
}

int exit_status(const Status& status) {
  if (!status) return failure(status.error().message);
  return std::fflush(stdout) == 0 && std::ferror(stdout) == 0 ? exit_success
                                                              : output_failure(errno);
}

int run_launch(const CLI::App& command, const LaunchArguments& arguments) {
  if (arguments.file.empty()) {
    std::fputs(command.help("qtiqnn").c_str(), stdout);
    list_installed_pipelines();
    return exit_status({});
  }
  const LaunchOutcome outcome = launch(arguments);
  if (outcome == LaunchOutcome::success) return exit_status({});
  return outcome == LaunchOutcome::failure ? exit_failure : exit_wrong_call;
}

int run_command_line(int argc, char** argv) {
  CLI::App app("Fetches, inspects, prepares, runs and times neural networks, and runs pipelines.",
               "qtiqnn");
  app.set_version_flag("--version", version);
  app.require_subcommand(0, 1);

  std::string fetch_name;
  InfoArguments info_arguments;
  RunArguments run_arguments;
  CompileArguments compile_arguments;
  QuantizeArguments quantize_arguments;
  BenchArguments bench_arguments;
  LaunchArguments launch_arguments;
  DoctorArguments doctor_arguments;
  const CLI::App& fetch_command = add_fetch(app, fetch_name);
  const CLI::App& info_command = add_info(app, info_arguments);
  const CLI::App& run_command = add_run(app, run_arguments);
  const CLI::App& compile_command = add_compile(app, compile_arguments);
  const CLI::App& quantize_command = add_quantize(app, quantize_arguments);
  const CLI::App& bench_command = add_bench(app, bench_arguments);
  const CLI::App& launch_command = add_launch(app, launch_arguments);
  const CLI::App& doctor_command = add_doctor(app, doctor_arguments);
  if (argc == 5 && std::strcmp(argv[1], "--complete") == 0) {
    print_completions(app, argv[2], argv[3], argv[4]);
    return exit_success;
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
    return exit_status({});
  } catch (const CLI::ParseError& mistake) {
    return wrong_call(app, mistake.what());
  }

  if (fetch_command) {
    return exit_status(fetch_command.count("NAME") > 0 ? fetch(fetch_name) : list_catalogue());
  }
  if (info_command) return exit_status(info(info_arguments));
  if (run_command) return exit_status(run(run_arguments));
  if (compile_command) return exit_status(compile(compile_arguments));
  if (quantize_command) return exit_status(quantize(quantize_arguments));
  if (bench_command) return exit_status(bench(bench_arguments));
  if (launch_command) return run_launch(launch_command, launch_arguments);
  if (doctor_command) return exit_status(doctor(doctor_arguments));
  std::fputs(app.help().c_str(), stderr);
  return exit_wrong_call;
}

}  // namespace
}  // namespace qtiqnn

int main(int argc, char** argv) {
  // A write then fails with its cause, where these would end the process without a word.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return qtiqnn::run_command_line(argc, argv);
  } catch (const std::bad_alloc&) {
    return qtiqnn::failure("out of memory");
  } catch (const std::system_error& error) {
    return std::ferror(stdout) != 0 ? qtiqnn::output_failure(error.code().value())
                                    : qtiqnn::failure(error.what());
  } catch (const std::exception& exception) {
    return qtiqnn::failure(exception.what());
  }
}
