#pragma once

#include "gst/class_color.h"

namespace qtiqnn {

inline constexpr Color black{0, 0, 0};
inline constexpr Color white{1, 1, 1};

/// From dark violet at 0, through red, to pale yellow at 1. It grows lighter all the way.
Color ramp_color(double share);

/// Black or white, whichever is easier to read on `background`.
Color ink_on(const Color& background);

}  // namespace qtiqnn
