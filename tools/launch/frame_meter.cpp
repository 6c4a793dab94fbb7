#include "tools/launch/frame_meter.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "gst/element_reports.h"
#include "tools/launch/pipeline_elements.h"

namespace qtiqnn {
namespace {

double seconds_in(std::chrono::steady_clock::duration time) {
  return std::chrono::duration<double>(time).count();
}

std::string clock_time(std::int64_t seconds) {
  if (seconds < 3600) return fmt::format("{}:{:02}", seconds / 60, seconds % 60);
  return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

std::string counted(std::uint64_t frames) {
  return fmt::format("{} frame{}", frames, frames == 1 ? "" : "s");
}

}  // namespace

FrameMeter::FrameMeter(GstElement* pipeline) : pipeline_(pipeline) {
  const auto count = [](GstPad*, GstPadProbeInfo* probe, gpointer data) {
    Counter& counter = *static_cast<Counter*>(data);
    if (!GST_IS_EVENT(probe->data)) ++counter.buffers;
    counter.has_ended = GST_IS_EVENT(probe->data) && GST_EVENT_TYPE(probe->data) == GST_EVENT_EOS;
    if (GST_IS_BUFFER(probe->data) && counter.is_video) {
      counter.last_at = Clock::now();
      if (counter.frames == 0) counter.first_at = counter.last_at.load();
      ++counter.frames;
    } else if (GST_IS_EVENT(probe->data) && GST_EVENT_TYPE(probe->data) == GST_EVENT_CAPS) {
      GstCaps* caps = nullptr;
      gst_event_parse_caps(GST_PAD_PROBE_INFO_EVENT(probe), &caps);
      counter.is_video = gst_structure_has_name(gst_caps_get_structure(caps, 0), "video/x-raw");
    }
    return GST_PAD_PROBE_OK;
  };
  for (GstElement* element : elements_of(pipeline)) {
    if (!GST_OBJECT_FLAG_IS_SET(element, GST_ELEMENT_FLAG_SINK) &&
        !is_classed_as(element, "Encoder"))
      continue;
    for (const GList* pad = element->sinkpads; pad != nullptr; pad = pad->next) {
      gst_pad_add_probe(GST_PAD(pad->data), GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, count,
                        &counters_.emplace_back(), nullptr);
    }
  }
}

bool FrameMeter::has_seen_the_end() const {
  return !counters_.empty() &&
         std::ranges::all_of(counters_, [](const Counter& each) { return each.has_ended.load(); });
}

std::uint64_t FrameMeter::buffers() const {
  std::uint64_t total = 0;
  for (const Counter& counter : counters_) total += counter.buffers;
  return total;
}

std::uint64_t FrameMeter::frames() const {
  std::uint64_t total = 0;
  for (const Counter& counter : counters_) total += counter.frames;
  return total;
}

std::string FrameMeter::position() const {
  gint64 now = 0;
  gint64 length = 0;
  if (!gst_element_query_duration(pipeline_, GST_FORMAT_TIME, &length) || length <= 0 ||
      !gst_element_query_position(pipeline_, GST_FORMAT_TIME, &now) || now < 0 || now > length)
    return clock_time(static_cast<std::int64_t>(seconds_in(Clock::now() - started_)));
  return fmt::format("{} of {} ({}%)", clock_time(now / GST_SECOND),
                     clock_time(length / GST_SECOND), gst_util_uint64_scale(now, 100, length));
}

std::string FrameMeter::progress() {
  const Clock::time_point now = Clock::now();
  const double seconds = seconds_in(now - std::exchange(reported_, now));
  std::vector<double> rates;
  for (Counter& counter : counters_) {
    const std::uint64_t frames = counter.frames;
    if (counter.is_video)
      rates.push_back((frames - std::exchange(counter.reported_frames, frames)) / seconds);
  }
  if (rates.empty()) return position();
  return fmt::format("{}, {}, {:.1f} frames/s", position(), counted(frames()),
                     fmt::join(rates, " + "));
}

std::string FrameMeter::summary() const {
  double rate = 0;
  for (const Counter& counter : counters_) {
    const double seconds = seconds_in(counter.last_at.load() - counter.first_at.load());
    if (counter.frames > 1 && seconds > 0) rate += (counter.frames - 1) / seconds;
  }
  const std::string whole =
      fmt::format("{} in {:.1f} s", counted(frames()), seconds_in(Clock::now() - started_));
  return rate > 0 ? fmt::format("{}, {:.1f} frames/s", whole, rate) : whole;
}

}  // namespace qtiqnn
