// Changing the model while playing.

#include <qtiqnn/backend.h>

#include <algorithm>

#include "gst/meta/frame_results.h"
#include "tests/gst/inference/fixture.h"

namespace qtiqnn::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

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
    return folder.write(name + ".onnx", mean_color_model(side));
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
                  small_caps()};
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
      small_caps());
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

}  // namespace
}  // namespace qtiqnn::test
