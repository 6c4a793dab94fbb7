#pragma once

#include <gst/gst.h>
#include <qtiqnn/gst/tensor_meta.h>

#include <array>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <future>
#include <stdexcept>
#include <string>
#include <vector>

#include "tests/gst/rig/frames.h"
#include "tests/gst/rig/harness.h"
#include "tests/support/gate.h"
#include "tests/support/onnx_writer.h"
#include "tests/support/results.h"
#include "tests/support/temporary_folder.h"

namespace qtiqnn::test {

class InferenceTest : public ::testing::Test {
 protected:
  /// An element named "net" that runs this model, which is saved as model.onnx.
  std::string element_for(const std::string& model) const {
    return "qtiqnn name=net threads=1 max-requests=2 model=" +
           launch_quoted(folder.write("model.onnx", model)) + " ";
  }

  /// The same, for a model whose output is the picture that it was given, from 0 to 255.
  std::string mirror(int width, int height) const {
    return element_for(mirror_model({1, 3, height, width})) + "pixel-std=1 ";
  }

  /// The same, but each inference first calls the hook with the first picture's first value. It
  /// runs one at a time.
  std::string hooked(Hook& hook, std::int64_t batch = 1) const {
    const Shape shape{batch, 3, 8, 8};
    return element_for(OnnxWriter()
                           .input("image", shape)
                           .node("test.Hook", {"image"}, "seen", {{"hook", {hook.address()}}})
                           .output("seen", shape)
                           .bytes()) +
           "pixel-std=1 threads=" + std::to_string(g_get_num_processors()) +
           " op-packages=" + launch_quoted(test_ops_path() + ":test_ops") + " ";
  }

  TemporaryFolder folder;
};

inline const QtiqnnTensorMeta* meta_of(GstBuffer* buffer, const char* stage = nullptr) {
  const QtiqnnTensorMeta* meta = qtiqnn_buffer_get_tensor_meta(buffer, stage);
  if (meta == nullptr) throw std::runtime_error("the buffer has no tensor meta");
  return meta;
}

inline QtiqnnTensorView tensor_of(GstBuffer* buffer, gsize index = 0, const char* stage = nullptr) {
  QtiqnnTensorView view;
  if (!qtiqnn_tensor_meta_get_tensor(meta_of(buffer, stage), index, &view)) {
    throw std::runtime_error("the meta has too few tensors");
  }
  return view;
}

inline Shape shape_of(const QtiqnnTensorView& view) {
  return {view.shape, view.shape + view.rank};
}

inline std::vector<float> values_of(const QtiqnnTensorView& view) {
  const auto* values = static_cast<const float*>(view.data);
  return {values, values + view.size / sizeof(float)};
}

/// The channels of a pixel that a [1,3,H,W] mirror model was given.
inline std::array<float, 3> seen_at(GstBuffer* buffer, int x, int y) {
  const QtiqnnTensorView view = tensor_of(buffer);
  const std::int64_t plane = view.shape[2] * view.shape[3];
  const float* pixel = static_cast<const float*>(view.data) + y * view.shape[3] + x;
  return {pixel[0], pixel[plane], pixel[2 * plane]};
}

inline auto is_color(float first, float second, float third, float tolerance = 0.01) {
  using ::testing::FloatNear;
  return ::testing::ElementsAre(FloatNear(first, tolerance), FloatNear(second, tolerance),
                                FloatNear(third, tolerance));
}

inline Owned<GstStructure> stats_of(GstElement* element) {
  GstStructure* stats = nullptr;
  g_object_get(element, "stats", &stats, nullptr);
  return Owned<GstStructure>(stats);
}

inline guint64 count_of(GstElement* element, const char* field) {
  guint64 count = 0;
  if (!gst_structure_get_uint64(stats_of(element).get(), field, &count)) {
    throw std::runtime_error(std::string("stats has no ") + field);
  }
  return count;
}

inline std::string small_caps() {
  return video_caps("RGB", 8, 8, "framerate=1/1");
}

inline Owned<GstBuffer> numbered_frame(int number, const std::string& frame_caps = small_caps()) {
  Owned<GstBuffer> frame = painted_frame(frame_caps, solid({number, 0, 0}));
  GST_BUFFER_PTS(frame.get()) = number * GST_SECOND;
  return frame;
}

/// The number that both the frame and its tensor carry.
inline int number_of(const Owned<GstBuffer>& frame) {
  const int number = GST_BUFFER_PTS(frame.get()) / GST_SECOND;
  EXPECT_NEAR(seen_at(frame.get(), 4, 4)[0], number, 0.01);
  return number;
}

/// A call that is expected to block. Giving it a moment can miss a fault, but never invent one.
template <typename Call>
auto blocked(Call call) {
  auto future = std::async(std::launch::async, call);
  EXPECT_EQ(future.wait_for(std::chrono::milliseconds(30)), std::future_status::timeout);
  return future;
}

/// The bus error of an element named "net" that cannot work.
inline BusReport failure_of(const std::string& element) {
  const Outcome outcome = Pipeline("videotestsrc num-buffers=9 ! " + element + " ! fakesink").run();
  if (!outcome.error) throw std::runtime_error(element + " did not fail");
  EXPECT_EQ(outcome.error->element, "net");
  return *outcome.error;
}

/// Asks as a source does, through the harness.
inline Owned<GstQuery> query_allocation(Harness& harness, const std::string& caps) {
  const Owned<GstCaps> parsed(gst_caps_from_string(caps.c_str()));
  Owned<GstQuery> query(gst_query_new_allocation(parsed.get(), TRUE));
  if (!gst_pad_peer_query(harness.get()->srcpad, query.get())) {
    throw std::runtime_error("the allocation query failed");
  }
  return query;
}

}  // namespace qtiqnn::test
