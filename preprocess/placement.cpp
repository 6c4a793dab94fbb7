#include "preprocess/placement.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "runtime/base/errors.h"
#include "runtime/base/limits.h"

namespace qtiqnn {
namespace {

// How the upright picture's axes run in the stored one.
struct Turn {
  bool swaps_axes;
  bool reverses_x;
  bool reverses_y;
};

// In the order of Orientation.
constexpr std::array<Turn, 8> turns{{
    {false, false, false},
    {true, false, true},
    {false, true, true},
    {true, true, false},
    {false, true, false},
    {false, false, true},
    {true, false, false},
    {true, true, true},
}};

// Along one of the tensor's axes: the pixels that show the picture, and the share of it they show.
struct Fit {
  int start;
  int length;
  double share = 1;
};

// `scaled` is the picture's length in the tensor's pixels if its shape is kept.
Fit fit(ResizeMode mode, double scaled, int available) {
  if (mode == ResizeMode::stretch) return {0, available};
  if (mode == ResizeMode::crop) return {0, available, std::min(1.0, available / scaled)};
  const int length = std::clamp(static_cast<int>(std::lround(scaled)), 1, available);
  return {mode == ResizeMode::letterbox ? (available - length) / 2 : 0, length};
}

// The scale and offset that take the middle of `from` to the middle of a stored axis's span.
std::pair<double, double> axis_map(const Fit& from, int start, int length, bool reversed) {
  const double scale = (reversed ? -1 : 1) * from.share * length / from.length;
  return {scale, start + length / 2.0 - scale * (from.start + from.length / 2.0)};
}

AffineMap map_onto(const PixelRectangle& source, Turn turn, const Fit& across, const Fit& down) {
  const auto [x_scale, x0] =
      axis_map(turn.swaps_axes ? down : across, source.x, source.width, turn.reverses_x);
  const auto [y_scale, y0] =
      axis_map(turn.swaps_axes ? across : down, source.y, source.height, turn.reverses_y);
  return turn.swaps_axes ? AffineMap{0, x_scale, x0, y_scale, 0, y0}
                         : AffineMap{x_scale, 0, x0, 0, y_scale, y0};
}

// The start and length of what lies between 0 and `limit`.
std::pair<int, int> clip(std::int64_t start, std::int64_t length, int limit) {
  const auto first = std::clamp<std::int64_t>(start, 0, limit);
  return {first, std::clamp<std::int64_t>(start + length, first, limit) - first};
}

Result<PixelRectangle> source_of(const FrameFormat& format, const Viewport& viewport) {
  if (std::min(format.width, format.height) < 1 ||
      std::max(format.width, format.height) > limits::longest_side) {
    return fail(ErrorCode::invalid_argument,
                "the frame is {}x{}, but each side must have from 1 to {} pixels", format.width,
                format.height, limits::longest_side);
  }
  const PixelRectangle region =
      viewport.region.value_or(PixelRectangle{0, 0, format.width, format.height});
  const auto [x, width] = clip(region.x, region.width, format.width);
  const auto [y, height] = clip(region.y, region.height, format.height);
  if (width == 0 || height == 0) {
    return fail(ErrorCode::invalid_argument,
                "the region {},{},{},{} has no pixel in the {}x{} frame", region.x, region.y,
                region.width, region.height, format.width, format.height);
  }
  return PixelRectangle{x, y, width, height};
}

}  // namespace

bool swaps_axes(Orientation orientation) {
  return turns[static_cast<std::size_t>(orientation)].swaps_axes;
}

AffineMap upright_to_stored(const PixelRectangle& picture, Orientation orientation) {
  const Turn turn = turns[static_cast<std::size_t>(orientation)];
  const Fit rows{0, picture.width};
  const Fit columns{0, picture.height};
  return turn.swaps_axes ? map_onto(picture, turn, columns, rows)
                         : map_onto(picture, turn, rows, columns);
}

Result<Placement> place(const FrameFormat& format, const Viewport& viewport, ResizeMode mode,
                        int tensor_width, int tensor_height) {
  const PixelRectangle source = QTIQNN_TRY(source_of(format, viewport));
  if (!std::isnormal(static_cast<float>(format.pixel_aspect_ratio)) ||
      format.pixel_aspect_ratio < 0) {
    return fail(ErrorCode::invalid_argument,
                "the frame's pixel aspect ratio is {}, but must be a positive number",
                format.pixel_aspect_ratio);
  }
  if (tensor_width < 1 || tensor_height < 1) {
    return fail(ErrorCode::invalid_argument, "a tensor of {}x{} has no room for a picture",
                tensor_width, tensor_height);
  }

  const Turn turn = turns[static_cast<std::size_t>(viewport.orientation)];
  double upright_width = source.width * format.pixel_aspect_ratio;
  double upright_height = source.height;
  if (turn.swaps_axes) std::swap(upright_width, upright_height);
  const auto [inside, covering] =
      std::minmax({tensor_width / upright_width, tensor_height / upright_height});
  const double scale = mode == ResizeMode::crop ? covering : inside;
  const Fit across = fit(mode, upright_width * scale, tensor_width);
  const Fit down = fit(mode, upright_height * scale, tensor_height);

  return Placement{.source = source,
                   .content = {across.start, down.start, across.length, down.length},
                   .to_frame = map_onto(source, turn, across, down)};
}

}  // namespace qtiqnn
