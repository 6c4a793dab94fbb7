#include "tools/frame_reader.h"

#include <gst/base/gsttypefindhelper.h>

#include <algorithm>
#include <vector>

#include "gst/frame/mapped_frame.h"
#include "gst/frame/stream_orientation.h"
#include "gst/owners.h"
#include "gst/video_caps.h"
#include "runtime/base/errors.h"
#include "runtime/base/read_file.h"
#include "tools/gstreamer_start.h"

namespace qtiqnn {
namespace {

// videoconvert passes on untouched every format that the element takes.
constexpr const char* decoding = "filesrc name=file ! decodebin ! videoconvert ! " QTIQNN_VIDEO_CAPS
                                 " ! fakesink name=frames sync=false";

/// Follows what reaches the sink. It is the streaming thread's until the pipeline has stopped.
class Receiver {
 public:
  explicit Receiver(const FrameVisitor& visit) : visit_(visit) {}

  static GstPadProbeReturn on_data(GstPad* /*pad*/, GstPadProbeInfo* probe, void* self) {
    Receiver& receiver = *static_cast<Receiver*>(self);
    receiver.status_ = catching_allocation_failure([&] {
      return GST_IS_BUFFER(probe->data) ? receiver.take(GST_BUFFER(probe->data))
                                        : receiver.take(GST_EVENT(probe->data));
    });
    if (receiver.status_ || !GST_IS_BUFFER(probe->data)) return GST_PAD_PROBE_OK;
    gst_buffer_unref(GST_BUFFER(probe->data));
    GST_PAD_PROBE_INFO_FLOW_RETURN(probe) = GST_FLOW_EOS;
    return GST_PAD_PROBE_HANDLED;
  }

  const Status& status() const { return status_; }
  bool has_seen_a_frame() const { return has_seen_a_frame_; }

 private:
  Status take(GstEvent* event) {
    QTIQNN_TRY(status_);
    orientation_.observe(event);
    if (GST_EVENT_TYPE(event) != GST_EVENT_CAPS) return {};
    GstCaps* caps = nullptr;
    gst_event_parse_caps(event, &caps);
    if (gst_video_info_from_caps(&info_, caps)) return {};
    return fail(ErrorCode::unsupported, "its frames are {}", take_string(gst_caps_to_string(caps)));
  }

  Status take(GstBuffer* buffer) {
    QTIQNN_TRY(status_);
    has_seen_a_frame_ = true;
    const MappedFrame frame = QTIQNN_TRY(MappedFrame::map(buffer, info_));
    return visit_(frame.pixels(), {frame.picture(), orientation_.current()});
  }

  const FrameVisitor& visit_;
  GstVideoInfo info_{};
  StreamOrientation orientation_{GST_VIDEO_ORIENTATION_AUTO};
  Status status_;
  bool has_seen_a_frame_ = false;
};

Status play_to_end(GstElement* pipeline) {
  const Owned<GstBus> bus(gst_element_get_bus(pipeline));
  const bool started =
      gst_element_set_state(pipeline, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE;
  const auto endings = static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  const Owned<GstMessage> ending(
      gst_bus_timed_pop_filtered(bus.get(), started ? GST_CLOCK_TIME_NONE : 0, endings));
  gst_element_set_state(pipeline, GST_STATE_NULL);
  if (!ending) return fail(ErrorCode::io, "GStreamer cannot open it");
  if (GST_MESSAGE_TYPE(ending.get()) == GST_MESSAGE_EOS) return {};
  g_autoptr(GError) error = nullptr;
  gst_message_parse_error(ending.get(), &error, nullptr);
  return fail(ErrorCode::invalid_argument, "GStreamer cannot decode a picture from it: {}",
              error->message);
}

Status decode(const std::string& path, const FrameVisitor& visit) {
  QTIQNN_TRY(start_gstreamer());
  g_autoptr(GError) error = nullptr;
  GstElement* parsed =
      gst_parse_launch_full(decoding, nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (parsed == nullptr)
    return fail(ErrorCode::unsupported, "GStreamer cannot decode: {}", error->message);
  const Owned<GstElement> pipeline(GST_ELEMENT(gst_object_ref_sink(parsed)));
  const Owned<GstElement> file(gst_bin_get_by_name(GST_BIN(parsed), "file"));
  const Owned<GstElement> sink(gst_bin_get_by_name(GST_BIN(parsed), "frames"));
  const Owned<GstPad> pad(gst_element_get_static_pad(sink.get(), "sink"));
  g_object_set(file.get(), "location", path.c_str(), nullptr);

  Receiver receiver(visit);
  const auto kinds =
      static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM);
  gst_pad_add_probe(pad.get(), kinds, Receiver::on_data, &receiver, nullptr);
  const Status played = play_to_end(pipeline.get());
  QTIQNN_TRY(receiver.status());
  QTIQNN_TRY(played);
  if (!receiver.has_seen_a_frame()) return fail(ErrorCode::invalid_argument, "it has no frames");
  return {};
}

}  // namespace

Result<MediaKind> media_kind_of(const std::string& path) {
  constexpr std::size_t telling_bytes = 128 << 10;
  const std::string start = QTIQNN_TRY(QTIQNN_TRY(InputFile::open(path)).text(0, telling_bytes));
  if (start.empty()) return MediaKind::none;
  QTIQNN_TRY(start_gstreamer());

  GstTypeFindProbability probability = GST_TYPE_FIND_NONE;
  const Owned<GstCaps> caps(gst_type_find_helper_for_data(
      nullptr, reinterpret_cast<const guint8*>(start.data()), start.size(), &probability));
  if (!caps || probability < GST_TYPE_FIND_POSSIBLE) return MediaKind::none;
  const std::string_view type = gst_structure_get_name(gst_caps_get_structure(caps.get(), 0));
  if (type.starts_with("text/")) return MediaKind::none;
  if (type == "image/jpeg" || type == "image/png" || type == "image/webp" ||
      type.starts_with("image/x-portable-"))
    return MediaKind::picture;
  return type.starts_with("image/") ? MediaKind::other_picture : MediaKind::video;
}

Status read_frames(const std::string& path, const FrameVisitor& visit) {
  return about(path, decode(path, visit));
}

}  // namespace qtiqnn
