#include "gst/postprocess/postprocess_settings.h"

#include <array>

#include "gst/meta/registered_decoders.h"
#include "gst/property_table.h"

namespace qtiqnn {
namespace {

const auto& postprocess_properties() {
  using P = PostprocessProperties;
  static const std::string decoders =
      "How to read the tensors. auto goes by the model's description, and else by the names and "
      "shapes of its outputs. The others are any that the application has registered, and " +
      decoder_names();
  static const auto table = std::to_array<Property<P>>({
      {"decoder", to<&P::decoder>, "Decoder", decoders.c_str()},
      {"labels-file", to<&P::labels_file>, "Labels file",
       "The names of the classes: one a line, JSON, YAML or IM SDK's (unset: the model's own)"},
      {.name = "score-threshold",
       .access = to<&P::score_threshold>,
       .nick = "Score threshold",
       .blurb = "The least score of a result, from 0 to 1 (-1: the model's own)",
       .range = {{P::unset_threshold, 1}}},
      {.name = "iou-threshold",
       .access = to<&P::iou_threshold>,
       .nick = "Overlap threshold",
       .blurb = "Of two boxes of one class whose intersection over union is above this, the lesser "
                "goes (1: none does; -1: the model's own)",
       .range = {{P::unset_threshold, 1}}},
      {.name = "max-detections",
       .access = to<&P::max_detections>,
       .nick = "Maximum detections",
       .blurb = "The most objects or classifications for a frame (0: the model's own)",
       .range = {{P::unset_count, G_MAXINT}}},
      {"classes", to<&P::classes>, "Classes",
       "The objects, classes and masks to keep: labels or class numbers, comma-separated. One of a "
       "label's synonyms will do, in either case of ASCII letters (unset: all)"},
      {.name = "min-size",
       .access = to<&P::min_size>,
       .nick = "Minimum size",
       .blurb = "The least width and height of an object, in frame pixels",
       .range = {{0, G_MAXINT}}},
      {"keep-tensors", to<&P::keep_tensors>, "Keep tensors",
       "Leave the tensors on the buffer after decoding them"},
  });
  return table;
}

}  // namespace

void PostprocessProperties::install(GObjectClass* type) {
  install_properties(type, postprocess_properties(), Changes::while_playing);
}

bool PostprocessProperties::set(guint id, const GValue* value) {
  const bool is_known = store_property(postprocess_properties(), *this, id, value);
  if (decoder.empty()) decoder = automatic_decoder;
  return is_known;
}

bool PostprocessProperties::get(guint id, GValue* value) const {
  return load_property(postprocess_properties(), *this, id, value);
}

PostprocessSettings PostprocessProperties::settings() const {
  DecodingSettings decoding{.decoder = decoder,
                            .labels_file = labels_file,
                            .classes = classes,
                            .min_size = min_size,
                            .find_registered = registered_decoder};
  if (score_threshold >= 0) decoding.score_threshold = score_threshold;
  if (iou_threshold >= 0) decoding.iou_threshold = iou_threshold;
  if (max_detections != unset_count) decoding.max_detections = max_detections;
  return {std::move(decoding), keep_tensors};
}

}  // namespace qtiqnn
