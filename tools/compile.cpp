#include "tools/compile.h"

#include <fmt/ranges.h>

#include <filesystem>
#include <set>

#include "models/plain_text.h"
#include "runtime/base/errors.h"
#include "runtime/core/safety/preparation.h"
#include "runtime/import/native_format.h"
#include "tools/description_beside.h"
#include "tools/printing.h"
#include "tools/sample_inputs.h"

namespace qtiqnn {
namespace {

namespace fs = std::filesystem;

std::string graph_name_for(const std::string& model) {
  const fs::path path = fs::path(model).lexically_normal();
  const fs::path last = path.has_filename() ? path.filename() : path.parent_path().filename();
  std::error_code failure;
  return fs::is_regular_file(path, failure) ? last.stem() : last;
}

/// The graphs of all the models, gathered in one context.
class Compilation {
 public:
  Compilation(const CompileArguments& arguments, const Backend& backend, Context& context)
      : arguments_(arguments), backend_(backend), context_(context) {}

  Result<std::vector<DescribedGraph>> add_all() && {
    for (const std::string& model : arguments_.models) {
      ModelArguments one = arguments_.each;
      one.model = model;
      const ModelSource source = QTIQNN_TRY(QTIQNN_TRY(one.source()).for_backend(backend_));
      if (!source.is_binary() || !backend_.is_embedded())
        QTIQNN_TRY(check_spares_model(arguments_.output, source));
      const std::string_view format = native_format::of_file(source.path());
      if (format == native_format::context) {
        return fail(ErrorCode::invalid_argument,
                    "{} is compiled already; give the model that it was made from. With --safety "
                    "and itself as the output, it gets a safety record",
                    source.path());
      }
      const bool is_foreign = format == native_format::dlc || format == native_format::library;
      QTIQNN_TRY(is_foreign ? add_foreign(source, one) : add_imported(source, one));
    }
    for (const std::string& further : arguments_.further_outputs) {
      if (used_.contains(further)) continue;
      return fail(ErrorCode::not_found,
                  "\"{}\" is not GRAPH:TENSOR for a graph that is made from a model file here",
                  further);
    }
    return std::move(graphs_);
  }

 private:
  std::vector<std::string> further_outputs_of(const std::string& graph) {
    std::vector<std::string> tensors;
    for (const std::string& further : arguments_.further_outputs) {
      if (!further.starts_with(graph + ":")) continue;
      tensors.push_back(further.substr(graph.size() + 1));
      used_.insert(further);
    }
    return tensors;
  }

  Status add_imported(const ModelSource& source, const ModelArguments& one) {
    ImportSettings settings{.for_saving = true};
    if (!source.is_binary())
      settings.further_outputs = further_outputs_of(graph_name_for(one.model));
    for (const Model& model : QTIQNN_TRY(import_graphs(source, one, backend_, settings))) {
      const Graph graph = QTIQNN_TRY(
          about(source.path(), context_.add_graph(named_for_binary(model, source, one))));
      graphs_.push_back({graph.name(), model.notes()});
    }
    return {};
  }

  /// Its own outputs stay in the binary whatever is chosen, as its code declares them.
  Status add_foreign(const ModelSource& source, const ModelArguments& one) {
    if (!one.boundary.input_shapes.empty() || !one.boundary.input_layouts.empty() ||
        !one.boundary.output_layouts.empty()) {
      return fail(ErrorCode::invalid_argument, "the shapes and layouts of {} are fixed",
                  source.path());
    }
    const ModelDescription description = one.description(source);
    ModelNotes notes = QTIQNN_TRY(notes_for({}, description));
    LoadOptions options{.outputs = description.outputs.value_or(std::vector<std::string>())};
    if (description.outputs)
      notes.description += fmt::format("outputs={}\n", fmt::join(options.outputs, ","));
    const std::vector<ModelSignature> signatures = QTIQNN_TRY(source.inspect_all());
    const std::vector<std::string> further = signatures.size() == 1
                                                 ? further_outputs_of(signatures[0].name)
                                                 : std::vector<std::string>();
    if (!further.empty() && options.outputs.empty()) {
      for (const TensorInfo& output : signatures[0].outputs) options.outputs.push_back(output.name);
    }
    options.outputs.insert(options.outputs.end(), further.begin(), further.end());
    QTIQNN_TRY(context_.add_graphs(source.path(), options));
    for (const ModelSignature& graph : signatures) graphs_.push_back({graph.name, notes});
    return {};
  }

