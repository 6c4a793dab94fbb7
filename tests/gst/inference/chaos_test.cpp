// Anything at any moment, and a long run. CI also runs these under the sanitizers.

#include <atomic>
#include <random>

#include "gst/meta/frame_results.h"
#include "tests/gst/inference/fixture.h"
#include "tests/support/process_usage.h"

namespace qtiqnn::test {
namespace {

/// YuNet's outputs at 32x32, with one face.
std::string face_model() {
  std::vector<FixedOutput> outputs;
  for (const auto& [name, columns] :
       {std::pair("cls_", 1), {"obj_", 1}, {"bbox_", 4}, {"kps_", 10}}) {
    for (const int stride : {8, 16, 32}) {
      const int cells = 32 / stride * (32 / stride);
      const float value = stride < 32 ? 0 : columns == 1 ? 1 : 0.25F;
      outputs.push_back({name + std::to_string(stride),
                         {1, cells, columns},
                         std::vector(cells * columns, value)});
    }
  }
  return fixed_output_model({1, 3, 32, 32}, outputs);
}

/// Calls `check` for each buffer that reaches the element.
template <typename Check>
void watch(GstElement* element, Check& check) {
  const Owned<GstPad> pad(gst_element_get_static_pad(element, "sink"));
  const GstPadProbeCallback probe = [](GstPad*, GstPadProbeInfo* info, gpointer data) {
    (*static_cast<Check*>(data))(GST_PAD_PROBE_INFO_BUFFER(info));
    return GST_PAD_PROBE_OK;
  };
  gst_pad_add_probe(pad.get(), GST_PAD_PROBE_TYPE_BUFFER, probe, &check, nullptr);
}

std::vector<std::string> failed_elements(const Pipeline& pipeline) {
  const Owned<GstBus> bus(gst_element_get_bus(pipeline.get()));
  std::vector<std::string> names;
  while (const Owned<GstMessage> error{gst_bus_pop_filtered(bus.get(), GST_MESSAGE_ERROR)})
    names.push_back(report_of(error.get()).element);
  return names;
}

class Chaos : public InferenceTest {
 protected:
  Chaos() {
    for (const char* name : {"faces", "other"})
      folder.write(std::string(name) + ".modelinfo",
                   std::string("[qtiqnn]\npixel-std=1\nlabels=") + name);
  }

  /// Finds a face, and looks at it in batches that it shares with any other such stream.
  std::string stream(const std::string& name) const {
    return "videotestsrc name=" + name + "-source pattern=red ! capsfilter name=" + name +
           "-caps caps=" + launch_quoted(small_caps()) + " ! qtiqnn name=" + name +
           " threads=2 model=" + launch_quoted(faces) +
           " ! qtiqnnpostprocess ! qtiqnn name=" + name +
           "-regions inference-region=roi-list batch-size=2 batch-timeout-ms=0 pixel-std=1 "
           "threads=1 model=" +
           launch_quoted(mirror_path) + " ! fakesink name=" + name + "-sink sync=false ";
  }

  const std::string faces = folder.write("faces.onnx", face_model());
  const std::string other = folder.write("other.onnx", face_model());
  const std::string mirror_path =
      folder.write("mirror.onnx", mirror_model({free_dimension, 3, 4, 4}));
};

TEST_F(Chaos, SeeksFlushesCapsModelsAndStatesMayChangeAtAnyMoment) {
  std::atomic<int> frames = 0;
  auto check = [&](GstBuffer* frame) {
    ++frames;
    const std::optional<FrameResults> results = results_of(frame);
    if (!results) return;
    ASSERT_EQ(results->objects.size(), 1U);
    EXPECT_THAT(seen_at(frame, 1, 1), is_color(255, 0, 0, 4));
  };
  Pipeline pipeline(stream("a") + stream("b"));
  for (const char* sink : {"a-sink", "b-sink"}) watch(pipeline.element(sink), check);

  std::mt19937 random(1);
  const auto any = [&](const auto& choices) { return choices[random() % choices.size()]; };
  GstState state = GST_STATE_NULL;
  for (int step = 0; step < 600; ++step) {
    const std::string name = any(std::array{"a", "b"});
    switch (random() % 6) {
      case 0:
      case 1:
        state = any(std::array{GST_STATE_NULL, GST_STATE_READY, GST_STATE_PAUSED, GST_STATE_PLAYING,
                               GST_STATE_PLAYING, GST_STATE_PLAYING});
        if (gst_element_set_state(pipeline.get(), state) != GST_STATE_CHANGE_FAILURE) break;
        // A source fails if its filter changes while it negotiates, whatever comes after them.
        ASSERT_THAT(failed_elements(pipeline), testing::Each(testing::EndsWith("-source")));
        state = GST_STATE_NULL;
        ASSERT_EQ(gst_element_set_state(pipeline.get(), state), GST_STATE_CHANGE_SUCCESS);
        break;
      case 2:
        if (state < GST_STATE_PAUSED) break;
        gst_element_seek_simple(pipeline.element(name + "-source"), GST_FORMAT_TIME,
                                GST_SEEK_FLAG_FLUSH, random() % 9 * GST_SECOND);
        break;
      case 3:
        gst_util_set_object_arg(G_OBJECT(pipeline.element(name + "-caps")), "caps",
                                video_caps(any(std::array{"RGB", "NV12", "BGRx"}),
                                           any(std::array{8, 33, 64}), any(std::array{17, 48}))
                                    .c_str());
        break;
      case 4:
        g_object_set(pipeline.element(name), "model", any(std::array{faces, other}).c_str(),
                     nullptr);
        break;
      default:
        g_object_set(pipeline.element(name), "inference-interval", any(std::array{1, 3}), nullptr);
        stats_of(pipeline.element(name));
    }
    g_usleep(random() % 4000);
  }
  EXPECT_GT(frames, 0);

  gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  for (const std::string name : {"a", "b"}) {
    g_object_set(pipeline.element(name + "-source"), "num-buffers", 5, nullptr);
    g_object_set(pipeline.element(name), "inference-interval", 1, nullptr);
  }
  pipeline.run_to_end();
  for (const char* name : {"a-regions", "b-regions"})
    EXPECT_EQ(count_of(pipeline.element(name), "inferences"), 5U);
}

TEST_F(Chaos, MemoryAndDescriptorsStayFlatOverTenThousandFramesWithKeypoints) {
  int frames = 0;
  std::size_t memory = 0;
  int descriptors = 0;
  auto check = [&](GstBuffer* frame) {
    ASSERT_EQ(results_of(frame)->objects.at(0).keypoints.size(), 5U);
    if (++frames == 2000) {
      memory = resident_bytes();
      descriptors = open_descriptors();
    }
    if (frames != 10'000) return;
    // A leak of one small block a frame would come to more.
    EXPECT_LT(resident_bytes(), memory + std::size_t{8000} * 32);
    EXPECT_EQ(open_descriptors(), descriptors);
  };
  Pipeline pipeline("videotestsrc num-buffers=10000 ! " + video_caps("NV12", 64, 48) +
                    " ! qtiqnn model=" + launch_quoted(faces) +
                    " ! qtiqnnpostprocess ! qtiqnnjson location=/dev/null ! qtiqnnoverlay ! "
                    "fakesink name=end sync=false");
  watch(pipeline.element("end"), check);
  pipeline.run_to_end();
  EXPECT_EQ(frames, 10'000);
}

}  // namespace
}  // namespace qtiqnn::test
