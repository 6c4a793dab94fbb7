#include "gst/overlay/concealer.h"

#include <algorithm>

#include "postprocess/labels.h"

namespace qtiqnn {
namespace {

// On each side, as a part of the box. A face detector's boxes leave out the ears and the hair.
constexpr float box_margin = 0.15F;

Box with_margin(const Box& box) {
  return {box.x - box_margin * box.width, box.y - box_margin * box.height,
          (1 + 2 * box_margin) * box.width, (1 + 2 * box_margin) * box.height};
}

void mark_inside(const FrameMask& mask, const FrameSamples& frame, TileMap& tiles) {
  const auto is_inside = [](std::uint8_t cell) { return cell >= mask_inside; };
  for (int row = 0; row < mask.height; ++row) {
    const float width = mask.area.width / mask.width;
    const float height = mask.area.height / mask.height;
    const auto first = mask.cells.begin() + std::ptrdiff_t{row} * mask.width;
    const auto last = first + mask.width;
    for (auto start = std::find_if(first, last, is_inside); start != last;) {
      const auto end = std::find_if_not(start, last, is_inside);
      tiles.mark(frame.pixels_under(
          frame.locate({mask.area.x + (start - first) * width, mask.area.y + row * height,
                        (end - start) * width, height})));
      start = std::find_if(end, last, is_inside);
    }
  }
}

}  // namespace

void Concealer::observe(const FrameResults& own) {
  for (const std::string& stage : own.stages) roles_.try_emplace(stage, Role::unknown);
  const auto note = [&](const auto& results, Role role) {
    for (const auto& result : results) {
      const auto known = roles_.find(result.stage);
      if (known != roles_.end() && known->second != Role::finds) known->second = role;
    }
  };
  note(own.objects, Role::finds);
  note(own.segments, Role::finds);
  for (const Object& object : own.objects) note(object.classifications, Role::describes);
  note(own.classifications, Role::describes);
  note(own.depth_maps, Role::describes);
  note(own.embeddings, Role::describes);
  note(own.texts, Role::describes);
  note(own.images, Role::describes);
}

bool Concealer::may_find(const std::string& stage) const {
  const auto known = roles_.find(stage);
  return known == roles_.end() || known->second != Role::describes;
}

// Every stage that may find something has run, and there is one.
bool Concealer::is_searched(const FrameResults& own) const {
  // Another vendor's detector shows only by its objects.
  bool has_finder = std::ranges::any_of(own.objects, [&](const Object& object) {
    return object.stage.empty() && !own.stages.empty();
  });
  for (const auto& [stage, role] : roles_) {
    if (role == Role::describes) continue;
    if (std::ranges::count(own.stages, stage) == 0) return false;
    has_finder = true;
  }
  return has_finder;
}

HiddenAreas Concealer::areas_to_hide(const FrameSamples& frame, GstClockTime now,
                                     const FrameResults& own,
                                     const std::vector<Unsearched>& unsearched,
                                     std::string_view labels) {
  HiddenAreas hidden;
  TileMap tiles(frame.picture());
  const std::vector<std::string> words = split_at_commas(labels);
  const auto hide_box = [&](const Box& box) {
    const Area area = frame.pixels_under(frame.locate(with_margin(box)));
    if (!area.empty()) hidden.objects.push_back(area);
  };
  const auto hide = [&](const FrameResults& results, const std::vector<Box>& boxes) {
    std::ranges::for_each(boxes, hide_box);
    for (const Object& object : results.objects) {
      if (is_listed(object.label, object.class_id, words)) hide_box(object.box);
    }
    for (const Segment& segment : results.segments) {
      if (is_listed(segment.label, segment.class_id, words))
        mark_inside(segment.mask, frame, tiles);
    }
  };

  bool is_skipped = !is_searched(own);
  std::vector<Box> unsearched_objects;
  for (const auto& [stage, object] : unsearched) {
    if (!may_find(stage)) continue;
    if (object) unsearched_objects.push_back(*object);
    is_skipped = is_skipped || !object;
  }

  if (!is_skipped) {
    if (!searched_) searched_.emplace();
    searched_->age = {now};
    searched_->picture = frame.picture();
    searched_->found = {.objects = own.objects, .segments = own.segments};
    searched_->unsearched_objects = unsearched_objects;
    read_brightness(frame, searched_->brightness);
  } else {
    if (searched_) ++searched_->age.frames;
    if (!searched_ || searched_->age.is_over_at(now) || searched_->picture != frame.picture()) {
      forget_picture();
      return {.patches = {frame.picture()}};
    }
    read_brightness(frame, skipped_);
    tiles.mark_changes(searched_->brightness, skipped_);
    hide(searched_->found, searched_->unsearched_objects);
  }
  hide(own, unsearched_objects);
  hidden.patches = tiles.areas();
  return hidden;
}

}  // namespace qtiqnn
