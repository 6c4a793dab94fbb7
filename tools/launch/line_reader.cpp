#include "tools/launch/line_reader.h"

#include <glib.h>

#include <algorithm>

#include "models/plain_text.h"
#include "runtime/base/errors.h"
#include "tools/launch/characters.h"

namespace qtiqnn {
namespace {

Error unreadable(std::string message) {
  return {ErrorCode::invalid_argument, std::move(message)};
}

bool is_among(char character, std::string_view set) {
  return set.find(character) != std::string_view::npos;
}

bool starts_with_media_type(std::string_view text) {
  const std::size_t size = span_of(text, "-");
  return size > 0 && text.substr(size).starts_with('/');
}

bool starts_with_uri(std::string_view text) {
  return text.starts_with('/') || text.substr(span_of(text, "+-.")).starts_with("://");
}

void append(Template& text, char character) {
  if (text.empty() || text.back().is_parameter) text.emplace_back();
  text.back().text += character;
}

char last_character(const Template& text) {
  return text.empty() || text.back().is_parameter ? '\0' : text.back().text.back();
}

}  // namespace

bool LineReader::take(char expected) {
  if (!rest_.starts_with(expected)) return false;
  rest_.remove_prefix(1);
  return true;
}

std::string_view LineReader::take_rest_of_line() {
  const std::string_view taken = rest_.substr(0, rest_.find('\n'));
  rest_.remove_prefix(taken.size());
  return taken;
}

bool LineReader::take_continuation() {
  if (peek() != '\\') return false;
  const std::size_t next = rest_.find_first_not_of(" \t", 1);
  if (next != std::string_view::npos && rest_[next] != '\n') return false;
  take_rest_of_line();
  if (take('\n')) ++line_;
  return true;
}

void LineReader::skip_spaces() {
  while ((peek() != '\n' && g_ascii_isspace(peek()) && take(peek())) || take_continuation()) {
  }
}

Result<TokenLine> LineReader::next() {
  ++line_;
  Result<TokenLine> line = read_line();
  take_rest_of_line();
  take('\n');
  return line;
}

Result<TokenLine> LineReader::read_line() {
  TokenLine line{.number = line_};
  skip_spaces();
  if (!rest_.starts_with("@preset") && take('@')) {
    line.keyword = lower_case(rest_.substr(0, span_of(rest_, "-")));
    if (line.keyword.empty()) return unreadable("a directive's name must follow the @");
    rest_.remove_prefix(line.keyword.size());
  }
  for (skip_spaces(); peek() != '\n'; skip_spaces()) {
    if (take('#')) {
      line.comment = trimmed(take_rest_of_line());
    } else {
      line.tokens.push_back(QTIQNN_TRY(line.keyword.empty() ? read_word() : read_argument()));
    }
  }
  return line;
}

Result<Token> LineReader::read_word() {
  Token token{.kind = WordKind::element, .line = line_};
  const char first = peek();
  if (is_among(first, "!:()") && take(first)) {
    token.kind = first == '(' ? WordKind::open : first == ')' ? WordKind::close : WordKind::link;
    if (token.kind == WordKind::link) append(token.text, first);
    return token;
  }
  if (starts_with_media_type(rest_.substr(is_among(first, "\"'") ? 1 : 0))) return read_caps();
  if (starts_with_uri(rest_)) return Token{WordKind::uri, QTIQNN_TRY(read_value()), {}, token.line};

  token.text = QTIQNN_TRY(read_name());
  if (token.text.empty()) {
    if (first == '=') return unreadable("a property's name must come before the =");
    if (!g_ascii_isgraph(first))
      return unreadable("only a value or a comment may have characters beyond ASCII");
    return unreadable(
        fmt::format("a word cannot start with {}. Quote a value that has spaces.", first));
  }
  skip_spaces();
  if (take('=')) {
    skip_spaces();
    if (is_among(peek(), "\n!"))
      return unreadable("a property has no value. An empty one is \"\".");
    token.kind = WordKind::property;
    token.value = QTIQNN_TRY(read_value());
  } else if (last_character(token.text) == '.' && take('(')) {
    token.kind = WordKind::open;
    token.text.back().text.pop_back();
  }
  return token;
}

Result<Token> LineReader::read_argument() {
  Token token{.kind = WordKind::element, .line = line_};
  const std::size_t name_size = span_of(rest_, "-_");
  const std::size_t next = rest_.find_first_not_of(" \t", name_size);
  const std::string_view sign = rest_.substr(std::min(next, rest_.size()));
  token.is_negated = sign.starts_with("!=");
  if (name_size == 0 || !(token.is_negated || sign.starts_with('='))) {
    token.text = QTIQNN_TRY(read_value());
    return token;
  }
  token.kind = WordKind::property;
  token.text = {{std::string(rest_.substr(0, name_size))}};
  rest_ = sign.substr(token.is_negated ? 2 : 1);
  const bool touches_the_sign = !g_ascii_isspace(peek());
  skip_spaces();
  if (touches_the_sign || peek() != '#') token.value = QTIQNN_TRY(read_value());
  return token;
}

Result<Token> LineReader::read_caps() {
  Token token{.kind = WordKind::caps, .line = line_};
  if (is_among(peek(), "\"'")) {
    token.text = QTIQNN_TRY(read_quoted());
    return token;
  }
  constexpr std::string_view punctuation = ",;=(){}[]<>";
  bool is_quoted = false;
  while (peek() != '\n' && (is_quoted || peek() != '!')) {
    // A line from a shell may have these escaped.
    if (rest_.starts_with("\\(") || rest_.starts_with("\\)")) take('\\');
    if (peek() == '"' && last_character(token.text) != '\\') is_quoted = !is_quoted;
    QTIQNN_TRY(read_character(token.text));
    if (is_quoted) continue;

    const std::size_t before = rest_.size();
    const char last = last_character(token.text);
    for (;; ++line_) {
      skip_spaces();
      if (rest_.size() < before && peek() == '#') take_rest_of_line();
      if (!is_among(last, ",;") || !take('\n')) break;
    }
    const bool parts_words = rest_.size() < before && !is_among(last, punctuation) &&
                             !is_among(peek(), punctuation) && !is_among(peek(), "\n!");
    if (parts_words) return token;
  }
  if (is_quoted) return unreadable("a \" is not closed on its line");
  return token;
}

Result<Template> LineReader::read_name() {
  Template name;
  while (g_ascii_isalnum(peek()) || is_among(peek(), "-_%:.@") || rest_.starts_with("${"))
    QTIQNN_TRY(read_character(name));
  return name;
}

Result<Template> LineReader::read_value() {
  if (is_among(peek(), "\"'")) return read_quoted();
  Template value;
  while (!g_ascii_isspace(peek()) && !take_continuation()) {
    if (take('\\')) {
      append(value, peek());
      take(peek());
    } else {
      QTIQNN_TRY(read_character(value));
    }
  }
  return value;
}

// As in a shell, all is literal between single quotes.
Result<Template> LineReader::read_quoted() {
  const char quote = peek();
  take(quote);
  Template value;
  while (!take(quote)) {
    const bool is_literal = quote == '\'' || take('\\');
    if (peek() == '\n') return unreadable(fmt::format("a {} is not closed on its line", quote));
    if (is_literal) {
      append(value, peek());
      take(peek());
    } else {
      QTIQNN_TRY(read_character(value));
    }
  }
  if (!g_ascii_isspace(peek()) && !is_among(peek(), "!)\\"))
    return unreadable(fmt::format("text follows a closing {}. Quote the whole value.", quote));
  return value;
}

Status LineReader::read_character(Template& into) {
  if (!rest_.starts_with("${")) {
    append(into, peek());
    take(peek());
    return {};
  }
  rest_.remove_prefix(2);
  const std::string_view name = rest_.substr(0, span_of(rest_, "-_."));
  rest_.remove_prefix(name.size());
  if (name.empty() || !take('}'))
    return unreadable("a parameter's name and a } must follow ${. A plain one is \\${.");
  into.push_back({lower_case(name), true});
  return {};
}

}  // namespace qtiqnn
