// Further inputs, and changing the model while playing.

#include <qtiqnn/backend.h>

#include <atomic>

#include "gst/meta/frame_results.h"
#include "tests/gst/inference/fixture.h"

namespace qtiqnn::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const std::string feeding_caps = small_caps();

class FurtherInputs : public InferenceTest {
 protected:
  /// Its output is its first input, which comes before the picture.
  std::string echo(std::int64_t batch = 1) const {
    return element_for(OnnxWriter()
                           .input("Extra:0", {batch, 3})
                           .input("image", {batch, 3, 4, 6})
                           .node("Identity", {"Extra:0"}, "echo")
                           .output("echo", {batch, 3})
                           .bytes());
  }

  /// Adds each frame's number to its state, and gives twice that.
  std::string accumulator() const {
    return element_for(OnnxWriter()
                           .input("image", {1, 3, 8, 8})
                           .input("state", {1, 1, 1, 1})
                           .node("ReduceMax", {"image"}, "number")
                           .node("Add", {"state", "number"}, "next")
                           .node("Add", {"next", "next"}, "twice")
                           .output("next", {1, 1, 1, 1})
                           .output("twice", {1, 1, 1, 1})
                           .bytes()) +
           "pixel-std=1 ";
  }
};

TEST_F(FurtherInputs, TakeConstantsAndSizes) {
  const auto fed = [&](const std::string& element) {
    const std::string wide = video_caps("RGB", 20, 10);
    return values_of(tensor_of(Harness(element, wide).process(numbered_frame(1, wide)).get()));
  };
  folder.write("model.modelinfo", "[qtiqnn]\ninputs = Extra:0 = frame-width, frame-height, 0.25");
  EXPECT_THAT(fed(echo()), ElementsAre(20, 10, 0.25));
  EXPECT_THAT(fed(echo() + "video-direction=90r region=0,0,12,10"), ElementsAre(10, 12, 0.25));
  EXPECT_THAT(fed(echo(free_dimension) + "batch-size=3"), ElementsAre(20, 10, 0.25));
  EXPECT_THAT(fed(echo() + "inputs=\"Extra:0=input-width,input-height,-1\""),
              ElementsAre(6, 4, -1));
  EXPECT_THAT(fed(echo() + "inputs=\"Extra:0=7\""), ElementsAre(7, 7, 7));
}

TEST_F(FurtherInputs, TakeThePreviousFramesOutputOfTheirOwnStreamUntilAFlush) {
  const std::string element = accumulator() + "max-requests=4 inputs=\"state=previous:next\" ";
  for (const char* outputs : {"", "outputs=twice"}) {
    Harness harness(element + outputs, feeding_caps);
    Harness other(element + outputs, feeding_caps);
    for (int number = 1; number <= 50; ++number) {
      harness.push(numbered_frame(number));
      other.push(numbered_frame(200));
    }
    for (int number = 1; number <= 50; ++number) {
      const Owned<GstBuffer> frame = harness.pull();
      ASSERT_EQ(qtiqnn_tensor_meta_get_tensor_count(meta_of(frame.get())), 1U);
      EXPECT_THAT(values_of(tensor_of(frame.get())),
                  ElementsAre(FloatNear(number * (number + 1), 0.1)));
    }
    harness.push(Owned<GstEvent>(gst_event_new_flush_start()));
    harness.push(Owned<GstEvent>(gst_event_new_flush_stop(TRUE)));
    harness.push(new_segment());
    EXPECT_THAT(values_of(tensor_of(harness.process(numbered_frame(4)).get())),
                ElementsAre(FloatNear(8, 0.1)));
  }
}

