// Requests in flight, several streams on one model, deadlines, and overload.

#include <thread>

#include "tests/gst/inference/fixture.h"

namespace qtiqnn::test {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;

const std::string sharing_caps = small_caps();
const std::string batches_of_four = "batch-size=4 max-requests=0 batch-timeout-ms=3600000 ";

auto are(const std::vector<float>& numbers) {
  return Pointwise(FloatNear(0.01), numbers);
}

int threads_named(const std::string& wanted) {
  int count = 0;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    std::ifstream(task.path() / "comm") >> name;
    count += name == wanted ? 1 : 0;
  }
  return count;
}

void end(const Harness& harness) {
  ASSERT_TRUE(harness.push(Owned<GstEvent>(gst_event_new_eos())));
}

using InferenceSharing = InferenceTest;

TEST_F(InferenceSharing, MaxRequestsFramesAreTakenWhileOneIsInferredAndEachLeavesWhenItIsReady) {
  Gate gate;
  Harness harness(hooked(gate) + "max-requests=3", sharing_caps);
  for (int number = 0; number < 3; ++number) harness.push(numbered_frame(number));
  auto fourth = blocked([&] { return harness.push(numbered_frame(3)); });
  for (int number = 0; number < 4; ++number) {
    EXPECT_EQ(gst_harness_buffers_in_queue(harness.get()), 0U);
    gate.open(1);
    EXPECT_EQ(number_of(harness.pull()), number);
  }
  EXPECT_EQ(fourth.get(), GST_FLOW_OK);
}

TEST_F(InferenceSharing, EosWaitsForASlowInference) {
  Gate gate;
  Harness harness(hooked(gate), sharing_caps);
  harness.push(numbered_frame(5));
  auto ended = blocked([&] { end(harness); });
  gate.open();
  ended.get();
  EXPECT_EQ(number_of(Owned<GstBuffer>(gst_harness_try_pull(harness.get()))), 5);
}

TEST_F(InferenceSharing, AFlushNeitherWaitsForAnInferenceNorRunsThoseThatWait) {
  Gate gate;
  Harness harness(hooked(gate), sharing_caps);
  harness.push(numbered_frame(1));
  harness.push(numbered_frame(2));
  gate.wait_for_arrivals(1);
  harness.flush();
  gate.open();
  EXPECT_EQ(number_of(harness.process(numbered_frame(3))), 3);
  EXPECT_THAT(gate.arrivals(), are({1, 3}));
}

TEST_F(InferenceSharing, StreamsShareTheModelsThreadsAndAreServedInTurn) {
  Gate gate;
  const std::string element = hooked(gate) + "max-requests=8";
  Harness busy(element, sharing_caps);
  for (int number = 0; number < 5; ++number) busy.push(numbered_frame(number));
  gate.wait_for_arrivals(1);
  Harness late(element, sharing_caps);
  for (int number = 10; number < 12; ++number) late.push(numbered_frame(number));
  EXPECT_EQ(threads_named("qtiqnn:infer"), 1);
  gate.open();
  end(busy);
  EXPECT_THAT(gate.arrivals(), are({0, 10, 1, 11, 2, 3, 4}));
}

TEST_F(InferenceSharing, StreamsShareAModelOnlyAtOnePrecision) {
  Gate gate;
  Harness full(hooked(gate), sharing_caps);
  full.push(numbered_frame(0));
  gate.wait_for_arrivals(1);
  Harness fast(hooked(gate) + "precision=fast", sharing_caps);
  fast.push(numbered_frame(1));
  // A shared model has one thread here, which would still be held at the gate.
  gate.wait_for_arrivals(2);
  EXPECT_EQ(threads_named("qtiqnn:infer"), 2);
  gate.open();
}

TEST_F(InferenceSharing, StreamsOfThreeAndTenFramesShareBatchesOfFour) {
  Gate gate;
  gate.open();
  const std::string element = hooked(gate, free_dimension) + batches_of_four;
  Harness shorter(element, sharing_caps);
  Harness longer(element, sharing_caps);
  for (int number = 0; number < 3; ++number) shorter.push(numbered_frame(number));
  for (int number = 10; number < 20; ++number) longer.push(numbered_frame(number));
  end(shorter);
  end(longer);
  ASSERT_EQ(
      gst_harness_buffers_in_queue(shorter.get()) + gst_harness_buffers_in_queue(longer.get()),
      13U);
  for (int number = 0; number < 3; ++number) EXPECT_EQ(number_of(shorter.pull()), number);
  for (int number = 10; number < 20; ++number) EXPECT_EQ(number_of(longer.pull()), number);
  EXPECT_THAT(gate.arrivals(), are({0, 11, 15, 19}));
  EXPECT_EQ(
      count_of(shorter.element("net"), "batches") + count_of(longer.element("net"), "batches"), 4U);
}

