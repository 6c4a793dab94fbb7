#include "gst/inference/regions.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "gst/interop/foreign_regions.h"
#include "gst/meta/frame_results.h"
#include "models/plain_text.h"
#include "models/setting_text.h"
#include "postprocess/labels.h"
#include "runtime/base/errors.h"

namespace qtiqnn {
namespace {

constexpr int longest_side = 1 << 20;

/// To the nearest pixels. An application may have written any number into a box.
PixelRectangle pixels_of(const Box& box, const PixelRectangle& picture) {
  const auto edge = [](double relative, int size) {
    return static_cast<int>(std::lround(std::fmin(std::fmax(relative, 0.0), 1.0) * size));
  };
  const int left = edge(box.x, picture.width);
  const int top = edge(box.y, picture.height);
  return {picture.x + left, picture.y + top, edge(double{box.x} + box.width, picture.width) - left,
          edge(double{box.y} + box.height, picture.height) - top};
}

bool has_centre_in(const PixelRectangle& inner, const PixelRectangle& area) {
  const int x = inner.x + inner.width / 2 - area.x;
  const int y = inner.y + inner.height / 2 - area.y;
  return x >= 0 && x < area.width && y >= 0 && y < area.height;
}

}  // namespace

Result<PixelRectangle> parse_area(std::string_view text) {
  const Error mistake = fail(ErrorCode::invalid_argument,
                             "\"{}\" is not x,y,width,height in pixels, as in 0,120,640,360", text);
  const std::vector<std::string_view> items = split_at(text, ',');
  std::array<int, 4> numbers{};
  if (items.size() != numbers.size()) return mistake;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const Result<int> number = parse_integer(items[i], i < 2 ? 0 : 1, longest_side);
    if (!number) return mistake;
    numbers[i] = *number;
  }
  return PixelRectangle{numbers[0], numbers[1], numbers[2], numbers[3]};
}

std::optional<PixelRectangle> area_within(const PixelRectangle& picture,
                                          const RegionChoice& choice) {
  if (!choice.area) return picture;
  const auto [x, y, width, height] = *choice.area;
  if (x >= picture.width || y >= picture.height) return std::nullopt;
  return PixelRectangle{picture.x + x, picture.y + y, std::min(width, picture.width - x),
                        std::min(height, picture.height - y)};
}

std::vector<Region> regions_of_objects(GstBuffer* buffer, const PixelRectangle& picture,
                                       const PixelRectangle& area, const RegionChoice& choice) {
  adopt_foreign_regions(buffer, {picture.width, picture.height});
  std::vector<Object> objects = results_of(buffer).value_or(FrameResults()).objects;
  std::ranges::stable_sort(objects, std::greater(), &Object::score);
  std::vector<Region> regions;
  for (const Object& object : objects) {
    if (!choice.labels.empty() && !is_listed(object.label, object.class_id, choice.labels))
      continue;
    const PixelRectangle pixels = pixels_of(object.box, picture);
    if (pixels.width <= 0 || pixels.height <= 0 || !has_centre_in(pixels, area)) continue;
    regions.push_back({pixels, object.id, object.stage, object.track_id});
  }
  return regions;
}

}  // namespace qtiqnn
