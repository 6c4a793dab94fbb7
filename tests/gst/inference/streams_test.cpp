// Order, flushing, flow returns and state changes, with requests in flight.

#include <gst/app/gstappsink.h>

#include <chrono>
#include <future>
#include <set>

#include "gst/inference/latency_estimate.h"
#include "gst/meta/inference.h"
#include "tests/gst/inference/fixture.h"

namespace qtiqnn::test {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;

const std::string stream_caps = small_caps();

// One frame at the source pad and two in the queue.
constexpr int most_in_flight = 3;

// Holds buffers at the element's source pad, as a busy downstream would.
class Blockage {
 public:
  explicit Blockage(const Harness& harness)
      : pad_(gst_element_get_static_pad(harness.element("net"), "src")),
        probe_(gst_pad_add_probe(
            pad_.get(),
            static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_BUFFER),
            [](GstPad*, GstPadProbeInfo*, gpointer) { return GST_PAD_PROBE_OK; }, nullptr,
            nullptr)) {}

  void open() { gst_pad_remove_probe(pad_.get(), probe_); }

 private:
  Owned<GstPad> pad_;
  gulong probe_;
};

void fill(Harness& harness, const std::string& frame_caps = stream_caps) {
  for (int number = 0; number < most_in_flight; ++number) {
    ASSERT_EQ(harness.push(numbered_frame(number, frame_caps)), GST_FLOW_OK);
  }
}

bool drain(Harness& harness) {
  const Owned<GstQuery> query(gst_query_new_drain());
  return gst_pad_peer_query(harness.get()->srcpad, query.get());
}

// Makes every push from the element give `flow`, until the returned probe is removed.
gulong refuse(Harness& harness, GstFlowReturn flow) {
  const GstPadProbeCallback refusal = [](GstPad*, GstPadProbeInfo* info, gpointer data) {
    gst_buffer_unref(GST_PAD_PROBE_INFO_BUFFER(info));
    GST_PAD_PROBE_INFO_FLOW_RETURN(info) = static_cast<GstFlowReturn>(GPOINTER_TO_INT(data));
    return GST_PAD_PROBE_HANDLED;
  };
  return gst_pad_add_probe(harness.get()->sinkpad, GST_PAD_PROBE_TYPE_BUFFER, refusal,
                           GINT_TO_POINTER(flow), nullptr);
}

using InferenceStreams = InferenceTest;

Owned<GstEvent> bitrate_tag(guint bitrate) {
  return Owned<GstEvent>(gst_event_new_tag(gst_tag_list_new(GST_TAG_BITRATE, bitrate, nullptr)));
}

guint bitrate_at(GstPad* pad) {
  const Owned<GstEvent> event(gst_pad_get_sticky_event(pad, GST_EVENT_TAG, 0));
  GstTagList* tags = nullptr;
  guint bitrate = 0;
  if (event) gst_event_parse_tag(event.get(), &tags);
  return tags != nullptr && gst_tag_list_get_uint(tags, GST_TAG_BITRATE, &bitrate) ? bitrate : 0;
}

TEST_F(InferenceStreams, ATagKeepsItsPlaceAndHoldsUpNoFrame) {
  Gate gate;
  Harness harness(hooked(gate), small_caps());
  std::vector<guint> bitrates;
  const auto note = [](GstPad* pad, GstPadProbeInfo*, gpointer all) {
    static_cast<std::vector<guint>*>(all)->push_back(bitrate_at(pad));
    return GST_PAD_PROBE_OK;
  };
  gst_pad_add_probe(harness.get()->sinkpad, GST_PAD_PROBE_TYPE_BUFFER, note, &bitrates, nullptr);
  for (const int number : {1, 2}) {
    ASSERT_TRUE(harness.push(bitrate_tag(number)));
    ASSERT_EQ(harness.push(numbered_frame(number)), GST_FLOW_OK);
  }
  gate.open();
  EXPECT_EQ(number_of(harness.pull()), 1);
  EXPECT_EQ(number_of(harness.pull()), 2);
  EXPECT_EQ(bitrates, (std::vector<guint>{1, 2}));
}

TEST_F(InferenceStreams, AWaitingTagOutlastsAFlush) {
  Gate gate;
  Harness harness(hooked(gate), small_caps());
  ASSERT_EQ(harness.push(numbered_frame(1)), GST_FLOW_OK);
  ASSERT_TRUE(harness.push(bitrate_tag(7)));
  harness.push(Owned<GstEvent>(gst_event_new_flush_start()));
  gate.open();
  harness.push(Owned<GstEvent>(gst_event_new_flush_stop(TRUE)));
  harness.push(new_segment());
  EXPECT_EQ(number_of(harness.process(numbered_frame(2))), 2);
  EXPECT_EQ(bitrate_at(harness.get()->sinkpad), 7U);
}

