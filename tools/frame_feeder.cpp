#include "tools/frame_feeder.h"

#include <algorithm>
#include <utility>

#include "runtime/base/errors.h"
#include "vision/conversion_choice.h"

namespace qtiqnn {
namespace {

Status check_all_are_fed(const std::vector<TensorInfo>& inputs, const ImageInput& image,
                         const ModelDescription& description) {
  for (const TensorInfo& input : inputs) {
    if (input.name == image.info.name || is_fed(input, description)) continue;
    return fail(ErrorCode::invalid_argument,
                "frames give no value to its input \"{0}\"; give it one in the description, as in "
                "inputs={0}=1, or calibrate on an input list",
                input.name);
  }
  return {};
}

}  // namespace

FrameFeeder::FrameFeeder(Graph graph, ImageInput image, FrameConverter converter,
                         FurtherInputs further)
    : graph_(std::move(graph)),
      image_(std::move(image)),
      converter_(std::move(converter)),
      further_(std::move(further)) {}

Result<FrameFeeder> FrameFeeder::create(const Model& model, const ModelDescription& description,
                                        const Backend& backend, Sink sink) {
  const ImageInput image = QTIQNN_TRY(find_image_input(model.inputs(), description));
  QTIQNN_TRY(check_all_are_fed(model.inputs(), image, description));
  Context context = QTIQNN_TRY(backend.create_context());
  Graph graph = QTIQNN_TRY(context.add_graph(model));
  FurtherInputs further = QTIQNN_TRY(FurtherInputs::create(description, graph, image));
  if (!further.feedback().empty()) QTIQNN_TRY(graph.finalize());

  const ConversionSettings conversion =
      choose_conversion(description, image, result_infos(description, graph),
                        /*is_for_objects=*/false, reporter_for(backend));
  const InstructionSet set = QTIQNN_TRY(default_instruction_set());
  FrameConverter converter = QTIQNN_TRY(FrameConverter::create(image.info, conversion, set));

  FrameFeeder feeder(graph, image, std::move(converter), std::move(further));
  feeder.normalization_ = conversion.normalization;
  feeder.sink_ = std::move(sink);
  feeder.inputs_ = QTIQNN_TRY(graph.allocate_inputs());
  return feeder;
}

Status FrameFeeder::add(const FrameView& frame, const Viewport& viewport) {
  InputSize upright{viewport.region->width, viewport.region->height};
  if (swaps_axes(viewport.orientation)) std::swap(upright.width, upright.height);
  // The later slots get it too, so that a short batch holds only real pictures.
  const std::size_t size = converter_.image_bytes();
  for (std::size_t slot = filled_slots_; slot < image_.batch(); ++slot) {
    QTIQNN_TRY(further_.write(inputs_, slot, upright));
    QTIQNN_TRY(converter_.convert(frame, viewport,
                                  inputs_[image_.index].bytes().subspan(slot * size, size)));
  }
  return ++filled_slots_ == image_.batch() ? flush() : Status();
}

Status FrameFeeder::flush() {
  if (std::exchange(filled_slots_, 0) == 0) return {};
  if (!further_.feedback().empty()) QTIQNN_TRY(feed_outputs_back());
  return sink_(inputs_);
}

Status FrameFeeder::feed_outputs_back() {
  if (outputs_.empty()) outputs_ = QTIQNN_TRY(graph_.allocate_outputs());
  for (const auto& [input, output] : further_.feedback())
    std::ranges::copy(outputs_[output].bytes(), inputs_[input].bytes().begin());
  return graph_.execute(inputs_, outputs_);
}

}  // namespace qtiqnn
