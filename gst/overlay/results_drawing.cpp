#include "gst/overlay/results_drawing.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include "gst/overlay/raster_drawing.h"
#include "postprocess/skeletons.h"

namespace qtiqnn {
namespace {

// Sizes that follow the frame, as parts of its shorter side.
constexpr int font_sizes_in_frame = 40;
constexpr int line_widths_in_frame = 270;
constexpr int smallest_font = 11;
constexpr int thinnest_line = 2;

// Pose models give every joint a place, and a low score to those that they cannot see.
constexpr float visible_keypoint_score = 0.5;

bool is_seen(const Keypoint& point, const Object& object) {
  const bool in_frame = point.x >= 0 && point.x <= 1 && point.y >= 0 && point.y <= 1;
  return in_frame && point.score >= std::min(visible_keypoint_score, object.score);
}

int round_up(int value, int multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

// A label and a score on a plate. They are set apart, since the score changes with each frame.
struct Caption {
  std::array<std::shared_ptr<const Text>, 2> parts;
  int width = 0;
  int height = 0;
  int baseline = 0;
};

class Drawing {
 public:
  Drawing(const OverlaySettings& settings, Canvas& canvas, Typesetter& typesetter)
      : settings_(settings), canvas_(canvas), typesetter_(typesetter) {
    const int side = std::min(canvas.width(), canvas.height());
    const auto chosen = [](int set, int otherwise) { return set > 0 ? set : otherwise; };
    font_size_ = chosen(settings.font_size, std::max(smallest_font, side / font_sizes_in_frame));
    line_width_ =
        round_up(chosen(settings.line_width, std::max(thinnest_line, side / line_widths_in_frame)),
                 canvas.grain());
    margin_ = (font_size_ + 2) / 3;
    // The widest score, "100%", takes less than four font sizes.
    const int widest = std::max(canvas.width() - 4 * font_size_ - 3 * margin_, 2 * font_size_);
    typesetter.use({font_size_, widest, canvas.pixel_aspect_ratio()});
  }

  void draw_box(const Object& object) const {
    if (object.corners) return draw_rotated_box(*object.corners, color_of(object.class_id));
    const PixelRectangle box = rectangle_of(object.box);
    // Without colour, no one shade shows on every background.
    if (!canvas_.has_color())
      outline({box.x - 1, box.y - 1, box.width + 2, box.height + 2}, line_width_ + 2, black);
    outline(box, line_width_, color_of(object.class_id));
  }

  void draw_skeleton(const Object& object) const {
    for (const Bone bone : bones_of(object.skeleton, object.keypoints.size())) {
      const Keypoint& from = object.keypoints[bone.from];
      const Keypoint& to = object.keypoints[bone.to];
      if (is_seen(from, object) && is_seen(to, object))
        draw_line({from.x, from.y}, {to.x, to.y}, line_width_, color_of(object.class_id));
    }
  }

  void draw_keypoints(const Object& object) {
    for (const Keypoint& point : object.keypoints) {
      if (!is_seen(point, object)) continue;
      if (dot_.coverage.empty()) {
        dot_ = disc(line_width_ + 0.5);
        rim_ = disc(1.25 * line_width_ + 1.25);
      }
      const Point at = canvas_.locate(point.x, point.y);
      canvas_.blend(rim_, at, black);
      canvas_.blend(dot_, at, color_of(object.class_id));
    }
  }

  // The best objects choose their places first, and are drawn last.
  void draw_labels(const std::vector<Object>& objects) const {
    std::vector<Caption> captions;
    std::vector<PixelRectangle> plates;
    for (const Object& object : objects) {
      captions.push_back(caption_of(label_of(object), object.score));
      plates.push_back(place(captions.back(), anchor_of(object), plates));
    }
    for (std::size_t i = objects.size(); i-- > 0;) {
      draw(captions[i], {plates[i].x, plates[i].y}, color_of(objects[i].class_id));
    }
  }

  // Down from the top left corner, as many as there is room for.
  void draw_list(const std::vector<Classification>& entries) const {
    Point at{margin_, margin_};
    for (const Classification& entry : entries) {
      const Caption caption = caption_of(entry.label, entry.score);
      if (at.y > margin_ && at.y + caption.height > canvas_.height()) break;
      draw(caption, at, color_of(entry.class_id));
      at.y += caption.height + line_width_;
    }
  }

 private:
  // With its track's number, and each later stage's best class.
  std::string label_of(const Object& object) const {
    std::string label = settings_.labels ? object.label : "";
    if (settings_.ids && object.track_id != 0)
      label += fmt::format("{}#{}", label.empty() ? "" : " ", object.track_id);
    if (!settings_.labels) return label;
    const std::string* stage = nullptr;
    for (const Classification& entry : object.classifications) {
      if (settings_.classifications && (stage == nullptr || *stage != entry.stage))
        label += " · " + entry.label;
      stage = &entry.stage;
    }
    return label;
  }

  Color color_of(std::int32_t class_id) const {
    return canvas_.has_color() ? class_color(class_id) : white;
  }

  // At least as large as a line is wide, so that it shows.
  PixelRectangle rectangle_of(const Box& box) const {
    const Point a = canvas_.locate(box.x, box.y);
    const Point b = canvas_.locate(box.x + box.width, box.y + box.height);
    const int width = std::max(std::abs(a.x - b.x), line_width_);
    const int height = std::max(std::abs(a.y - b.y), line_width_);
    return {std::min({a.x, b.x, canvas_.width() - width}),
            std::min({a.y, b.y, canvas_.height() - height}), width, height};
  }

  // A rotated box has its label at a corner near its top, and not adrift beside it.
  PixelRectangle anchor_of(const Object& object) const {
    PixelRectangle box = rectangle_of(object.box);
    if (!object.corners) return box;
    const Corner corner = std::ranges::min(*object.corners, {}, [&](const Corner& each) {
      const Point at = canvas_.locate(each.x, each.y);
      return at.x + 8 * at.y;
    });
    box.x = canvas_.locate(corner.x, corner.y).x;
    return box;
  }

  // On top of the box, or inside it where the frame ends there. If that is taken, a little higher
  // or under the box; and if all is, on top after all.
  PixelRectangle place(const Caption& caption, const PixelRectangle& box,
                       const std::vector<PixelRectangle>& taken) const {
    const int x = std::max(0, std::min(box.x, canvas_.width() - caption.width));
    const int above = box.y + line_width_ - caption.height;
    const int usual = above >= 0 ? above : box.y;
    for (const int y : {usual, above - caption.height, box.y + box.height - line_width_,
                        above - 2 * caption.height}) {
      const auto is_in_the_way = [&](const PixelRectangle& other) {
        return x < other.x + other.width && other.x < x + caption.width &&
               y < other.y + other.height && other.y < y + caption.height;
      };
      const bool fits = y >= 0 && y + caption.height <= canvas_.height();
      if (fits && std::ranges::none_of(taken, is_in_the_way))
        return {x, y, caption.width, caption.height};
    }
    return {x, usual, caption.width, caption.height};
  }

  // The lines lie inside the box, so that one at the frame's edge keeps all four.
  void outline(const PixelRectangle& box, int line, const Color& color) const {
    canvas_.fill({box.x, box.y, box.width, line}, color);
    canvas_.fill({box.x, box.y + box.height - line, box.width, line}, color);
    canvas_.fill({box.x, box.y, line, box.height}, color);
    canvas_.fill({box.x + box.width - line, box.y, line, box.height}, color);
  }

  void draw_line(Corner from, Corner to, double width, const Color& color) const {
    for (const Mask& piece :
         stroke(canvas_.locate_exactly(from.x, from.y), canvas_.locate_exactly(to.x, to.y), width,
                {0, 0, canvas_.width(), canvas_.height()})) {
      canvas_.blend(piece, {}, color);
    }
  }

  void draw_rotated_box(const Corners& corners, const Color& color) const {
    const auto draw_sides = [&](double width, const Color& ink) {
      for (std::size_t i = 0; i < corners.size(); ++i)
        draw_line(corners[i], corners[(i + 1) % corners.size()], width, ink);
    };
    if (!canvas_.has_color()) draw_sides(line_width_ + 2, black);
    draw_sides(line_width_, color);
  }

  Caption caption_of(std::string_view label, float score) const {
    Caption caption;
    if (!label.empty()) caption.parts[0] = typesetter_.set(label);
    if (settings_.scores && std::isfinite(score)) {
      caption.parts[1] = typesetter_.set(fmt::format("{:.0f}%", 100 * score));
    }
    // Latin plates are all alike, and taller scripts get more room.
    int ascent = font_size_ * 4 / 5;
    int descent = font_size_ / 5;
    for (const auto& part : caption.parts) {
      if (!part || (part->advance == 0 && part->mask.coverage.empty())) continue;
      caption.width += part->advance + margin_;
      ascent = std::max(ascent, -part->mask.bounds.y);
      descent = std::max(descent, part->mask.bounds.y + part->mask.bounds.height - 1);
    }
    if (caption.width > 0) caption.width += margin_;
    const int spare = std::max(2, font_size_ / 6);
    caption.baseline = spare + ascent;
    caption.height = round_up(caption.baseline + descent + spare, canvas_.grain());
    return caption;
  }

  void draw(const Caption& caption, Point at, const Color& color) const {
    canvas_.fill({at.x, at.y, caption.width, caption.height}, color);
    const Color ink = ink_on(color);
    Point pen{at.x + margin_, at.y + caption.baseline};
    for (const auto& part : caption.parts) {
      if (!part) continue;
      canvas_.blend(part->mask, pen, ink);
      pen.x += part->advance + margin_;
    }
  }

  const OverlaySettings& settings_;
  Canvas& canvas_;
  Typesetter& typesetter_;
  int font_size_;
  int line_width_;
  int margin_;
  Mask dot_;
  Mask rim_;
};

// What is said of the whole frame, and a key to the colours of its segments.
std::vector<Classification> list_of(const FrameResults& results, const OverlaySettings& settings) {
  constexpr float no_score = std::numeric_limits<float>::quiet_NaN();
  std::vector<Classification> entries;
  if (settings.classifications) entries = results.classifications;
  for (const Segment& segment : results.segments) {
    if (settings.masks && settings.labels && segment.parent_id == 0 && is_foreground(segment))
      entries.push_back({segment.stage, segment.label, segment.class_id, no_score});
  }
  return entries;
}

}  // namespace

bool has_anything_to_draw(const FrameResults& results, const OverlaySettings& settings) {
  const auto shows = [&](const Object& object) {
    return settings.boxes || settings.labels || settings.scores ||
           (settings.ids && object.track_id != 0) || (settings.masks && object.mask) ||
           ((settings.keypoints || settings.skeletons) && !object.keypoints.empty());
  };
  return std::ranges::any_of(results.objects, shows) ||
         (settings.classifications && !results.classifications.empty()) ||
         (settings.masks && std::ranges::any_of(results.segments, is_foreground)) ||
         (settings.depth && !results.depth_maps.empty());
}

void draw_results(const FrameResults& results, const OverlaySettings& settings, Canvas& canvas,
                  Typesetter& typesetter) {
  // In layers, so that no line crosses a label, and with the best object on top in each.
  draw_rasters(results, settings, canvas);
  Drawing drawing(settings, canvas, typesetter);
  const auto worst_first = std::views::reverse(results.objects);
  if (settings.boxes) {
    for (const Object& object : worst_first) drawing.draw_box(object);
  }
  for (const Object& object : worst_first) {
    if (settings.skeletons) drawing.draw_skeleton(object);
    if (settings.keypoints) drawing.draw_keypoints(object);
  }
  drawing.draw_labels(results.objects);
  drawing.draw_list(list_of(results, settings));
}

}  // namespace qtiqnn