TEST_F(InferenceStreams, FramesLeaveInOrderEachWithItsOwnResult) {
  Harness harness(mirror(8, 8), stream_caps);
  // None is pulled meanwhile, so the pool of outputs has to grow.
  for (int number = 0; number < 100; ++number)
    ASSERT_EQ(harness.push(numbered_frame(number)), GST_FLOW_OK);
  for (int number = 0; number < 100; ++number) ASSERT_EQ(number_of(harness.pull()), number);
  EXPECT_EQ(count_of(harness.element("net"), "frames"), 100U);
  EXPECT_EQ(count_of(harness.element("net"), "inferences"), 100U);
  EXPECT_GT(count_of(harness.element("net"), "preprocess-time"), 0U);
  EXPECT_GT(count_of(harness.element("net"), "inference-time"), 0U);
}

TEST_F(InferenceStreams, TensorMemoryIsRecycled) {
  Harness harness(mirror(8, 8), stream_caps);
  Owned<GstBuffer> frame = harness.process(numbered_frame(1));
  // This handle keeps the memory allocated, so that only the pool can come up with it again.
  const Tensor first = inferences_of(frame.get()).at(0)->tensors->at(0);
  for (int number = 2; number < 10; ++number) {
    frame.reset();
    gst_harness_push_upstream_event(harness.get(), gst_event_new_reconfigure());
    frame = harness.process(numbered_frame(number));
    EXPECT_EQ(tensor_of(frame.get()).data, first.bytes().data());
  }
  EXPECT_EQ(count_of(harness.element("net"), "registrations"), 2U);
}

TEST_F(InferenceStreams, OldFramesLeaveBeforeNewCaps) {
  const std::array sizes{video_caps("RGB", 64, 48), video_caps("RGB", 33, 17),
                         video_caps("RGB", 128, 96), stream_caps};
  Harness harness(mirror(8, 8), sizes[0]);
  for (std::size_t size = 0; size + 1 < sizes.size(); ++size) {
    Blockage blockage(harness);
    fill(harness, sizes[size]);
    auto change = blocked([&] {
      harness.set_caps(sizes[size + 1]);
      return gst_harness_buffers_in_queue(harness.get());
    });
    const Owned<GstCaps> current(gst_pad_get_current_caps(harness.get()->sinkpad));
    EXPECT_EQ(video_info(take_string(gst_caps_to_string(current.get()))).width,
              video_info(sizes[size]).width);
    blockage.open();
    EXPECT_EQ(change.get(), most_in_flight);
    for (int number = 0; number < most_in_flight; ++number)
      EXPECT_EQ(number_of(harness.pull()), number);
  }
}

TEST_F(InferenceStreams, EosAndQueriesWaitForTheFrameBeforeThem) {
  const std::vector<std::function<void(Harness&)>> followers{
      [](Harness& harness) { EXPECT_TRUE(harness.push(Owned<GstEvent>(gst_event_new_eos()))); },
      [](Harness& harness) { drain(harness); },
      [](Harness& harness) { query_allocation(harness, stream_caps); },
  };
  for (const auto& follow : followers) {
    Harness harness(mirror(8, 8), stream_caps);
    Blockage blockage(harness);
    ASSERT_EQ(harness.push(numbered_frame(7)), GST_FLOW_OK);
    auto followed = blocked([&] {
      follow(harness);
      return gst_harness_buffers_received(harness.get());
    });
    blockage.open();
    EXPECT_EQ(followed.get(), 1U);
    EXPECT_EQ(number_of(harness.pull()), 7);
  }
}

TEST_F(InferenceStreams, ItGoesOnAfterAFlushWithNoNewCaps) {
  Harness harness(mirror(8, 8), stream_caps);
  for (int round = 0; round < 50; ++round) {
    ASSERT_EQ(harness.push(numbered_frame(1)), GST_FLOW_OK);
    ASSERT_TRUE(harness.push(Owned<GstEvent>(gst_event_new_flush_start())));
    ASSERT_TRUE(harness.push(Owned<GstEvent>(gst_event_new_flush_stop(TRUE))));
    while (const Owned<GstBuffer> early{gst_harness_try_pull(harness.get())})
      ASSERT_EQ(number_of(early), 1);
    ASSERT_TRUE(harness.push(new_segment()));
    ASSERT_EQ(number_of(harness.process(numbered_frame(2))), 2);
  }
}

