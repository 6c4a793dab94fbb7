// Frames in, and results out.

#include <algorithm>

#include "capi/model_object.h"
#include "vision/batch_slots.h"
#include "vision/conversion_choice.h"
#include "vision/described_decoder.h"
#include "vision/further_inputs.h"

struct qtiqnn_preprocessor_object {
  static constexpr std::string_view noun = "preprocessor";
  qtiqnn::TensorInfo input;
  qtiqnn::FrameConverter converter;
};

struct qtiqnn_decoder_object {
  static constexpr std::string_view noun = "decoder";
  std::vector<std::string> names;
  std::vector<qtiqnn::TensorInfo> outputs;
  /// Those of them that are decoded.
  std::vector<qtiqnn::TensorInfo> results;
  std::size_t batch;
  qtiqnn::DescribedDecoder decoder;
};

struct qtiqnn_results_object {
  static constexpr std::string_view noun = "results";
  qtiqnn::FrameResults results;
  float width;
  float height;
};

namespace qtiqnn::capi {
namespace {

using ModelObject = qtiqnn_model_object;
using Preprocessor = qtiqnn_preprocessor_object;
using DecoderObject = qtiqnn_decoder_object;
using Results = qtiqnn_results_object;

Result<ImageInput> image_of(const ModelObject& model) {
  if (model.loaded.image) return *model.loaded.image;
  return about(model.name, find_image_input(model.loaded.graph.inputs()));
}

Status check_matches(const Tensor& given, const TensorInfo& wanted) {
  if (given && given.info().type == wanted.type && given.info().shape == wanted.shape) return {};
  return fail(ErrorCode::invalid_argument, "tensor \"{}\" must be {} {}, with memory", wanted.name,
              to_string(wanted.type), to_string(wanted.shape));
}

qtiqnn_status create_preprocessor(qtiqnn_model handle, qtiqnn_preprocessor* preprocessor) {
  return enter(common_calls, handle, [&](const ModelObject& model) -> Status {
    QTIQNN_TRY(require(preprocessor, "the new handle"));
    const ImageInput image = QTIQNN_TRY(image_of(model));
    const ConversionSettings settings = choose_conversion(
        *model.description, image, result_infos(*model.description, model.loaded.graph), false,
        reporter_for(model.backend));
    FrameConverter converter = QTIQNN_TRY(FrameConverter::create(
        image.info, settings, *model.loaded.context.options().instruction_set));
    return give(
        preprocessor,
        publish(std::make_shared<Preprocessor>(Preprocessor{image.info, std::move(converter)})));
  });
}

Result<FrameView> view_of(const qtiqnn_frame* frame) {
  QTIQNN_TRY(require(frame, "the frame"));
  QTIQNN_TRY(require_unused(frame->reserved));
  QTIQNN_TRY(require(frame->format, "the frame's format"));
  const std::optional<PixelFormat> pixels = pixel_format_named(frame->format);
  if (!pixels)
    return fail(ErrorCode::unsupported, "frames of the format \"{}\" are not supported",
                frame->format);
  if (frame->matrix < 0 || frame->matrix > QTIQNN_MATRIX_FCC || frame->range < 0 ||
      frame->range > QTIQNN_RANGE_FULL || frame->orientation < 0 ||
      frame->orientation > QTIQNN_ORIENTATION_ANTI_TRANSPOSE) {
    return fail(ErrorCode::invalid_argument, "the frame's matrix, range or orientation is not one");
  }
  FrameView view{
      {*pixels, frame->width, frame->height, ColorMatrix{frame->matrix}, ColorRange{frame->range}}};
  for (std::size_t plane = 0; plane < view.planes.size(); ++plane) {
    view.planes[plane] = {static_cast<const std::uint8_t*>(frame->planes[plane]),
                          frame->strides[plane]};
  }
  return view;
}

qtiqnn_status convert(qtiqnn_preprocessor handle, const qtiqnn_frame* frame, qtiqnn_tensor input,
                      qtiqnn_mapping* mapping) {
  return enter(common_calls, handle, [&](Preprocessor& object) -> Status {
    const FrameView view = QTIQNN_TRY(view_of(frame));
    const Tensor tensor = QTIQNN_TRY(object_of(input))->memory;
    QTIQNN_TRY(check_matches(tensor, object.input));
    QTIQNN_TRY(require(mapping, "the mapping"));
    const Placement placement =
        QTIQNN_TRY(object.converter.convert(view, {.orientation = Orientation{frame->orientation}},
                                            tensor.bytes().first(object.converter.image_bytes())));
    *mapping = {.frame_width = frame->width, .frame_height = frame->height};
    std::ranges::copy(mapping_to(placement.source, placement), mapping->matrix);
    return {};
  });
}

qtiqnn_status create_decoder(qtiqnn_model handle, qtiqnn_decoder* decoder) {
  return enter(common_calls, handle, [&](const ModelObject& model) -> Status {
    QTIQNN_TRY(require(decoder, "the new handle"));
    const std::vector<TensorInfo> outputs = model.loaded.graph.outputs();
    const std::vector<TensorInfo> results = result_infos(*model.description, model.loaded.graph);
    const ImageInput image = QTIQNN_TRY(image_of(model));
    const OutputSignature signature = signature_for(image, results);
    DescribedDecoder described = QTIQNN_TRY(DescribedDecoder::create(
        model.name, model.description, signature, {}, reporter_for(model.backend)));
    DecoderObject object{{}, outputs, results, image.batch(), std::move(described)};
    for (const TensorInfo& output : outputs) object.names.push_back(output.name);
    return give(decoder, publish(std::make_shared<DecoderObject>(std::move(object))));
  });
}

qtiqnn_status decode(qtiqnn_decoder handle, const qtiqnn_tensor* outputs, std::uint32_t count,
                     const qtiqnn_mapping* mapping, qtiqnn_results* results) {
  return enter(common_calls, handle, [&](DecoderObject& object) -> Status {
    QTIQNN_TRY(require(mapping, "the mapping"));
    QTIQNN_TRY(require(results, "the new handle"));
    std::vector<Tensor> tensors;
    QTIQNN_TRY(order_by_name(outputs, count, object.names, tensors));
    std::vector<Tensor> firsts;
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      QTIQNN_TRY(check_matches(tensors[i], object.outputs[i]));
      Tensor first = QTIQNN_TRY(slot_of(tensors[i], 0, object.batch));
      if (std::ranges::count(object.results, object.outputs[i]) > 0)
        firsts.push_back(std::move(first));
    }
    const FrameMapping way_back{std::to_array(mapping->matrix), mapping->frame_width,
                                mapping->frame_height};
    Results found{QTIQNN_TRY(object.decoder.decode({}, firsts, way_back, {})),
                  static_cast<float>(mapping->frame_width),
                  static_cast<float>(mapping->frame_height)};
    return give(results, publish(std::make_shared<Results>(std::move(found))));
  });
}

template <auto list>
qtiqnn_status get_count(qtiqnn_results handle, std::uint32_t* count) {
  return enter(common_calls, handle,
               [&](const Results& all) { return give(count, (all.results.*list).size()); });
}

qtiqnn_status get_object(qtiqnn_results handle, std::uint32_t index, qtiqnn_result* result) {
  return enter(common_calls, handle, [&](const Results& all) -> Status {
    const Object* object = QTIQNN_TRY(item_at(all.results.objects, index));
    const Box& box = object->box;
    return give(result, qtiqnn_result{object->label.c_str(), object->class_id, object->score,
                                      box.x * all.width, box.y * all.height, box.width * all.width,
                                      box.height * all.height,
                                      static_cast<std::uint32_t>(object->keypoints.size())});
  });
}

qtiqnn_status get_keypoint(qtiqnn_results handle, std::uint32_t object, std::uint32_t index,
                           qtiqnn_keypoint* keypoint) {
  return enter(common_calls, handle, [&](const Results& all) -> Status {
    const Object* owner = QTIQNN_TRY(item_at(all.results.objects, object));
    const Keypoint* point = QTIQNN_TRY(item_at(owner->keypoints, index));
    return give(keypoint,
                qtiqnn_keypoint{point->x * all.width, point->y * all.height, point->score});
  });
}

qtiqnn_status get_classification(qtiqnn_results handle, std::uint32_t index,
                                 qtiqnn_result* result) {
  return enter(common_calls, handle, [&](const Results& all) -> Status {
    const Classification* entry = QTIQNN_TRY(item_at(all.results.classifications, index));
    return give(result, qtiqnn_result{entry->label.c_str(), entry->class_id, entry->score});
  });
}

}  // namespace

const qtiqnn_preprocessor_v1 preprocessor_table{
    .size = sizeof(preprocessor_table),
    .get_interface = qtiqnn_get_interface,
    .create = create_preprocessor,
    .free = free_object<common_calls>,
    .convert = convert,
};

const qtiqnn_decoder_v1 decoder_table{
    .size = sizeof(decoder_table),
    .get_interface = qtiqnn_get_interface,
    .create = create_decoder,
    .free = free_object<common_calls>,
    .decode = decode,
};

const qtiqnn_results_v1 results_table{
    .size = sizeof(results_table),
    .get_interface = qtiqnn_get_interface,
    .free = free_object<common_calls>,
    .get_object_count = get_count<&FrameResults::objects>,
    .get_object = get_object,
    .get_keypoint = get_keypoint,
    .get_classification_count = get_count<&FrameResults::classifications>,
    .get_classification = get_classification,
};

}  // namespace qtiqnn::capi
