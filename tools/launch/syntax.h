#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/launch/script.h"

namespace qtiqnn {

/// Literal text, or the name in a `${name}`.
struct Piece {
  std::string text;
  bool is_parameter = false;
};
using Template = std::vector<Piece>;

/// A word before its parameters are filled in. Until then a reference counts as an element, and so
/// does a directive's argument that has no `=`.
struct Token {
  WordKind kind;
  Template text;
  Template value;
  int line = 0;
  /// A directive's NAME!=VALUE.
  bool is_negated = false;
};

enum class Directive { none, parameter, choice, list, set, include, each, when };

/// A line of words, or a directive with its arguments.
struct Statement {
  Directive directive = Directive::none;
  int line = 0;
  std::vector<Token> tokens;
  std::string comment;
  /// Of `@each` and `@if`.
  std::vector<Statement> body;
  std::vector<Statement> otherwise;
};

struct ParsedFile {
  std::string summary;
  std::vector<Statement> statements;
};

/// Adds to `mistakes` for each line that cannot be read, and leaves that line out. A mistake never
/// quotes a value, which may be a password.
ParsedFile parse_pipeline_text(std::string_view text, const std::string& file,
                               std::vector<Mistake>& mistakes);

}  // namespace qtiqnn
