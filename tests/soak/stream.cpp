#include "tests/soak/stream.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

#include "gst/meta/frame_results.h"

namespace qtiqnn::test {
namespace {

// Two qtiqnn elements hold their requests, eight skipped frames and one at the source pad each.
constexpr std::uint64_t most_in_flight = 2 * (4 + 8 + 1) + 2;

std::uint64_t number_in(GstPadProbeInfo* info) {
  return GST_BUFFER_OFFSET(GST_PAD_PROBE_INFO_BUFFER(info));
}

}  // namespace

std::string SoakedStream::describe(const Scene& scene, int index, const std::string& location) {
  const bool thrifty = index % 2 == 1;
  return fmt::format(
      " videotestsrc name=source{0} pattern=black ! {1}"
      " ! qtiqnn name=detector{0} model={2} max-requests=4 inference-interval={3}"
      " ! qtiqnnpostprocess ! qtiqnntracker name=tracker{0}"
      " ! qtiqnn name=cascade{0} model={4} max-requests=4 inference-region=roi-list batch-size=4"
      " batch-timeout-ms=1 reclassify-interval={5}"
      " ! qtiqnnpostprocess ! qtiqnnjson name=json{0} location={6} ! qtiqnnoverlay"
      " ! fakesink name=sink{0} sync=false async=false",
      index, Scene::caps, launch_quoted(scene.detector(0)), thrifty ? 3 : 1,
      launch_quoted(scene.classifier()), thrifty ? 5 : 1, launch_quoted(location));
}

SoakedStream::SoakedStream(const Scene& scene, int index, const Pipeline& pipeline)
    : scene_(scene), index_(index), pipeline_(pipeline) {
  watch<&SoakedStream::on_made>("source", "src", GST_PAD_PROBE_TYPE_BUFFER);
  watch<&SoakedStream::on_detected>("tracker", "sink", GST_PAD_PROBE_TYPE_BUFFER);
  watch<&SoakedStream::on_recorded>("json", "sink", GST_PAD_PROBE_TYPE_BUFFER);
  watch<&SoakedStream::on_delivered>("sink", "sink", GST_PAD_PROBE_TYPE_BUFFER);
  watch<&SoakedStream::on_flush>("sink", "sink", GST_PAD_PROBE_TYPE_EVENT_FLUSH);
  void (*const on_updated)(GstElement*, const char*, SoakedStream*) = [](auto*, auto*, auto* self) {
    const std::lock_guard lock(self->mutex_);
    ++self->tally_.model_changes;
  };
  g_signal_connect(element("detector"), "model-updated", G_CALLBACK(on_updated), this);
}

void SoakedStream::set_limit(std::uint64_t frames) {
  const std::lock_guard lock(mutex_);
  limit_ = frames;
  limit_changed_.notify_all();
}

void SoakedStream::seek(GstClockTime position) {
  // A seek waits for the source's thread. Only this thread changes the limit.
  const std::uint64_t limit = limit_;
  set_limit(unlimited);
  const bool done = gst_element_seek_simple(element("sink"), GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                            static_cast<gint64>(position));
  set_limit(limit);
  const std::lock_guard lock(mutex_);
  if (!done) add_fault("a seek failed");
}

void SoakedStream::take_next_detector() {
  if (is_changing()) return;
  const int number = static_cast<int>(++changes_asked_ % Scene::detector_count);
  g_object_set(element("detector"), "model", scene_.detector(number).c_str(), nullptr);
}

Tally SoakedStream::tally() const {
  const std::lock_guard lock(mutex_);
  return tally_;
}

std::vector<std::string> SoakedStream::faults() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> faults;
  std::ranges::copy(std::views::values(faults_), std::back_inserter(faults));
  if (tally_.made != tally_.delivered + tally_.flushed) {
    faults.push_back(fmt::format("stream {} made {} frames, delivered {} and flushed {}", index_,
                                 tally_.made, tally_.delivered, tally_.flushed));
  }
  if (detections_ < tally_.delivered / (index_ % 2 == 0 ? 1 : 4))
    faults.push_back(fmt::format("stream {} inferred on only {} frames", index_, detections_));
  return faults;
}

GstElement* SoakedStream::element(const char* role) const {
  return pipeline_.element(role + std::to_string(index_));
}

template <void (SoakedStream::*Handler)(GstPadProbeInfo*)>
void SoakedStream::watch(const char* role, const char* pad, GstPadProbeType type) {
  const GstPadProbeCallback probe = [](GstPad*, GstPadProbeInfo* info, gpointer data) {
    auto* self = static_cast<SoakedStream*>(data);
    const std::lock_guard lock(self->mutex_);
    (self->*Handler)(info);
    return GST_PAD_PROBE_OK;
  };
  const Owned<GstPad> watched(gst_element_get_static_pad(element(role), pad));
  gst_pad_add_probe(watched.get(), type, probe, this, nullptr);
}

void SoakedStream::on_made(GstPadProbeInfo* info) {
  limit_changed_.wait(mutex_, [&] { return tally_.delivered < limit_; });
  GstBuffer* frame = GST_PAD_PROBE_INFO_BUFFER(info);
  GST_BUFFER_OFFSET(frame) = tally_.made;
  Scene::paint(frame, tally_.made++);
}

// On the thread that announces a change of model, so this knows whose frame it is.
void SoakedStream::on_detected(GstPadProbeInfo* info) {
  const std::optional<FrameResults> results = results_of(GST_PAD_PROBE_INFO_BUFFER(info));
  if (!results) return;
  ++detections_;
  const int detector = static_cast<int>(tally_.model_changes % Scene::detector_count);
  if (!Scene::has_objects(*results, number_in(info), detector))
    add_fault(fmt::format("frame {} has the wrong objects", number_in(info)));
}

void SoakedStream::on_recorded(GstPadProbeInfo* /*info*/) {
  ++tally_.recorded;
}

void SoakedStream::on_delivered(GstPadProbeInfo* info) {
  const std::uint64_t number = number_in(info);
  if (number != next_due_) add_fault(fmt::format("frame {} came for {}", number, next_due_));
  next_due_ = number + 1;
  ++tally_.delivered;
  if (index_ % 2 == 1) return;
  const std::optional<FrameResults> results = results_of(GST_PAD_PROBE_INFO_BUFFER(info));
  if (!results || !Scene::has_classes(*results, number))
    add_fault(fmt::format("frame {} has the wrong classes", number));
}

// The source stands still until the end of its flush has got here.
void SoakedStream::on_flush(GstPadProbeInfo* info) {
  if (GST_EVENT_TYPE(GST_PAD_PROBE_INFO_EVENT(info)) != GST_EVENT_FLUSH_STOP) return;
  const std::uint64_t taken = tally_.made - std::exchange(next_due_, tally_.made);
  if (taken > most_in_flight) add_fault(fmt::format("a seek took {} frames", taken));
  tally_.flushed += taken;
}

void SoakedStream::add_fault(const std::string& text, std::source_location where) {
  faults_.try_emplace(where.line(), fmt::format("stream {}: {}", index_, text));
}

}  // namespace qtiqnn::test
