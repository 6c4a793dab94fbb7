#include "tools/launch/player.h"

#include <atomic>
#include <chrono>
#include <csignal>
#include <optional>

#include "gst/element_reports.h"
#include "gst/owners.h"
#include "tools/launch/earlier_files.h"
#include "tools/launch/frame_meter.h"
#include "tools/launch/pipeline_elements.h"

namespace qtiqnn {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds between_ticks = 100ms;
/// How long an ending pipeline may stand still before its recordings are ended directly, and again
/// before it is given up.
constexpr std::chrono::seconds patience = 10s;
constexpr std::chrono::seconds patience_after_error = 2s;
/// In a log, each line of progress waits twice as long as the last.
constexpr std::chrono::seconds first_logged_progress = 5s;
constexpr std::chrono::seconds slowest_logged_progress = 10min;

/// Monotonic microseconds, or 0.
std::atomic<std::int64_t> first_signal_at = 0;

// `timeout` and its like signal both the process and its group, which is no second wish.
void on_signal(int number) {
  const std::int64_t now = g_get_monotonic_time();
  std::int64_t first = 0;
  if (first_signal_at.compare_exchange_strong(first, now) || now - first < G_USEC_PER_SEC) return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void catch_signals() {
  std::signal(SIGINT, on_signal);
  std::signal(SIGTERM, on_signal);
  // Unless it is under nohup.
  if (std::signal(SIGHUP, on_signal) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
}

/// An element that the file names, rather than one within it, which is known by what it reads.
std::string sender_of(GstMessage* message) {
  GstObject* sender = GST_MESSAGE_SRC(message);
  GstObject* named = sender;
  for (GstObject* at = sender; at != nullptr; at = GST_OBJECT_PARENT(at)) {
    if (G_OBJECT_TYPE(at) != GST_TYPE_BIN && !GST_IS_PIPELINE(at)) named = at;
  }
  if (named == sender) return GST_MESSAGE_SRC_NAME(message);
  g_autofree char* location = nullptr;
  const GParamSpec* spec = g_object_class_find_property(G_OBJECT_GET_CLASS(named), "location");
  if (spec != nullptr && spec->value_type == G_TYPE_STRING)
    g_object_get(named, "location", &location, nullptr);
  return fmt::format("{}: {}", location != nullptr ? location : GST_OBJECT_NAME(named),
                     GST_OBJECT_NAME(sender));
}

// An error stops the threads upstream of it, and the sources' EOS with them.
void end_recordings(GstElement* pipeline, gpointer /*data*/) {
  const auto end = [](GstElement*, GstPad* pad, gpointer) -> gboolean {
    gst_pad_send_event(pad, gst_event_new_eos());
    return TRUE;
  };
  // An error before the first output also keeps the pipeline from playing, and a sink from writing.
  for (GstElement* element : elements_of(pipeline)) {
    if (GST_OBJECT_FLAG_IS_SET(element, GST_ELEMENT_FLAG_SINK))
      gst_element_set_state(element, GST_STATE_PLAYING);
  }
  for (const char* kind : {"Encoder", "Muxer"}) {
    for (GstElement* element : elements_of(pipeline)) {
      if (is_classed_as(element, kind)) gst_element_foreach_sink_pad(element, end, nullptr);
    }
  }
}

std::string text_of(GstMessage* message) {
  return fmt::format("{}: {}", sender_of(message), reason_in(message));
}

class Player {
 public:
  Player(GstElement* pipeline, LaunchReporter& reporter)
      : pipeline_(pipeline), reporter_(reporter), meter_(pipeline), earlier_files_(pipeline) {}

  bool play() {
    catch_signals();
    const Owned<GstBus> bus(gst_element_get_bus(pipeline_));
    if (gst_element_set_state(pipeline_, GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE) {
      is_done_ = true;
      while (const Owned<GstMessage> message{gst_bus_pop(bus.get())}) take(message.get());
      if (!std::exchange(has_failed_, true)) reporter_.say("qtiqnn: the pipeline does not start");
    }

    // Some elements, such as the board's RTSP server, need the main context to run.
    const auto on_message = [](GstBus*, GstMessage* message, gpointer self) -> gboolean {
      static_cast<Player*>(self)->take(message);
      return G_SOURCE_CONTINUE;
    };
    const auto on_tick = [](gpointer self) -> gboolean {
      static_cast<Player*>(self)->tick();
      return G_SOURCE_CONTINUE;
    };
    gst_bus_add_watch(bus.get(), on_message, this);
    const guint ticks = g_timeout_add(between_ticks.count(), on_tick, this);
    while (!is_done_) g_main_context_iteration(nullptr, TRUE);
    g_source_remove(ticks);
    gst_bus_remove_watch(bus.get());

    // Elements have their last word as they stop, such as a count of lost records.
    const std::string summary = meter_.summary();
    gst_element_set_state(pipeline_, GST_STATE_READY);
    const auto last_words = static_cast<GstMessageType>(GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
    while (const Owned<GstMessage> message{gst_bus_pop_filtered(bus.get(), last_words)})
      take(message.get());
    gst_element_set_state(pipeline_, GST_STATE_NULL);
    if (meter_.frames() > 0) {
      reporter_.say(summary);
    } else if (has_failed_ || is_interrupted_) {
      earlier_files_.restore();
    }
    return !has_failed_;
  }

 private:
  // An RTSP element that is stopped while it takes leave of its server calls that an error.
  bool is_a_cut_farewell(GstMessage* error) const {
    GstObject* sender = GST_MESSAGE_SRC(error);
    return (meter_.has_seen_the_end() || (is_done_ && is_interrupted_)) && GST_IS_ELEMENT(sender) &&
           is_classed_as(GST_ELEMENT(sender), "Network");
  }

  void take(GstMessage* message) {
    switch (GST_MESSAGE_TYPE(message)) {
      case GST_MESSAGE_EOS:
        is_done_ = true;
        break;
      case GST_MESSAGE_ERROR:
        if (is_a_cut_farewell(message)) break;
        // Those that follow are its consequences.
        if (!std::exchange(has_failed_, true)) reporter_.say("qtiqnn: " + text_of(message));
        begin_to_end();
        break;
      case GST_MESSAGE_WARNING:
        reporter_.say("warning: " + text_of(message));
        break;
      case GST_MESSAGE_INFO:
        reporter_.say(text_of(message));
        break;
      case GST_MESSAGE_LATENCY:
        gst_bin_recalculate_latency(GST_BIN(pipeline_));
        break;
      case GST_MESSAGE_CLOCK_LOST:
        gst_element_set_state(pipeline_, GST_STATE_PAUSED);
        gst_element_set_state(pipeline_, GST_STATE_PLAYING);
        break;
      default:
        break;
    }
  }

  // On another thread, since a source takes EOS only when downstream is not blocking it.
  void begin_to_end() {
    if (meter_.buffers() == 0) is_done_ = true;
    if (is_done_ || moved_at_) return;
    moved_at_ = Clock::now();
    const auto send = [](GstElement* pipeline, gpointer) {
      gst_element_send_event(pipeline, gst_event_new_eos());
    };
    gst_element_call_async(pipeline_, send, nullptr, nullptr);
  }

  void tick() {
    if (meter_.frames() > 0) earlier_files_.discard();
    if (first_signal_at != 0 && !std::exchange(is_interrupted_, true)) {
      reporter_.say("Finishing. Another interrupt stops at once.");
      begin_to_end();
    }
    if (!moved_at_ && meter_.has_seen_the_end()) moved_at_ = Clock::now();
    if (moved_at_) watch_the_ending();

    const Clock::time_point now = Clock::now();
    if (now - shown_at_ < (reporter_.is_on_terminal() ? 1s : between_logged_)) return;
    shown_at_ = now;
    between_logged_ = std::min(2 * between_logged_, slowest_logged_progress);
    reporter_.show_progress(meter_.progress());
  }

  void watch_the_ending() {
    const std::uint64_t buffers = meter_.buffers();
    if (std::exchange(buffers_, buffers) != buffers) moved_at_ = Clock::now();
    if (Clock::now() - *moved_at_ < (has_failed_ ? patience_after_error : patience)) return;
    if (!meter_.has_seen_the_end() && !std::exchange(has_ended_recordings_, true)) {
      gst_element_call_async(pipeline_, end_recordings, nullptr, nullptr);
      moved_at_ = Clock::now();
      return;
    }
    is_done_ = true;
    // rtspclientsink at times takes EOS, sends all, and never says that it has finished.
    if (!meter_.has_seen_the_end() && !std::exchange(has_failed_, true)) {
      reporter_.say(
          fmt::format("qtiqnn: the pipeline has not finished after {} s without a frame, "
                      "so a recording may not play",
                      2 * patience.count()));
    }
  }

  GstElement* pipeline_;
  LaunchReporter& reporter_;
  FrameMeter meter_;
  EarlierFiles earlier_files_;
  bool is_done_ = false;
  bool is_interrupted_ = false;
  bool has_ended_recordings_ = false;
  bool has_failed_ = false;
  /// Once the end has begun: when the count of buffers last changed.
  std::optional<Clock::time_point> moved_at_;
  std::uint64_t buffers_ = 0;
  Clock::time_point shown_at_ = Clock::now();
  std::chrono::seconds between_logged_ = first_logged_progress;
};

}  // namespace

bool play_pipeline(GstElement* pipeline, LaunchReporter& reporter) {
  return Player(pipeline, reporter).play();
}

}  // namespace qtiqnn