TEST_F(InferenceSharing, AShortBatchRunsAfterItsTimeoutPaddedWithZeros) {
  // Each picture's output is itself plus the largest value of the whole batch.
  const Shape shape{2, 3, 8, 8};
  Harness harness(element_for(OnnxWriter()
                                  .input("image", shape)
                                  .node("ReduceMax", {"image"}, "most", {{"keepdims", {0}}})
                                  .node("Add", {"image", "most"}, "sum")
                                  .output("sum", shape)
                                  .bytes()) +
                      "pixel-std=1 batch-timeout-ms=3600000",
                  sharing_caps);
  harness.push(numbered_frame(1));
  harness.push(numbered_frame(100));
  EXPECT_NEAR(seen_at(harness.pull().get(), 0, 0)[0], 101, 0.01);
  harness.pull();
  g_object_set(harness.element("net"), "batch-timeout-ms", 1, nullptr);
  EXPECT_NEAR(seen_at(harness.process(numbered_frame(2)).get(), 0, 0)[0], 4, 0.01);
}

TEST_F(InferenceSharing, ABatchThatNobodyCanFillDoesNotWait) {
  Harness harness(element_for(mirror_model({free_dimension, 3, 8, 8})) + "pixel-std=1 " +
                      batches_of_four + "max-requests=1",
                  sharing_caps);
  for (int number = 0; number < 3; ++number) harness.push(numbered_frame(number));
  for (int number = 0; number < 2; ++number) EXPECT_EQ(number_of(harness.pull()), number);
}

TEST_F(InferenceSharing, ItHoldsAsManyFramesAsItsLatencyLasts) {
  Gate gate;
  const std::string fast = video_caps("RGB", 8, 8, "framerate=1000/1");
  Harness harness(hooked(gate) + "inference-interval=30", fast);
  harness.push(numbered_frame(0));
  gate.wait_for_arrivals(1);
  std::this_thread::sleep_for(30ms);
  gate.open(1);
  for (int number = 1; number < 60; ++number)
    ASSERT_EQ(harness.push(numbered_frame(number)), GST_FLOW_OK);
  gate.wait_for_arrivals(2);
  EXPECT_LE(gst_harness_buffers_received(harness.get()), 30U);
  gate.open();
}

TEST_F(InferenceSharing, ABatchThatTheModelCannotHaveIsAnError) {
  EXPECT_THAT(failure_of(mirror(8, 8) + "batch-size=4").text,
              AllOf(HasSubstr("batch-size is 4"), HasSubstr("fixed batch of 1")));
  EXPECT_THAT(
      failure_of(element_for(fixed_output_model({free_dimension, 3, 8, 8}, {{"total", {1}, {0}}})) +
                 "batch-size=4")
          .text,
      HasSubstr("\"total\" [1] has no part for each picture"));
}

