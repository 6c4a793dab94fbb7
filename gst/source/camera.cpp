#include "gst/source/camera.h"

#include <algorithm>
#include <utility>

#include "gst/bus_errors.h"
#include "gst/element_reports.h"
#include "gst/exception_guard.h"
#include "gst/owners.h"
#include "runtime/base/errors.h"

namespace qtiqnn {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds first_retry = 500ms;
constexpr std::chrono::milliseconds slowest_retry = 8s;
/// How often a connection is checked for silence, and for a downstream that wants no more.
constexpr std::chrono::milliseconds between_checks = 100ms;

// While downstream holds a frame up, the silence is not the camera's.
bool is_pushing(GstGhostPad* output) {
  const Owned<GstPad> inside(GST_PAD(gst_proxy_pad_get_internal(GST_PROXY_PAD(output))));
  if (!GST_PAD_STREAM_TRYLOCK(inside.get())) return true;
  GST_PAD_STREAM_UNLOCK(inside.get());
  return false;
}

}  // namespace

Camera::Camera(GstElement* element, GstGhostPad* output, CameraSettings settings,
               std::atomic<std::uint64_t>& connections)
    : element_(element),
      output_(output),
      settings_(std::move(settings)),
      connections_(connections),
      latency_(std::chrono::nanoseconds(settings_.latency).count()),
      thread_([this] { guarded(element_, [&] { keep_connected(); }); }) {
  const auto on_query = [](GstPad*, GstPadProbeInfo* probe, gpointer self) {
    return static_cast<Camera*>(self)->answer_latency(GST_PAD_PROBE_INFO_QUERY(probe));
  };
  const auto kind =
      static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_QUERY_UPSTREAM | GST_PAD_PROBE_TYPE_PUSH);
  latency_probe_ = gst_pad_add_probe(GST_PAD(output_), kind, on_query, this, nullptr);
}

Camera::~Camera() {
  wish_for(Wish::quit);
  thread_.join();
  gst_pad_remove_probe(GST_PAD(output_), latency_probe_);
}

void Camera::play() {
  wish_for(Wish::play);
}
void Camera::pause() {
  wish_for(Wish::pause);
}
void Camera::finish() {
  wish_for(Wish::finish);
}

void Camera::wish_for(Wish wish) {
  const std::scoped_lock lock(mutex_);
  if (wish_ == Wish::finish && wish != Wish::quit) return;
  wish_ = wish;
  has_new_wish_ = true;
  changed_.notify_all();
}

void Camera::keep_connected() {
  std::chrono::milliseconds retry = first_retry;
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [&] { return wish_ != Wish::pause; });
    if (wish_ != Wish::play) break;
    has_new_wish_ = false;
    loss_.reset();
    frame_at_.reset();

    lock.unlock();
    const std::optional<std::string> loss = stream_once();
    if (loss) report_loss(*loss);
    lock.lock();

    if (!loss) continue;
    if (frame_at_) retry = first_retry;
    changed_.wait_for(lock, retry, [&] { return has_new_wish_; });
    retry = std::min(2 * retry, slowest_retry);
  }
  const bool must_end = wish_ == Wish::finish;
  lock.unlock();
  if (must_end) gst_pad_push_event(GST_PAD(output_), gst_event_new_eos());
}

std::optional<std::string> Camera::stream_once() {
  const auto watch_video = [this](GstPad* pad) {
    const auto on_data = [](GstPad*, GstPadProbeInfo* probe, gpointer data) {
      auto* self = static_cast<Camera*>(data);
      return guarded(self->element_, GST_PAD_PROBE_DROP, [&] { return self->admit(probe); });
    };
    const auto kinds = static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM |
                                                    GST_PAD_PROBE_TYPE_EVENT_FLUSH);
    gst_pad_add_probe(pad, kinds, on_data, this, nullptr);
  };
  const auto on_message = [](GstBus*, GstMessage* message, gpointer data) {
    auto* self = static_cast<Camera*>(data);
    guarded(self->element_, [&] { self->observe(message); });
    gst_message_unref(message);
    return GST_BUS_DROP;
  };

  const Owned<GstElement> pipeline(GST_ELEMENT(gst_object_ref_sink(gst_pipeline_new(nullptr))));
  const Status built = add_rtsp_reader(GST_BIN(pipeline.get()), settings_.url, settings_.latency,
                                       output_, {settings_.decoder_properties, watch_video});
  if (!succeeded(element_, built)) {
    finish();
    return std::nullopt;
  }
  gst_bus_set_sync_handler(GST_ELEMENT_BUS(pipeline.get()), on_message, this, nullptr);
  const OwnedObject<GstClock> clock(gst_element_get_clock(element_));
  gst_pipeline_use_clock(GST_PIPELINE(pipeline.get()), clock.get());
  gst_element_set_start_time(pipeline.get(), GST_CLOCK_TIME_NONE);
  gst_element_set_base_time(pipeline.get(), gst_element_get_base_time(element_));

  if (gst_element_set_state(pipeline.get(), GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE)
    lose_connection("it does not start");
  std::optional<std::string> loss = watch_connection();
  gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  gst_ghost_pad_set_target(output_, nullptr);
  return loss;
}

