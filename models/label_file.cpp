#include "models/label_file.h"

#include <glib.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>
#include <optional>
#include <string_view>

#include "models/plain_text.h"
#include "models/table_row.h"
#include "models/yaml_text.h"
#include "runtime/base/errors.h"
#include "runtime/base/limits.h"
#include "runtime/base/nearest_name.h"

namespace qtiqnn {
namespace {

using Names = std::vector<std::string>;
using Lines = std::vector<std::string_view>;
using Keys = std::span<const std::string_view>;

constexpr std::array<std::string_view, 5> list_keys{"names", "id2label", "label_names", "labels",
                                                    "classes"};
constexpr std::array<std::string_view, 4> name_keys{"label", "name", "class_name", "display_name"};
constexpr std::array<std::string_view, 3> id_keys{"id", "index", "class_id"};

/// In decimal, or in hexadecimal after "0x".
std::optional<std::size_t> class_number(std::string_view text) {
  const bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (is_hexadecimal) text.remove_prefix(2);
  std::size_t number = 0;
  const auto [end, error] =
      std::from_chars(text.begin(), text.end(), number, is_hexadecimal ? 16 : 10);
  if (error != std::errc() || end != text.end() || number >= limits::most_labels)
    return std::nullopt;
  return number;
}

Error on_line(std::size_t line, Error error) {
  return about(fmt::format("line {}", line), std::move(error));
}

Status give_name(Names& names, std::string_view id, std::string_view name, std::size_t line) {
  const std::optional<std::size_t> number = class_number(id);
  if (!number) {
    return on_line(
        line, fail(ErrorCode::invalid_model, "\"{}\" is not the number of a class, from 0 to {}",
                   id, limits::most_labels - 1));
  }
  if (*number >= names.size()) names.resize(*number + 1);
  if (!names[*number].empty())
    return on_line(line, fail(ErrorCode::invalid_model, "class {} has two names", *number));
  names[*number] = name;
  return {};
}

class Pattern {
 public:
  explicit Pattern(const char* expression)
      : regex_(g_regex_new(expression, G_REGEX_RAW, GRegexMatchFlags{}, nullptr), g_regex_unref) {}

  /// Of the first match, if there is one. Each group must take part in it.
  std::optional<Lines> groups_in(std::string_view text) const {
    g_autoptr(GMatchInfo) match = nullptr;
    if (text.empty() ||
        !g_regex_match_full(regex_.get(), text.data(), static_cast<gssize>(text.size()), 0,
                            GRegexMatchFlags{}, &match, nullptr))
      return std::nullopt;
    Lines groups;
    for (int group = 1; group < g_match_info_get_match_count(match); ++group) {
      int start = 0;
      int end = 0;
      g_match_info_fetch_pos(match, group, &start, &end);
      groups.push_back(text.substr(start, end - start));
    }
    return groups;
  }