TEST_F(InferenceSharing, AMissedDeadlineCostsTheTensorsAndIsPosted) {
  Gate gate;
  Harness harness(hooked(gate) + "deadline-ms=5", sharing_caps);
  for (int number = 1; number <= 2; ++number) {
    harness.push(numbered_frame(number));
    // Unless the machine is so busy that the deadline has passed before the first step.
    while (std::ssize(gate.arrivals()) < number && gst_harness_buffers_in_queue(harness.get()) == 0)
      std::this_thread::yield();
    std::this_thread::sleep_for(10ms);
    gate.open(1);
    EXPECT_EQ(qtiqnn_buffer_get_tensor_meta(harness.pull().get(), nullptr), nullptr);
  }
  ASSERT_EQ(harness.element_messages().size(), 2U);
  EXPECT_EQ(
      take_string(
          gst_structure_to_string(gst_message_get_structure(harness.element_messages()[1].get()))),
      "qtiqnn-deadline-missed, pts=(guint64)2000000000, deadline-ms=(int)5, parent-id=(int)0;");
  EXPECT_EQ(count_of(harness.element("net"), "deadline-misses"), 2U);

  gate.open();
  g_object_set(harness.element("net"), "deadline-ms", 60'000, nullptr);
  EXPECT_EQ(number_of(harness.process(numbered_frame(3))), 3);
}

TEST_F(InferenceSharing, AProfileIsPostedForEachInferenceWhileItIsAskedFor) {
  Harness harness(mirror(8, 8), sharing_caps);
  for (int number = 0; const char* level : {"off", "basic", "detailed", "off"}) {
    gst_util_set_object_arg(G_OBJECT(harness.element("net")), "profiling-level", level);
    harness.process(numbered_frame(number++));
  }
  std::vector<std::string> traces;
  for (const Owned<GstMessage>& message : harness.element_messages())
    traces.emplace_back(
        gst_structure_get_string(gst_message_get_structure(message.get()), "trace"));
  EXPECT_THAT(traces, ::testing::ElementsAre(
                          AllOf(HasSubstr("\"execute\""), ::testing::Not(HasSubstr("\"step\""))),
                          HasSubstr("\"step\"")));
}

TEST_F(InferenceSharing, AnOperatorsFailureIsAnErrorWithItsOwnWords) {
  Hook failing{[](Hook*, float) { return "out of paper"; }};
  EXPECT_THAT(failure_of(hooked(failing)).text,
              AllOf(HasSubstr("model.onnx"), HasSubstr("out of paper")));
}

// The harness's clock stands still until it is set.
class InferenceOverload : public InferenceTest {
 protected:
  InferenceOverload() { harness.process(numbered_frame(0)); }
  void TearDown() override { gate.open(); }

  std::vector<int> what_is_left() {
    gate.open();
    end(harness);
    std::vector<int> numbers;
    while (const Owned<GstBuffer> frame{gst_harness_try_pull(harness.get())})
      numbers.push_back(number_of(frame));
    return numbers;
  }

  Gate gate;
  Harness harness{(gate.open(1), hooked(gate)), sharing_caps};
};

TEST_F(InferenceOverload, ALiveSourceLosesTheFramesThatWouldPileUp) {
  gst_harness_set_time(harness.get(), 10 * GST_SECOND);
  for (int number = 1; number < 10; ++number)
    ASSERT_EQ(harness.push(numbered_frame(number)), GST_FLOW_OK);
  auto fresh = blocked([&] { return harness.push(numbered_frame(10)); });
  gate.open();
  fresh.get();
  EXPECT_THAT(what_is_left(), ElementsAre(1, 2, 10));
  EXPECT_EQ(count_of(harness.element("net"), "dropped"), 7U);
}

TEST_F(InferenceOverload, ALiveSourceLosesTheSkippedFramesBehindOneSlowInference) {
  g_object_set(harness.element("net"), "inference-interval", 2, nullptr);
  harness.process(numbered_frame(1));
  harness.push(numbered_frame(2));
  g_object_set(harness.element("net"), "inference-interval", 100, nullptr);
  gst_harness_set_time(harness.get(), 100 * GST_SECOND);
  for (int number = 3; number < 20; ++number)
    ASSERT_EQ(harness.push(numbered_frame(number)), GST_FLOW_OK);
  // It holds two frames for its requests, and eight that are skipped.
  EXPECT_EQ(count_of(harness.element("net"), "dropped"), 8U);
}

TEST_F(InferenceOverload, WithoutQosItLosesNone) {
  g_object_set(harness.element("net"), "qos", FALSE, nullptr);
  gst_harness_set_time(harness.get(), 10 * GST_SECOND);
  auto pushed = blocked([&] {
    for (int number = 1; number < 5; ++number) harness.push(numbered_frame(number));
  });
  gate.open();
  pushed.get();
  EXPECT_THAT(what_is_left(), ElementsAre(1, 2, 3, 4));
}

TEST_F(InferenceOverload, AFileIsReadAheadToAFrameThatWillBeInTimeOnceItsSinkComplains) {
  gst_harness_set_live(harness.get(), FALSE);
  gst_harness_set_time(harness.get(), 5 * GST_SECOND);
  gst_harness_push_upstream_event(harness.get(),
                                  gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 1, 1, 0));
  for (int number = 1; number <= 6; ++number)
    ASSERT_EQ(harness.push(numbered_frame(number)), GST_FLOW_OK);
  EXPECT_THAT(what_is_left(), ElementsAre(1, 6));
}

}  // namespace
}  // namespace qtiqnn::test