  const CompileArguments& arguments_;
  const Backend& backend_;
  Context& context_;
  std::vector<DescribedGraph> graphs_;
  std::set<std::string> used_;
};

Result<KnownAnswerOptions> known_answers_for(const CompileArguments& arguments,
                                             std::size_t graphs) {
  std::vector<std::string> lists = arguments.known_answer_inputs;
  if (!lists.empty() && lists.size() != graphs) {
    return fail(ErrorCode::invalid_argument,
                "--known-answer-inputs names {} lists, but takes one for each of {} graphs",
                lists.size(), graphs);
  }
  lists.resize(graphs);
  auto inputs = [lists, next = std::size_t{0}](const Graph& graph) mutable {
    return sample_inputs(graph, lists.at(next++));
  };
  return KnownAnswerOptions{std::move(inputs), arguments.known_answer_tolerance};
}

/// For a binary from Qualcomm's own tools, which is left as it is.
bool needs_only_record(const CompileArguments& arguments) {
  std::error_code failure;
  return arguments.for_safety && arguments.models.size() == 1 &&
         fs::equivalent(arguments.models.front(), arguments.output, failure) &&
         native_format::of_file(arguments.output) == native_format::context;
}

Status write_only_record(const CompileArguments& arguments, const Backend& backend,
                         ContextOptions options) {
  const std::string& path = arguments.output;
  const std::size_t graphs = QTIQNN_TRY(Model::inspect(path, backend.system_library())).size();
  options.savable = false;
  QTIQNN_TRY(
      backend.write_safety_record(path, QTIQNN_TRY(known_answers_for(arguments, graphs)), options));
  print_field("Wrote", safety::record_path_for(path));
  return {};
}

void print_list(std::string_view label, const std::vector<std::string>& items) {
  for (const std::string& item : items) print_field(std::exchange(label, ""), item);
}

}  // namespace

Result<std::vector<InstructionSet>> parse_targets(std::string_view text) {
  using enum InstructionSet;
  std::vector<InstructionSet> targets;
  if (lower_case(trimmed(text)) == "none") return targets;
  for (const std::string_view item : split_at(text, ',')) {
    const std::string name = lower_case(trimmed(item));
    if (name == "aarch64" || name == "arm64" || name == "qcs6490" || name == "rb3gen2") {
      targets.push_back(neon);
    } else if (name == "x86-64" || name == "x86_64") {
      targets.insert(targets.end(), {avx512, avx2});
    } else if (const Result<InstructionSet> set = parse_instruction_set(name)) {
      targets.push_back(*set);
    } else {
      return fail(ErrorCode::invalid_argument,
                  "\"{}\" is not a target: choose from avx512, avx2, sse4, neon, x86-64, aarch64 "
                  "and qcs6490, or none",
                  item);
    }
  }
  return targets;
}

Model named_for_binary(const Model& model, const ModelSource& source,
                       const ModelArguments& arguments) {
  return source.is_binary() ? model : model.with_name(graph_name_for(arguments.model));
}

Status check_spares_model(const std::string& output, const ModelSource& source) {
  if (std::error_code failure; !fs::equivalent(source.path(), output, failure)) return {};
  return fail(ErrorCode::invalid_argument, "{} is the model itself; choose another output", output);
}

Status compile(const CompileArguments& arguments) {
  const Backend backend = QTIQNN_TRY(arguments.each.backend.open());
  const bool is_cpu = backend.is_embedded();
  ContextOptions options = arguments.each.backend.context_options(
      {.threads = 1, .precision = arguments.each.precision, .savable = true});
  SaveOptions saving;
  if (!arguments.target.empty() && is_cpu)
    saving.targets = QTIQNN_TRY(parse_targets(arguments.target));
  if (!arguments.target.empty() && !is_cpu) options.custom["target"] = arguments.target;
  if (needs_only_record(arguments)) return write_only_record(arguments, backend, options);
  // Before the work, this fails for a backend that saves nothing.
  QTIQNN_TRY(backend.packing(options));
  Context context = QTIQNN_TRY(backend.create_context(options));
  const std::vector<DescribedGraph> described =
      QTIQNN_TRY(Compilation(arguments, backend, context).add_all());
  if (arguments.for_safety)
    saving.known_answers = QTIQNN_TRY(known_answers_for(arguments, described.size()));
  QTIQNN_TRY(context.finalize());
  QTIQNN_TRY(context.save(arguments.output, saving));
  const std::vector<std::string> descriptions =
      is_cpu ? std::vector<std::string>()
             : QTIQNN_TRY(write_descriptions_beside(arguments.output, described));

  std::error_code failure;
  print_field("Wrote", fmt::format("{}, {}", arguments.output,
                                   readable_size(fs::file_size(arguments.output, failure))));
  if (arguments.for_safety && !is_cpu) print_field("", safety::record_path_for(arguments.output));
  print_list("", descriptions);
  std::vector<std::string> names(described.size());
  std::ranges::transform(described, names.begin(), &DescribedGraph::name);
  print_list("Graphs", names);
  const ModelSignature first =
      QTIQNN_TRY(Model::inspect(arguments.output, backend.system_library())).front();
  print_field("Packed for", first.packed_for.empty()
                                ? "no engine"
                                : fmt::to_string(fmt::join(first.packed_for, ", ")));
  if (!is_cpu)
    print_field("Needs",
                first.version + (arguments.for_safety ? "" : " or later") + " where it runs");
  return {};
}

}  // namespace qtiqnn
