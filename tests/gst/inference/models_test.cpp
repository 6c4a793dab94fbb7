// Models, their settings, and what is said when either is wrong.

#include <sys/stat.h>

#include <atomic>
#include <cstdio>
#include <filesystem>
#include <set>

#include "gst/meta/inference.h"
#include "models/description.h"
#include "tests/gst/inference/fixture.h"
#include "tests/support/process_usage.h"

namespace qtiqnn::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const std::string square_caps = video_caps("RGB", 8, 8);

Owned<GstBuffer> result_of(const std::string& launch) {
  return Harness(launch, square_caps).process(painted_frame(square_caps, solid({51, 102, 204})));
}

std::string three_outputs() {
  return fixed_output_model({1, 3, 8, 8},
                            {{"a", {1}, {1}}, {"b", {1, 2}, {2, 3}}, {"c", {1, 3}, {4, 5, 6}}});
}

using InferenceModels = InferenceTest;

TEST_F(InferenceModels, AFloatInputGetsZeroToOneAndAByteInputThePixels) {
  EXPECT_THAT(seen_at(result_of(element_for(mirror_model({1, 3, 8, 8}))).get(), 1, 1),
              is_color(0.2, 0.4, 0.8, 1e-4));

  const std::string bytes_model = OnnxWriter()
                                      .input("image", {1, 3, 8, 8}, DataType::uint8)
                                      .node("Cast", {"image"}, "seen", {{"to", {1}}})
                                      .output("seen", {1, 3, 8, 8})
                                      .bytes();
  EXPECT_THAT(seen_at(result_of(element_for(bytes_model)).get(), 1, 1), is_color(51, 102, 204));
}

TEST_F(InferenceModels, DequantizeGivesAnApplicationRealValues) {
  const std::string element = element_for(OnnxWriter()
                                              .input("image", {1, 3, 8, 8})
                                              .constant("step", {}, {2})
                                              .node("QuantizeLinear", {"image", "step"}, "seen")
                                              .output("seen", {1, 3, 8, 8}, DataType::uint8)
                                              .bytes()) +
                              "pixel-mean=1,0,0 ";
  EXPECT_EQ(tensor_of(result_of(element).get()).type, QTIQNN_TENSOR_TYPE_UINT8);

  const Owned<GstBuffer> frame = result_of(element + "dequantize=true");
  ASSERT_EQ(tensor_of(frame.get()).type, QTIQNN_TENSOR_TYPE_FLOAT32);
  EXPECT_EQ(tensor_of(frame.get()).scale_count, 0U);
  EXPECT_THAT(seen_at(frame.get(), 1, 1), is_color(50, 102, 204));
}

TEST_F(InferenceModels, MeanAndDeviationAreInTheModelsChannelOrder) {
  const std::string element = element_for(mirror_model({1, 3, 8, 8}));
  EXPECT_THAT(
      seen_at(result_of(element + "channel-order=bgr pixel-mean=4,2,1 pixel-std=100,10,2").get(), 1,
              1),
      is_color(2, 10, 25));
  EXPECT_THAT(seen_at(result_of(element + "pixel-mean=1").get(), 1, 1), is_color(50, 101, 203));
}

TEST_F(InferenceModels, APropertyBeatsTheDescriptionEvenAtItsDefault) {
  const std::string element = element_for(mirror_model({1, 3, 16, 8}));
  folder.write(
      "model.onnx.modelinfo",
      "[qtiqnn]\nchannel-order=bgr\npixel-std=3\npad-value=30\nresize=letterbox-top-left\n");
  const Owned<GstBuffer> described = result_of(element);
  EXPECT_THAT(seen_at(described.get(), 0, 0), is_color(68, 34, 17));
  EXPECT_THAT(seen_at(described.get(), 0, 15), is_color(10, 10, 10));

  const Owned<GstBuffer> overridden = result_of(element + "channel-order=rgb pad-value=0");
  EXPECT_THAT(seen_at(overridden.get(), 0, 0), is_color(17, 34, 68));
  EXPECT_THAT(seen_at(overridden.get(), 0, 15), is_color(0, 0, 0));
}

