// qtiqnnsrc gives the decoded video of a file or an RTSP camera. A camera that goes away is no
// error: it is connected to again, while the rest of the pipeline runs.
//
//   gst-launch-1.0 qtiqnnsrc location=rtsp://camera.local/stream ! qtiqnn model=yolox-s !
//     qtiqnnpostprocess ! qtiqnnjson ! fakesink

#include <atomic>
#include <memory>
#include <string>

#include "gst/bus_errors.h"
#include "gst/exception_guard.h"
#include "gst/owners.h"
#include "gst/property_table.h"
#include "gst/source/camera.h"
#include "gst/source/reader.h"
#include "gst/url.h"
#include "runtime/base/errors.h"
#include "runtime/base/paths.h"

namespace qtiqnn {
namespace {

struct SourceProperties {
  std::string location;
  std::chrono::milliseconds latency{200};
  std::chrono::milliseconds timeout{10'000};
  std::shared_ptr<const GstStructure> decoder_properties;
};

struct SourceState {
  SourceProperties properties;  // guarded by the object lock
  std::atomic<std::uint64_t> connections = 0;
  /// From PAUSED on, for a camera.
  std::unique_ptr<Camera> camera;  // guarded by the state lock
};

}  // namespace
}  // namespace qtiqnn

G_DECLARE_FINAL_TYPE(GstQtiqnnSrc, gst_qtiqnn_src, GST, QTIQNN_SRC, GstBin)

struct _GstQtiqnnSrc {
  GstBin parent;
  GstGhostPad* output;
  qtiqnn::SourceState* state;
};

G_DEFINE_TYPE(GstQtiqnnSrc, gst_qtiqnn_src, GST_TYPE_BIN)
GST_ELEMENT_REGISTER_DEFINE(qtiqnnsrc, "qtiqnnsrc", GST_RANK_NONE, gst_qtiqnn_src_get_type())

namespace qtiqnn {
namespace {

using P = SourceProperties;

constexpr Property<P> source_properties[] = {
    {"location", to<&P::location>, "Location",
     "A video file, or rtsp://[user:password@]host[:port]/path. The credentials read back as ***"},
    {.name = "latency-ms",
     .access = to<&P::latency>,
     .nick = "Latency",
     .blurb = "How long a camera's packets may be delayed",
     .range = {{0, an_hour_in_ms}}},
    {.name = "timeout-ms",
     .access = to<&P::timeout>,
     .nick = "Timeout",
     .blurb = "Connect again when a camera has given no frame for so long",
     .range = {{1, an_hour_in_ms}}},
};
constexpr guint property_decoder_properties = std::size(source_properties) + 1;
constexpr guint property_connections = property_decoder_properties + 1;

GstElementClass* base_class() {
  return GST_ELEMENT_CLASS(gst_qtiqnn_src_parent_class);
}

SourceProperties properties_of(GstQtiqnnSrc* self) {
  const ObjectLock lock(self);
  return self->state->properties;
}

void set_property(GObject* object, guint id, const GValue* value, GParamSpec* spec) {
  guarded(object, [&] {
    const ObjectLock lock(object);
    SourceProperties& properties = GST_QTIQNN_SRC(object)->state->properties;
    if (id == property_decoder_properties) {
      properties.decoder_properties =
          Owned<GstStructure>(static_cast<GstStructure*>(g_value_dup_boxed(value)));
    } else if (!store_property(source_properties, properties, id, value)) {
      G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
    }
  });
}

void get_property(GObject* object, guint id, GValue* value, GParamSpec* spec) {
  guarded(object, [&] {
    SourceProperties shown = properties_of(GST_QTIQNN_SRC(object));
    // Graphs of the pipeline and gst-launch -v print properties.
    if (const std::optional<Url> url = Url::split(shown.location)) shown.location = url->shown();
    if (id == property_decoder_properties) {
      g_value_set_boxed(value, shown.decoder_properties.get());
    } else if (id == property_connections) {
      g_value_set_uint64(value, GST_QTIQNN_SRC(object)->state->connections);
    } else if (!load_property(source_properties, shown, id, value)) {
      G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
    }
  });
}

void finalize(GObject* object) {
  delete GST_QTIQNN_SRC(object)->state;
  G_OBJECT_CLASS(gst_qtiqnn_src_parent_class)->finalize(object);
}

Result<std::string> path_in_uri(const std::string& uri) {
  g_autoptr(GError) error = nullptr;
  std::string path = take_string(g_filename_from_uri(uri.c_str(), nullptr, &error));
  if (error != nullptr) return fail(ErrorCode::invalid_argument, "{}", error->message);
  return path;
}

Status open_location(GstQtiqnnSrc* self) {
  const SourceProperties properties = properties_of(self);
  if (properties.location.empty())
    return fail(ErrorCode::invalid_argument, "set location to a file or to an rtsp:// address");
  self->state->connections = 0;

  const std::optional<Url> url = Url::split(properties.location);
  if (!url || url->scheme == "file") {
    const std::string path =
        url ? QTIQNN_TRY(path_in_uri(properties.location)) : properties.location;
    // It may be a mistyped address, which filesrc would quote with its password.
    if (!path_exists(path))
      return fail(ErrorCode::not_found, "there is no file {}", without_passwords(path));
    return add_file_reader(GST_BIN(self), path, self->output, {properties.decoder_properties});
  }
  if (url->is_ambiguous) {
    return fail(
        ErrorCode::invalid_argument,
        "location: a / in a user or password must be written %2F, and an @ in the path %40");
  }
  if (!url->scheme.starts_with("rtsp")) {
    return fail(ErrorCode::unsupported,
                "{} is neither a file nor an rtsp:// address. Use uridecodebin for it.",
                url->shown());
  }
  self->state->camera = std::make_unique<Camera>(
      GST_ELEMENT(self), self->output,
      CameraSettings{*url, properties.latency, properties.timeout, properties.decoder_properties},
      self->state->connections);
  return {};
}

void close_location(GstQtiqnnSrc* self) {
  self->state->camera.reset();
  gst_ghost_pad_set_target(self->output, nullptr);
  while (GST_BIN_CHILDREN(self) != nullptr) {
    GstElement* child = GST_ELEMENT(GST_BIN_CHILDREN(self)->data);
    gst_element_set_state(child, GST_STATE_NULL);
    gst_bin_remove(GST_BIN(self), child);
  }
}

GstStateChangeReturn change_state(GstElement* element, GstStateChange change) {
  return guarded(element, GST_STATE_CHANGE_FAILURE, [&] {
    GstQtiqnnSrc* self = GST_QTIQNN_SRC(element);
    const bool starts = change == GST_STATE_CHANGE_READY_TO_PAUSED;
    const GstStateChangeReturn outcome = !starts || succeeded(self, open_location(self))
                                             ? base_class()->change_state(element, change)
                                             : GST_STATE_CHANGE_FAILURE;
    if (change == GST_STATE_CHANGE_PAUSED_TO_READY ||
        (starts && outcome == GST_STATE_CHANGE_FAILURE))
      close_location(self);

    Camera* camera = self->state->camera.get();
    if (camera == nullptr || outcome == GST_STATE_CHANGE_FAILURE) return outcome;
    if (change == GST_STATE_CHANGE_PAUSED_TO_PLAYING) camera->play();
    if (change == GST_STATE_CHANGE_PLAYING_TO_PAUSED) camera->pause();
    return GST_STATE_TRANSITION_NEXT(change) == GST_STATE_PAUSED ? GST_STATE_CHANGE_NO_PREROLL
                                                                 : outcome;
  });
}

// GStreamer calls it with the state lock.
gboolean send_event(GstElement* element, GstEvent* event) {
  Camera* camera = GST_QTIQNN_SRC(element)->state->camera.get();
  if (camera == nullptr) return base_class()->send_event(element, event);
  const bool is_end = GST_EVENT_TYPE(Owned<GstEvent>(event).get()) == GST_EVENT_EOS;
  if (is_end) camera->finish();
  return is_end;
}

void install_source_properties(GObjectClass* object) {
  install_properties(object, source_properties, Changes::as_each_row_says);
  g_object_class_install_property(
      object, property_decoder_properties,
      g_param_spec_boxed("decoder-properties", "Decoder's properties",
                         "Set on the video decoder where it has them, as in "
                         "properties,capture-io-mode=dmabuf",
                         GST_TYPE_STRUCTURE,
                         static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
                                                  GST_PARAM_MUTABLE_READY)));
  g_object_class_install_property(
      object, property_connections,
      g_param_spec_uint64("connections", "Connections",
                          "How many connections to the camera have given video", 0, G_MAXUINT64, 0,
                          static_cast<GParamFlags>(G_PARAM_READABLE | G_PARAM_STATIC_STRINGS)));
}

}  // namespace
}  // namespace qtiqnn

