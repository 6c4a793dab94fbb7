#include "gst/postprocess/frame_decoder.h"

#include <gst/base/gstbasetransform.h>

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "gst/bus_errors.h"
#include "gst/interop/analytics_mirror.h"
#include "gst/interop/region_mirror.h"
#include "gst/meta/frame_results.h"
#include "gst/stage_queries.h"
#include "runtime/base/errors.h"

namespace qtiqnn {
namespace {

/// Moves the entries of these lists into `results`, as results about one object or the frame.
template <typename... Lists>
void adopt(FrameResults& results, FrameResults& found, std::int32_t parent_id, Lists... lists) {
  const auto move_entries = [&](auto list) {
    for (auto& entry : found.*list) {
      entry.parent_id = parent_id;
      (results.*list).push_back(std::move(entry));
    }
  };
  (move_entries(lists), ...);
}

}  // namespace

Status FrameDecoder::decode(GstBuffer* buffer, const PostprocessSettings& settings) {
  const std::vector<Inference*> inferences = inferences_of(buffer);
  const auto newest = std::find_if(inferences.rbegin(), inferences.rend(),
                                   [](const Inference* each) { return !each->decoded; });
  if (newest == inferences.rend()) {
    notice_nothing_to_decode(!inferences.empty());
    return {};
  }

  const std::shared_ptr<const Stage> stage = (*newest)->stage;
  const FrameSize frame = size_.cropped_by(buffer);
  FrameResults results{.stages = {stage->name}};
  std::int32_t last_id = highest_object_id(buffer);
  knows_its_source_ = true;
  for (Inference* inference : inferences) {
    if (inference->stage != stage || std::exchange(inference->decoded, true) || !inference->tensors)
      continue;
    DescribedDecoder* decoder = QTIQNN_TRY(decoder_for(*inference, settings));
    FrameResults found = QTIQNN_TRY(decoder->decode(
        stage->name, *inference->tensors,
        {inference->mapping, frame.width, frame.height, inference->shown}, settings));
    inference->was_released = !settings.keep_tensors;
    if (inference->was_released) inference->tensors = inference->dequantized = nullptr;
    for (Object& object : found.objects) {
      object.id = ++last_id;
      object.parent_id = inference->parent_id;
      results.objects.push_back(std::move(object));
    }
    adopt(results, found, inference->parent_id, &FrameResults::segments, &FrameResults::depth_maps,
          &FrameResults::embeddings, &FrameResults::texts, &FrameResults::images);
    mirror_classifications(buffer, inference->parent_id, found.classifications, frame);
    if (inference->parent_id == 0) {
      results.classifications = std::move(found.classifications);
    } else if (!found.classifications.empty()) {
      add_classifications(buffer, inference->parent_id, found.classifications);
    }
  }
  std::ranges::stable_sort(results.objects, std::greater(), &Object::score);
  add_results(buffer, results);
  mirror_as_regions(buffer, results.objects, frame);
  mirror_as_analytics(buffer, results.objects, frame);
  return {};
}

Result<DescribedDecoder*> FrameDecoder::decoder_for(const Inference& inference,
                                                    const PostprocessSettings& settings) {
  const Stage& stage = *inference.stage;
  const auto known = decoders_.find(stage.name);
  if (known != decoders_.end() && known->second.stage == inference.stage &&
      known->second.decoder.serves(settings)) {
    return &known->second.decoder;
  }
  OutputSignature signature{.input_width = stage.input_width, .input_height = stage.input_height};
  for (const Tensor& tensor : *inference.tensors) signature.outputs.push_back(tensor.info());
  const Reporter reporter{
      .warn = [element = element_](const Error& warning) { post_warning(element, warning); }};
  StageDecoder fresh{inference.stage,
                     QTIQNN_TRY(DescribedDecoder::create(stage.model, stage.description, signature,
                                                         settings, reporter))};
  known_classes_.set(stage.name, fresh.decoder.labels());
  return &decoders_.insert_or_assign(stage.name, std::move(fresh)).first->second.decoder;
}

void FrameDecoder::notice_nothing_to_decode(bool has_inferences) {
  // With a qtiqnn before this element, it is a frame that was not inferred on.
  if (std::exchange(knows_its_source_, true) ||
      ask_peer(GST_BASE_TRANSFORM(element_)->sinkpad, PresenceQuery()).is_present)
    return;
  post_warning(element_,
               {.code = ErrorCode::invalid_state,
                .message = has_inferences
                               ? "the frames' tensors are decoded already. Use one "
                                 "qtiqnnpostprocess for each qtiqnn element"
                               : "the frames carry no tensors to decode. Put a qtiqnn element "
                                 "before this one, as in: qtiqnn model=FILE ! qtiqnnpostprocess"});
}

}  // namespace qtiqnn