TEST_F(InferenceModels, TheMetaCarriesTheDescriptionAndLabelsBeyondTheElement) {
  const std::string info =
      folder.write("other.modelinfo", "[qtiqnn]\nlabels-file=names.txt\nscore-threshold=0.25\n");
  const Owned<GstBuffer> frame = result_of(mirror(8, 8) + "model-info=" + launch_quoted(info));
  const Stage& stage = *inferences_of(frame.get()).at(0)->stage;
  EXPECT_EQ(stage.name, "net");
  EXPECT_THAT(stage.description->labels_file.value_or(""), HasSubstr("names.txt"));
  EXPECT_EQ(stage.description->score_threshold, 0.25F);
}

TEST_F(InferenceModels, ADeviationMeantForPixelsUpToOneDrawsAWarning) {
  const std::string element = element_for(mirror_model({1, 3, 8, 8}));
  EXPECT_THAT(Harness(element + "pixel-std=58,57,57").warnings(), IsEmpty());
  EXPECT_THAT(Harness(element + "pixel-std=0.229").warnings().at(0).text, HasSubstr("by 255"));
}

TEST_F(InferenceModels, EveryLayoutOfImageIsFed) {
  const auto fed = [&](const Shape& shape) {
    return values_of(tensor_of(
        result_of(element_for(mirror_model(shape)) + "pixel-std=1 resize=stretch").get()));
  };
  const auto near = [](const std::vector<float>& expected) {
    return ::testing::Pointwise(::testing::FloatNear(0.6), expected);
  };
  EXPECT_THAT(fed({1, 2, 2, 3}), near({51, 102, 204, 51, 102, 204, 51, 102, 204, 51, 102, 204}));
  EXPECT_THAT(fed({3, 1, 2}), near({51, 51, 102, 102, 204, 204}));
  EXPECT_THAT(fed({2, 3, 1, 2}), near({51, 51, 102, 102, 204, 204}));
  const float luma = 0.299 * 51 + 0.587 * 102 + 0.114 * 204;
  EXPECT_THAT(fed({1, 1, 2, 2}), near({luma, luma, luma, luma}));
}

TEST_F(InferenceModels, OutputsComeInTheOrderAskedFor) {
  const Owned<GstBuffer> frame = result_of(element_for(three_outputs()) + "outputs=c,b,a");
  ASSERT_EQ(qtiqnn_tensor_meta_get_tensor_count(meta_of(frame.get())), 3U);
  EXPECT_STREQ(tensor_of(frame.get(), 0).name, "c");
  EXPECT_THAT(values_of(tensor_of(frame.get(), 0)), ElementsAre(4, 5, 6));
  EXPECT_THAT(values_of(tensor_of(frame.get(), 1)), ElementsAre(2, 3));
  EXPECT_THAT(values_of(tensor_of(frame.get(), 2)), ElementsAre(1));
}

TEST_F(InferenceModels, AFreeBatchIsOneAndAFreeSizeComesFromInputSize) {
  const Owned<GstBuffer> batched = result_of(element_for(mirror_model({-1, 3, 8, 8})));
  EXPECT_EQ(shape_of(tensor_of(batched.get())), (Shape{1, 3, 8, 8}));

  const std::string element = element_for(mirror_model({1, 3, -1, -1}));
  const Owned<GstBuffer> sized = result_of(element + "input-size=12x6");
  EXPECT_EQ(shape_of(tensor_of(sized.get())), (Shape{1, 3, 6, 12}));
  int width = 0;
  int height = 0;
  qtiqnn_tensor_meta_get_input_size(meta_of(sized.get()), &width, &height);
  EXPECT_EQ(std::pair(width, height), std::pair(12, 6));
  EXPECT_THAT(failure_of(element).text, AllOf(HasSubstr("model.onnx"), HasSubstr("input-size")));
}

TEST_F(InferenceModels, TwoInARowEachAttachTheirOwn) {
  const std::string second = folder.write("second.onnx", three_outputs());
  const Owned<GstBuffer> frame =
      result_of(mirror(4, 4) + "! qtiqnn name=second outputs=b model=" + launch_quoted(second));
  EXPECT_EQ(shape_of(tensor_of(frame.get(), 0, "net")), (Shape{1, 3, 4, 4}));
  EXPECT_THAT(values_of(tensor_of(frame.get(), 0, "second")), ElementsAre(2, 3));
  EXPECT_STREQ(qtiqnn_tensor_meta_get_stage(meta_of(frame.get())), "second");
}

