#include "gst/inference/inference_stream.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "gst/bus_errors.h"
#include "gst/inference/log.h"
#include "gst/inference/tensor_export.h"
#include "gst/interop/foreign_regions.h"
#include "gst/memory/writable_buffer.h"
#include "gst/stage_queries.h"
#include "gst/version_shims.h"
#include "runtime/base/errors.h"
#include "vision/conversion_choice.h"

namespace qtiqnn {

bool InferenceStream::load(const InferenceProperties& properties) {
  Result<Network> network = Network::load(GST_ELEMENT(element_), properties);
  if (!network.ok()) {
    loader_.close();
    post_error(element_, network.error());
    return false;
  }
  const StreamLock lock(element_->sinkpad);
  input_.emplace(Input{std::move(network).value(), StreamOrientation(properties.video_direction),
                       properties.export_tensors, properties.dequantize});
  output_.begin(input_->network.stage(), input_->network.model()->backend());
  overload_.reset();
  return true;
}

void InferenceStream::unload() {
  loader_.close();
  const StreamLock lock(element_->sinkpad);
  input_.reset();
  GST_INFO_OBJECT(element_, "stopped with %" GST_PTR_FORMAT,
                  static_cast<void*>(output_.statistics().to_structure().get()));
}

void InferenceStream::announce_tensors(GstCaps* caps) {
  const Owned<GstCaps> taken(gst_pad_peer_query_caps(element_->srcpad, nullptr));
  const std::vector<std::string> wanted = tensor_groups_in(taken.get());
  const ExportedOutputs* exported = input_->network.exported().get();
  const bool is_wanted = exported != nullptr && std::ranges::count(wanted, exported->group()) > 0;
  if (exported != nullptr && (is_wanted || input_->always_exports))
    add_tensor_group(caps, *exported);

  // Such a decoder takes any caps, and would find nothing without a word.
  const std::vector<std::string> given = tensor_groups_in(caps);
  if (wanted.empty() || std::ranges::find_first_of(given, wanted) != given.end() ||
      std::exchange(input_->warned_of_tensors, true))
    return;
  post_warning(element_,
               fail(ErrorCode::unsupported,
                    "an element downstream reads the tensors {}, but {} gives none such{}; decode "
                    "it with qtiqnnpostprocess",
                    fmt::join(wanted, " or "), input_->network.stage()->model,
                    exported == nullptr ? " with inference-region=roi-list" : ""));
}

bool InferenceStream::set_caps(GstCaps* in, GstCaps* out) {
  GstVideoInfo info;
  if (!video_info_from_caps(info, in)) return false;
  // Other tensors change the caps with no event from upstream, and they must overtake no frame.
  const Owned<GstCaps> current(gst_pad_get_current_caps(element_->srcpad));
  if (current && !gst_caps_is_equal(current.get(), out)) drain();
  const ExportedOutputs* exported = input_->network.exported().get();
  input_->exports =
      input_->always_exports ||
      (exported != nullptr && std::ranges::count(tensor_groups_in(out), exported->group()) > 0);
  if (input_->info.finfo == nullptr || !gst_video_info_is_equal(&info, &input_->info))
    input_->imports.clear();
  input_->info = info;
  return true;
}

// By default, one batch is converted while each worker infers on another.
std::size_t InferenceStream::most_jobs(const FrameSettings& settings) const {
  const Dispatcher& dispatcher = input_->network.model()->dispatcher();
  return settings.max_requests > 0 ? settings.max_requests
                                   : (dispatcher.workers() + 1) * dispatcher.batch_size();
}

// Frames keep their order, so those that are skipped wait behind one that is not. And a sink holds
// each back for the latency, all of which must fit in here.
std::size_t InferenceStream::most_frames(const FrameSettings& settings) const {
  constexpr int most_skipped = 8;
  constexpr std::size_t most_for_latency = 64;
  const GstVideoInfo& info = input_->info;
  const std::size_t within_latency =
      info.fps_d > 0 ? gst_util_uint64_scale(output_.latency().latency().count(), info.fps_n,
                                             info.fps_d * GST_SECOND)
                     : 0;
  return std::max(most_jobs(settings) + std::min(settings.inference_interval - 1, most_skipped),
                  std::min(within_latency, most_for_latency));
}

void InferenceStream::propose_allocation(GstQuery* query, const FrameSettings& settings) {
  // The task pushes one frame while the queue is full of others.
  const std::optional<Error> refusal = input_->allocation.propose(
      query, most_frames(settings) + 1, is_reconfiguring_.exchange(false));
  static std::atomic<bool> has_warned = false;
  if (refusal && !has_warned.exchange(true)) post_warning(element_, *refusal);
}

void InferenceStream::count_dropped_frame() {
  input_->follows_dropped_frame = true;
  output_.count([](Statistics& totals) {
    ++totals.frames;
    ++totals.dropped;
  });
}

bool InferenceStream::take_next_model() {
  std::optional<Network> next = loader_.take_loaded();
  if (!next) return true;
  input_->network.model()->dispatcher().hurry(*queue_.room());
  input_->imports.forget_registrations();
  input_->network = *std::move(next);
  input_->skipped.reset();
  input_->track_results = {};
  if (!QTIQNN_HAVE_TENSOR_CAPS) return true;
  gst_base_transform_reconfigure_src(element_);
  return gst_base_transform_reconfigure(element_);
}

// A cascade counts only the frames that the stage before it did not skip, so the two keep in step.
bool InferenceStream::skips(GstBuffer* frame, const FrameSettings& settings) {
  if (input_->network.is_cascade() && !was_searched(frame)) return true;
  std::optional<int>& skipped = input_->skipped;
  skipped = skipped && *skipped + 1 < settings.inference_interval ? *skipped + 1 : 0;
  return *skipped > 0;
}

// A batch need not wait for pictures that only this element could bring, if it has no room for
// them.
Overload::Load InferenceStream::note_load(const Request& next, const FrameSettings& settings) {
  const auto [frames, jobs] = queue_.fill(next);
  const bool is_full = jobs >= most_jobs(settings) || frames >= most_frames(settings);
  if (is_full && !next.model->has_several_members()) next.model->dispatcher().hurry(*queue_.room());
  return {jobs == 0, is_full, output_.latency().typical()};
}

GstFlowReturn InferenceStream::submit(Owned<GstBuffer> frame, const FrameSettings& settings) {
  if (!take_next_model())
    return GST_PAD_IS_FLUSHING(element_->srcpad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
  Input& input = *input_;
  Request request{.model = input.network.model(),
                  .stage = input.network.stage(),
                  .frame = std::move(frame),
                  .arrival = Clock::now()};
  if (overload_.drops(request.frame.get(), note_load(request, settings))) {
    count_dropped_frame();
    return GST_FLOW_OK;
  }
  output_.count([](Statistics& totals) { ++totals.frames; });
  input.track_results.advance(settings.reclassify_interval);
  request.is_skipped = skips(request.frame.get(), settings);
  if (const GstFlowReturn flow = wait_for_room(request, settings); flow != GST_FLOW_OK) return flow;

  const Result<GstFlowReturn> flow = prepare(request, settings);
  if (!flow.ok()) {
    GST_ELEMENT_ERROR(element_, STREAM, FAILED,
                      ("a frame cannot be used: %s", flow.error().message.c_str()), (nullptr));
    return GST_FLOW_ERROR;
  }
  if (*flow != GST_FLOW_OK) return *flow;
  // The base class does this only for the buffers that it pushes itself.
  if (std::exchange(input.follows_dropped_frame, false))
    GST_BUFFER_FLAG_SET(request.frame.get(), GST_BUFFER_FLAG_DISCONT);
  return queue_.submit(std::move(request));
}

GstFlowReturn InferenceStream::wait_for_room(Request& request, const FrameSettings& settings) {
  if (!request.is_skipped) {
    if (const GstFlowReturn flow = queue_.wait_for_jobs(most_jobs(settings), request);
        flow != GST_FLOW_OK)
      return flow;
  }
  const auto start = Clock::now();
  const GstFlowReturn flow = queue_.wait_for_frames(most_frames(settings));
  request.arrival += Clock::now() - start;
  return flow;
}

std::vector<Region> InferenceStream::regions_in(const MappedFrame& frame,
                                                const RegionChoice& choice) {
  const PixelRectangle& picture = frame.picture();
  const std::optional<PixelRectangle> area = area_within(picture, choice);
  if (!area) {
    if (std::exchange(input_->warned_of_region, true)) return {};
    post_warning(element_,
                 fail(ErrorCode::invalid_argument,
                      "region starts at {},{}, outside the {}x{} frame, so nothing is inferred",
                      choice.area->x, choice.area->y, picture.width, picture.height));
    return {};
  }
  if (!input_->network.is_cascade()) return {{*area}};
  return regions_of_objects(frame.video_frame().buffer, picture, *area, choice);
}

bool InferenceStream::reuses(Request& request, const Region& region, const PixelRectangle& picture,
                             const FrameSettings& settings) {
  if (settings.reclassify_interval == 1) return false;
  if (!std::exchange(input_->has_sought_tracker, true) &&
      !ask_peer(element_->sinkpad, TrackerQuery()).is_present) {
    post_warning(element_, fail(ErrorCode::invalid_state,
                                "reclassify-interval does nothing without tracks; put a "
                                "qtiqnntracker before this element"));
  }
  std::optional<Request::Reuse> reuse = input_->track_results.find(region, picture);
  if (!reuse) return false;
  request.reuses.push_back(*std::move(reuse));
  return true;
}

Result<GstFlowReturn> InferenceStream::prepare(Request& request, const FrameSettings& settings) {
  Input& input = *input_;
  if (!gst_buffer_is_writable(request.frame.get()))
    request.frame = buffer_around(request.frame.get());
  const bool repacks = input.allocation.must_repack(request.frame.get(), input.info);
  if (request.is_skipped && !repacks) return GST_FLOW_OK;

  // It is declared first, so that the frame outlives its mapping even if it is repacked.
  Owned<GstBuffer> original;
  const MappedFrame mapped =
      QTIQNN_TRY(MappedFrame::read(request.frame.get(), input.info, input.imports));
  request.dequantizes = input.dequantizes;
  if (input.exports) request.exported = input.network.exported();
  request.size = {mapped.picture().width, mapped.picture().height};
  output_.count([&](Statistics& totals) { totals.imports = input.imports.count(); });
  for (const Region& region :
       request.is_skipped ? std::vector<Region>() : regions_in(mapped, settings.regions)) {
    if (reuses(request, region, mapped.picture(), settings)) continue;
    if (settings.max_regions > 0 && request.pictures.size() == settings.max_regions) {
      request.left_out.push_back(part_of(mapped.picture(), region.pixels));
      continue;
    }
    if (!request.pictures.empty()) note_load(request, settings);
    if (const GstFlowReturn flow = queue_.wait_for_jobs(most_jobs(settings), request);
        flow != GST_FLOW_OK)
      return flow;
    const auto start = Clock::now();
    const auto job = std::make_shared<Job>(
        Job{queue_.room(), settings.deadline, settings.batch_timeout, settings.profiling});
    Request::Picture picture = QTIQNN_TRY(
        input.network.submit(mapped, region, input.orientation.current(), !repacks, job));
    if (settings.reclassify_interval != 1)
      input.track_results.keep(region, mapped.picture(), {job, picture.inference});
    request.pictures.push_back(std::move(picture));
    request.preprocess_time += Clock::now() - start;
  }
  if (!repacks) return GST_FLOW_OK;
  original = std::exchange(request.frame, QTIQNN_TRY(input.allocation.repack(mapped, input.info)));
  output_.count([&](Statistics& totals) { totals.bytes_copied += input.info.size; });
  return GST_FLOW_OK;
}

bool InferenceStream::drain() {
  if (!input_) return false;
  input_->network.model()->dispatcher().hurry(*queue_.room());
  return queue_.drain();
}

// A parser sends tags with most frames. To drain for each would keep the model from working ahead,
// and leave it idle whenever a frame comes, so that a late one would never be dropped.
bool InferenceStream::queues(Owned<GstEvent>& event) {
  const GstEventType type = GST_EVENT_TYPE(event.get());
  if (type != GST_EVENT_TAG && type != GST_EVENT_CUSTOM_DOWNSTREAM) return false;
  input_->orientation.observe(event.get());
  return queue_.submit_event(event);
}

void InferenceStream::precede(GstEvent* event) {
  const auto start_afresh = [this] {
    input_->network.forget_history();
    input_->skipped.reset();
    input_->track_results = {};
    overload_.reset();
  };
  if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP) {
    queue_.end_flush();
    input_->follows_dropped_frame = false;
    start_afresh();
    return;
  }
  drain();
  input_->orientation.observe(event);
  switch (GST_EVENT_TYPE(event)) {
    case GST_EVENT_STREAM_START:
      start_afresh();
      [[fallthrough]];
    case GST_EVENT_CAPS:
    case GST_EVENT_SEGMENT:
      queue_.forget_refusal();
      break;
    case GST_EVENT_EOS:
      // A source posts this when it hears of a failure, but it will send no frame to hear by.
      if (const GstFlowReturn flow = queue_.take_unreported_failure(); flow != GST_FLOW_OK) {
        GST_ELEMENT_FLOW_ERROR(element_, flow);
      }
      break;
    default:
      break;
  }
}

}  // namespace qtiqnn
