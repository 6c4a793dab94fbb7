#include "gst/source/reader.h"

#include <atomic>
#include <string_view>

#include "gst/element_reports.h"
#include "gst/owners.h"
#include "runtime/base/errors.h"

namespace qtiqnn {
namespace {

/// What the signals of a reader's elements share. Its decodebin owns it.
struct Reader {
  GstElement* decodebin;
  GstGhostPad* output;
  ReaderSettings settings;
  std::atomic<bool> has_chosen_a_stream = false;
};

Result<GstElement*> add_element(GstBin* bin, const char* factory) {
  GstElement* element = gst_element_factory_make(factory, nullptr);
  if (element == nullptr) {
    return fail(ErrorCode::unsupported,
                "GStreamer has no {} here. Install its base and good plugins.", factory);
  }
  gst_bin_add(bin, element);
  return element;
}

bool is_decoder(GstElement* element) {
  return !GST_IS_BIN(element) && is_classed_as(element, "Decoder");
}

void configure_decoder(GstBin* /*decodebin*/, GstElement* element, Reader* reader) {
  const GstStructure* properties = reader->settings.decoder_properties.get();
  if (properties == nullptr || !is_decoder(element)) return;
  for (int index = 0; index < gst_structure_n_fields(properties); ++index) {
    const char* name = gst_structure_nth_field_name(properties, index);
    const Owned<char> text(gst_value_serialize(gst_structure_get_value(properties, name)));
    if (text) gst_util_set_object_arg(G_OBJECT(element), name, text.get());
  }
}

gboolean is_worth_decoding(GstElement* /*decodebin*/, GstPad* /*pad*/, GstCaps* caps,
                           gpointer /*data*/) {
  const std::string_view type = gst_structure_get_name(gst_caps_get_structure(caps, 0));
  return !type.starts_with("audio/");
}

// A decoder picks its format before its pad is exposed, and a hardware one keeps to that choice.
gboolean ask_downstream(GstElement* /*decodebin*/, GstPad* /*pad*/, GstElement* element,
                        GstQuery* query, Reader* reader) {
  if (GST_QUERY_TYPE(query) != GST_QUERY_CAPS || !is_decoder(element)) return FALSE;
  return gst_pad_peer_query(GST_PAD(reader->output), query);
}

void take_video(GstElement* /*decodebin*/, GstPad* pad, Reader* reader) {
  if (Owned<GstPad>(gst_ghost_pad_get_target(reader->output))) return;
  if (reader->settings.on_video) reader->settings.on_video(pad);
  gst_ghost_pad_set_target(reader->output, pad);
}

Result<Reader*> add_decodebin(GstBin* bin, GstGhostPad* output, const ReaderSettings& settings) {
  GstElement* decodebin = QTIQNN_TRY(add_element(bin, "decodebin"));
  auto* reader = new Reader{decodebin, output, settings};
  g_object_set_data_full(G_OBJECT(decodebin), "qtiqnn-reader", reader,
                         [](gpointer data) { delete static_cast<Reader*>(data); });
  const Owned<GstCaps> video(gst_caps_from_string("video/x-raw(ANY)"));
  g_object_set(decodebin, "caps", video.get(), "expose-all-streams", FALSE, nullptr);
  g_signal_connect(decodebin, "element-added", G_CALLBACK(configure_decoder), reader);
  g_signal_connect(decodebin, "autoplug-continue", G_CALLBACK(is_worth_decoding), nullptr);
  g_signal_connect(decodebin, "autoplug-query", G_CALLBACK(ask_downstream), reader);
  g_signal_connect(decodebin, "pad-added", G_CALLBACK(take_video), reader);
  return reader;
}

gboolean is_first_video(GstElement* /*rtspsrc*/, guint /*index*/, GstCaps* caps, Reader* reader) {
  const char* media = gst_structure_get_string(gst_caps_get_structure(caps, 0), "media");
  return g_strcmp0(media, "video") == 0 && !reader->has_chosen_a_stream.exchange(true);
}

void decode_stream(GstElement* /*rtspsrc*/, GstPad* pad, Reader* reader) {
  gst_pad_link(pad, Owned<GstPad>(gst_element_get_static_pad(reader->decodebin, "sink")).get());
}

}  // namespace

Status add_file_reader(GstBin* bin, const std::string& path, GstGhostPad* output,
                       const ReaderSettings& settings) {
  GstElement* file = QTIQNN_TRY(add_element(bin, "filesrc"));
  const Reader* reader = QTIQNN_TRY(add_decodebin(bin, output, settings));
  g_object_set(file, "location", path.c_str(), nullptr);
  gst_element_link(file, reader->decodebin);
  return {};
}

Status add_rtsp_reader(GstBin* bin, const Url& url, std::chrono::milliseconds latency,
                       GstGhostPad* output, const ReaderSettings& settings) {
  GstElement* client = QTIQNN_TRY(add_element(bin, "rtspsrc"));
  Reader* reader = QTIQNN_TRY(add_decodebin(bin, output, settings));
  // rtspsrc logs its location and quotes it in errors, so the credentials go apart from it.
  g_object_set(client, "location", url.without_credentials().c_str(), "user-id",
               null_if_empty(url.user), "user-pw",
               url.user.empty() ? nullptr : url.password.c_str(), "latency",
               static_cast<guint>(latency.count()), nullptr);
  // Over UDP a lost packet smears the picture until the next key frame, and misleads the model.
  if (url.scheme == "rtsp") gst_util_set_object_arg(G_OBJECT(client), "protocols", "tcp");
  g_signal_connect(client, "select-stream", G_CALLBACK(is_first_video), reader);
  g_signal_connect(client, "pad-added", G_CALLBACK(decode_stream), reader);
  return {};
}

}  // namespace qtiqnn
