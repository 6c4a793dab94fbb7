// Times NV12 to a letterboxed NHWC tensor against OpenCV's best route. It prints OpenCV's version,
// and then for each case its name, our milliseconds and OpenCV's, between commas.
//
//     bench-preprocess THREADS
//
// Each thread converts a stream of its own, as in the element. That also gives OpenCV more frames a
// second than cutting one frame up would.

#include <fmt/format.h>

#include <array>
#include <barrier>
#include <cstdio>
#include <future>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>
#include <span>
#include <vector>

#include "bench/stopwatch.h"
#include "models/setting_text.h"
#include "preprocess/frame_converter.h"
#include "runtime/base/errors.h"

namespace qtiqnn {
namespace {

// So many that they come from memory, as a camera's do, and not from a cache.
constexpr int frame_count = 24;
constexpr int rounds = 25;
// OpenCV halves the chroma's resolution again, and rounds three times.
constexpr double allowed_levels = 5;

struct Case {
  cv::Size frame;
  int side;
  DataType type;
};

struct Nv12 {
  cv::Mat luma;
  cv::Mat chroma;

  FrameView view() const {
    return {{PixelFormat::nv12, luma.cols, luma.rows},
            {{{luma.data, static_cast<std::ptrdiff_t>(luma.step)},
              {chroma.data, static_cast<std::ptrdiff_t>(chroma.step)}}}};
  }
};

cv::Mat smooth_plane(cv::Size size, int type, double lowest, double highest) {
  cv::Mat coarse(3, 4, type);
  cv::randu(coarse, cv::Scalar::all(lowest), cv::Scalar::all(highest));
  cv::Mat plane;
  cv::resize(coarse, plane, size);
  return plane;
}

// Resizes both planes first, so that colour is converted at the small size, into buffers that it
// keeps.
class OpenCvRoute {
 public:
  void convert(const Nv12& frame, cv::Mat& content) {
    cv::resize(frame.luma, luma_, content.size());
    cv::resize(frame.chroma, chroma_, content.size() / 2);
    if (content.depth() == CV_8U) {
      cv::cvtColorTwoPlane(luma_, chroma_, content, cv::COLOR_YUV2RGB_NV12);
    } else {
      cv::cvtColorTwoPlane(luma_, chroma_, rgb_, cv::COLOR_YUV2RGB_NV12);
      rgb_.convertTo(content, CV_32F, 1.0 / 255);
    }
  }

 private:
  cv::Mat luma_;
  cv::Mat chroma_;
  cv::Mat rgb_;
};

template <typename Work>
void time_each(const std::vector<Nv12>& frames, std::vector<double>& milliseconds, Work work) {
  for (const Nv12& frame : frames) {
    const Stopwatch watch;
    work(frame);
    milliseconds.push_back(watch.milliseconds());
  }
}

struct Medians {
  double ours = 0;
  double theirs = 0;
};

// Both sides write their borders once, before the timing. All threads run one side at a time.
Result<Medians> time_stream(const Case& job, InstructionSet set, std::barrier<>& together) {
  std::vector<Nv12> frames(frame_count);
  for (Nv12& frame : frames) {
    frame = {smooth_plane(job.frame, CV_8UC1, 16, 235),
             smooth_plane(job.frame / 2, CV_8UC2, 88, 168)};
  }
  const TensorInfo tensor{"image", job.type, {1, job.side, job.side, 3}};
  FrameConverter converter = QTIQNN_TRY(
      FrameConverter::create(tensor, {.normalization = default_normalization(tensor)}, set));
  const bool is_float = job.type == DataType::float32;
  cv::Mat ours(job.side, job.side, is_float ? CV_32FC3 : CV_8UC3);
  const std::span image(reinterpret_cast<std::byte*>(ours.data), converter.image_bytes());
  const PixelRectangle content = QTIQNN_TRY(converter.convert(frames[0].view(), {}, image)).content;

  OpenCvRoute opencv;
  const cv::Mat theirs = cv::Mat::zeros(ours.size(), ours.type());
  cv::Mat their_content = theirs(cv::Rect(content.x, content.y, content.width, content.height));
  std::vector<double> our_times;
  std::vector<double> their_times;
  for (int round = 0; round < rounds; ++round) {
    together.arrive_and_wait();
    time_each(frames, their_times,
              [&](const Nv12& frame) { opencv.convert(frame, their_content); });
    Result<Placement> placed = Placement{};
    together.arrive_and_wait();
    time_each(frames, our_times, [&](const Nv12& frame) {
      placed = converter.convert(frame.view(), {}, image, content);
    });
    together.arrive_and_wait();
    QTIQNN_TRY(placed);
    const double levels = cv::norm(ours, theirs, cv::NORM_INF) * (is_float ? 255 : 1);
    if (levels > allowed_levels) {
      return fail(ErrorCode::execution_failed, "the tensors differ by {:.1f} levels", levels);
    }
  }
  return Medians{median(our_times), median(their_times)};
}

// The mean over the threads.
Result<Medians> measure(const Case& job, InstructionSet set, int threads) {
  std::barrier together(threads);
  std::vector<std::future<Result<Medians>>> streams(threads);
  for (auto& stream : streams) {
    stream = std::async(std::launch::async, [&] {
      Result<Medians> medians = time_stream(job, set, together);
      together.arrive_and_drop();
      return medians;
    });
  }
  Medians mean;
  for (auto& stream : streams) {
    const Medians medians = QTIQNN_TRY(stream.get());
    mean.ours += medians.ours / threads;
    mean.theirs += medians.theirs / threads;
  }
  return mean;
}

Status run(std::span<char*> arguments) {
  if (arguments.size() != 2)
    return fail(ErrorCode::invalid_argument, "usage: bench-preprocess THREADS");
  const int threads = QTIQNN_TRY(parse_integer(arguments[1], 1, 256));
  const InstructionSet set = QTIQNN_TRY(default_instruction_set());
  cv::setNumThreads(1);
  const cv::Size full_hd(1920, 1080);
  const std::array<Case, 5> cases{{{full_hd, 640, DataType::uint8},
                                   {full_hd, 640, DataType::float32},
                                   {full_hd, 416, DataType::float32},
                                   {full_hd, 224, DataType::float32},
                                   {full_hd * 2, 640, DataType::float32}}};
  fmt::print("{}\n", CV_VERSION);
  for (const Case& job : cases) {
    const Medians medians = QTIQNN_TRY(measure(job, set, threads));
    fmt::print("{}p to {} {},{},{}\n", job.frame.height, job.side, to_string(job.type),
               medians.ours, medians.theirs);
  }
  return {};
}

}  // namespace
}  // namespace qtiqnn

int main(int argc, char** argv) {
  const qtiqnn::Status status = qtiqnn::run({argv, argv + argc});
  if (!status.ok()) fmt::print(stderr, "{}\n", status.error().message);
  return status.ok() ? 0 : 1;
}
