#include "tools/launch/syntax.h"

#include <algorithm>
#include <array>

#include "runtime/base/errors.h"
#include "runtime/base/nearest_name.h"
#include "tools/launch/characters.h"
#include "tools/launch/line_reader.h"

namespace qtiqnn {
namespace {

constexpr std::size_t deepest_blocks = 32;

using Arguments = std::vector<Token>;

bool is_plain(const Token& token) {
  return token.kind != WordKind::property;
}

bool is_a_name(const Token& token) {
  return token.text.size() == 1 && !token.text[0].is_parameter &&
         has_only(token.text[0].text, "-_");
}

bool is_a_condition(const Arguments& all) {
  return all.size() == 1 && !is_plain(all[0]);
}
bool is_one_name(const Arguments& all) {
  return all.size() == 1 && is_a_name(all[0]) && !all[0].is_negated;
}
bool is_one_setting(const Arguments& all) {
  return is_one_name(all) && !is_plain(all[0]);
}
bool is_one_path(const Arguments& all) {
  return all.size() == 1 && is_plain(all[0]);
}

bool are_choices(const Arguments& all) {
  return all.size() > 1 && !is_plain(all[0]) && !all[0].is_negated &&
         std::all_of(all.begin() + 1, all.end(), is_plain);
}

bool is_a_loop(const Arguments& all) {
  const bool has_area = all.size() == 3 && is_a_name(all[1]) && all[1].text[0].text == "in";
  return (all.size() == 1 || has_area) && is_a_name(all[0]) && std::ranges::all_of(all, is_plain);
}

struct DirectiveForm {
  std::string_view keyword;
  Directive directive;
  bool (*fits)(const Arguments&);
  std::string_view arguments;
};

constexpr std::array directive_forms{
    DirectiveForm{"parameter", Directive::parameter, is_one_name, "NAME[=DEFAULT]  # help"},
    DirectiveForm{"choice", Directive::choice, are_choices, "NAME=DEFAULT OTHER...  # help"},
    DirectiveForm{"list", Directive::list, is_one_name, "NAME[=DEFAULT]  # help"},
    DirectiveForm{"set", Directive::set, is_one_setting, "NAME=VALUE"},
    DirectiveForm{"include", Directive::include, is_one_path, "FILE"},
    DirectiveForm{"each", Directive::each, is_a_loop, "LIST [in WIDTHxHEIGHT]"},
    DirectiveForm{"if", Directive::when, is_a_condition, "NAME=VALUE, or NAME!=VALUE"},
};

Error unknown_directive(const std::string& keyword) {
  std::vector<std::string_view> keywords{"else", "end"};
  for (const DirectiveForm& form : directive_forms) keywords.push_back(form.keyword);
  return fail(ErrorCode::invalid_argument, "there is no directive @{}; {}", keyword,
              suggestion_for(keyword, keywords));
}

/// Nests lines into the blocks of `@each` and `@if`.
class BlockBuilder {
 public:
  Status add(TokenLine line) {
    if (line.keyword == "else" || line.keyword == "end") {
      QTIQNN_TRY(line.keyword == "else" ? turn_to_otherwise() : close());
      if (line.tokens.empty()) return {};
      return fail(ErrorCode::invalid_argument, "nothing may follow @{} on its line", line.keyword);
    }
    Statement statement{Directive::none, line.number, std::move(line.tokens),
                        line.comment.value_or("")};
    if (line.keyword.empty()) {
      if (!statement.tokens.empty()) current().push_back(std::move(statement));
      return {};
    }

    const auto* form = std::ranges::find(directive_forms, line.keyword, &DirectiveForm::keyword);
    if (form == directive_forms.end()) return unknown_directive(line.keyword);
    statement.directive = form->directive;
    const bool fits = form->fits(statement.tokens);
    if (form->directive == Directive::each || form->directive == Directive::when) {
      if (open_.size() == deepest_blocks)
        return fail(ErrorCode::unsupported, "blocks nest deeper than {}", deepest_blocks);
      open_.push_back({.statement = std::move(statement), .is_valid = fits});
    } else if (fits) {
      current().push_back(std::move(statement));
    }
    if (fits) return {};
    return fail(ErrorCode::invalid_argument, "write it as @{} {}", form->keyword, form->arguments);
  }

  std::vector<Statement> finish(const std::string& file, std::vector<Mistake>& mistakes) && {
    for (const Block& block : open_)
      mistakes.push_back({{file, block.statement.line}, "this block has no @end"});
    return std::move(statements_);
  }

 private:
  struct Block {
    Statement statement;
    bool is_valid = true;
    bool is_past_else = false;
  };

  std::vector<Statement>& current() {
    if (open_.empty()) return statements_;
    Block& block = open_.back();
    return block.is_past_else ? block.statement.otherwise : block.statement.body;
  }

  Status turn_to_otherwise() {
    if (open_.empty() || open_.back().statement.directive != Directive::when ||
        std::exchange(open_.back().is_past_else, true))
      return fail(ErrorCode::invalid_argument, "this @else belongs to no @if");
    return {};
  }

  Status close() {
    if (open_.empty()) return fail(ErrorCode::invalid_argument, "this @end ends no @if or @each");
    Block block = std::move(open_.back());
    open_.pop_back();
    if (block.is_valid) current().push_back(std::move(block.statement));
    return {};
  }

  std::vector<Statement> statements_;
  std::vector<Block> open_;
};

}  // namespace

ParsedFile parse_pipeline_text(std::string_view text, const std::string& file,
                               std::vector<Mistake>& mistakes) {
  ParsedFile parsed;
  BlockBuilder blocks;
  bool is_in_summary = true;
  for (LineReader reader(text); !reader.is_at_end();) {
    Result<TokenLine> line = reader.next();
    is_in_summary = is_in_summary && line && line->keyword.empty() && line->tokens.empty() &&
                    (line->comment || parsed.summary.empty());
    if (is_in_summary && line->comment) parsed.summary += *line->comment + "\n";
    const Status added = line ? blocks.add(*std::move(line)) : line.error();
    if (!added) mistakes.push_back({{file, reader.line_number()}, added.error().message});
  }
  parsed.statements = std::move(blocks).finish(file, mistakes);
  return parsed;
}

}  // namespace qtiqnn