TEST_F(InferenceStreams, AFlushWakesEveryWaitWhenEverySlotIsBlocked) {
  const std::vector<std::function<bool(Harness&)>> waits{
      [](Harness& harness) { return harness.push(numbered_frame(9)) != GST_FLOW_FLUSHING; },
      drain,
      [](Harness& harness) { return harness.push(Owned<GstEvent>(gst_event_new_gap(0, 1))); },
  };
  for (const auto& wait : waits) {
    Harness harness(mirror(8, 8), stream_caps);
    Blockage blockage(harness);
    fill(harness);
    auto went_through = blocked([&] { return wait(harness); });
    ASSERT_TRUE(harness.push(Owned<GstEvent>(gst_event_new_flush_start())));
    EXPECT_FALSE(went_through.get());
    ASSERT_TRUE(harness.push(Owned<GstEvent>(gst_event_new_flush_stop(TRUE))));

    blockage.open();
    ASSERT_TRUE(harness.push(new_segment()));
    EXPECT_EQ(number_of(harness.process(numbered_frame(20))), 20);
  }
}

TEST_F(InferenceStreams, StoppingWakesABlockedUpstream) {
  Harness harness(mirror(8, 8), stream_caps);
  const Blockage blockage(harness);
  fill(harness);
  auto flow = blocked([&] { return harness.push(numbered_frame(9)); });
  EXPECT_EQ(gst_element_set_state(harness.element("net"), GST_STATE_NULL),
            GST_STATE_CHANGE_SUCCESS);
  EXPECT_EQ(flow.get(), GST_FLOW_FLUSHING);
}

TEST_F(InferenceStreams, DownstreamsRefusalReachesUpstreamUntilANewSegment) {
  Harness harness(mirror(8, 8), stream_caps);
  const gulong probe = refuse(harness, GST_FLOW_EOS);
  ASSERT_EQ(harness.push(numbered_frame(1)), GST_FLOW_OK);
  drain(harness);
  gst_pad_remove_probe(harness.get()->sinkpad, probe);
  EXPECT_EQ(harness.push(numbered_frame(2)), GST_FLOW_EOS);
  harness.push(new_segment());
  EXPECT_EQ(number_of(harness.process(numbered_frame(3))), 3);
}

TEST_F(InferenceStreams, ABranchThatIsLinkedLateComesToLife) {
  Harness harness(mirror(8, 8), stream_caps);
  const gulong probe = refuse(harness, GST_FLOW_NOT_LINKED);
  harness.push(numbered_frame(1));
  drain(harness);
  gst_pad_remove_probe(harness.get()->sinkpad, probe);
  EXPECT_EQ(harness.push(numbered_frame(2)), GST_FLOW_NOT_LINKED);
  EXPECT_EQ(number_of(harness.pull()), 2);
  drain(harness);
  EXPECT_EQ(harness.push(numbered_frame(3)), GST_FLOW_OK);
}

TEST_F(InferenceStreams, AFailureThatUpstreamNeverHeardOfIsPostedAtEos) {
  for (const bool heard : {false, true}) {
    Harness harness(mirror(8, 8), stream_caps);
    refuse(harness, GST_FLOW_NOT_NEGOTIATED);
    harness.push(numbered_frame(1));
    drain(harness);
    if (heard) {
      ASSERT_EQ(harness.push(numbered_frame(2)), GST_FLOW_NOT_NEGOTIATED);
    }
    harness.push(Owned<GstEvent>(gst_event_new_eos()));
    EXPECT_EQ(harness.errors().size(), heard ? 0U : 1U);
  }
}

TEST_F(InferenceStreams, LateFramesAreDroppedAndOnlyTheNextIsMarkedDiscontinuous) {
  Harness harness(mirror(8, 8), stream_caps);
  harness.process(numbered_frame(0));
  gst_harness_push_upstream_event(harness.get(),
                                  gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, 2 * GST_SECOND, 0));
  for (int number = 1; number <= 4; ++number)
    ASSERT_EQ(harness.push(numbered_frame(number)), GST_FLOW_OK);

  const Owned<GstBuffer> next = harness.pull();
  EXPECT_EQ(number_of(next), 3);
  EXPECT_TRUE(GST_BUFFER_IS_DISCONT(next.get()));
  EXPECT_FALSE(GST_BUFFER_IS_DISCONT(harness.pull().get()));
  EXPECT_EQ(count_of(harness.element("net"), "dropped"), 2U);
  EXPECT_EQ(count_of(harness.element("net"), "frames"), 5U);
}

TEST_F(InferenceStreams, ASerialisedQueryToAStoppedElementFails) {
  Harness harness(mirror(8, 8), stream_caps);
  GstElement* element = harness.element("net");
  ASSERT_EQ(gst_element_set_state(element, GST_STATE_READY), GST_STATE_CHANGE_SUCCESS);
  const OwnedObject<GstPad> pad(gst_element_get_static_pad(element, "sink"));
  EXPECT_FALSE(gst_pad_query(pad.get(), Owned<GstQuery>(gst_query_new_drain()).get()));
  gst_element_set_state(element, GST_STATE_PLAYING);
}

