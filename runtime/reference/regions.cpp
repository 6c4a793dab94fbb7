#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "runtime/base/errors.h"
#include "runtime/graph/operators/spatial.h"
#include "runtime/reference/make_kernel.h"
#include "runtime/reference/resampling.h"

// The operators that cut regions out of an image, at places that the data decides.
namespace qtiqnn::reference {
namespace {

/// How the bins of one region, and their samples, lie along the rows (axis 0) or the columns.
class Bins {
 public:
  Bins(const ops::RoiAlign& op, std::size_t axis, const float* region, std::int64_t length)
      : length_(static_cast<double>(length)) {
    // In float32, since rounding decides how many samples a bin has.
    const auto scale = static_cast<float>(op.scales[axis]);
    const float shift = op.aligned ? 0.5F : 0;
    start_ = region[1 - axis] * scale - shift;
    const float size = region[3 - axis] * scale - shift - start_;
    bin_ = (op.aligned ? size : std::max(size, 1.0F)) / static_cast<float>(op.size[axis]);
    samples_ = op.samples[axis] > 0 ? static_cast<float>(op.samples[axis]) : std::ceil(bin_);
  }

  bool is_sound() const { return std::isfinite(bin_) && samples_ <= ops::RoiAlign::most_samples; }

  std::int64_t samples() const { return static_cast<std::int64_t>(std::max(samples_, 0.0F)); }

  /// The samples of a bin that are worth taking: those that may have weight, and one on either side
  /// that has none. A wild region has millions outside the image.
  std::pair<std::int64_t, std::int64_t> samples_of(std::int64_t bin) const {
    if (samples() < 2 || bin_ <= 0) return {0, samples()};
    const auto sample_at = [&](double position, double margin) {
      const double sample = ((position - start_) / bin_ - static_cast<double>(bin)) * samples_;
      return static_cast<std::int64_t>(std::clamp<double>(sample + margin, 0, samples_));
    };
    const std::int64_t first = std::min(sample_at(-1, -2), samples() - 1);
    return {first, std::max(sample_at(length_, 2), first + 1)};
  }

  /// A sample that is more than a pixel outside has no weight.
  std::array<Tap, 2> taps(std::int64_t bin, std::int64_t sample) const {
    const double place = static_cast<double>(bin) + (static_cast<double>(sample) + 0.5) / samples_;
    const double position = start_ + place * bin_;
    if (position < -1 || position > length_) return {};
    const double inside = std::clamp(position, 0.0, length_ - 1);
    const double low = std::floor(inside);
    const double high = std::min(low + 1, length_ - 1);
    return {Tap{static_cast<std::int64_t>(low), 1 - (inside - low)},
            Tap{static_cast<std::int64_t>(high), inside - low}};
  }

 private:
  double length_;
  float start_;
  float bin_;
  float samples_;
};

/// Calls `visit(weight, row, column)` for the four pixels of each sample in the bin at (`y`, `x`).
template <typename Visit>
void for_each_term(const Bins& rows, const Bins& columns, std::int64_t y, std::int64_t x,
                   const Visit& visit) {
  const auto [top, bottom] = rows.samples_of(y);
  const auto [left, right] = columns.samples_of(x);
  for (std::int64_t i = top; i < bottom; ++i) {
    for (std::int64_t j = left; j < right; ++j) {
      for (const Tap& row : rows.taps(y, i)) {
        for (const Tap& column : columns.taps(x, j)) {
          visit(row.weight * column.weight, row.index, column.index);
        }
      }
    }
  }
}

/// The first row (axis 0) or column of a glimpse, or one far outside if the centre is not finite.
std::int64_t glimpse_start(const ops::ExtractGlimpse& op, std::size_t axis, double centre,
                           std::int64_t length) {
  constexpr double far = 0x1p40;
  const auto size = static_cast<double>(length);
  if (op.normalized) centre *= op.centered ? size / 2 : size;
  if (op.centered) centre += size / 2;
  const double start = std::floor(centre - static_cast<double>(op.size[axis]) / 2);
  return static_cast<std::int64_t>(std::isnan(start) ? far : std::clamp(start, -far, far));
}

}  // namespace

template <>
Kernel make_kernel(const ops::RoiAlign& op, InputInfos inputs, InputInfos outputs) {
  const Image in(inputs[0].shape);
  const Image out(outputs[0].shape);
  const auto bins_of = [=](const Operands& operands, std::int64_t index) {
    const float* region = input<float>(operands, 1) + 4 * index;
    return std::array{Bins(op, 0, region, in.height), Bins(op, 1, region, in.width)};
  };
  const auto pool = [=](const Operands& operands, std::int64_t index, std::int64_t y,
                        std::int64_t x) {
    const std::array<Bins, 2> bins = bins_of(operands, index);
    const std::int64_t item = input<std::int64_t>(operands, 2)[index];
    const auto samples = static_cast<double>(bins[0].samples() * bins[1].samples());
    Sums sums(operands, in.channels);
    bool is_first = true;
    for_each_term(bins[0], bins[1], y, x,
                  [&](double weight, std::int64_t row, std::int64_t column) {
                    const float* pixel = input<float>(operands) + in.offset(item, row, column);
                    if (op.kind == ops::PoolKind::average) return sums.add(weight / samples, pixel);
                    for (std::int64_t c = 0; c < in.channels; ++c) {
                      sums[c] = is_first ? weight * pixel[c] : std::max(sums[c], weight * pixel[c]);
                    }
                    is_first = false;
                  });
    sums.store(output<float>(operands) + out.offset(index, y, x));
  };
  const auto run = [=](const Operands& operands) -> Status {
    for (std::int64_t index = 0; index < out.batch; ++index) {
      const std::int64_t item = input<std::int64_t>(operands, 2)[index];
      if (item < 0 || item >= in.batch) {
        return fail(ErrorCode::execution_failed, "region {} is on image {} of {}", index, item,
                    in.batch);
      }
      if (!std::ranges::all_of(bins_of(operands, index), &Bins::is_sound)) {
        return fail(ErrorCode::execution_failed,
                    "region {} is not finite, or has bins of over {} pixels", index,
                    ops::RoiAlign::most_samples);
      }
    }
    out.for_each_pixel(
        [&](std::int64_t index, std::int64_t y, std::int64_t x) { pool(operands, index, y, x); });
    return {};
  };
  return {run, Sums::bytes_for(in.channels)};
}

template <>
Kernel make_kernel(const ops::ExtractGlimpse& op, InputInfos inputs, InputInfos outputs) {
  const Image in(inputs[0].shape);
  const Image out(outputs[0].shape);
  return infallible([=](const Operands& operands) {
    out.for_each_pixel([&](std::int64_t n, std::int64_t y, std::int64_t x) {
      const float* centre = input<float>(operands, 1) + 2 * n;
      const std::int64_t row = glimpse_start(op, 0, centre[0], in.height) + y;
      const std::int64_t column = glimpse_start(op, 1, centre[1], in.width) + x;
      float* pixel = output<float>(operands) + out.offset(n, y, x);
      if (row >= 0 && row < in.height && column >= 0 && column < in.width) {
        std::copy_n(input<float>(operands) + in.offset(n, row, column), in.channels, pixel);
      } else {
        std::fill_n(pixel, in.channels, 0.0F);
      }
    });
  });
}

}  // namespace qtiqnn::reference
