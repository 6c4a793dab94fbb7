#include "runtime/base/nearest_name.h"

#include <fmt/ranges.h>
#include <glib.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace qtiqnn {
namespace {

bool are_alike(char first, char second) {
  const auto plain = [](char letter) { return letter == '_' ? '-' : g_ascii_tolower(letter); };
  return plain(first) == plain(second);
}

/// How many letters must be added, dropped, changed or swapped with their neighbour.
std::size_t slips_between(std::string_view typed, std::string_view name) {
  // The last three rows of the usual table, with a column for each length of `name`.
  std::vector<std::size_t> row(name.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 0; i < typed.size(); ++i) {
    std::swap(two_above, above);
    std::swap(above, row);
    row[0] = i + 1;
    for (std::size_t j = 0; j < name.size(); ++j) {
      row[j + 1] = std::min(
          {row[j] + 1, above[j + 1] + 1, above[j] + (are_alike(typed[i], name[j]) ? 0 : 1)});
      if (i > 0 && j > 0 && are_alike(typed[i], name[j - 1]) && are_alike(typed[i - 1], name[j]))
        row[j + 1] = std::min(row[j + 1], two_above[j - 1] + 1);
    }
  }
  return row.back();
}

}  // namespace

bool is_same_word(std::string_view first, std::string_view second) {
  return std::ranges::equal(first, second, {}, g_ascii_tolower, g_ascii_tolower);
}

std::optional<std::string_view> nearest_name(std::string_view typed,
                                             std::span<const std::string_view> names) {
  // Nobody types more, and the work grows with the square of the length.
  constexpr std::size_t longest = 256;
  if (typed.size() > longest) return std::nullopt;
  std::optional<std::string_view> nearest;
  std::size_t fewest = longest;
  for (const std::string_view name : names) {
    if (name.size() > longest) continue;
    const std::size_t slips = slips_between(typed, name);
    if (slips >= fewest || 3 * slips > std::max(typed.size(), name.size())) continue;
    nearest = name;
    fewest = slips;
  }
  return nearest;
}

std::string suggestion_for(std::string_view typed, std::span<const std::string_view> names) {
  if (const auto nearest = nearest_name(typed, names))
    return fmt::format("did you mean \"{}\"?", *nearest);
  return fmt::format("choose from {}", fmt::join(names, ", "));
}

}  // namespace qtiqnn
