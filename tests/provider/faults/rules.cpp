#include "tests/provider/faults/rules.h"

#include <algorithm>
#include <cstdio>
#include <set>
#include <sstream>

#include "runtime/base/errors.h"

namespace qtiqnn::faults {
namespace {

struct Grammar {
  std::set<std::string> numbers;
  std::set<std::string> texts;
  std::set<std::string> words;
};

Result<Grammar> grammar_of(const std::string& verb) {
  if (verb == "fail") return Grammar{{"code", "after", "times"}, {"log"}};
  if (verb == "hang") return Grammar{{"ms", "after", "times"}, {}, {"deaf"}};
  if (verb == "stall" || verb == "garble") return Grammar{{"after", "times"}};
  if (verb == "restart") return Grammar{{"after", "times"}, {}, {"fatal"}};
  if (verb == "refuse")
    return Grammar{
        {"code"}, {}, {"async", "signals", "ion", "dmabuf", "custom", "weights", "spill_fill"}};
  if (verb == "htp") return Grammar{{"arch", "soc", "vtcm"}};
  if (verb == "build") return Grammar{{}, {"id"}};
  if (verb == "binaries") return Grammar{{"version"}, {"id"}};
  if (verb == "api") return Grammar{{}, {"version"}};
  return fail(ErrorCode::invalid_argument, "there is no rule \"{}\"", verb);
}

bool is_number(const std::string& text) {
  return !text.empty() && text.size() < 19 &&
         text.find_first_not_of("0123456789") == std::string::npos;
}

Status read_rule(std::istream& text, FaultRule& rule) {
  const Grammar grammar = QTIQNN_TRY(grammar_of(rule.verb));
  for (std::string word; text >> word;) {
    const std::size_t equals = word.find('=');
    const std::string key = word.substr(0, equals);
    if (equals == std::string::npos) {
      const bool is_function = (rule.verb == "fail" || rule.verb == "stall") && rule.words.empty();
      if (!is_function && !grammar.words.contains(word))
        return fail(ErrorCode::invalid_argument, "it does not take \"{}\"", word);
      rule.words.push_back(word);
      continue;
    }
    std::string& value = rule.values[key] = word.substr(equals + 1);
    if (std::string rest; key == "log" && std::getline(text, rest)) value += rest;
    if (!grammar.texts.contains(key) && !(grammar.numbers.contains(key) && is_number(value)))
      return fail(ErrorCode::invalid_argument, "it does not take \"{}\"", word);
  }
  const bool is_incomplete =
      (rule.verb == "fail" && (rule.words.empty() || rule.number("code") == 0)) ||
      ((rule.verb == "refuse" || rule.verb == "stall") && rule.words.empty()) ||
      (rule.verb == "build" && rule.text("id").empty()) ||
      (rule.verb == "api" && version_in(rule.text("version")).major == 0);
  return is_incomplete ? fail(ErrorCode::invalid_argument, "it is incomplete") : Status();
}

}  // namespace

bool FaultRule::has(std::string_view word) const {
  return std::ranges::count(words, word) > 0;
}

std::uint64_t FaultRule::number(const std::string& key, std::uint64_t otherwise) const {
  return values.contains(key) ? std::stoull(values.at(key)) : otherwise;
}

std::string FaultRule::text(const std::string& key, const std::string& otherwise) const {
  return values.contains(key) ? values.at(key) : otherwise;
}

bool FaultRule::strikes() {
  const std::uint64_t before = seen++;
  return before >= number("after") && before - number("after") < number("times", UINT64_MAX);
}

Result<std::vector<FaultRule>> parse_rules(const std::string& text) {
  std::vector<FaultRule> rules;
  std::istringstream all(text);
  for (std::string one; std::getline(all, one, ';');) {
    std::istringstream words(one);
    FaultRule rule;
    if (!(words >> rule.verb)) continue;
    QTIQNN_TRY(about(fmt::format("\"{}\"", one), read_rule(words, rule)));
    rules.push_back(std::move(rule));
  }
  return rules;
}

qnn::abi::Version version_in(const std::string& text) {
  qnn::abi::Version version;
  const char* digits = text.c_str() + (text.starts_with('v') ? 1 : 0);
  const int count = std::sscanf(digits, "%u.%u.%u", &version.major, &version.minor, &version.patch);
  return count == 3 ? version : qnn::abi::Version();
}

}  // namespace qtiqnn::faults
