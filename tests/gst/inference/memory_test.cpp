// Dmabufs and pools. Memfds stand in for dmabufs here, and devices_test.cpp has real ones.

#include <gst/allocators/allocators.h>

#include "gst/meta/frame_results.h"
#include "tests/gst/inference/fixture.h"
#include "tests/support/process_usage.h"
#include "tests/support/shared_memory.h"

namespace qtiqnn::test {
namespace {

using ::testing::HasSubstr;

const std::string rgb = small_caps();

std::array<int, 3> pattern(int x, int y) {
  return {40 + (7 * x + 3 * y) % 160, 90 + x % 70, 200 - 2 * y % 110};
}

/// With a descriptor of its own, as a source that wraps its buffers anew for each frame makes it.
GstMemory* dmabuf_memory(const SharedMemory& memory, std::size_t offset, std::size_t size) {
  const OwnedObject<GstAllocator> allocator(gst_dmabuf_allocator_new());
  GstMemory* wrapped = gst_dmabuf_allocator_alloc(allocator.get(), dup(memory.fd()), offset + size);
  gst_memory_resize(wrapped, static_cast<gssize>(offset), size);
  return wrapped;
}

/// The frame, moved into that memory.
Owned<GstBuffer> in_dmabuf(Owned<GstBuffer> frame, const SharedMemory& memory,
                           std::size_t offset = 0) {
  const std::vector<std::uint8_t> bytes = bytes_of(frame.get());
  std::ranges::copy(bytes, memory.values<std::uint8_t>().subspan(offset).begin());
  gst_buffer_replace_all_memory(frame.get(), dmabuf_memory(memory, offset, bytes.size()));
  return frame;
}

bool accepts(const Harness& harness, const std::string& caps) {
  const Owned<GstCaps> parsed(gst_caps_from_string(caps.c_str()));
  return gst_pad_peer_query_accept_caps(harness.get()->srcpad, parsed.get());
}

class InferenceMemory : public InferenceTest {
 protected:
  std::string byte_mirror() const {
    return element_for(mirror_model({1, 8, 8, 3}, DataType::uint8));
  }

