// ./run soak runs the first two at full length. The rest show that the checks can fail. Start them
// through Meson, which sets up the allocator.

#include <gmock/gmock.h>
#include <sys/mman.h>

#include <future>
#include <list>

#include "runtime/base/file_descriptor.h"
#include "tests/soak/runs.h"

namespace qtiqnn::test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;

int length(const char* variable, int usual) {
  const char* text = g_getenv(variable);
  return text != nullptr ? std::stoi(text) : usual;
}

TEST(Soak, EightStreamsStayFlatAndAccountForEveryFrame) {
  EXPECT_THAT(soak_streams(length("QTIQNN_SOAK_FRAMES", 30'000)), IsEmpty());
}

TEST(Soak, StartsAndStopsLeakNothing) {
  EXPECT_THAT(soak_cycles(length("QTIQNN_SOAK_CYCLES", 100)), IsEmpty());
}

/// Holds some of every resource until it goes.
struct Leak {
  Leak() = default;
  Leak(const Leak&) = delete;
  Leak& operator=(const Leak&) = delete;
  ~Leak() { munmap(mapping, 1); }

  std::vector<char> memory = std::vector<char>(1 << 20, 1);
  FileDescriptor descriptor{memfd_create("leak", MFD_CLOEXEC)};
  void* mapping = mmap(nullptr, 1, PROT_READ, MAP_SHARED, descriptor.get(), 0);
  std::future<void> thread;
  std::promise<void> end;
};

void add_leak(std::list<Leak>& leaks) {
  Leak& leak = leaks.emplace_back();
  leak.thread = std::async(std::launch::async, [end = leak.end.get_future()] { end.wait(); });
}

auto every_growth() {
  return IsSupersetOf({HasSubstr("heap KiB grew"), HasSubstr("resident KiB grew"),
                       HasSubstr("mappings grew"), HasSubstr("descriptors grew"),
                       HasSubstr("threads grew")});
}

using Meddler = std::function<GstPadProbeReturn(GstBuffer*)>;

/// Gives `meddler`, which must outlive the pipeline, each frame that leaves that element.
void meddle(const Pipeline& pipeline, const char* element, Meddler& meddler) {
  const Owned<GstPad> pad(gst_element_get_static_pad(pipeline.element(element), "src"));
  const GstPadProbeCallback probe = [](GstPad*, GstPadProbeInfo* info, gpointer data) {
    return (*static_cast<Meddler*>(data))(GST_PAD_PROBE_INFO_BUFFER(info));
  };
  gst_pad_add_probe(pad.get(), GST_PAD_PROBE_TYPE_BUFFER, probe, &meddler, nullptr);
}

TEST(SoakChecks, FindLeaksAndFramesThatAreLostOrWrong) {
  std::list<Leak> leaks;
  Meddler leak = [&](GstBuffer* frame) {
    if (GST_BUFFER_OFFSET(frame) % 10 == 0) add_leak(leaks);
    return GST_PAD_PROBE_OK;
  };
  Meddler lose = [](GstBuffer* frame) {
    return GST_BUFFER_OFFSET(frame) % 50 == 0 ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
  };
  // Its results are then of another frame than the one that it claims to be.
  Meddler repaint = [](GstBuffer* frame) {
    gst_buffer_memset(frame, 0, 0, gst_buffer_get_size(frame));
    return GST_PAD_PROBE_OK;
  };
  const std::vector<std::string> faults = soak_streams(8000, [&](const Pipeline& pipeline) {
    meddle(pipeline, "source0", leak);
    meddle(pipeline, "cascade1", lose);
    meddle(pipeline, "source2", repaint);
    g_object_set(pipeline.element("json3"), "location", "/dev/null", nullptr);
    g_object_set(pipeline.element("detector5"), "inference-interval", 9, nullptr);
  });
  EXPECT_THAT(faults, every_growth());
  using ::testing::ContainsRegex;
  EXPECT_THAT(faults, IsSupersetOf({ContainsRegex("stream 1: frame .* came for"),
                                    ContainsRegex("stream 1 made .* frames"),
                                    ContainsRegex("stream 2: frame .* wrong objects"),
                                    ContainsRegex("stream 2: frame .* wrong classes"),
                                    ContainsRegex("lines were written for"),
                                    ContainsRegex("stream 5 inferred on only")}));
}

TEST(SoakChecks, FindWhatEachPipelineLeavesBehind) {
  std::list<Leak> leaks;
  const auto leak = [&](const Pipeline&) {
    for (int i = 0; i < 8; ++i) add_leak(leaks);
  };
  EXPECT_THAT(soak_cycles(40, leak), every_growth());
}

}  // namespace
}  // namespace qtiqnn::test