TEST_F(FurtherInputs, EachMistakeIsNamed) {
  const std::pair<std::string, std::string> mistakes[] = {
      {"", R"(as in inputs="state=1")"},
      {"inputs=state", "NAME=VALUES"},
      {"inputs=\"state=wide\"", "frame-width"},
      {"inputs=\"state=1;state=2\"", "twice"},
      {"inputs=\"state=1,2\"", "not 2"},
      {"inputs=\"state=1;other=1\"", "no input \"other\""},
      {"inputs=\"state=previous:other\"", "no output \"other\""},
      {"inputs=\"state=previous:next\" inference-region=roi-list", "neither on regions"},
  };
  for (const auto& [settings, text] : mistakes)
    EXPECT_THAT(failure_of(accumulator() + settings).text, HasSubstr(text));
  EXPECT_THAT(failure_of(element_for(OnnxWriter()
                                         .input("image", {1, 3, 8, 8})
                                         .input("state", {2})
                                         .node("Identity", {"image"}, "seen")
                                         .output("seen", {1, 3, 8, 8})
                                         .bytes()) +
                         "inputs=\"state=previous:seen\"")
                  .text,
              HasSubstr(R"(input "state" is float32[2], but output "seen" is float32[1,3,8,8])"));
}

class ModelChange : public InferenceTest {
 protected:
  ModelChange() {
    const auto note = +[](GstElement*, const char* model, gpointer test) {
      auto& self = *static_cast<ModelChange*>(test);
      self.announcements.emplace_back(model, gst_harness_buffers_received(self.harness.get()));
    };
    g_signal_connect(harness.element("net"), "model-updated", G_CALLBACK(note), this);
  }

  /// Its labels are its name with a letter, and the frame's strongest channel in its order wins.
  std::string classifier(const std::string& name, const std::string& order,
                         std::int64_t side) const {
    folder.write(name + ".modelinfo", "[qtiqnn]\npixel-std=1\nchannel-order=" + order +
                                          "\nlabels=" + name + "-a," + name + "-b," + name + "-c");
    return folder.write(name + ".onnx", OnnxWriter()
                                            .input("image", {1, 3, side, side})
                                            .node("ReduceMean", {"image"}, "scores",
                                                  {{"axes", {2, 3}}, {"keepdims", {0}}})
                                            .output("scores", {1, 3})
                                            .bytes());
  }

  void set_model(const std::string& path) const {
    g_object_set(harness.element("net"), "model", path.c_str(), nullptr);
  }

  std::string next_label() {
    return results_of(harness.process(numbered_frame(50)).get())->classifications.at(0).label;
  }

  std::vector<std::pair<std::string, guint>> announcements;
  Harness harness{"qtiqnn name=net model=" + launch_quoted(classifier("old", "rgb", 4)) +
                      " ! qtiqnnpostprocess",
                  feeding_caps};
};

TEST_F(ModelChange, SwitchesPreprocessingAndLabelsBetweenTwoFramesAndSaysSo) {
  EXPECT_EQ(next_label(), "old-a");
  const std::string path = classifier("new", "bgr", 6);
  set_model(path);
  std::string label;
  while ((label = next_label()) == "old-a") ASSERT_THAT(harness.warnings(), IsEmpty());
  EXPECT_EQ(label, "new-c");
  const guint before = gst_harness_buffers_received(harness.get()) - 1;
  EXPECT_EQ(next_label(), "new-c");
  EXPECT_THAT(announcements, ElementsAre(std::pair(path, before)));
  EXPECT_EQ(gst_structure_get_string(stats_of(harness.element("net")).get(), "model"), path);
}

TEST_F(ModelChange, TheLastOfSeveralWins) {
  for (const char* name : {"first", "second", "last"}) set_model(classifier(name, "rgb", 4));
  while (next_label() != "last-a") ASSERT_THAT(harness.warnings(), IsEmpty());
  for (int i = 0; i < 20; ++i) EXPECT_EQ(next_label(), "last-a");
}

