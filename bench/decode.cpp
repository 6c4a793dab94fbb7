// Times the way from a YOLOv8 output to objects against the usual OpenCV code, on one thread.

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <opencv2/core.hpp>
#include <vector>

#include "bench/stopwatch.h"
#include "postprocess/decoder_registry.h"
#include "postprocess/selection.h"
#include "runtime/base/errors.h"

namespace qtiqnn {
namespace {

constexpr int side = 640;
constexpr int cells = 8400;
constexpr int classes = 80;
constexpr int objects = 20;
constexpr int cells_for_an_object = 10;
constexpr Thresholds thresholds{.score = 0.25F, .iou = 0.45F, .max_detections = 300};
constexpr int rounds = 500;

/// Low scores everywhere, and 200 cells that see 20 objects.
cv::Mat yolov8_output() {
  cv::RNG random(1);
  cv::Mat output(4 + classes, cells, CV_32F);
  random.fill(output.rowRange(0, 4), cv::RNG::UNIFORM, 8, side);
  random.fill(output.rowRange(4, 4 + classes), cv::RNG::UNIFORM, 0, 0.02);
  for (int object = 0; object < objects; ++object) {
    const int row = object / 5;
    const cv::Vec4i box(80 + object % 5 * 120, 80 + row * 150, 70, 100);
    for (int seen = 0; seen < cells_for_an_object; ++seen) {
      const int cell = object * 400 + seen / 3 * 80 + seen % 3;
      for (int i = 0; i < 4; ++i)
        output.at<float>(i, cell) = static_cast<float>(box[i]) + random.uniform(-3.0F, 3.0F);
      output.at<float>(4 + object * 7 % classes, cell) = random.uniform(0.3F, 0.95F);
    }
  }
  return output;
}

// A transposition into a matrix that it keeps, `minMaxLoc` for each row, and greedy suppression.
// The last is written out, since `NMSBoxes` would bring in the whole of OpenCV's DNN module.
class OpenCvDecoding {
 public:
  struct Detection {
    cv::Rect2f box;
    float score;
    int class_id;
  };

  std::vector<Detection> decode(const cv::Mat& output) {
    cv::transpose(output, rows_);
    std::vector<Detection> found;
    for (int cell = 0; cell < cells; ++cell) {
      auto* row = rows_.ptr<float>(cell);
      double score = 0;
      cv::Point best;
      cv::minMaxLoc(cv::Mat(1, classes, CV_32F, row + 4), nullptr, &score, nullptr, &best);
      if (score < thresholds.score) continue;
      found.push_back({{row[0] - row[2] / 2, row[1] - row[3] / 2, row[2], row[3]},
                       static_cast<float>(score),
                       best.x});
    }
    std::ranges::stable_sort(found, std::greater(), &Detection::score);
    std::vector<Detection> kept;
    for (const Detection& each : found) {
      const auto hides = [&](const Detection& better) {
        return 1 - cv::jaccardDistance(each.box, better.box) > thresholds.iou;
      };
      if (std::ranges::none_of(kept, hides)) kept.push_back(each);
    }
    return kept;
  }

 private:
  cv::Mat rows_;
};

template <typename Work>
auto timed(std::vector<double>& milliseconds, Work work) {
  const Stopwatch watch;
  auto result = work();
  milliseconds.push_back(watch.milliseconds());
  return result;
}

bool is_same(const Object& ours, const OpenCvDecoding::Detection& theirs) {
  return ours.class_id == theirs.class_id && ours.score == theirs.score &&
         std::abs(ours.box.x * side - theirs.box.x) < 0.01F &&
         std::abs(ours.box.height * side - theirs.box.height) < 0.01F;
}

Status run() {
  cv::setNumThreads(1);
  const cv::Mat original = yolov8_output();
  const std::vector outputs{
      QTIQNN_TRY(Tensor::allocate({.name = "output0", .shape = {1, 4 + classes, cells}}))};
  cv::Mat output(original.size(), CV_32F, outputs[0].bytes().data());
  const ChosenDecoder chosen =
      QTIQNN_TRY(choose_decoder("yolov8", {{outputs[0].info()}, side, side}));
  const ClassNames names(std::vector<std::string>(classes, "thing"), chosen.decoder->traits());
  const FrameMapping mapping{{1.0 / side, 0, 0, 0, 1.0 / side, 0}, side, side};

  OpenCvDecoding opencv;
  std::vector<double> our_times;
  std::vector<double> their_times;
  for (int round = 0; round < rounds; ++round) {
    // Each side reads an output that was just written, as it is after an inference.
    original.copyTo(output);
    const auto theirs = timed(their_times, [&] { return opencv.decode(output); });
    original.copyTo(output);
    const FrameResults ours = QTIQNN_TRY(timed(our_times, [&] {
      return select_results("", *chosen.decoder, outputs, names, {thresholds}, mapping);
    }));
    if (theirs.size() != objects || !std::ranges::equal(ours.objects, theirs, is_same))
      return fail(ErrorCode::execution_failed, "the two sides find different objects");
  }
  fmt::print("| Decoding | OpenCV {}, ms | qtiqnn, ms | Share of OpenCV's time |\n", CV_VERSION);
  fmt::print("|---|---|---|---|\n");
  fmt::print("| 8400x84 float32, 200 candidates | {:.3f} | {:.3f} | {:.3f} |\n",
             median(their_times), median(our_times), median(our_times) / median(their_times));
  return {};
}

}  // namespace
}  // namespace qtiqnn

int main() {
  const qtiqnn::Status status = qtiqnn::run();
  if (!status.ok()) fmt::print(stderr, "{}\n", status.error().message);
  return status.ok() ? 0 : 1;
}
