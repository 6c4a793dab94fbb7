#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace qtiqnn {

/// Whether they differ in nothing but the case of ASCII letters.
bool is_same_word(std::string_view first, std::string_view second);

/// The name that `typed` is likeliest to be a slip for: the fewest letters away, and no more than a
/// third of them. Letter case does not count, nor does "_" for "-". The first of equals wins.
std::optional<std::string_view> nearest_name(std::string_view typed,
                                             std::span<const std::string_view> names);

/// The end of a message about an unknown name: `did you mean "NAME"?`, or else all of the names.
std::string suggestion_for(std::string_view typed, std::span<const std::string_view> names);

}  // namespace qtiqnn
