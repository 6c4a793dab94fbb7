#include "tools/completion/completion.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <string_view>
#include <utility>
#include <vector>

#include "models/catalogue.h"
#include "tools/launch/pipeline_folders.h"

namespace qtiqnn {
namespace {

struct Offer {
  std::string_view paths = "-";
  /// Each with its help.
  std::vector<std::pair<std::string, std::string>> words;
};

Offer subcommands_of(const CLI::App& app) {
  Offer offer;
  for (const CLI::App* command : app.get_subcommands({}))
    offer.words.emplace_back(command->get_name(), command->get_description());
  return offer;
}

Offer options_of(const CLI::App& command) {
  Offer offer;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_snames())
      offer.words.emplace_back("-" + name, option->get_description());
    for (const std::string& name : option->get_lnames())
      offer.words.emplace_back("--" + name, option->get_description());
  }
  return offer;
}

enum class ModelsOffered { whole_catalogue, fetched_and_files };

Offer models_to_offer(ModelsOffered which) {
  const bool all = which == ModelsOffered::whole_catalogue;
  Offer offer{.paths = all ? "-" : "files"};
  const Result<std::vector<CatalogueEntry>> entries = read_catalogue();
  if (!entries) return offer;
  for (const CatalogueEntry& entry : *entries) {
    if (all || entry.is_fetched()) offer.words.emplace_back(entry.name, entry.summary);
  }
  return offer;
}

Offer pipelines_to_offer() {
  Offer offer{.paths = "files"};
  for (const auto& [name, path] : installed_pipelines()) offer.words.emplace_back(name, "");
  return offer;
}

/// By the name that --help gives to the value.
Offer values_of(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  if (type == "MODEL") return models_to_offer(ModelsOffered::fetched_and_files);
  if (type == "FOLDER") return {.paths = "folders"};
  if (type == "FILE" || type.starts_with("PATH")) return {.paths = "files"};
  if (option.check_lname("backend"))
    return {.paths = "files", .words = {{"auto", ""}, {"cpu", ""}, {"gpu", ""}, {"htp", ""}}};
  Offer offer;
  if (type.find('|') == std::string::npos) return offer;
  for (const std::string& choice : CLI::detail::split(type, '|'))
    offer.words.emplace_back(choice, "");
  return offer;
}

Offer offer_within(const CLI::App& command, const std::string& previous, const std::string& word) {
  const CLI::Option* pending =
      previous.starts_with('-') ? command.get_option_no_throw(previous) : nullptr;
  if (pending != nullptr && pending->get_items_expected_min() > 0) return values_of(*pending);
  const auto positionals =
      command.get_options([](const CLI::Option* option) { return option->get_positional(); });
  if (word.starts_with('-') || positionals.empty()) return options_of(command);
  if (command.get_name() == "fetch") return models_to_offer(ModelsOffered::whole_catalogue);
  if (command.get_name() == "launch" && (previous == "launch" || previous.starts_with('-')))
    return pipelines_to_offer();
  if (positionals.front()->get_name() == "MODEL")
    return models_to_offer(ModelsOffered::fetched_and_files);
  return {.paths = "files"};
}

}  // namespace

void print_completions(const CLI::App& app, const std::string& subcommand,
                       const std::string& previous, const std::string& word) {
  Offer offer;
  if (subcommand.empty()) offer = word.starts_with('-') ? options_of(app) : subcommands_of(app);
  for (const CLI::App* command : app.get_subcommands({})) {
    if (command->get_name() == subcommand) offer = offer_within(*command, previous, word);
  }
  fmt::print("{}\n", offer.paths);
  for (const auto& [candidate, help] : offer.words) {
    if (candidate.starts_with(word)) fmt::print("{}\t{}\n", candidate, help);
  }
}

}  // namespace qtiqnn