std::optional<std::string> Camera::watch_connection() {
  const Clock::time_point began = Clock::now();
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, between_checks, [&] { return has_new_wish_ || loss_; });
    if (has_new_wish_) return std::nullopt;
    if (frame_at_ && is_pushing(output_)) frame_at_ = Clock::now();
    std::optional<std::string> loss = loss_;
    if (!loss && Clock::now() - frame_at_.value_or(began) > settings_.timeout)
      loss = fmt::format("no frame has come for {} ms", settings_.timeout.count());
    lock.unlock();

    // A format that downstream refuses is this camera's trouble alone, and comes as a loss.
    const GstFlowReturn flow = gst_pad_get_last_flow_return(GST_PAD(output_));
    if (flow != GST_FLOW_OK && flow != GST_FLOW_FLUSHING && flow != GST_FLOW_NOT_NEGOTIATED) {
      if (flow != GST_FLOW_EOS) GST_ELEMENT_FLOW_ERROR(element_, flow);
      finish();
      return std::nullopt;
    }
    if (loss) return loss;
  }
}

// A camera may be away for weeks, so each reason is given once.
void Camera::report_loss(const std::string& reason) {
  {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(reported_loss_, reason) == reason) return;
  }
  post_warning(element_, fail(ErrorCode::io, "no video from {}, trying again: {}",
                              settings_.url.shown(), reason));
}

void Camera::lose_connection(std::string reason) {
  const std::scoped_lock lock(mutex_);
  if (!loss_) loss_ = std::move(reason);
  changed_.notify_all();
}

GstPadProbeReturn Camera::admit(GstPadProbeInfo* probe) {
  if (GST_IS_EVENT(probe->data)) {
    const GstEventType type = GST_EVENT_TYPE(probe->data);
    if (type == GST_EVENT_EOS) lose_connection("the camera ended the stream");
    const bool concerns_this_connection = type == GST_EVENT_EOS || type == GST_EVENT_FLUSH_START ||
                                          type == GST_EVENT_FLUSH_STOP ||
                                          type == GST_EVENT_STREAM_GROUP_DONE;
    return concerns_this_connection ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
  }

  std::unique_lock lock(mutex_);
  if (has_new_wish_) return GST_PAD_PROBE_DROP;
  if (std::exchange(frame_at_, Clock::now())) return GST_PAD_PROBE_OK;
  const bool was_away = !std::exchange(reported_loss_, {}).empty();
  lock.unlock();

  ++connections_;
  gst_element_post_message(element_, gst_message_new_latency(GST_OBJECT(element_)));
  if (was_away) {
    GST_ELEMENT_INFO(element_, RESOURCE, READ,
                     ("video from %s is back", settings_.url.shown().c_str()), (nullptr));
  }
  return GST_PAD_PROBE_OK;
}

void Camera::observe(GstMessage* message) {
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR)
    lose_connection(without_passwords(reason_in(message)));
}

// With or without a connection the pad is live, so that a mixer does not wait for it.
GstPadProbeReturn Camera::answer_latency(GstQuery* query) {
  if (GST_QUERY_TYPE(query) != GST_QUERY_LATENCY) return GST_PAD_PROBE_OK;
  const Owned<GstPad> video(gst_ghost_pad_get_target(output_));
  if (video && gst_pad_query(video.get(), query)) {
    GstClockTime latency = 0;
    gst_query_parse_latency(query, nullptr, &latency, nullptr);
    latency_ = std::max(latency_.load(), latency);
  }
  gst_query_set_latency(query, TRUE, latency_, GST_CLOCK_TIME_NONE);
  return GST_PAD_PROBE_HANDLED;
}

}  // namespace qtiqnn
