#include "postprocess/selection.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "postprocess/non_maximum_suppression.h"
#include "runtime/base/errors.h"
#include "runtime/base/limits.h"

namespace qtiqnn {
namespace {

bool is_finite(const Candidate& candidate) {
  const Box& box = candidate.box;
  // A sum is finite only if each of its terms is.
  float sum = candidate.score + (box.x + box.width) + (box.y + box.height);
  for (const Keypoint& point : candidate.keypoints) sum += point.x + point.y + point.score;
  for (const Corner& corner : candidate.corners.value_or(Corners{})) sum += corner.x + corner.y;
  return std::isfinite(sum);
}

// Rounding in a quantised model can take a probability past its ends.
float as_probability(float score) {
  return std::clamp(score, 0.0F, 1.0F);
}

bool has_inside(const FrameMask& mask) {
  return std::ranges::any_of(mask.cells, [](std::uint8_t cell) { return cell >= mask_inside; });
}

/// Turns the findings of one inference into results.
struct Selector {
  const std::string& stage;
  const Decoder& decoder;
  std::span<const Tensor> outputs;
  const ClassNames& names;
  const Selection& selection;
  const FrameMapping& mapping;

  bool wants(std::int32_t class_id) const {
    return !selection.wanted_classes || std::ranges::count(*selection.wanted_classes, class_id) > 0;
  }

  bool is_full(std::size_t count) const {
    return std::cmp_greater_equal(count, selection.thresholds.max_detections);
  }

  bool is_large_enough(const Box& box) const {
    // Relative coordinates are rounded, and a box of exactly the least size must stay.
    const double least = selection.min_size - 0.005;
    return box.width > 0 && box.height > 0 && double{box.width} * mapping.frame_width >= least &&
           double{box.height} * mapping.frame_height >= least;
  }

  std::vector<Candidate> ranked(std::vector<Candidate> candidates) const {
    std::erase_if(candidates,
                  [&](const Candidate& each) { return !is_finite(each) || !wants(each.class_id); });
    for (Candidate& each : candidates) each.score = as_probability(each.score);
    // Quantised scores often tie.
    std::ranges::sort(candidates, {}, [](const Candidate& each) {
      const Box& box = each.box;
      return std::tuple(-each.score, each.class_id, box.x, box.y, box.width, box.height);
    });
    // Suppression takes time for each pair.
    if (std::ssize(candidates) > limits::most_objects) candidates.resize(limits::most_objects);
    return candidates;
  }

  std::vector<Classification> classifications(std::vector<Candidate> found) const {
    std::vector<Classification> results;
    for (const Candidate& each : ranked(std::move(found))) {
      if (is_full(results.size())) break;
      results.push_back({stage, names.label(each.class_id), each.class_id, each.score});
    }
    return results;
  }

  Object object_for(const Candidate& candidate) const {
    Object object{.stage = stage,
                  .label = names.label(candidate.class_id),
                  .class_id = candidate.class_id,
                  .score = candidate.score,
                  .box = to_frame(candidate.box, mapping),
                  .keypoints = candidate.keypoints,
                  .corners = candidate.corners};
    for (Keypoint& point : object.keypoints)
      point = to_frame(Keypoint{point.x, point.y, as_probability(point.score)}, mapping);
    if (!object.keypoints.empty()) object.skeleton = decoder.traits().skeleton;
    if (object.corners) {
      for (Corner& corner : *object.corners) corner = to_frame(corner, mapping);
    }
    if (const auto mask = decoder.mask_of(outputs, candidate))
      object.mask = to_frame(*mask, mapping);
    return object;
  }

  std::vector<Object> objects(std::vector<Candidate> found) const {
    std::erase_if(
        found, [](const Candidate& each) { return each.box.width <= 0 || each.box.height <= 0; });
    found = ranked(std::move(found));
    const bool averages = decoder.traits().overlaps == Overlaps::averaged;
    if (averages) found = average_overlapping(found, selection.thresholds.iou);
    const bool suppresses = !averages && selection.thresholds.iou < 1;
    NonMaximumSuppression suppression(selection.thresholds.iou);
    std::vector<Object> results;
    for (const Candidate& candidate : found) {
      if (is_full(results.size())) break;
      // Overlap is measured before clipping, as it is when a model is evaluated.
      if (suppresses && !suppression.admit(candidate)) continue;
      if (!is_large_enough(to_frame(candidate.box, mapping))) continue;
      results.push_back(object_for(candidate));
      results.back().id = static_cast<std::int32_t>(results.size());
    }
    return results;
  }

  std::vector<Segment> segments(const std::vector<Findings::ClassMask>& found) const {
    std::vector<Segment> results;
    for (const auto& [class_id, mask] : found) {
      std::string label = names.label(class_id);
      if (selection.wanted_classes ? !wants(class_id) : is_background(label)) continue;
      std::optional<FrameMask> mapped = to_frame(mask, mapping);
      if (mapped && has_inside(*mapped))
        results.push_back({stage, std::move(label), class_id, *std::move(mapped)});
    }
    return results;
  }

  std::vector<RecognizedText> texts(const std::vector<Candidate>& characters) const {
    if (characters.empty()) return {};
    // A list of labels cannot hold a space, so in one that has names, a gap stands for it.
    const char* nameless = names.has_name(0) || names.has_name(1) ? " " : "\uFFFD";
    RecognizedText read{.stage = stage};
    for (const Candidate& character : characters) {
      read.text += names.has_name(character.class_id) ? names.label(character.class_id) : nameless;
      read.score += character.score;
    }
    read.score = as_probability(read.score / static_cast<float>(characters.size()));
    if (!(read.score >= selection.thresholds.score)) return {};
    return {read};
  }
};

}  // namespace

Result<FrameResults> select_results(const std::string& stage, const Decoder& decoder,
                                    std::span<const Tensor> outputs, const ClassNames& names,
                                    const Selection& selection, const FrameMapping& mapping) {
  Findings found = QTIQNN_TRY(decoder.decode(outputs, selection.thresholds.score));
  const Selector selector{stage, decoder, outputs, names, selection, mapping};
  FrameResults results{.stages = {stage},
                       .objects = selector.objects(std::move(found.objects)),
                       .classifications = selector.classifications(std::move(found.classes)),
                       .segments = selector.segments(found.segments),
                       .texts = selector.texts(found.characters)};
  if (auto depths = found.depths ? to_frame(*found.depths, mapping) : std::nullopt)
    results.depth_maps.push_back({stage, *std::move(depths)});
  if (auto pixels = found.image ? to_frame(*found.image, mapping) : std::nullopt)
    results.images.push_back({stage, *std::move(pixels)});
  if (!found.embedding.empty()) results.embeddings.push_back({stage, std::move(found.embedding)});
  return results;
}

}  // namespace qtiqnn
