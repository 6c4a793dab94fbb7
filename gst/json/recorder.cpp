#include "gst/json/recorder.h"

#include <algorithm>
#include <utility>

#include "gst/bus_errors.h"
#include "gst/meta/frame_results.h"
#include "gst/meta/inference.h"
#include "gst/owners.h"
#include "runtime/base/errors.h"

namespace qtiqnn {
namespace {

void post_record(GstBaseTransform* element, const std::string& json) {
  GstStructure* body =
      gst_structure_new("qtiqnn-record", "json", G_TYPE_STRING, json.c_str(), nullptr);
  gst_element_post_message(GST_ELEMENT(element),
                           gst_message_new_element(GST_OBJECT(element), body));
}

}  // namespace

Result<std::unique_ptr<Recorder>> Recorder::open(GstBaseTransform* element, JsonSettings settings,
                                                 std::atomic<std::uint64_t>& dropped) {
  std::unique_ptr<LineSender> sender;
  if (!settings.location.empty() || !settings.post_messages) {
    const std::string location = settings.location.empty() ? "-" : settings.location;
    sender = QTIQNN_TRY(LineSender::open(location, settings.append, settings, dropped));
  }
  std::unique_ptr<Recorder> recorder(new Recorder(element, std::move(settings), dropped));
  recorder->sender_ = std::move(sender);
  return recorder;
}

Recorder::Recorder(GstBaseTransform* element, JsonSettings settings,
                   const std::atomic<std::uint64_t>& dropped)
    : element_(element), settings_(std::move(settings)), dropped_(dropped) {}

GstFlowReturn Recorder::record(GstBuffer* buffer) {
  const FrameSize frame = size_.cropped_by(buffer);
  Record record{.stream = settings_.stream,
                .frame = frames_++,
                .time = time_of(buffer),
                .width = frame.width,
                .height = frame.height};
  if (GST_BUFFER_PTS_IS_VALID(buffer)) record.pts = GST_BUFFER_PTS(buffer);
  if (std::optional<FrameResults> results = results_of(buffer))
    record.results = std::move(*results);
  add_inferences(buffer, record);

  std::string json = to_json(record);
  if (settings_.post_messages) post_record(element_, json);
  if (!sender_) return GST_FLOW_OK;
  return report(sender_->send(std::move(json), pace())) ? GST_FLOW_OK : GST_FLOW_ERROR;
}

void Recorder::end_stream() {
  if (!sender_) return;
  report(sender_->drain(pace()));
  // So gst-launch -v shows the total.
  if (dropped_ > 0) g_object_notify(G_OBJECT(element_), "dropped-lines");
}

void Recorder::stop() {
  if (!sender_) return;
  sender_->set_interrupted(false);
  report(sender_->drain(LineSender::Pace::live));
  if (dropped_ > 0) {
    post_warning(element_, fail(ErrorCode::io, "{} of {} lines did not reach {}", dropped_.load(),
                                frames_, sender_->name()));
  }
}

void Recorder::set_interrupted(bool interrupted) {
  if (sender_) sender_->set_interrupted(interrupted);
}

bool Recorder::is_live() {
  if (!live_) {
    // A source that is still starting up may not answer yet.
    const Owned<GstQuery> query(gst_query_new_latency());
    if (!gst_pad_peer_query(GST_BASE_TRANSFORM_SINK_PAD(element_), query.get())) return false;
    gboolean live = FALSE;
    gst_query_parse_latency(query.get(), &live, nullptr, nullptr);
    live_ = live != FALSE;
  }
  return *live_;
}

LineSender::Pace Recorder::pace() {
  return is_live() ? LineSender::Pace::live : LineSender::Pace::on_demand;
}

std::int64_t Recorder::time_of(GstBuffer* buffer) {
  const std::int64_t now = g_get_real_time();
  if (!is_live() || element_->segment.format != GST_FORMAT_TIME) return now;
  // A live frame's running time is when it was captured.
  const GstClockTime captured =
      gst_segment_to_running_time(&element_->segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer));
  const GstClockTime running = gst_element_get_current_running_time(GST_ELEMENT(element_));
  if (!GST_CLOCK_TIME_IS_VALID(running) || captured > running) return now;
  return now - static_cast<std::int64_t>(GST_TIME_AS_USECONDS(running - captured));
}

void Recorder::add_inferences(GstBuffer* buffer, Record& record) {
  std::vector<std::string> stages;
  const auto add_stage = [&](const std::string& name) {
    if (std::ranges::find(stages, name) == stages.end()) stages.push_back(name);
  };
  const std::vector<Inference*> inferences = inferences_of(buffer);
  // Results outlast the tensor meta in elements that drop it, so such stages are the earliest.
  for (const std::string& stage : record.results.stages) {
    const auto is_its = [&](const Inference* inference) { return inference->stage->name == stage; };
    if (std::ranges::none_of(inferences, is_its)) add_stage(stage);
  }
  for (const Inference* inference : inferences) {
    const std::string& stage = inference->stage->name;
    add_stage(stage);
    if (!settings_.include_tensors) continue;
    if (inference->tensors) {
      for (const Tensor& tensor : *inference->tensors)
        record.tensors.push_back({stage, tensor, inference->parent_id});
    } else if (inference->was_released && !std::exchange(warned_of_released_tensors_, true)) {
      post_warning(element_, fail(ErrorCode::invalid_argument,
                                  "include-tensors: the tensors of {} were released when they "
                                  "were decoded. Set keep-tensors=true on qtiqnnpostprocess",
                                  stage));
    }
  }
  record.results.stages = std::move(stages);
}

bool Recorder::report(const Status& status) {
  if (!status.ok()) {
    if (!std::exchange(failed_, true)) post_error(element_, status.error());
    return false;
  }
  for (const Error& warning : sender_->take_warnings()) post_warning(element_, warning);
  if (dropped_ > 0 && !std::exchange(warned_of_drops_, true)) {
    post_warning(element_, fail(ErrorCode::io,
                                "results are being lost: {} does not take them as fast as they "
                                "come. The property dropped-lines counts them",
                                sender_->name()));
  }
  return true;
}

}  // namespace qtiqnn
