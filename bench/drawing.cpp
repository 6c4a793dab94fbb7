// Times qtiqnnoverlay on 20 labelled boxes in 1080p NV12 against OpenCV, which has to convert the
// frame, draw and convert back. Both work in place, on one thread.

#include <fmt/format.h>
#include <gst/video/video.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "bench/stopwatch.h"
#include "gst/meta/frame_results.h"
#include "gst/owners.h"
#include "runtime/base/errors.h"

namespace qtiqnn {
namespace {

constexpr int width = 1920;
constexpr int height = 1080;
constexpr int box_count = 20;
// So many that they come from memory, as a camera's do, and not from a cache.
constexpr int frame_count = 24;
constexpr int rounds = 15;
constexpr std::uint8_t grey = 128;
// The overlay's own, for a frame of this size.
constexpr int line_width = 4;
constexpr int capital_height = 20;

// Every frame has other boxes and other scores.
FrameResults random_results(cv::RNG& random) {
  constexpr std::array labels{"person", "bicycle", "car", "traffic light", "dog", "backpack"};
  FrameResults results{.stages = {"detector"}};
  for (int id = 1; id <= box_count; ++id) {
    const int kind = random.uniform(0, static_cast<int>(labels.size()));
    Box box{0, 0, random.uniform(0.05F, 0.2F), random.uniform(0.1F, 0.4F)};
    box.x = random.uniform(0.0F, 1 - box.width);
    box.y = random.uniform(0.05F, 1 - box.height);
    results.objects.push_back(
        {id, "detector", labels[kind], kind, random.uniform(0.3F, 1.0F), box});
  }
  return results;
}

// It keeps its buffers. OpenCV has no conversion to NV12, so that goes by way of I420.
class OpenCvRoute {
 public:
  void draw(cv::Mat& nv12, const FrameResults& results) {
    cv::cvtColor(nv12, bgr_, cv::COLOR_YUV2BGR_NV12);
    for (const Object& object : results.objects) draw(object);
    // The luma lands in its place, and only the chroma has to be interleaved.
    cv::cvtColor(bgr_, nv12, cv::COLOR_BGR2YUV_I420);
    nv12.rowRange(height, nv12.rows).copyTo(planes_);
    const cv::Size half(width / 2, height / 2);
    const std::array planes{cv::Mat(half, CV_8UC1, planes_.data),
                            cv::Mat(half, CV_8UC1, planes_.data + half.area())};
    cv::Mat chroma(half, CV_8UC2, nv12.ptr(height));
    cv::merge(planes.data(), planes.size(), chroma);
  }

 private:
  void draw(const Object& object) {
    constexpr int font = cv::FONT_HERSHEY_SIMPLEX;
    constexpr int stroke = 2;
    constexpr int margin = 6;
    const cv::Scalar color(40 * object.class_id, 255, 255 - 40 * object.class_id);
    const cv::Rect box(cv::Rect2f(object.box.x * width, object.box.y * height,
                                  object.box.width * width, object.box.height * height));
    cv::rectangle(bgr_, box, color, line_width);
    const std::string label = fmt::format("{} {:.0f}%", object.label, 100 * object.score);
    const double scale = cv::getFontScaleFromHeight(font, capital_height, stroke);
    const cv::Size text = cv::getTextSize(label, font, scale, stroke, nullptr);
    const cv::Size plate = text + cv::Size(2 * margin, 2 * margin);
    cv::rectangle(bgr_, {box.tl() - cv::Point(0, plate.height), plate}, color, cv::FILLED);
    cv::putText(bgr_, label, box.tl() + cv::Point(margin, -margin), font, scale, {}, stroke);
  }

  cv::Mat bgr_;
  cv::Mat planes_;
};

/// The element, between a pad that takes frames and one that keeps the last.
class OverlayRoute {
 public:
  OverlayRoute(const OverlayRoute&) = delete;
  OverlayRoute& operator=(const OverlayRoute&) = delete;