  std::vector<float> from_system_memory(const std::string& caps) const {
    return values_of(
        tensor_of(Harness(mirror(16, 16), caps).process(painted_frame(caps, pattern)).get()));
  }
};

TEST_F(InferenceMemory, EachDmabufIsImportedOnceWhateverItsDescriptor) {
  Harness harness(mirror(8, 8), rgb);
  const std::array<SharedMemory, 3> pool{SharedMemory(4096), SharedMemory(4096),
                                         SharedMemory(4096)};
  for (int number = 0; number < 30; ++number) {
    Owned<GstBuffer> frame = in_dmabuf(numbered_frame(number), pool.at(number % 3));
    const GstMemory* memory = gst_buffer_peek_memory(frame.get(), 0);
    frame = harness.process(std::move(frame));
    EXPECT_EQ(number_of(frame), number);
    EXPECT_EQ(gst_buffer_peek_memory(frame.get(), 0), memory);
  }
  EXPECT_EQ(count_of(harness.element("net"), "imports"), 3U);
  EXPECT_EQ(count_of(harness.element("net"), "bytes-copied"), 0U);
}

TEST_F(InferenceMemory, ImportsAreBoundedAndEndWithTheCapsOrTheStream) {
  Harness harness(mirror(8, 8), rgb);
  const auto push_new_buffer = [&](const std::string& caps) {
    harness.process(in_dmabuf(numbered_frame(1, caps), SharedMemory(4096)));
  };
  for (int i = 0; i < 200; ++i) push_new_buffer(rgb);
  EXPECT_EQ(open_descriptors("qtiqnn-test (deleted)"), 64);
  harness.set_caps(video_caps("BGR", 8, 8));
  push_new_buffer(video_caps("BGR", 8, 8));
  EXPECT_EQ(open_descriptors("qtiqnn-test (deleted)"), 1);
  gst_element_set_state(harness.element("net"), GST_STATE_READY);
  EXPECT_EQ(open_descriptors("qtiqnn-test (deleted)"), 0);
}

TEST_F(InferenceMemory, PlanesMayHaveOffsetsWideStridesAndDescriptorsOfTheirOwn) {
  const std::string caps = video_caps("NV12", 66, 34);
  const std::vector<float> expected = from_system_memory(caps);
  constexpr std::size_t chroma = std::size_t{128} * 64;
  const auto padded = [&] { return padded_frame(caps, pattern, {128, 128}, {0, chroma}); };
  Harness harness(mirror(16, 16), caps);
  const SharedMemory whole(1 << 15);
  EXPECT_EQ(values_of(tensor_of(harness.process(in_dmabuf(padded(), whole, 100)).get())), expected);

  const SharedMemory second(1 << 15);
  Owned<GstBuffer> frame = in_dmabuf(padded(), second, 4);
  in_dmabuf(padded(), whole);
  std::ranges::fill(whole.values<char>().subspan(chroma), 0);
  gst_buffer_replace_all_memory(frame.get(), dmabuf_memory(whole, 0, chroma));
  gst_buffer_append_memory(frame.get(), dmabuf_memory(second, 4 + chroma, std::size_t{128} * 17));
  EXPECT_EQ(values_of(tensor_of(harness.process(std::move(frame)).get())), expected);
  EXPECT_EQ(count_of(harness.element("net"), "imports"), 2U);
}

TEST_F(InferenceMemory, ADmabufThatIsTooSmallIsAnErrorAndNotAFault) {
  for (const std::size_t claimed : {100, 192}) {
    Harness harness(mirror(8, 8), rgb);
    Owned<GstBuffer> frame(gst_buffer_new());
    gst_buffer_append_memory(frame.get(), dmabuf_memory(SharedMemory(100), 0, claimed));
    EXPECT_EQ(harness.push(std::move(frame)), GST_FLOW_ERROR);
    EXPECT_THAT(harness.errors().at(0).text, HasSubstr("100"));
  }
}

TEST_F(InferenceMemory, DmabufCapsAreTakenUnlessTheFramesAreTiledOrCompressed) {
  const std::string size = ",width=66,height=34,framerate=25/1";
  std::vector<std::string> linear{"video/x-raw(memory:DMABuf),format=NV12" + size};
  if (GST_CHECK_VERSION(1, 24, 0))
    linear.push_back("video/x-raw(memory:DMABuf),format=DMA_DRM,drm-format=NV12" + size);
  const std::string plain = video_caps("NV12", 66, 34);
  const std::vector<float> expected = from_system_memory(plain);
  for (const std::string& caps : linear) {
    Harness harness(mirror(16, 16), caps);
    query_allocation(harness, caps);
    const SharedMemory memory(1 << 15);
    Owned<GstBuffer> frame = in_dmabuf(padded_frame(plain, pattern, {128, 128}, {0, 8192}), memory);
    if (caps != linear.front())
      gst_buffer_get_video_meta(frame.get())->format = gst_video_format_from_string("DMA_DRM");
    frame = harness.process(std::move(frame));
    EXPECT_EQ(values_of(tensor_of(frame.get())), expected) << caps;
    EXPECT_TRUE(gst_is_dmabuf_memory(gst_buffer_peek_memory(frame.get(), 0)));
  }

  const Harness harness(mirror(16, 16));
  EXPECT_TRUE(accepts(harness, linear.back()));
  EXPECT_FALSE(accepts(harness, "video/x-raw,format=NV12_Q08C" + size));
  EXPECT_FALSE(accepts(harness, "video/x-raw(memory:DMABuf),format=NV12_64Z32" + size));
  EXPECT_FALSE(accepts(
      harness,
      "video/x-raw(memory:DMABuf),format=DMA_DRM,drm-format=NV12:0x0500000000000001" + size));
}

TEST_F(InferenceMemory, AFrameThatIsAlreadyTheTensorIsBoundEvenByTwoElements) {
  Harness first(byte_mirror(), rgb);
  Harness second("qtiqnn name=net threads=1 model=" + launch_quoted(folder.path("model.onnx")),
                 rgb);
  const SharedMemory memory(4096);
  for (int round = 0; round < 4; ++round) {
    for (Harness* harness : {&first, &second}) {
      const auto painter = [=](int x, int y) { return pattern(x + round, y); };
      const Owned<GstBuffer> frame =
          harness->process(in_dmabuf(painted_frame(rgb, painter), memory, 256 * (round % 2)));
      const QtiqnnTensorView seen = tensor_of(frame.get());
      const auto* bytes = static_cast<const std::uint8_t*>(seen.data);
      EXPECT_EQ(std::vector(bytes, bytes + seen.size), bytes_of(painted_frame(rgb, painter).get()));
    }
  }
  EXPECT_EQ(count_of(second.element("net"), "bound-frames"), 4U);
  // One input and one output for the pools, and the buffer's two frames.
  EXPECT_EQ(count_of(first.element("net"), "registrations") +
                count_of(second.element("net"), "registrations"),
            4U);
}

TEST_F(InferenceMemory, AFrameThatDiffersFromTheTensorInAnyWayIsConverted) {
  const auto is_bound = [&](const std::string& settings, const std::string& caps, int stride = 24) {
    Harness harness(byte_mirror() + settings, caps);
    harness.process(in_dmabuf(padded_frame(caps, pattern, {stride}, {0}), SharedMemory(4096)));
    return count_of(harness.element("net"), "bound-frames") == 1;
  };
  EXPECT_TRUE(is_bound("", rgb));
  EXPECT_TRUE(is_bound("channel-order=bgr", video_caps("BGR", 8, 8)));
  for (const char* settings : {"channel-order=bgr", "pixel-mean=1", "pixel-std=1.01",
                               "video-direction=180", "region=0,0,4,8"}) {
    EXPECT_FALSE(is_bound(settings, rgb)) << settings;
  }
  EXPECT_FALSE(is_bound("", rgb, 32));
  EXPECT_FALSE(is_bound("", video_caps("RGB", 8, 9)));
  EXPECT_FALSE(is_bound("", video_caps("RGBx", 8, 8), 32));
  EXPECT_FALSE(is_bound("", video_caps("RGB", 8, 8, "pixel-aspect-ratio=2/1")));
}

TEST_F(InferenceMemory, UpstreamIsOfferedAPoolOfDescriptorsUnlessDownstreamHasItsOwn) {
  const Outcome outcome = Pipeline("videotestsrc num-buffers=300 ! " + rgb + " ! " + mirror(8, 8) +
                                   "! appsink name=sink sync=false")
                              .run_to_end();
  EXPECT_TRUE(gst_is_fd_memory(gst_buffer_peek_memory(outcome.buffer(0), 0)));
  // So many are held that they must not all have one.
  EXPECT_FALSE(gst_is_fd_memory(gst_buffer_peek_memory(outcome.buffer(299), 0)));

  Harness harness(mirror(8, 8), rgb);
  const Owned<GstBufferPool> own(gst_video_buffer_pool_new());
  const GstPadProbeCallback answer = [](GstPad*, GstPadProbeInfo* info, gpointer pool) {
    GstQuery* query = GST_PAD_PROBE_INFO_QUERY(info);
    if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION) return GST_PAD_PROBE_OK;
    gst_query_add_allocation_pool(query, GST_BUFFER_POOL(pool), 192, 1, 0);
    return GST_PAD_PROBE_HANDLED;
  };
  gst_pad_add_probe(harness.get()->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, answer, own.get(),
                    nullptr);
  const Owned<GstQuery> query = query_allocation(harness, rgb);
  GstBufferPool* offered = nullptr;
  gst_query_parse_nth_allocation_pool(query.get(), 0, &offered, nullptr, nullptr, nullptr);
  EXPECT_EQ(Owned<GstBufferPool>(offered), own);
  EXPECT_EQ(gst_query_get_n_allocation_params(query.get()), 0U);
}

TEST_F(InferenceMemory, ARepeatedReconfigureCostsUpstreamNoPoolButAnotherSourceGetsItsOwn) {
  Harness harness(mirror(8, 8), rgb);
  const GstPadProbeCallback no_answer = [](GstPad*, GstPadProbeInfo* info, gpointer) {
    const bool is_allocation =
        GST_QUERY_TYPE(GST_PAD_PROBE_INFO_QUERY(info)) == GST_QUERY_ALLOCATION;
    return is_allocation ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
  };
  gst_pad_add_probe(harness.get()->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, no_answer, nullptr,
                    nullptr);
  const auto offered = [&](bool reconfigures, const std::string& caps) {
    if (reconfigures) gst_harness_push_upstream_event(harness.get(), gst_event_new_reconfigure());
    GstBufferPool* pool = nullptr;
    gst_query_parse_nth_allocation_pool(query_allocation(harness, caps).get(), 0, &pool, nullptr,
                                        nullptr, nullptr);
    return Owned<GstBufferPool>(pool);
  };
  const Owned<GstBufferPool> first = offered(false, rgb);
  ASSERT_NE(first, nullptr);
  for (int i = 0; i < 3; ++i) EXPECT_EQ(offered(true, rgb), first);
  const Owned<GstBufferPool> second = offered(false, rgb);
  EXPECT_NE(second, first);
  EXPECT_NE(offered(true, video_caps("RGB", 16, 8)), second);
}

TEST_F(InferenceMemory, ABufferThatATeeSharesReturnsWholeToItsPoolAndIsNotDrawnOn) {
  for (const bool is_dmabuf : {false, true}) {
    const Owned<GstBufferPool> pool(gst_buffer_pool_new());
    GstStructure* config = gst_buffer_pool_get_config(pool.get());
    gst_buffer_pool_config_set_params(config, nullptr, 256, 0, 1);
    gst_buffer_pool_set_config(pool.get(), config);
    gst_buffer_pool_set_active(pool.get(), TRUE);
    const auto acquire = [&] {
      GstBuffer* buffer = nullptr;
      GstBufferPoolAcquireParams at_once{.flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT};
      gst_buffer_pool_acquire_buffer(pool.get(), &buffer, &at_once);
      return Owned<GstBuffer>(buffer);
    };
    Owned<GstBuffer> original = acquire();
    const std::vector<std::uint8_t> pixels(256, 7);
    gst_buffer_fill(original.get(), 0, pixels.data(), pixels.size());
    if (is_dmabuf) original = in_dmabuf(std::move(original), SharedMemory(4096));
    GST_BUFFER_FLAG_UNSET(original.get(), GST_BUFFER_FLAG_TAG_MEMORY);
    gst_buffer_add_video_meta(original.get(), GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_RGB, 8, 8)
        ->stride[0] = 32;
    add_results(original.get(), {.objects = {{.id = 1, .box = {0, 0, 1, 1}}}});

    Owned<GstBuffer> ours =
        Harness(mirror(8, 8), rgb).process(Owned<GstBuffer>(gst_buffer_ref(original.get())));
    EXPECT_EQ(gst_is_dmabuf_memory(gst_buffer_peek_memory(ours.get(), 0)), is_dmabuf);
    EXPECT_EQ(gst_buffer_get_video_meta(ours.get())->stride[0], 32);
    original.reset();
    EXPECT_EQ(acquire(), nullptr);

    const Owned<GstBuffer> drawn = Harness("qtiqnnoverlay", rgb).process(std::move(ours));
    EXPECT_NE(pixel_at(drawn.get(), rgb, 0, 7), (std::array{7, 7, 7}));
    // A new buffer would not have those pixels.
    EXPECT_EQ(bytes_of(acquire().get()), pixels);
    gst_buffer_pool_set_active(pool.get(), FALSE);
  }
}

}  // namespace
}  // namespace qtiqnn::test
