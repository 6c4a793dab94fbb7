#include "gst/overlay/palette.h"

#include <algorithm>
#include <cmath>

#include "preprocess/colorimetry.h"

namespace qtiqnn {

Color ramp_color(double share) {
  constexpr std::array<Color, 5> stops{
      {{0.04, 0.02, 0.2}, {0.4, 0.08, 0.5}, {0.8, 0.22, 0.3}, {1, 0.6, 0.1}, {1, 1, 0.7}}};
  const double place = share * (stops.size() - 1);
  const std::size_t lower = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  Color color;
  for (std::size_t i = 0; i < color.size(); ++i)
    color[i] = std::lerp(stops[lower][i], stops[lower + 1][i], place - lower);
  return color;
}

Color ink_on(const Color& background) {
  // By WCAG's measure, black and white have the same contrast to this luminance.
  constexpr double middle = 0.18;
  constexpr double gamma = 2.2;
  const std::array weights = luma_weights(ColorMatrix::bt709);
  double luminance = 0;
  for (std::size_t i = 0; i < weights.size(); ++i)
    luminance += weights[i] * std::pow(background[i], gamma);
  return luminance > middle ? black : white;
}

}  // namespace qtiqnn
