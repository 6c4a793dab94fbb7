#include "gst/inference/stream_output.h"

#include <algorithm>
#include <utility>

#include "gst/bus_errors.h"
#include "gst/exception_guard.h"
#include "gst/inference/log.h"
#include "gst/inference/shared_model.h"
#include "gst/inference/tensor_export.h"
#include "gst/meta/unsearched.h"
#include "runtime/base/errors.h"

namespace qtiqnn {
namespace {

guint model_updated_signal = 0;

const Job::Outcome& outcome_of(const Request::Picture& picture) {
  return *picture.ticket.job->outcome;
}

bool has_missed(const Request::Picture& picture) {
  const Status& status = outcome_of(picture).status;
  return !status && status.error().code == ErrorCode::timed_out;
}

void mark_what_was_not_searched(const Request& request) {
  const auto mark = [&](std::optional<Box> object) {
    mark_unsearched(request.frame.get(), {request.stage->name, object});
  };
  if (request.is_skipped) mark(std::nullopt);
  for (const Box& box : request.left_out) mark(box);
  for (const Request::Reuse& reuse : request.reuses) mark(reuse.inference.shown);
  for (const Request::Picture& picture : request.pictures) {
    const Inference& inference = picture.inference;
    if (has_missed(picture))
      mark(inference.parent_id != 0 ? std::optional(inference.shown) : std::nullopt);
  }
}

Status add_float_copies(Inference& inference) {
  std::vector<Tensor> copies = *inference.tensors;
  for (Tensor& tensor : copies) {
    if (tensor.info().quantization || tensor.info().type == DataType::float16)
      tensor = QTIQNN_TRY(convert(tensor, DataType::float32));
  }
  inference.dequantized = std::make_shared<const std::vector<Tensor>>(std::move(copies));
  return {};
}

/// For all that is to be attached.
Status dequantize(Request& request) {
  for (Request::Picture& picture : request.pictures) {
    if (!has_missed(picture)) QTIQNN_TRY(add_float_copies(picture.inference));
  }
  for (Request::Reuse& reuse : request.reuses) QTIQNN_TRY(add_float_copies(reuse.inference));
  return {};
}

}  // namespace

void StreamOutput::install_signals(GObjectClass* object_class) {
  model_updated_signal =
      g_signal_new("model-updated", G_TYPE_FROM_CLASS(object_class), G_SIGNAL_RUN_LAST, 0, nullptr,
                   nullptr, nullptr, G_TYPE_NONE, 1, G_TYPE_STRING);
}

bool StreamOutput::start() {
  queue_.open();
  const GstTaskFunction task = [](gpointer output) {
    static_cast<StreamOutput*>(output)->push_next();
  };
  return gst_pad_start_task(element_->srcpad, task, this, nullptr);
}

bool StreamOutput::stop() {
  queue_.close();
  return gst_pad_stop_task(element_->srcpad);
}

void StreamOutput::begin(std::shared_ptr<const Stage> stage, const std::string& backend) {
  const ObjectLock lock(element_);
  statistics_ = {.backend = backend, .model = stage->model};
  stage_ = std::move(stage);
  latency_ = {};
}

Statistics StreamOutput::statistics() const {
  const ObjectLock lock(element_);
  return statistics_;
}

LatencyEstimate StreamOutput::latency() const {
  const ObjectLock lock(element_);
  return latency_;
}

void StreamOutput::add_latency(GstQuery* query) const {
  gboolean live = FALSE;
  GstClockTime least = 0;
  GstClockTime most = 0;
  gst_query_parse_latency(query, &live, &least, &most);
  const ObjectLock lock(element_);
  const GstClockTime ours = latency_.latency().count();
  gst_query_set_latency(query, live, least + ours,
                        GST_CLOCK_TIME_IS_VALID(most) ? most + ours : most);
}

// The task never pauses for a flush or a refusal: it merely finds nothing to push. So nothing but
// the pad's activation starts it, and a flush cannot race with a change of state to do so.
void StreamOutput::push_next() {
  std::optional<Request> request = queue_.take_finished();
  if (!request) {
    gst_pad_pause_task(element_->srcpad);
    return;
  }
  if (request->event) {
    gst_pad_push_event(element_->srcpad, request->event.release());
    queue_.pushed(std::nullopt);
    return;
  }
  queue_.pushed(guarded(element_, GST_FLOW_ERROR,
                        [&] { return push(*std::exchange(request, std::nullopt)); }));
}

GstFlowReturn StreamOutput::push(Request request) {
  announce_model(request);
  for (const Request::Picture& picture : request.pictures) {
    const Status& status = outcome_of(picture).status;
    if (status || (has_missed(picture) && !request.model->is_in_safety_mode())) continue;
    post_error(element_, about(request.stage->model, status.error()));
    return GST_FLOW_ERROR;
  }
  mark_what_was_not_searched(request);
  // Their jobs belong to frames that have left, but may have missed a deadline.
  std::erase_if(request.reuses,
                [](const Request::Reuse& reuse) { return reuse.job->succeeded() != true; });
  if (request.dequantizes && !succeeded(element_, dequantize(request))) return GST_FLOW_ERROR;
  account_for(request);
  for (Request::Picture& picture : request.pictures) {
    if (picture.ticket.job->profiling) report_profile(request, picture);
    if (has_missed(picture)) {
      report_miss(request, picture);
      continue;
    }
    if (request.exported)
      export_tensors(request.frame.get(), *request.exported, picture.inference, request.size);
    attach_inference(request.frame.get(), std::move(picture.inference));
  }
  for (Request::Reuse& reuse : request.reuses)
    attach_inference(request.frame.get(), std::move(reuse.inference));
  // So that the stage is known to have run, and to have found nothing.
  if (!request.is_skipped && request.pictures.empty() && request.reuses.empty())
    attach_inference(request.frame.get(), {request.stage});
  return gst_pad_push(element_->srcpad, request.frame.release());
}

void StreamOutput::announce_model(const Request& request) {
  {
    const ObjectLock lock(element_);
    if (std::exchange(stage_, request.stage) == request.stage) return;
    statistics_.backend = request.model->backend();
    statistics_.model = request.stage->model;
  }
  g_signal_emit(element_, model_updated_signal, 0, request.stage->model.c_str());
}

void StreamOutput::account_for(const Request& request) {
  {
    const ObjectLock lock(element_);
    statistics_.skipped += request.is_skipped ? 1 : 0;
    statistics_.reused += request.reuses.size();
    statistics_.preprocess_time += request.preprocess_time;
    Clock::time_point end = request.arrival;
    for (const Request::Picture& picture : request.pictures) {
      const Job::Outcome& outcome = outcome_of(picture);
      ++(has_missed(picture) ? statistics_.deadline_misses : statistics_.inferences);
      statistics_.batches += outcome.leads_its_batch ? 1 : 0;
      statistics_.bound_frames += picture.is_bound ? 1 : 0;
      statistics_.registrations += picture.ticket.registrations;
      statistics_.inference_time += outcome.inference_time;
      end = std::max(end, outcome.end);
    }
    if (request.pictures.empty() || !latency_.update(end - request.arrival)) return;
  }
  gst_element_post_message(GST_ELEMENT(element_), gst_message_new_latency(GST_OBJECT(element_)));
}

void StreamOutput::report_profile(const Request& request, const Request::Picture& picture) {
  const std::string trace = chrome_trace(outcome_of(picture).events);
  GstStructure* profile = gst_structure_new(
      "qtiqnn-profile", "pts", G_TYPE_UINT64, GST_BUFFER_PTS(request.frame.get()),  //
      "parent-id", G_TYPE_INT, picture.inference.parent_id,                         //
      "trace", G_TYPE_STRING, trace.c_str(), nullptr);
  gst_element_post_message(GST_ELEMENT(element_),
                           gst_message_new_element(GST_OBJECT(element_), profile));
}

void StreamOutput::report_miss(const Request& request, const Request::Picture& picture) {
  const auto deadline =
      static_cast<gint>(picture.ticket.job->deadline.value_or(std::chrono::milliseconds()).count());
  const GstClockTime pts = GST_BUFFER_PTS(request.frame.get());
  GST_WARNING_OBJECT(element_, "the frame at %" GST_TIME_FORMAT " missed its deadline of %d ms",
                     GST_TIME_ARGS(pts), deadline);
  GstStructure* miss =
      gst_structure_new("qtiqnn-deadline-missed", "pts", G_TYPE_UINT64, pts,  //
                        "deadline-ms", G_TYPE_INT, deadline,                  //
                        "parent-id", G_TYPE_INT, picture.inference.parent_id, nullptr);
  gst_element_post_message(GST_ELEMENT(element_),
                           gst_message_new_element(GST_OBJECT(element_), miss));
}

}  // namespace qtiqnn