 private:
  std::unique_ptr<GRegex, void (*)(GRegex*)> regex_;
};

std::size_t line_of(const YAML::Node& node) {
  return std::max(node.Mark().line, 0) + 1;
}

/// The value of the first of these keys that a dictionary has in any letter case, or null.
YAML::Node first_field(const YAML::Node& map, Keys keys) {
  if (!map.IsMap()) return {};
  for (const std::string_view key : keys) {
    for (const auto& field : map) {
      if (is_same_word(field.first.Scalar(), key)) return field.second;
    }
  }
  return {};
}

/// Refuses a key that looks like a slip for one of these.
Status check_spelling(const YAML::Node& key, Keys keys) {
  const std::optional<std::string_view> meant = nearest_name(key.Scalar(), keys);
  if (!meant || is_same_word(key.Scalar(), *meant)) return {};
  return on_line(line_of(key), fail(ErrorCode::invalid_model, "there is no key \"{}\"; {}",
                                    key.Scalar(), suggestion_for(key.Scalar(), keys)));
}

/// A name alone, last in a list as Keras has it after WordNet's id, or in a dictionary.
Result<std::string> name_in(const YAML::Node& entry) {
  const YAML::Node name = entry.IsSequence() && entry.size() > 0 ? entry[entry.size() - 1]
                          : entry.IsMap()                        ? first_field(entry, name_keys)
                                                                 : entry;
  if (name.IsScalar() || entry.IsNull()) return name.Scalar();
  if (entry.IsMap()) {
    for (const auto& field : entry) QTIQNN_TRY(check_spelling(field.first, name_keys));
  }
  return on_line(line_of(entry),
                 fail(ErrorCode::invalid_model, R"(the entry has no "label" or "name")"));
}

Result<Names> names_in_data(const YAML::Node& document) {
  const YAML::Node inner = first_field(document, list_keys);
  if (inner.IsNull() && document.IsMap()) {
    for (const auto& field : document) {
      if (!field.second.IsScalar()) QTIQNN_TRY(check_spelling(field.first, list_keys));
    }
  }
  const YAML::Node& list = inner.IsNull() ? document : inner;
  if (!list.IsMap() && !list.IsSequence())
    return fail(ErrorCode::invalid_model, "it holds no list of names");
  Names names;
  std::size_t position = 0;
  for (const auto& item : list) {
    const YAML::Node entry = list.IsMap() ? item.second : YAML::Node(item);
    const YAML::Node id =
        list.IsMap() ? item.first : first_field(entry, std::span(id_keys).first(1));
    const std::size_t line = line_of(id.IsNull() ? entry : id);
    // PyTorch's class_to_idx has it the other way round.
    if (list.IsMap() && !class_number(id.Scalar()) && class_number(entry.Scalar())) {
      QTIQNN_TRY(give_name(names, entry.Scalar(), id.Scalar(), line));
      continue;
    }
    const std::string name = QTIQNN_TRY(name_in(entry));
    QTIQNN_TRY(give_name(names, id.IsNull() ? std::to_string(position) : id.Scalar(), name, line));
    ++position;
  }
  return names;
}

/// A list of characters has "#" alone.
bool is_comment(std::string_view line) {
  return line.starts_with("# ") || line.starts_with("//");
}

/// The first line that is neither blank nor a comment, nor Excel's note of its separator.
std::size_t first_content(const Lines& lines) {
  const auto is_preamble = [](std::string_view line) {
    return line.empty() || is_comment(line) || (line.starts_with("sep=") && line.size() <= 5);
  };
  return std::ranges::find_if_not(lines, is_preamble) - lines.begin();
}

/// A list of characters may start with a bracket too, but has nothing longer than one of them.
bool is_data(const Lines& lines) {
  const Pattern start(R"(^(?:\{\s*(?:$|["'\d}])|\[\s*(?:$|["'{\]])))");
  const Pattern heading(R"(^(\w+):\s*(?:$|[[{#]))");
  const bool has_words = std::ranges::any_of(lines, [](std::string_view line) {
    return g_utf8_strlen(line.data(), static_cast<gssize>(line.size())) > 1;
  });
  const auto heads_list = [&](std::string_view line) {
    const auto key =
        line.find(':') != std::string_view::npos ? heading.groups_in(line) : std::nullopt;
    return line.starts_with("names:") || (key && nearest_name(key->front(), list_keys));
  };
  const std::size_t first = first_content(lines);
  return (has_words && first < lines.size() && start.groups_in(lines[first])) ||
         std::ranges::any_of(lines, heads_list);
}

/// YAML has no comments that start with "//". Their lines stay, so that errors count them.
std::string without_preamble(const std::string& text, const Lines& lines) {
  const std::size_t count = first_content(lines);
  std::size_t start = 0;
  for (std::size_t line = 0; line < count; ++line) start = text.find('\n', start) + 1;
  return std::string(count, '\n') + text.substr(start);
}

/// Qualcomm's old form, as in: (structure)"hot-dog,id=(guint)0x34,color=(guint)0x00FF00FF;"
Result<Names> names_in_structures(const Lines& lines) {
  const Pattern entry(R"re((?i)^\(structure\)"?([^,]+),(?:.*,)?\s*id=(?:\(\w+\))?(\w+))re");
  Names names;
  for (const std::string_view& line : lines) {
    if (line.empty() || is_comment(line)) continue;
    const std::size_t number = &line - lines.data() + 1;
    const std::optional<Lines> parts = entry.groups_in(line);
    if (!parts)
      return fail(ErrorCode::invalid_model, "line {} is not a structure with a name and an id",
                  number);
    std::string name(trimmed(parts->at(0)));
    std::ranges::replace(name, '-', ' ');
    QTIQNN_TRY(give_name(names, parts->at(1), name, number));
  }
  return names;
}

/// A table whose first row names a column of numbers and one of names.
struct Table {
  static std::optional<Table> headed_by(std::string_view line) {
    for (const char separator : {',', ';', '\t'}) {
      const Result<Names> cells = cells_of(line, separator);
      if (!cells) continue;
      const auto column = [&](Keys keys) -> std::size_t {
        const auto found = std::ranges::find_first_of(*cells, keys, is_same_word);
        return found - cells->begin();
      };
      const Table table{separator, column(id_keys), column(name_keys)};
      if (std::max(table.ids, table.names) < cells->size()) return table;
    }
    return std::nullopt;
  }

  char separator;
  std::size_t ids;
  std::size_t names;
};

Result<Names> names_in_table(const Lines& lines, std::size_t heading, const Table& table) {
  Names names;
  for (std::size_t index = heading + 1; index < lines.size(); ++index) {
    Result<Names> cells = cells_of(lines[index], table.separator);
    if (!cells) return on_line(index + 1, cells.error());
    if (cells->empty()) continue;
    cells->resize(std::max(table.ids, table.names) + 1);
    QTIQNN_TRY(give_name(names, (*cells)[table.ids], (*cells)[table.names], index + 1));
  }
  return names;
}

