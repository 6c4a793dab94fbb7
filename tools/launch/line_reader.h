#pragma once

#include <qtiqnn/result.h>

#include <string>
#include <string_view>
#include <vector>

#include "tools/launch/syntax.h"

namespace qtiqnn {

struct TokenLine {
  int number = 0;
  /// Without its @. Empty on a line of words.
  std::string keyword;
  std::vector<Token> tokens;
  std::optional<std::string> comment;
};

/// Cuts a pipeline file into lines of tokens. A line goes on past a backslash at its end, and caps
/// past a comma or a semicolon.
class LineReader {
 public:
  explicit LineReader(std::string_view text) : rest_(text) {}

  bool is_at_end() const { return rest_.empty(); }
  /// After an error, the line that has it. Reading goes on at the one after.
  int line_number() const { return line_; }

  Result<TokenLine> next();

 private:
  Result<TokenLine> read_line();
  Result<Token> read_word();
  Result<Token> read_argument();
  Result<Token> read_caps();
  Result<Template> read_name();
  Result<Template> read_value();
  Result<Template> read_quoted();
  Status read_character(Template& into);

  char peek() const { return rest_.empty() ? '\n' : rest_.front(); }
  bool take(char expected);
  bool take_continuation();
  void skip_spaces();
  std::string_view take_rest_of_line();

  std::string_view rest_;
  int line_ = 0;
};

}  // namespace qtiqnn
