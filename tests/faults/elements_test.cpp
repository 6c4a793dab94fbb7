// A pipeline of the elements, with a fault at every call that can have one.

#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "tests/faults/sweep.h"
#include "tests/gst/rig/pipeline.h"
#include "tests/support/temporary_folder.h"

namespace qtiqnn::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr std::string_view earlier_line = "{\"of\":\"an earlier run\"}\n";

std::string without_times(std::string lines) {
  constexpr std::string_view key = "\"time\":";
  for (std::size_t at = lines.find(key); at != std::string::npos; at = lines.find(key))
    lines.erase(at, lines.find(',', at) + 1 - at);
  return lines;
}

class ElementFaults : public Sweep {
 protected:
  struct Ending {
    bool has_struck = false;
    bool is_error = false;
    /// Errors and warnings.
    std::string said;
    std::string lines;
  };

  /// Plays to the end and stops. Until the fault is disarmed it allocates only through GLib.
  template <typename Arm>
  Ending play(const Pipeline& pipeline, const Arm& arm) const {
    const std::string path = folder.write("out.jsonl", earlier_line);
    const Owned<GstBus> bus(gst_element_get_bus(pipeline.get()));
    g_autoptr(GString) said = g_string_new("");
    GstMessageType type = GST_MESSAGE_WARNING;
    arm();
    gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
    while (type == GST_MESSAGE_WARNING) {
      constexpr auto wanted =
          static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
      const Owned<GstMessage> message(gst_bus_timed_pop_filtered(bus.get(), patience, wanted));
      type = message ? GST_MESSAGE_TYPE(message.get()) : GST_MESSAGE_UNKNOWN;
      if (type != GST_MESSAGE_ERROR && type != GST_MESSAGE_WARNING) break;
      g_autoptr(GError) error = nullptr;
      (type == GST_MESSAGE_ERROR ? gst_message_parse_error : gst_message_parse_warning)(
          message.get(), &error, nullptr);
      g_string_append_printf(said, "%s: %s\n", GST_MESSAGE_SRC_NAME(message.get()), error->message);
    }
    gst_element_set_state(pipeline.get(), GST_STATE_NULL);
    const bool has_struck = disarm_fault();
    EXPECT_NE(type, GST_MESSAGE_UNKNOWN) << "the pipeline neither ended nor failed";
    std::ostringstream lines;
    lines << std::ifstream(path).rdbuf();
    return {has_struck, type == GST_MESSAGE_ERROR, said->str, without_times(lines.str())};
  }

  const TemporaryFolder folder;
  const std::string network =
      "qtiqnn backend=cpu threads=2 profiling-level=detailed pixel-std=255 model=" +
      launch_quoted(folder.write("m.onnx", summing_model()));
};

TEST_P(ElementFaults, EndInAnErrorOrTheResultsAndASecondStartWorks) {
  // The source has its own memory, since it could not bear a mapping that fails.
  const Pipeline pipeline(
      "videotestsrc pattern=white num-buffers=2 ! video/x-raw,format=RGB,width=96,height=64 ! "
      "identity drop-allocation=true ! " +
      network + " ! qtiqnnpostprocess labels-file=" +
      launch_quoted(folder.write("labels.txt", "the first of the two\nthe second\n")) +
      " ! qtiqnntracker ! qtiqnnjson append=true location=" +
      launch_quoted(folder.path("out.jsonl")) +
      " ! videoconvert ! video/x-raw,format=BGRx ! qtiqnnoverlay ! fakesink");
  const Ending clean = play(pipeline, [] {});
  ASSERT_FALSE(clean.is_error) << clean.said;
  ASSERT_THAT(clean.lines, HasSubstr(R"("label":"the first of the two")"));
  ASSERT_THAT(clean.lines, HasSubstr(fmt::format(R"("score":{:.4f})", best_score(1))));

  // Each try is also the second start after the one before, and the last has no fault.
  sweep([&](const auto& arm) {
    const Ending ending = play(pipeline, arm);
    EXPECT_THAT(ending.lines, StartsWith(earlier_line));
    EXPECT_TRUE(ending.lines.ends_with("}\n")) << ending.lines;
    if (!ending.has_struck || (!ending.is_error && ending.said == clean.said)) {
      EXPECT_EQ(ending.lines, clean.lines);
    } else {
      // Pango does not tell why it could not open a font.
      EXPECT_THAT(ending.said, testing::AnyOf(names_the_cause(), HasSubstr("no font has")));
    }
    return ending.has_struck;
  });
}

INSTANTIATE_TEST_SUITE_P(, ElementFaults, all_faults, name_of_fault);

TEST(ChangeOfModel, ThatRunsOutOfMemoryIsOnlyAWarning) {
  const TemporaryFolder folder;
  const std::string next = folder.write("next.onnx", mirror_model({1, 3, 4, 4}));
  const Pipeline pipeline("videotestsrc num-buffers=1 ! qtiqnn name=net backend=cpu model=" +
                          launch_quoted(folder.write("m.onnx", summing_model())) + " ! fakesink");
  pipeline.run_to_end();
  GstElement* element = pipeline.element("net");
  const Owned<GstBus> bus(gst_element_get_bus(pipeline.get()));
  // Past those of setting the property, on the loader's thread.
  arm_fault(Fault::memory, 40, false);
  g_object_set(element, "model", next.c_str(), nullptr);
  constexpr auto wanted = static_cast<GstMessageType>(GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
  const Owned<GstMessage> message(gst_bus_timed_pop_filtered(bus.get(), patience, wanted));
  ASSERT_TRUE(disarm_fault() && message);
  EXPECT_EQ(GST_MESSAGE_TYPE(message.get()), GST_MESSAGE_WARNING);
  EXPECT_EQ(report_of(message.get()).text, "the model is not changed: out of memory");
}

}  // namespace
}  // namespace qtiqnn::test
