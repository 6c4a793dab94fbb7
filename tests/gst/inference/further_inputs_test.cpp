// A model's inputs beside its picture.

#include "tests/gst/inference/fixture.h"

namespace qtiqnn::test {
namespace {

using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::HasSubstr;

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
    Harness harness(element + outputs, small_caps());
    Harness other(element + outputs, small_caps());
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
    harness.flush();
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

}  // namespace
}  // namespace qtiqnn::test