TEST_F(InferenceModels, ElementsWithTheSameModelHoldItsWeightsOnce) {
  constexpr std::int64_t columns = 1 << 19;
  constexpr std::size_t weight_bytes = 16 * columns * sizeof(float);
  const std::string element =
      element_for(OnnxWriter()
                      .input("image", {1, 1, 4, 4})
                      .node("Flatten", {"image"}, "row")
                      .constant("weights", {16, columns}, std::vector<float>(16 * columns, 0.5))
                      .node("MatMul", {"row", "weights"}, "sums")
                      .node("ReduceMax", {"sums"}, "sum")
                      .output("sum", {1, 1})
                      .bytes());
  // Cached weights are not resident until they are used.
  g_setenv("QTIQNN_CACHE_MB", "0", TRUE);
  Harness first(element + "pixel-std=1", square_caps);
  const std::size_t before = resident_bytes();
  Harness second(element + "pixel-std=2", square_caps);
  EXPECT_LT(resident_bytes(), before + weight_bytes / 4);
  const Harness unshared(element + "threads=2", square_caps);
  EXPECT_GT(resident_bytes(), before + weight_bytes / 2);
  g_unsetenv("QTIQNN_CACHE_MB");

  const auto sum_from = [](Harness& harness) {
    return values_of(
               tensor_of(harness.process(painted_frame(square_caps, solid({10, 10, 10}))).get()))
        .at(0);
  };
  EXPECT_NEAR(sum_from(first), 80, 0.01);
  EXPECT_NEAR(sum_from(second), 40, 0.01);
}

TEST_F(InferenceModels, ASecondStartComesFromTheCache) {
  result_of(mirror(4, 4));
  const std::string element =
      element_for(fixed_output_model({1, 3, 4, 4}, {{"cached", {1}, {42}}}));
  // The cache writes by rename, so a context that is made again has another inode.
  const auto cached_contexts = [] {
    std::set<ino_t> inodes;
    for (const auto& file : std::filesystem::directory_iterator(g_getenv("QTIQNN_CACHE_DIR"))) {
      struct stat status{};
      if (file.path().extension() == ".qctx" && stat(file.path().c_str(), &status) == 0)
        inodes.insert(status.st_ino);
    }
    return inodes;
  };
  const std::size_t before = cached_contexts().size();
  result_of(element);
  const std::set<ino_t> after_the_first = cached_contexts();
  EXPECT_EQ(after_the_first.size(), before + 1);
  EXPECT_THAT(values_of(tensor_of(result_of(element).get())), ElementsAre(42));
  EXPECT_EQ(cached_contexts(), after_the_first);
}

TEST_F(InferenceModels, AnotherModelAtTheSamePathIsNotMistakenForTheLoadedOne) {
  const Harness holder(element_for(fixed_output_model({1, 3, 8, 8}, {{"a", {1}, {1}}})));
  const std::string replacement =
      folder.write("new.onnx", fixed_output_model({1, 3, 8, 8}, {{"a", {1}, {2}}}));
  ASSERT_EQ(std::rename(replacement.c_str(), folder.path("model.onnx").c_str()), 0);
  const Owned<GstBuffer> frame =
      result_of("qtiqnn threads=1 model=" + launch_quoted(folder.path("model.onnx")));
  EXPECT_THAT(values_of(tensor_of(frame.get())), ElementsAre(2));
}

TEST_F(InferenceModels, AFileThatIsNoModelIsNamedInTheError) {
  const BusReport missing =
      failure_of("qtiqnn name=net model=" + launch_quoted(folder.path("lost.onnx")));
  EXPECT_THAT(missing.text, HasSubstr("lost.onnx"));
  EXPECT_EQ(missing.domain, GST_RESOURCE_ERROR);
  EXPECT_EQ(missing.code, GST_RESOURCE_ERROR_NOT_FOUND);

  const auto names = [](const char* cause) {
    return AllOf(HasSubstr("model.onnx"), HasSubstr(cause));
  };
  const std::string model = three_outputs();
  EXPECT_THAT(failure_of(element_for("")).text, names("empty"));
  EXPECT_THAT(failure_of(element_for(model.substr(0, model.size() / 2))).text, names("truncated"));
  EXPECT_THAT(failure_of(element_for("\x89PNG\r\n\x1a\n and so on")).text, names("a picture"));
}