static void gst_qtiqnn_src_class_init(GstQtiqnnSrcClass* type) {
  GObjectClass* object = G_OBJECT_CLASS(type);
  object->set_property = qtiqnn::set_property;
  object->get_property = qtiqnn::get_property;
  object->finalize = qtiqnn::finalize;
  qtiqnn::install_source_properties(object);

  GstElementClass* element = GST_ELEMENT_CLASS(type);
  element->change_state = qtiqnn::change_state;
  element->send_event = qtiqnn::send_event;
  gst_element_class_set_static_metadata(element, "Video from a file or a camera", "Source/Video",
                                        "Decodes a file, or an RTSP camera that it reconnects to",
                                        "The qtiqnn authors");
  const qtiqnn::Owned<GstCaps> video(gst_caps_from_string("video/x-raw(ANY)"));
  gst_element_class_add_pad_template(
      element, gst_pad_template_new("src", GST_PAD_SRC, GST_PAD_ALWAYS, video.get()));
}

static void gst_qtiqnn_src_init(GstQtiqnnSrc* self) {
  self->state = new qtiqnn::SourceState;
  GstElement* element = GST_ELEMENT(self);
  GstPad* pad = gst_ghost_pad_new_no_target_from_template(
      "src", gst_element_get_pad_template(element, "src"));
  self->output = GST_GHOST_PAD(pad);
  gst_element_add_pad(element, pad);
  // It is a source with no children too, and so gets the pipeline's EOS.
  gst_bin_set_suppressed_flags(GST_BIN(self), GST_ELEMENT_FLAG_SOURCE);
  GST_OBJECT_FLAG_SET(self, GST_ELEMENT_FLAG_SOURCE);
}
