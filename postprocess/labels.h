#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace qtiqnn {

/// The names of a model's classes.
class Labels {
 public:
  /// Fits a list to the model. Placeholders such as "n/a" and "???" name nothing. From a list that
  /// is too long, a leading background class goes, and the placeholders too, if that makes it fit.
  /// ImageNet's and COCO's lists get a background class for a model that has one more.
  Labels(std::vector<std::string> names, std::int32_t class_count);

  /// How many names were left over, which is a sign of another model's list.
  std::size_t surplus() const { return surplus_; }

  /// `class_id` must be one of the model's, here and below.
  bool has_name(std::int32_t class_id) const { return !names_[class_id].empty(); }

  /// The class's name, or else its number.
  std::string label(std::int32_t class_id) const;

  /// The classes that a user may mean by `word`: those that answer to it, or else the one with
  /// that number.
  std::vector<std::int32_t> classes_called(std::string_view word) const;

 private:
  std::vector<std::string> names_;
  std::size_t surplus_ = 0;
};

/// Whether `word` is the label or one of its comma-separated synonyms, whatever the case of their
/// ASCII letters.
bool answers_to(std::string_view label, std::string_view word);

/// If `word` is nothing but the number of a class.
std::optional<std::int32_t> class_number(std::string_view word);

/// Whether any of a user's words means this class, in either of those ways.
bool is_listed(std::string_view label, std::int32_t class_id,
               const std::vector<std::string>& words);

/// Whether this is what models call the class of all the rest.
bool is_background(std::string_view label);

/// The words of a comma-separated list, without the spaces around them and without empty ones.
std::vector<std::string> split_at_commas(std::string_view list);

}  // namespace qtiqnn
