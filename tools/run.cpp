#include "tools/run.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <vector>

#include "models/plain_text.h"
#include "runtime/base/errors.h"
#include "runtime/base/paths.h"
#include "runtime/base/pending_file.h"
#include "runtime/import/native_format.h"

namespace qtiqnn {
namespace {

/// In place of a list, it leaves that graph out.
constexpr std::string_view no_list = "__";

/// The events of all calls, if profiling was asked for.
class Journal {
 public:
  explicit Journal(std::optional<ProfilingLevel> level) {
    if (level) profile_ = Profile{*level};
  }

  /// For one call.
  CallOptions next_call() {
    collect();
    return {.profile = profile_ ? &*profile_ : nullptr};
  }

  Status write(const std::string& folder) {
    if (!profile_) return {};
    collect();
    const std::string path = path_in(folder, "profile.json");
    const std::string trace = chrome_trace(events_);
    QTIQNN_TRY(write_whole_file(path, std::as_bytes(std::span(trace))));
    std::map<EventKind, std::pair<int, std::chrono::duration<double, std::milli>>> totals;
    for (const ProfileEvent& event : events_) {
      ++totals[event.kind].first;
      totals[event.kind].second += event.duration;
    }
    for (const auto& [kind, total] : totals) {
      fmt::print(stderr, "{:<10}{:>8} x {:>10.3f} ms\n", to_string(kind), total.first,
                 total.second.count() / total.first);
    }
    fmt::print(stderr, "The trace is in {}\n", path);
    return {};
  }

 private:
  void collect() {
    if (!profile_) return;
    events_.insert(events_.end(), profile_->events.begin(), profile_->events.end());
    profile_->events.clear();
  }

  std::optional<Profile> profile_;
  std::vector<ProfileEvent> events_;
};

Result<Context> retrieve(const RunArguments& arguments, const Assignment& assignment,
                         Journal& journal) {
  const auto& [backend, source, options] = assignment;
  // Safety mode has a check of its own, with a better remedy.
  if (!backend.safety() && !source.is_binary() &&
      native_format::of_file(source.path()) != native_format::context) {
    // What is wrong with a file that is no model at all says more.
    QTIQNN_TRY(source.inspect_all());
    return fail(ErrorCode::invalid_binary, "{} is not a context binary; give it as --model",
                arguments.retrieve_context);
  }
  return source.load_whole(backend, {.graph = arguments.model.graph}, options, journal.next_call());
}

Result<Context> compose(const RunArguments& arguments, const Assignment& assignment,
                        Journal& journal) {
  const auto& [backend, source, given] = assignment;
  ContextOptions options = given;
  options.savable = !arguments.save_context.empty();
  if (source.is_native() ||
      (!backend.is_embedded() && native_format::includes(QTIQNN_TRY(source.inspect()).format))) {
    const ModelDescription description = arguments.model.description(source);
    return source.load_whole(backend,
                             {.graph = description.graph.value_or(""),
                              .layer_outputs = arguments.debug,
                              .outputs = description.outputs.value_or(std::vector<std::string>())},
                             options, journal.next_call());
  }
  Context context = QTIQNN_TRY(backend.create_context(options));
  const ImportSettings settings{
      .for_saving = options.savable, .layer_outputs = arguments.debug, .call = journal.next_call()};
  for (Model& model : QTIQNN_TRY(import_graphs(source, arguments.model, backend, settings))) {
    QTIQNN_TRY(context.add_graph(std::move(model)));
  }
  QTIQNN_TRY(about(arguments.model.model, context.finalize({}, journal.next_call())));
  return context;
}

Result<Context> prepare(const RunArguments& arguments, Journal& journal) {
  const bool retrieves = !arguments.retrieve_context.empty();
  ModelArguments model = arguments.model;
  if (retrieves) model.model = arguments.retrieve_context;
  std::optional<Context> context;
  QTIQNN_TRY(model.assign([&](const Assignment& assignment) -> Status {
    const bool is_whole = retrieves || assignment.backend.safety();
    context = QTIQNN_TRY((is_whole ? retrieve : compose)(arguments, assignment, journal));
    return {};
  }));
  return *std::move(context);
}

struct Job {
  Graph graph;
  InputList list;
  std::string folder;
};

Result<std::vector<Job>> plan_jobs(const RunArguments& arguments,
                                   const std::vector<Graph>& graphs) {
  const std::vector<std::string_view> paths =
      path_exists(arguments.input_lists) ? std::vector<std::string_view>{arguments.input_lists}
                                         : split_at(arguments.input_lists, ',');
  std::vector<std::string> names(graphs.size());
  std::ranges::transform(graphs, names.begin(), &Graph::name);
  if (paths.size() != graphs.size()) {
    return fail(
        ErrorCode::invalid_argument,
        "--input_list names {} lists, but takes one for each graph ({}), or {} to leave one out",
        paths.size(), fmt::join(names, ", "), no_list);
  }
  const std::vector<std::string> folders = file_stems(names);
  std::vector<Job> jobs;
  for (std::size_t index = 0; index < graphs.size(); ++index) {
    if (paths[index] == no_list) continue;
    InputList list = QTIQNN_TRY(
        InputList::read(std::string(paths[index]), graphs[index].inputs(), arguments.input_type));
    jobs.push_back(
        {graphs[index], std::move(list),
         graphs.size() > 1 ? path_in(arguments.output_dir, folders[index]) : arguments.output_dir});
  }
  return jobs;
}

Status run_job(const Job& job, const RunArguments& arguments, Journal& journal) {
  const InputList& list = job.list;
  const std::vector<Tensor> outputs = QTIQNN_TRY(job.graph.allocate_outputs());
  const std::size_t inferences =
      arguments.num_inferences > 0 ? arguments.num_inferences : list.batch_count();
  for (std::size_t inference = 0, result = 0; inference < inferences; ++inference) {
    const std::size_t batch = inference % list.batch_count();
    const Result<std::vector<Tensor>> inputs = list.load(batch);
    const Status done =
        inputs ? job.graph.execute(*inputs, outputs, journal.next_call()) : inputs.error();
    if (!done) return list.at_batch(batch, done.error());
    for (std::size_t line = 0; line < list.lines_in(batch); ++line) {
      const std::string folder = path_in(job.folder, fmt::format("Result_{}", result++));
      QTIQNN_TRY(
          write_results(folder, outputs, line, list.lines_per_batch(), arguments.output_types));
      fmt::print("{}\n", folder);
    }
  }
  return {};
}

}  // namespace

Status run(const RunArguments& arguments) {
  Journal journal(arguments.profiling_level);
  const Context context = QTIQNN_TRY(prepare(arguments, journal));
  const std::vector<Job> jobs = QTIQNN_TRY(plan_jobs(arguments, context.graphs()));
  QTIQNN_TRY(make_folder(arguments.output_dir));
  if (!arguments.save_context.empty()) {
    QTIQNN_TRY(context.save(path_in(arguments.output_dir, arguments.save_context + ".bin"), {},
                            journal.next_call()));
  }
  for (const Job& job : jobs) QTIQNN_TRY(run_job(job, arguments, journal));
  return journal.write(arguments.output_dir);
}

}  // namespace qtiqnn