  explicit OverlayRoute(GstElement* overlay)
      : overlay_(GST_ELEMENT(gst_object_ref_sink(overlay))),
        input_(gst_element_get_static_pad(overlay, "sink")),
        output_(GST_PAD(gst_object_ref_sink(gst_pad_new("sink", GST_PAD_SINK)))) {
    gst_pad_set_element_private(output_.get(), &drawn_);
    gst_pad_set_chain_function(output_.get(), keep);
    gst_pad_set_event_function(output_.get(), ignore);
    gst_pad_set_active(output_.get(), TRUE);
    gst_pad_link(Owned<GstPad>(gst_element_get_static_pad(overlay, "src")).get(), output_.get());
    gst_element_set_state(overlay, GST_STATE_PLAYING);

    GstVideoInfo info;
    gst_video_info_set_format(&info, GST_VIDEO_FORMAT_NV12, width, height);
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    gst_pad_send_event(input_.get(), gst_event_new_stream_start("frames"));
    gst_pad_send_event(input_.get(),
                       gst_event_new_caps(Owned<GstCaps>(gst_video_info_to_caps(&info)).get()));
    gst_pad_send_event(input_.get(), gst_event_new_segment(&segment));
  }

  ~OverlayRoute() { gst_element_set_state(overlay_.get(), GST_STATE_NULL); }

  void draw(Owned<GstBuffer> frame) { gst_pad_chain(input_.get(), frame.release()); }

 private:
  static GstFlowReturn keep(GstPad* pad, GstObject* /*parent*/, GstBuffer* frame) {
    static_cast<Owned<GstBuffer>*>(gst_pad_get_element_private(pad))->reset(frame);
    return GST_FLOW_OK;
  }

  static gboolean ignore(GstPad* /*pad*/, GstObject* /*parent*/, GstEvent* event) {
    gst_event_unref(event);
    return TRUE;
  }

  Owned<GstElement> overlay_;
  Owned<GstPad> input_;
  Owned<GstPad> output_;
  Owned<GstBuffer> drawn_;
};

Owned<GstBuffer> buffer_with(const cv::Mat& frame, const FrameResults& results) {
  Owned<GstBuffer> buffer(gst_buffer_new_wrapped_full({}, frame.data, frame.total(), 0,
                                                      frame.total(), nullptr, nullptr));
  add_results(buffer.get(), results);
  return buffer;
}

template <typename Work>
double milliseconds_of(Work work) {
  const Stopwatch watch;
  work();
  return watch.milliseconds();
}

/// Gives how many pixels were drawn on, and makes the frames blank again.
double wipe(std::vector<cv::Mat>& frames) {
  double count = 0;
  for (cv::Mat& frame : frames) {
    cv::Mat change;
    cv::absdiff(frame.rowRange(0, height), grey, change);
    count += cv::countNonZero(change > 2);
    frame = grey;
  }
  return count;
}

Status run() {
  GstElement* element = gst_element_factory_make("qtiqnnoverlay", nullptr);
  if (element == nullptr)
    return fail(ErrorCode::not_found, "qtiqnnoverlay is not in GST_PLUGIN_PATH");
  std::vector<cv::Mat> frames(frame_count);
  for (cv::Mat& frame : frames) frame = cv::Mat(height * 3 / 2, width, CV_8UC1, cv::Scalar(grey));
  OverlayRoute overlay(element);
  OpenCvRoute opencv;
  cv::setNumThreads(1);

  cv::RNG random;
  std::vector<double> ours;
  std::vector<double> theirs;
  for (int round = 0; round < rounds; ++round) {
    std::vector<FrameResults> results(frame_count);
    std::ranges::generate(results, [&] { return random_results(random); });
    for (int i = 0; i < frame_count; ++i)
      theirs.push_back(milliseconds_of([&] { opencv.draw(frames[i], results[i]); }));
    const double their_pixels = wipe(frames);
    for (int i = 0; i < frame_count; ++i) {
      Owned<GstBuffer> buffer = buffer_with(frames[i], results[i]);
      ours.push_back(milliseconds_of([&] { overlay.draw(std::move(buffer)); }));
    }
    if (const double share = wipe(frames) / their_pixels; share < 0.8)
      return fail(ErrorCode::execution_failed, "the overlay drew only {:.2f} of what OpenCV did",
                  share);
  }
  fmt::print("| Drawing | OpenCV {}, ms | qtiqnnoverlay, ms | Share of OpenCV's time |\n",
             CV_VERSION);
  fmt::print("|---|---|---|---|\n");
  fmt::print("| {} labelled boxes on {}x{} NV12 | {:.3f} | {:.3f} | {:.2f} |\n", box_count, width,
             height, median(theirs), median(ours), median(ours) / median(theirs));
  return {};
}

}  // namespace
}  // namespace qtiqnn

int main() {
  gst_init(nullptr, nullptr);
  const qtiqnn::Status status = qtiqnn::run();
  if (!status.ok()) fmt::print(stderr, "{}\n", status.error().message);
  return status.ok() ? 0 : 1;
}
