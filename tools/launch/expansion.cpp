#include "tools/launch/expansion.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "models/plain_text.h"
#include "models/setting_text.h"
#include "runtime/base/errors.h"
#include "tools/launch/characters.h"
#include "tools/launch/parameter_values.h"
#include "tools/launch/pipeline_folders.h"
#include "tools/launch/syntax.h"

namespace qtiqnn {
namespace {

constexpr std::size_t deepest_includes = 16;
/// Loops, includes and defaults multiply, so all that they make is counted: each statement, word
/// and piece as `bytes_of_a_step`, and each byte of text.
constexpr std::size_t most_expanded_bytes = 16 << 20;
constexpr std::size_t bytes_of_a_step = 64;
constexpr std::size_t most_mistakes = 100;

/// What a parameter may hold within a word of this kind, besides letters and digits, without
/// becoming syntax. Any text can be quoted in a property's value.
std::string_view signs_allowed_in(WordKind kind) {
  return kind == WordKind::caps || kind == WordKind::uri ? "-_./:+" : "-_";
}

struct Filled {
  std::string text;
  bool is_incomplete = false;
};

/// The variables of one turn of a loop.
using Turn = std::map<std::string, Filled>;

/// Tiles have the area's shape, and even sizes for NV12. The rows in use are centred.
void add_tile(Turn& turn, const std::string& list, int index, int count, InputSize area) {
  int columns = 1;
  while (columns * columns < count) ++columns;
  const int rows = (count + columns - 1) / columns;
  const int width = area.width / columns & ~1;
  const int height = area.height / columns & ~1;
  const int top = (area.height - rows * height) / 2 & ~1;
  turn[list + ".x"] = {std::to_string(index % columns * width)};
  turn[list + ".y"] = {std::to_string(top + index / columns * height)};
  turn[list + ".width"] = {std::to_string(width)};
  turn[list + ".height"] = {std::to_string(height)};
}

class Expansion {
 public:
  Expansion(const std::string& file, const std::vector<GivenValue>& given)
      : script_{.file = file}, parameters_(given) {}

  Script of(std::string_view text) && {
    const ParsedFile parsed = parse_pipeline_text(text, script_.file, script_.mistakes);
    script_.summary = parsed.summary;
    files_.push_back(script_.file);
    if (script_.mistakes.empty()) follow(parsed.statements);
    std::move(parameters_).finish(script_);
    return std::move(script_);
  }

 private:
  bool has_given_up() const {
    return spent_ > most_expanded_bytes || script_.mistakes.size() >= most_mistakes;
  }

  Status spend(std::size_t bytes) {
    spent_ += bytes + bytes_of_a_step;
    if (spent_ <= most_expanded_bytes) return {};
    return fail(ErrorCode::unsupported, "the pipeline grows beyond the limit of {} MiB",
                most_expanded_bytes >> 20);
  }

  void note(int line, const Status& status) {
    if (!status) script_.mistakes.push_back({{files_.back(), line}, status.error().message});
  }

  void follow(const std::vector<Statement>& statements) {
    for (const Statement& statement : statements) {
      if (has_given_up()) return;
      note(statement.line, follow(statement));
    }
  }

  Status follow(const Statement& statement) {
    QTIQNN_TRY(spend(statement.comment.size()));
    switch (statement.directive) {
      case Directive::none:
        for (const Token& token : statement.tokens) {
          if (!has_given_up()) note(token.line, add_word(token));
        }
        return {};
      case Directive::parameter:
      case Directive::choice:
      case Directive::list:
        return declare(statement);
      case Directive::set:
        return parameters_.set(subject_of(statement),
                               QTIQNN_TRY(fill(statement.tokens[0].value)).text,
                               {files_.back(), statement.line});
      case Directive::include:
        return include(QTIQNN_TRY(fill(statement.tokens[0].text)));
      case Directive::each:
        return repeat(statement);
      case Directive::when:
        follow(QTIQNN_TRY(holds(statement)) ? statement.body : statement.otherwise);
        return {};
    }
    return {};
  }

  static std::string subject_of(const Statement& directive) {
    return lower_case(directive.tokens[0].text[0].text);
  }

  Result<Filled> value_of(const std::string& name) const {
    const auto has_it = [&](const Turn& turn) { return turn.contains(name); };
    if (const auto turn = std::find_if(turns_.rbegin(), turns_.rend(), has_it);
        turn != turns_.rend())
      return turn->at(name);
    if (name.find('.') != std::string::npos) {
      return fail(ErrorCode::not_found,
                  "there is no ${{{}}} here. @each LIST gives LIST.index, and with an area also "
                  "LIST.x, .y, .width and .height.",
                  name);
    }
    const ScriptParameter& parameter = *QTIQNN_TRY(parameters_.find(name));
    if (parameter.is_list)
      return fail(ErrorCode::invalid_argument, "{0} is a list, so use it within @each {0}", name);
    return parameter.values.empty() ? Filled{"", true} : Filled{parameter.values[0]};
  }

