// A camera application. It reads each frame's objects and tensors from an appsink, and changes to
// any model whose name is typed while it plays. Ctrl-C ends it.
//
//     cc camera.c $(pkg-config --cflags --libs qtiqnn-meta gstreamer-app-1.0) -o camera
//     qtiqnn fetch yolox-s
//     ./camera "v4l2src device=/dev/video0" yolox-s

#include <glib-unix.h>
#include <gst/app/gstappsink.h>
#include <qtiqnn/gst/results_meta.h>
#include <qtiqnn/gst/tensor_meta.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
  GMainLoop* loop;
  GstElement* pipeline;
  GstElement* network;
  int exit_status;
} Camera;

// Coordinates run from 0 to 1 across the frame.
static void print_objects(GstBuffer* frame) {
  const QtiqnnResultsMeta* results = qtiqnn_buffer_get_results_meta(frame);
  QtiqnnObjectView object;
  for (gsize i = 0; qtiqnn_results_meta_get_object(results, i, &object); ++i) {
    g_print("  object %s %.2f at %.3f %.3f %.3f %.3f\n", object.label, object.score, object.x,
            object.y, object.width, object.height);
  }
}

// The data is the model's own output, not a copy. To keep it, keep a reference to the buffer.
static void print_tensors(GstBuffer* frame) {
  const QtiqnnTensorMeta* meta = qtiqnn_buffer_get_tensor_meta(frame, NULL);
  QtiqnnTensorView tensor;
  for (gsize i = 0; meta && qtiqnn_tensor_meta_get_tensor(meta, i, &tensor); ++i) {
    g_print("  tensor %s of %" G_GSIZE_FORMAT " bytes", tensor.name, tensor.size);
    if (tensor.type == QTIQNN_TENSOR_TYPE_FLOAT32 && tensor.size > 0)
      g_print(", from %g", *(const float*)tensor.data);
    g_print("\n");
  }
}

// On a streaming thread, so whatever is slow here holds up the video.
static GstFlowReturn on_frame(GstAppSink* sink, gpointer unused G_GNUC_UNUSED) {
  g_autoptr(GstSample) sample = gst_app_sink_pull_sample(sink);
  if (!sample) return GST_FLOW_FLUSHING;
  GstBuffer* frame = gst_sample_get_buffer(sample);
  g_print("frame %" GST_TIME_FORMAT "\n", GST_TIME_ARGS(GST_BUFFER_PTS(frame)));
  print_objects(frame);
  print_tensors(frame);
  return GST_FLOW_OK;
}

// On the same thread, just before the new model's first frame.
static void on_model_updated(GstElement* network G_GNUC_UNUSED, const char* model,
                             gpointer unused G_GNUC_UNUSED) {
  g_print("model %s\n", model);
}

// The model loads in the background. If it cannot, there is a warning and the old one goes on.
static gboolean on_typing(GIOChannel* input, GIOCondition condition G_GNUC_UNUSED, gpointer data) {
  const Camera* camera = data;
  g_autofree char* line = NULL;
  if (g_io_channel_read_line(input, &line, NULL, NULL, NULL) != G_IO_STATUS_NORMAL)
    return G_SOURCE_REMOVE;
  if (*g_strstrip(line) != '\0') g_object_set(camera->network, "model", line, NULL);
  return G_SOURCE_CONTINUE;
}

// The frames in flight still come out. A second Ctrl-C kills the program.
static gboolean on_interrupt(gpointer data) {
  const Camera* camera = data;
  gst_element_send_event(camera->pipeline, gst_event_new_eos());
  return G_SOURCE_REMOVE;
}

static gboolean on_message(GstBus* bus G_GNUC_UNUSED, GstMessage* message, gpointer data) {
  Camera* camera = data;
  g_autoptr(GError) problem = NULL;
  switch (GST_MESSAGE_TYPE(message)) {
    case GST_MESSAGE_LATENCY:
      gst_bin_recalculate_latency(GST_BIN(camera->pipeline));
      break;
    case GST_MESSAGE_WARNING:
      gst_message_parse_warning(message, &problem, NULL);
      g_printerr("warning: %s\n", problem->message);
      break;
    case GST_MESSAGE_ERROR:
      gst_message_parse_error(message, &problem, NULL);
      g_printerr("error: %s\n", problem->message);
      camera->exit_status = EXIT_FAILURE;
      g_main_loop_quit(camera->loop);
      break;
    case GST_MESSAGE_EOS:
      g_main_loop_quit(camera->loop);
      break;
    default:
      break;
  }
  return G_SOURCE_CONTINUE;
}

static int play(GstElement* pipeline, const char* model) {
  g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, FALSE);
  g_autoptr(GstElement) network = gst_bin_get_by_name(GST_BIN(pipeline), "network");
  Camera camera = {.loop = loop, .pipeline = pipeline, .network = network};
  g_object_set(network, "model", model, NULL);
  g_signal_connect(network, "model-updated", G_CALLBACK(on_model_updated), NULL);

  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
  GstAppSinkCallbacks callbacks = {.new_sample = on_frame};
  gst_app_sink_set_callbacks(GST_APP_SINK(sink), &callbacks, NULL, NULL);

  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  g_autoptr(GIOChannel) input = g_io_channel_unix_new(STDIN_FILENO);
  gst_bus_add_watch(bus, on_message, &camera);
  g_io_add_watch(input, G_IO_IN | G_IO_HUP, on_typing, &camera);
  g_unix_signal_add(SIGINT, on_interrupt, &camera);

  // If this fails, the bus says why.
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  g_main_loop_run(loop);
  gst_element_set_state(pipeline, GST_STATE_NULL);
  gst_bus_remove_watch(bus);
  return camera.exit_status;
}

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  if (argc != 3) {
    g_printerr("usage: camera SOURCE MODEL, where SOURCE is the start of a pipeline\n");
    return 2;
  }
  g_autofree char* description = g_strdup_printf(
      "%s ! qtiqnn name=network ! qtiqnnpostprocess keep-tensors=true ! "
      "appsink name=sink sync=false",
      argv[1]);
  g_autoptr(GError) error = NULL;
  g_autoptr(GstElement) pipeline =
      gst_parse_launch_full(description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (!pipeline) {
    g_printerr("error: %s\n", error->message);
    return EXIT_FAILURE;
  }
  return play(pipeline, argv[2]);
}