TEST_F(InferenceStreams, ReconfiguringMakesNoNewPool) {
  Harness harness(mirror(8, 8), stream_caps);
  std::set<const GstBufferPool*> frame_pools;
  std::vector<Owned<GstBuffer>> held;
  for (int number = 0; number < 5; ++number) {
    gst_harness_push_upstream_event(harness.get(), gst_event_new_reconfigure());
    query_allocation(harness, stream_caps);
    held.push_back(harness.process(padded_frame(stream_caps, solid({1, 2, 3}), {64}, {0})));
    frame_pools.insert(held.back()->pool);
  }
  ASSERT_EQ(frame_pools.size(), 1U);
  EXPECT_NE(*frame_pools.begin(), nullptr);
}

TEST_F(InferenceStreams, UpstreamIsAskedForTheBuffersThatAreHeld) {
  const auto limits_for = [&](std::optional<std::array<guint, 2>> downstream) {
    Harness harness(mirror(8, 8), stream_caps);
    const GstPadProbeCallback answer = [](GstPad*, GstPadProbeInfo* info, gpointer data) {
      GstQuery* query = GST_PAD_PROBE_INFO_QUERY(info);
      if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION) return GST_PAD_PROBE_OK;
      if (data == nullptr) return GST_PAD_PROBE_DROP;
      const auto* limits = static_cast<const guint*>(data);
      gst_query_add_allocation_pool(query, nullptr, 192, limits[0], limits[1]);
      return GST_PAD_PROBE_HANDLED;
    };
    gst_pad_add_probe(harness.get()->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, answer,
                      downstream ? downstream->data() : nullptr, nullptr);
    std::array<guint, 3> pool{};
    gst_query_parse_nth_allocation_pool(query_allocation(harness, stream_caps).get(), 0, nullptr,
                                        &pool[0], &pool[1], &pool[2]);
    return pool;
  };
  EXPECT_THAT(limits_for(std::nullopt), ElementsAre(192, most_in_flight, 0));
  EXPECT_THAT(limits_for({{2, 0}}), ElementsAre(192, 2 + most_in_flight, 0));
  EXPECT_THAT(limits_for({{2, 4}}), ElementsAre(192, 4, 4));
}

TEST_F(InferenceStreams, ATeesOtherBranchKeepsItsBufferAsItWas) {
  Pipeline pipeline(
      "videotestsrc num-buffers=3 pattern=red ! " + stream_caps +
      " ! tee name=t ! queue ! appsink name=other sync=false wait-on-eos=false t. ! queue ! " +
      mirror(8, 8) + "! appsink name=sink");
  const Outcome outcome = pipeline.run_to_end();
  ASSERT_EQ(outcome.samples.size(), 3U);
  for (std::size_t index = 0; index < 3; ++index) {
    const Owned<GstSample> other(gst_app_sink_pull_sample(GST_APP_SINK(pipeline.element("other"))));
    GstBuffer* held = gst_sample_get_buffer(other.get());
    EXPECT_THAT(seen_at(outcome.buffer(index), 0, 0), is_color(255, 0, 0));
    EXPECT_EQ(address_of(outcome.buffer(index)), address_of(held));
    EXPECT_EQ(qtiqnn_buffer_get_tensor_meta(held, nullptr), nullptr);
  }
}

TEST_F(InferenceStreams, LatencyIsAddedOnceItIsKnown) {
  Harness harness(mirror(8, 8), stream_caps);
  gst_harness_set_upstream_latency(harness.get(), 5 * GST_SECOND);
  EXPECT_EQ(gst_harness_query_latency(harness.get()), 5 * GST_SECOND);
  harness.process(numbered_frame(0));
  GstElement* net = harness.element("net");
  // The time of preprocessing may run on past the inference, if its thread loses its core.
  EXPECT_GT(gst_harness_query_latency(harness.get()),
            5 * GST_SECOND + count_of(net, "inference-time"));
}

TEST(LatencyEstimate, IgnoresJitterButFollowsALastingChange) {
  LatencyEstimate estimate;
  EXPECT_TRUE(estimate.update(10ms));
  EXPECT_EQ(estimate.latency(), 15ms);
  for (const auto delay : {12ms, 8ms, 25ms, 9ms}) EXPECT_FALSE(estimate.update(delay));
  for (int frame = 0; frame < 20; ++frame) estimate.update(100ms);
  EXPECT_GE(estimate.latency(), 99ms);
  for (int frame = 0; frame < 100; ++frame) estimate.update(10ms);
  EXPECT_LE(estimate.latency(), 41ms);
}

}  // namespace
}  // namespace qtiqnn::test
