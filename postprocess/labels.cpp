#include "postprocess/labels.h"

#include <algorithm>
#include <charconv>
#include <initializer_list>

#include "runtime/base/nearest_name.h"

namespace qtiqnn {
namespace {

std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words,
                             [&](std::string_view word) { return is_same_word(name, word); });
}

bool is_placeholder(std::string_view name) {
  return is_one_of(name, {"", "n/a", "???"});
}

bool starts_with_background(const std::vector<std::string>& names) {
  return is_placeholder(names.front()) || is_background(names.front());
}

/// Many models count ImageNet's 1000 classes and COCO's 90 from 1.
bool lacks_background(const std::vector<std::string>& names, std::size_t class_count) {
  return (names.size() == 1000 || names.size() == 90) && class_count == names.size() + 1 &&
         !starts_with_background(names);
}

std::vector<std::string> fitted(std::vector<std::string> names, std::size_t class_count) {
  if (lacks_background(names, class_count)) names.insert(names.begin(), "background");
  if (names.size() <= class_count) return names;
  std::vector<std::string> fewer(names.begin() + (starts_with_background(names) ? 1 : 0),
                                 names.end());
  // COCO's lists have gaps for the classes that its 80-class models leave out.
  if (fewer.size() > class_count) std::erase_if(fewer, is_placeholder);
  return fewer.size() == class_count ? fewer : names;
}

}  // namespace

Labels::Labels(std::vector<std::string> names, std::int32_t class_count)
    : names_(fitted(std::move(names), class_count)) {
  surplus_ = names_.size() - std::min<std::size_t>(names_.size(), class_count);
  names_.resize(class_count);
  for (std::string& name : names_) {
    if (is_placeholder(name)) name.clear();
  }
}

std::string Labels::label(std::int32_t class_id) const {
  return has_name(class_id) ? names_[class_id] : std::to_string(class_id);
}

std::vector<std::int32_t> Labels::classes_called(std::string_view word) const {
  std::vector<std::int32_t> classes;
  for (std::size_t id = 0; id < names_.size(); ++id) {
    if (answers_to(names_[id], word)) classes.push_back(static_cast<std::int32_t>(id));
  }
  if (!classes.empty()) return classes;

  const std::optional<std::int32_t> number = class_number(word);
  if (!number || *number >= std::ssize(names_)) return {};
  return {*number};
}

std::optional<std::int32_t> class_number(std::string_view word) {
  std::int32_t number = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  if (error != std::errc() || end != word.end() || number < 0) return std::nullopt;
  return number;
}

bool answers_to(std::string_view label, std::string_view word) {
  return std::ranges::any_of(split_at_commas(label),
                             [&](std::string_view synonym) { return is_same_word(synonym, word); });
}

bool is_listed(std::string_view label, std::int32_t class_id,
               const std::vector<std::string>& words) {
  return std::ranges::any_of(words, [&](const std::string& word) {
    return answers_to(label, word) || class_number(word) == class_id;
  });
}

bool is_background(std::string_view label) {
  return is_one_of(label,
                   {"background", "__background__", "_background_", "bg", "unlabeled", "dummy"});
}

std::vector<std::string> split_at_commas(std::string_view list) {
  std::vector<std::string> words;
  while (!list.empty()) {
    const std::string_view part = list.substr(0, list.find(','));
    if (const std::string_view word = trimmed(part); !word.empty()) words.emplace_back(word);
    list.remove_prefix(std::min(part.size() + 1, list.size()));
  }
  return words;
}

}  // namespace qtiqnn
