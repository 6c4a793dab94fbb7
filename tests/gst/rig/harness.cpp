#include "tests/gst/rig/harness.h"

#include <stdexcept>
#include <utility>

namespace qtiqnn::test {

Harness::Harness(const std::string& launch, const std::string& caps) : bus_(gst_bus_new()) {
  GError* error = nullptr;
  GstElement* parsed = gst_parse_bin_from_description_full(launch.c_str(), TRUE, nullptr,
                                                           GST_PARSE_FLAG_FATAL_ERRORS, &error);
  const Owned<GError> owner(error);
  if (parsed == nullptr) throw std::runtime_error(launch + ": " + error->message);
  const Owned<GstElement> bin(GST_ELEMENT(gst_object_ref_sink(parsed)));
  gst_element_set_bus(bin.get(), bus_.get());

  // GstHarness would abort the program on a failure to start, and not say why.
  if (gst_element_set_state(bin.get(), GST_STATE_PAUSED) == GST_STATE_CHANGE_FAILURE) {
    gst_element_set_state(bin.get(), GST_STATE_NULL);
    fail_with_errors(launch + " does not start");
  }
  harness_ = gst_harness_new_with_element(bin.get(), "sink", "src");
  if (!caps.empty()) set_caps(caps);
}

Harness::~Harness() {
  // Messages that are still queued hold their elements, which GstHarness expects to be alone with.
  gst_bus_set_flushing(bus_.get(), TRUE);
  element_messages_.clear();
  gst_harness_teardown(harness_);
}

GstElement* Harness::element(const std::string& name) const {
  GstElement* found = gst_bin_get_by_name(GST_BIN(harness_->element), name.c_str());
  if (found == nullptr) throw std::runtime_error("the harness has no element named " + name);
  gst_object_unref(found);
  return found;
}

void Harness::set_caps(const std::string& caps) const {
  gst_harness_set_src_caps_str(get(), caps.c_str());
}

GstFlowReturn Harness::push(Owned<GstBuffer> buffer) const {
  return gst_harness_push(get(), buffer.release());
}

bool Harness::push(Owned<GstEvent> event) const {
  return gst_harness_push_event(get(), event.release());
}

void Harness::flush() const {
  const bool was_taken = push(Owned<GstEvent>(gst_event_new_flush_start())) &&
                         push(Owned<GstEvent>(gst_event_new_flush_stop(TRUE))) &&
                         push(new_segment());
  if (!was_taken) throw std::runtime_error("the flush was refused");
}

Owned<GstBuffer> Harness::pull() {
  Owned<GstBuffer> buffer(gst_harness_pull(get()));
  if (!buffer) fail_with_errors("no buffer came out");
  return buffer;
}

Owned<GstBuffer> Harness::process(Owned<GstBuffer> buffer) {
  const GstFlowReturn flow = push(std::move(buffer));
  if (flow != GST_FLOW_OK)
    fail_with_errors(std::string("the push gave ") + gst_flow_get_name(flow));
  return pull();
}

const std::vector<BusReport>& Harness::errors() {
  read_bus();
  return errors_;
}

const std::vector<BusReport>& Harness::warnings() {
  read_bus();
  return warnings_;
}

const std::vector<Owned<GstMessage>>& Harness::element_messages() {
  read_bus();
  return element_messages_;
}

void Harness::read_bus() {
  while (Owned<GstMessage> message{gst_bus_pop(bus_.get())}) {
    const GstMessageType type = GST_MESSAGE_TYPE(message.get());
    if (type == GST_MESSAGE_ERROR) errors_.push_back(report_of(message.get()));
    if (type == GST_MESSAGE_WARNING) warnings_.push_back(report_of(message.get()));
    if (type == GST_MESSAGE_ELEMENT) element_messages_.push_back(std::move(message));
  }
}

void Harness::fail_with_errors(const std::string& problem) {
  std::string text = problem;
  for (const BusReport& error : errors()) text += "\n" + error.element + ": " + error.text;
  throw std::runtime_error(text);
}

Owned<GstEvent> new_segment() {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  return Owned<GstEvent>(gst_event_new_segment(&segment));
}

}  // namespace qtiqnn::test