/// A name after its number, less the quotes and the empty cells that a spreadsheet adds.
std::string name_in_row(std::string_view rest, std::string_view separator) {
  const Result<Names> cells = cells_of(rest, separator.find(';') != std::string::npos ? ';' : ',');
  return cells && cells->size() == 1 ? cells->front() : std::string(rest);
}

/// Lines such as "0 person". Names may start with numbers themselves, as "30 km/h" does, so these
/// must rise from 0 or 1, and what follows them must not be the same throughout. Nothing if the
/// list is not of this form, and an error if only most of it is.
Result<std::optional<Names>> names_after_numbers(const Lines& lines) {
  const Pattern entry(R"re(^"?(\d+)(?:\.0+(?=[,;]))?"?(\s*[:,;]\s*|\s+)(\S.*)$)re");
  Names names;
  std::string first_name;
  bool names_differ = false;
  std::size_t in_a_row = 0;
  std::vector<std::size_t> odd_lines;
  for (std::size_t index = first_content(lines); index < lines.size(); ++index) {
    const std::string_view line = lines[index];
    if (line.find_first_not_of(",;") == std::string::npos || is_comment(line)) continue;
    const std::optional<Lines> parts = entry.groups_in(line);
    const std::optional<std::size_t> number = parts ? class_number(parts->at(0)) : std::nullopt;
    if (!number || *number < names.size() || (names.empty() && *number > 1)) {
      odd_lines.push_back(index + 1);
      continue;
    }
    std::string name = name_in_row(parts->at(2), parts->at(1));
    if (names.empty()) first_name = name;
    names_differ = names_differ || name != first_name;
    in_a_row += names.empty() || *number == names.size() ? 1 : 0;
    names.resize(*number);
    names.push_back(std::move(name));
  }
  if (odd_lines.empty() && (names_differ || names.size() == 1)) return std::optional(names);
  if (!names_differ || in_a_row <= odd_lines.size()) return std::optional<Names>();
  return on_line(odd_lines.front(),
                 fail(ErrorCode::invalid_model,
                      "\"{}\" does not go on with the numbers that most lines start with; mend or "
                      "remove it, or if those are part of the names, write a JSON list",
                      lines[odd_lines.front() - 1]));
}

/// Leaves out a last paragraph of prose, with which Coral's list for PASCAL VOC ends.
void drop_closing_note(Lines& lines) {
  constexpr int fewest_spaces = 8;
  const auto paragraph = std::find(lines.rbegin(), lines.rend(), "").base();
  if (paragraph != lines.begin() && lines.back().ends_with('.') &&
      std::ranges::count(*paragraph, ' ') >= fewest_spaces)
    lines.erase(paragraph, lines.end());
}

Status check_lines(const Lines& lines) {
  if (lines.front().starts_with("```"))
    return on_line(
        1, fail(ErrorCode::invalid_model, "remove the ``` of Markdown, here and at the end"));
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string_view line = lines[index];
    if (is_comment(line) || g_utf8_validate_len(line.data(), line.size(), nullptr)) continue;
    return on_line(index + 1,
                   fail(ErrorCode::invalid_model, "it is not in UTF-8; save the file as UTF-8"));
  }
  return {};
}

Result<Names> names_in_text(const std::string& text) {
  if (std::ranges::count(trimmed(text), '\n') >= limits::most_labels)
    return fail(ErrorCode::unsupported, "it has more than {} lines", limits::most_labels);
  Lines lines = split_at(text, '\n');
  std::ranges::transform(lines, lines.begin(), trimmed);
  const auto drop_blank_end = [&] {
    while (!lines.empty() && lines.back().empty()) lines.pop_back();
  };
  drop_blank_end();
  if (lines.empty()) return Names();
  QTIQNN_TRY(check_lines(lines));
  if (is_data(lines)) return parse_label_data(without_preamble(text, lines));
  if (const std::size_t first = first_content(lines); first < lines.size()) {
    if (lower_case(lines[first]).starts_with("(structure)")) return names_in_structures(lines);
    if (const auto table = Table::headed_by(lines[first]))
      return names_in_table(lines, first, *table);
  }
  drop_closing_note(lines);
  drop_blank_end();
  if (std::optional<Names> numbered = QTIQNN_TRY(names_after_numbers(lines)))
    return *std::move(numbered);

  const Pattern synset(R"(^n\d{8}[\s:,]+(\S.*)$)");
  Names names;
  for (const std::string_view line : lines)
    names.emplace_back(synset.groups_in(line).value_or(Lines{line}).front());
  return names;
}

}  // namespace

Result<Names> parse_label_data(const std::string& text) {
  try {
    return names_in_data(load_yaml(text));
  } catch (const YAML::Exception& failure) {
    return on_line(std::max(failure.mark.line, 0) + 1, {ErrorCode::invalid_model, failure.msg});
  }
}

Result<Names> read_label_file(const std::string& path) {
  return about(path, names_in_text(QTIQNN_TRY(read_plain_text(path))));
}

}  // namespace qtiqnn