TEST_F(ModelChange, ThatFailsLeavesTheOldModelRunning) {
  set_model(folder.write("broken.onnx", "<html>"));
  while (harness.warnings().empty()) ASSERT_EQ(next_label(), "old-a");
  EXPECT_THAT(harness.warnings()[0].text,
              AllOf(HasSubstr("not changed"), HasSubstr("broken.onnx"), HasSubstr("HTML")));
  EXPECT_EQ(next_label(), "old-a");
  EXPECT_THAT(announcements, IsEmpty());
}

TEST_F(ModelChange, ThatFailsInSafetyModeIsAnError) {
  const std::string unprepared = classifier("new", "rgb", 4);
  const auto ones = [](const Graph& graph) {
    std::vector<Tensor> inputs = must(graph.allocate_inputs());
    std::ranges::fill(inputs[0].values<float>(), 1.0F);
    return inputs;
  };
  const std::string prepared = folder.path("prepared.qctx");
  must(must(must(Backend::open("cpu")).load(unprepared, {}, {.savable = true}))
           .save(prepared, {.known_answers = KnownAnswerOptions{ones}}));
  Harness safe(
      "qtiqnn name=net backend=cpu safety=true deadline-ms=120000 model=" + launch_quoted(prepared),
      feeding_caps);
  safe.process(numbered_frame(50));
  g_object_set(safe.element("net"), "model", unprepared.c_str(), nullptr);
  while (safe.errors().empty() && safe.warnings().empty()) g_usleep(1000);
  ASSERT_THAT(safe.warnings(), IsEmpty());
  EXPECT_THAT(safe.errors()[0].text, AllOf(HasSubstr("not changed"), HasSubstr("--safety")));
}

TEST_F(ModelChange, SafetyDoesNotReadAsOnWhileAnOrdinaryModelRuns) {
  g_object_set(harness.element("net"), "safety", TRUE, nullptr);
  gboolean safety = TRUE;
  g_object_get(harness.element("net"), "safety", &safety, nullptr);
  EXPECT_FALSE(safety);
  ASSERT_EQ(harness.warnings().size(), 1U);
  EXPECT_THAT(harness.warnings()[0].text, HasSubstr("safety cannot change"));
}

TEST_F(ModelChange, ToAModelThatCannotBeDecodedFailsToo) {
  set_model(folder.write("mirror.onnx", mirror_model({1, 3, 4, 4})));
  while (harness.warnings().empty()) ASSERT_EQ(next_label(), "old-a");
  EXPECT_THAT(harness.warnings()[0].text, AllOf(HasSubstr("not changed"), HasSubstr("decoder")));
}

TEST_F(ModelChange, FramesFlowWhileTheNextModelLoads) {
  // An operator on constants is computed while its model loads.
  Gate gate;
  const std::string slow = OnnxWriter()
                               .input("image", {1, 3, 4, 4})
                               .constant("one", {1}, {1})
                               .node("test.Hook", {"one"}, "also one", {{"hook", {gate.address()}}})
                               .node("Mul", {"image", "also one"}, "seen")
                               .output("seen", {1, 3, 4, 4})
                               .bytes();
  g_object_set(harness.element("net"), "op-packages", (test_ops_path() + ":test_ops").c_str(),
               nullptr);
  set_model(folder.write("slow.onnx", slow));
  gate.wait_for_arrivals(1);
  for (int i = 0; i < 5; ++i) EXPECT_EQ(next_label(), "old-a");
  gate.open();
  gst_element_set_state(harness.element("net"), GST_STATE_READY);
}

TEST_F(InferenceTest, TheRuntimesLogHasADebugCategory) {
  static std::atomic<int> lines = 0;
  const GstLogFunction count = [](GstDebugCategory* category, GstDebugLevel, const gchar*,
                                  const gchar*, gint, GObject*, GstDebugMessage* message,
                                  gpointer) {
    if (g_str_equal(gst_debug_category_get_name(category), "qtiqnn-runtime") &&
        g_str_has_prefix(gst_debug_message_get(message), "executed"))
      ++lines;
  };
  Harness harness(mirror(8, 8), feeding_caps);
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
