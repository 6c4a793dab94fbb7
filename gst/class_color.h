#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace qtiqnn {

/// Red, green and blue, from 0 to 1.
using Color = std::array<double, 3>;

/// Always the same for a class, and far from those of the classes numbered near it.
inline Color class_color(std::int32_t class_id) {
  // Steps of the golden ratio keep any run of hues well spread. Those that come closest are a
  // Fibonacci number of steps apart, and 5, 8, 13 and 34 of them change the shade.
  constexpr double first_hue = 0.4;
  constexpr std::array saturations{0.85, 0.9, 0.55};
  constexpr std::array values{0.95, 0.85, 1.0};
  const auto index = static_cast<std::uint32_t>(class_id);
  const std::size_t shade = index % saturations.size();
  const double hue_in_turns = std::fmod(first_hue + index * std::numbers::phi, 1);

  const auto channel = [&](double sector) {
    const double distance = std::fmod(sector + 6 * hue_in_turns, 6);
    const double fading = std::clamp(std::min(distance, 4 - distance), 0.0, 1.0);
    return values[shade] * (1 - saturations[shade] * fading);
  };
  return {channel(5), channel(3), channel(1)};
}

}  // namespace qtiqnn
