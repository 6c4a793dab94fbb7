#pragma once

#include <string>

namespace CLI {
class App;
}

namespace qtiqnn {

/// Answers `qtiqnn --complete SUBCOMMAND PREVIOUS WORD`, which the shells' scripts beside this file
/// call. It reads the parser's own tables, so it knows every option. `subcommand` is empty while
/// `word` is the first.
///
/// The first line is `files`, `folders` or `-`, for what the shell should add. Each other line is a
/// candidate that starts with `word`, a tab, and any help.
void print_completions(const CLI::App& app, const std::string& subcommand,
                       const std::string& previous, const std::string& word);

}  // namespace qtiqnn