  Result<Filled> fill(const Template& pieces, std::optional<WordKind> within = {}) {
    Filled whole;
    for (const Piece& piece : pieces) {
      const Filled part =
          piece.is_parameter ? QTIQNN_TRY(value_of(piece.text)) : Filled{piece.text};
      QTIQNN_TRY(spend(part.text.size()));
      if (piece.is_parameter && within && !has_only(part.text, signs_allowed_in(*within))) {
        return fail(ErrorCode::invalid_argument,
                    "outside a property's value, {} may have only letters, digits and {}",
                    piece.text, signs_allowed_in(*within));
      }
      whole.text += part.text;
      whole.is_incomplete |= part.is_incomplete;
    }
    return whole;
  }

  Status add_word(const Token& token) {
    QTIQNN_TRY(spend(files_.back().size()));
    Filled text = QTIQNN_TRY(fill(token.text, token.kind));
    Filled value = QTIQNN_TRY(fill(token.value));
    const bool is_incomplete = text.is_incomplete || value.is_incomplete;
    if (text.text.empty() && !token.text.empty() && !is_incomplete)
      return fail(ErrorCode::invalid_argument, "a word is left empty. Put it within @if.");
    const bool refers = token.kind == WordKind::element && text.text.find('.') != std::string::npos;
    script_.words.push_back({refers ? WordKind::reference : token.kind,
                             std::move(text.text),
                             std::move(value.text),
                             {files_.back(), token.line},
                             is_incomplete});
    return {};
  }

  Status declare(const Statement& statement) {
    ScriptParameter parameter{.name = subject_of(statement),
                              .help = statement.comment,
                              .is_list = statement.directive == Directive::list};
    if (statement.tokens[0].kind == WordKind::property) {
      const Filled initial = QTIQNN_TRY(fill(statement.tokens[0].value));
      if (!initial.is_incomplete) parameter.values = {initial.text};
    }
    if (statement.directive == Directive::choice) parameter.choices = parameter.values;
    for (std::size_t index = 1; index < statement.tokens.size(); ++index)
      parameter.choices.push_back(QTIQNN_TRY(fill(statement.tokens[index].text)).text);
    parameters_.declare(std::move(parameter));
    return {};
  }

  Result<bool> holds(const Statement& condition) {
    const std::string name = subject_of(condition);
    const std::string value = QTIQNN_TRY(fill({{name, true}})).text;
    const std::string wanted = QTIQNN_TRY(fill(condition.tokens[0].value)).text;
    const std::vector<std::string>& choices = QTIQNN_TRY(parameters_.find(name))->choices;
    if (!choices.empty() && std::ranges::count(choices, wanted) == 0) {
      return fail(ErrorCode::invalid_argument, "{} is one of {}, and never \"{}\"", name,
                  fmt::join(choices, ", "), wanted);
    }
    return (value == wanted) != condition.tokens[0].is_negated;
  }

  Status repeat(const Statement& loop) {
    const std::string list = subject_of(loop);
    std::vector<Filled> items;
    for (const std::string& value : QTIQNN_TRY(parameters_.find(list))->values)
      items.push_back({value});
    if (items.empty()) items.push_back({"", true});

    std::optional<InputSize> area;
    if (loop.tokens.size() > 1)
      area = QTIQNN_TRY(parse_input_size(QTIQNN_TRY(fill(loop.tokens[2].text)).text));

    // Each turn would repeat the mistakes of the first.
    const std::size_t earlier_mistakes = script_.mistakes.size();
    const int count = static_cast<int>(items.size());
    for (int index = 0; index < count && script_.mistakes.size() == earlier_mistakes; ++index) {
      QTIQNN_TRY(spend(items[index].text.size()));
      Turn turn{{list, items[index]}, {list + ".index", {std::to_string(index)}}};
      if (area) add_tile(turn, list, index, count, *area);
      turns_.push_back(std::move(turn));
      follow(loop.body);
      turns_.pop_back();
    }
    return {};
  }

  Status include(const Filled& name) {
    if (name.is_incomplete)
      return fail(ErrorCode::invalid_argument,
                  "the file's name needs a parameter that has no value");
    if (files_.size() > deepest_includes) {
      return fail(ErrorCode::unsupported,
                  "includes nest deeper than {}. Does a file include itself?", deepest_includes);
    }
    const std::string path = QTIQNN_TRY(find_included_file(name.text, files_.back()));
    const std::string text = QTIQNN_TRY(read_plain_text(path));
    QTIQNN_TRY(spend(text.size() + 16 * bytes_of_a_step));
    const std::size_t earlier_mistakes = script_.mistakes.size();
    const ParsedFile parsed = parse_pipeline_text(text, path, script_.mistakes);
    files_.push_back(path);
    if (script_.mistakes.size() == earlier_mistakes) follow(parsed.statements);
    files_.pop_back();
    return {};
  }

  Script script_;
  ParameterValues parameters_;
  /// The file being followed, after those that include it.
  std::vector<std::string> files_;
  std::vector<Turn> turns_;
  std::size_t spent_ = 0;
};

}  // namespace

Script expand_pipeline_text(std::string_view text, const std::string& file,
                            const std::vector<GivenValue>& given) {
  return Expansion(file, given).of(text);
}

}  // namespace qtiqnn