TEST_F(InferenceModels, AModelThatCannotBeFedSaysWhy) {
  EXPECT_THAT(failure_of(element_for(mirror_model({1, 64}))).text,
              AllOf(HasSubstr("model.onnx"), HasSubstr("no image input")));
  const std::string two_inputs = OnnxWriter()
                                     .input("gain", {1})
                                     .input("image", {1, 3, 8, 8})
                                     .node("Mul", {"image", "gain"}, "seen")
                                     .output("seen", {1, 3, 8, 8})
                                     .bytes();
  EXPECT_THAT(failure_of(element_for(two_inputs)).text,
              AllOf(HasSubstr("model.onnx"), HasSubstr("\"gain\""), HasSubstr("inputs=")));
}

TEST_F(InferenceModels, AWrongSettingIsNamedInTheError) {
  EXPECT_THAT(failure_of("qtiqnn name=net").text, HasSubstr("no model is set"));
  const std::string element = element_for(three_outputs());
  for (const auto& [setting, named] : std::vector<std::pair<std::string, std::string>>{
           {"pixel-mean=1,2", "pixel-mean"},
           {"pixel-std=0", "pixel-std"},
           {"input-size=big", "input-size"},
           {"input-size=9x9", "8x8"},
           {"outputs=a,z", "\"z\""},
           {"backend=abacus", "abacus"},
           {"video-direction=custom", "video-direction"},
           {"model-info=/no/such.modelinfo", "/no/such.modelinfo"},
       }) {
    EXPECT_THAT(failure_of(element + setting).text, HasSubstr(named));
  }
}

TEST_F(InferenceModels, AFailedInferenceIsAnErrorThatNamesTheModel) {
  // The picture's brightness is an index into a table that is too short for it.
  const std::string model = OnnxWriter()
                                .input("image", {1, 3, 8, 8})
                                .node("ReduceMax", {"image"}, "brightness", {{"keepdims", {0}}})
                                .node("Cast", {"brightness"}, "index", {{"to", {7}}})
                                .constant("table", {2, 1}, {1, 2})
                                .node("Gather", {"table", "index"}, "entry")
                                .output("entry", {1})
                                .bytes();
  EXPECT_THAT(failure_of(element_for(model) + "pixel-std=1").text, HasSubstr("model.onnx"));
}

TEST_F(InferenceModels, ItStartsOnceAMistakeIsMended) {
  Pipeline pipeline("videotestsrc num-buffers=2 ! qtiqnn name=net backend=cpu ! appsink name=sink");
  ASSERT_TRUE(pipeline.run().error);
  gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  g_object_set(pipeline.element("net"), "model", folder.write("a.onnx", three_outputs()).c_str(),
               nullptr);
  EXPECT_EQ(pipeline.run_to_end().samples.size(), 2U);
  EXPECT_STREQ(gst_structure_get_string(stats_of(pipeline.element("net")).get(), "backend"), "cpu");
}

TEST_F(InferenceModels, TheRuntimesLogHasADebugCategory) {
  static std::atomic<int> lines = 0;
  const GstLogFunction count = [](GstDebugCategory* category, GstDebugLevel, const gchar*,
                                  const gchar*, gint, GObject*, GstDebugMessage* message,
                                  gpointer) {
    if (g_str_equal(gst_debug_category_get_name(category), "qtiqnn-runtime") &&
        g_str_has_prefix(gst_debug_message_get(message), "executed"))
      ++lines;
  };
  Harness harness(mirror(8, 8), small_caps());
  // In parentheses, since the macros of these names compare a function with a void pointer.
  (gst_debug_add_log_function)(count, nullptr, nullptr);
  gst_debug_set_threshold_for_name("qtiqnn-runtime", GST_LEVEL_LOG);
  harness.process(numbered_frame(1));
  gst_debug_unset_threshold_for_name("qtiqnn-runtime");
  (gst_debug_remove_log_function)(count);
  EXPECT_EQ(lines, 1);
}

}  // namespace
}  // namespace qtiqnn::test
