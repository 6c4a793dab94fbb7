// Real dmabufs. It needs root, vivid as /dev/video0 with one plane and /dev/video1 with two,
// /dev/udmabuf, /dev/dma_heap/system and strace: see .ci/dmabuf.

#include <fmt/format.h>
#include <gst/allocators/allocators.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include <map>
#include <regex>
#include <set>

#include "runtime/base/dmabuf.h"
#include "tests/gst/inference/fixture.h"
#include "tests/provider/faults.h"
#include "tests/support/process_usage.h"

namespace qtiqnn::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

constexpr int frame_count = 24;

/// Of each memory, or 0 for one that is not a real dmabuf.
std::vector<ino_t> inodes_of(GstBuffer* buffer) {
  std::vector<ino_t> inodes;
  for (guint index = 0; index < gst_buffer_n_memory(buffer); ++index) {
    GstMemory* memory = gst_buffer_peek_memory(buffer, index);
    struct stat status{};
    if (gst_is_dmabuf_memory(memory) && is_dmabuf(gst_dmabuf_memory_get_fd(memory)))
      fstat(gst_dmabuf_memory_get_fd(memory), &status);
    inodes.push_back(status.st_ino);
  }
  return inodes;
}

std::vector<std::uint8_t> tensor_bytes(GstBuffer* frame) {
  const QtiqnnTensorView view = tensor_of(frame);
  const auto* bytes = static_cast<const std::uint8_t*>(view.data);
  return {bytes, bytes + view.size};
}

std::string camera(int number, const std::string& format, int frames = frame_count) {
  return "v4l2src io-mode=dmabuf device=/dev/video" + std::to_string(number) +
         " num-buffers=" + std::to_string(frames) +
         " ! video/x-raw,width=320,height=180,format=" + format;
}

/// Plays a source through an element named "net", into a sink that takes GstVideoMeta, and holds
/// each tensor against that of a copy of its frame in system memory.
class Trial {
 public:
  Trial(const std::string& source, const std::string& element)
      : element_(element + " qos=false"),
        pipeline_(source + " ! " + element_ +
                  " ! fakesink name=end sync=false enable-last-sample=false") {
    probe("sink", GST_PAD_PROBE_TYPE_BUFFER, [](GstPad*, GstPadProbeInfo* info, gpointer self) {
      const std::lock_guard lock(static_cast<Trial*>(self)->mutex_);
      static_cast<Trial*>(self)->came_.push_back(inodes_of(GST_PAD_PROBE_INFO_BUFFER(info)));
      return GST_PAD_PROBE_OK;
    });
    probe("src", GST_PAD_PROBE_TYPE_BUFFER, [](GstPad* pad, GstPadProbeInfo* info, gpointer self) {
      static_cast<Trial*>(self)->check(pad, GST_PAD_PROBE_INFO_BUFFER(info));
      return GST_PAD_PROBE_OK;
    });
    probe("src", GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, [](GstPad*, GstPadProbeInfo* info, gpointer) {
      if (GST_QUERY_TYPE(GST_PAD_PROBE_INFO_QUERY(info)) != GST_QUERY_ALLOCATION)
        return GST_PAD_PROBE_OK;
      gst_query_add_allocation_meta(GST_PAD_PROBE_INFO_QUERY(info), GST_VIDEO_META_API_TYPE,
                                    nullptr);
      return GST_PAD_PROBE_HANDLED;
    });
    warnings = pipeline_.run_to_end().warnings;
  }

  void expect_zero_copy(std::size_t memories) {
    ASSERT_EQ(came_.size(), std::size_t{frame_count});
    EXPECT_EQ(left_, came_);
    std::set<ino_t> distinct;
    for (const std::vector<ino_t>& inodes : came_) distinct.insert(inodes.begin(), inodes.end());
    EXPECT_EQ(came_.front().size(), memories);
    EXPECT_FALSE(distinct.contains(0));
    EXPECT_LE(distinct.size(), memories * frame_count * 3 / 4);
    EXPECT_EQ(count("imports"), distinct.size());
    EXPECT_EQ(count("bytes-copied"), 0U);
    // Its producer, its import and any registration hold one each, and a spare may not have come.
    EXPECT_LE(open_descriptors("dmabuf"),
              (count("bound-frames") > 0 ? 3 : 2) * static_cast<int>(distinct.size()) + 2);
    gst_element_set_state(pipeline_.get(), GST_STATE_NULL);
    EXPECT_EQ(open_descriptors("dmabuf"), 0);
  }

  guint64 count(const char* field) const { return count_of(pipeline_.element("net"), field); }

  std::vector<BusReport> warnings;

 private:
  void probe(const char* name, GstPadProbeType type, GstPadProbeCallback callback) {
    gst_pad_add_probe(
        Owned<GstPad>(gst_element_get_static_pad(pipeline_.element("net"), name)).get(), type,
        callback, this, nullptr);
  }

  void check(GstPad* pad, GstBuffer* frame) {
    const std::lock_guard lock(mutex_);
    left_.push_back(inodes_of(frame));
    if (!oracle_)
      oracle_.emplace(
          element_,
          take_string(gst_caps_to_string(Owned<GstCaps>(gst_pad_get_current_caps(pad)).get())));
    Owned<GstBuffer> copy(gst_buffer_new_allocate(nullptr, gst_buffer_get_size(frame), nullptr));
    gst_buffer_fill(copy.get(), 0, bytes_of(frame).data(), gst_buffer_get_size(frame));
    if (GstVideoMeta* meta = gst_buffer_get_video_meta(frame)) {
      gst_buffer_add_video_meta_full(copy.get(), meta->flags, meta->format, meta->width,
                                     meta->height, meta->n_planes, meta->offset, meta->stride);
    }
    const std::vector<std::uint8_t> expected =
        tensor_bytes(oracle_->process(std::move(copy)).get());
    EXPECT_TRUE(tensor_bytes(frame) == expected);
    EXPECT_GT(std::set(expected.begin(), expected.end()).size(), 1U);
  }

  std::string element_;
  std::mutex mutex_;
  std::vector<std::vector<ino_t>> came_;
  std::vector<std::vector<ino_t>> left_;
  std::optional<Harness> oracle_;
  Pipeline pipeline_;
};

/// While it lives, there seems to be no dma-heap.
struct HeapsHidden {
  HeapsHidden() { EXPECT_EQ(mount("none", "/dev/dma_heap", "tmpfs", 0, nullptr), 0); }
  HeapsHidden(const HeapsHidden&) = delete;
  HeapsHidden& operator=(const HeapsHidden&) = delete;
  ~HeapsHidden() { umount("/dev/dma_heap"); }
};

class Devices : public InferenceTest {
 protected:
  std::string byte_mirror() const {
    return element_for(mirror_model({1, 180, 320, 3}, DataType::uint8));
  }

  static std::string test_source(const std::string& format) {
    return "videotestsrc horizontal-speed=3 num-buffers=" + std::to_string(frame_count) + " ! " +
           video_caps(format, 320, 180);
  }

  /// How often gst-launch-1.0 makes each system call on a dmabuf.
  std::map<std::string, int> system_calls(const std::string& pipeline) const {
    return system_calls_of("gst-launch-1.0 -q --no-position " + pipeline);
  }

  /// The same for any shell command.
  std::map<std::string, int> system_calls_of(const std::string& program) const {
    const std::string log = folder.path("calls");
    const std::string command = "strace -f -y -e trace=mmap,ioctl -o " + log + " " + program;
    EXPECT_EQ(std::system(command.c_str()), 0);
    std::map<std::string, int> counts;
    std::ifstream lines(log);
    for (std::string line; std::getline(lines, line);) {
      if (line.find("VIDIOC_EXPBUF") != std::string::npos) ++counts["export"];
      if (line.find("</dmabuf") != std::string::npos)
        ++counts[line.find("mmap(") != std::string::npos ? "mmap" : "ioctl"];
    }
    return counts;
  }
};

TEST_F(Devices, ACameraWithOnePlaneIsReadInPlace) {
  Trial(camera(0, "NV12"), mirror(32, 32)).expect_zero_copy(1);
}

TEST_F(Devices, ACameraWithADescriptorForEachPlaneIsReadInPlace) {
  Trial(camera(1, "NV12"), mirror(32, 32)).expect_zero_copy(2);
}

TEST_F(Devices, ACamerasFrameThatIsTheTensorIsBound) {
  Trial trial(camera(0, "RGB"), byte_mirror());
  trial.expect_zero_copy(1);
  EXPECT_EQ(trial.count("bound-frames"), guint64{frame_count});
}

TEST_F(Devices, TheOfferedPoolIsOfADmaHeapOrElseUdmabuf) {
  for (const bool has_heap : {true, false}) {
    std::optional<HeapsHidden> hidden;
    if (!has_heap) hidden.emplace();
    Trial(test_source("NV12"), mirror(32, 32)).expect_zero_copy(1);
    Trial trial(test_source("RGB"), byte_mirror());
    EXPECT_EQ(open_descriptors("/dev/udmabuf"), has_heap ? 0 : 1);
    trial.expect_zero_copy(1);
    EXPECT_EQ(trial.count("bound-frames"), guint64{frame_count});
  }
}

TEST_F(Devices, AHeapThatRefusesCostsOneWarningThatNamesItsGroup) {
  const std::string element = mirror(32, 32);
  std::filesystem::permissions(folder.path(), std::filesystem::perms::all);
  Trial(test_source("NV12"), element).expect_zero_copy(1);
  ASSERT_EQ(seteuid(65534), 0);
  const std::vector<BusReport> first = Trial(test_source("NV12"), element).warnings;
  const std::vector<BusReport> second = Trial(test_source("NV12"), element).warnings;
  ASSERT_EQ(seteuid(0), 0);
  ASSERT_EQ(first.size() + second.size(), 1U);
  EXPECT_THAT(first.at(0).text,
              AllOf(HasSubstr("/dev/dma_heap/system"), HasSubstr("group is root")));
}

/// The inode of each buffer that a function was given, from the fault layer's record.
std::vector<ino_t> recorded_inodes(const std::string& function) {
  const std::string record = qnn_faults_record();
  const std::regex call("\n" + function + " [^\n]*inode=([0-9]+)");
  std::vector<ino_t> inodes;
  for (std::sregex_iterator found(record.begin(), record.end(), call); found != decltype(found)();
       ++found)
    inodes.push_back(std::stoull((*found)[1]));
  return inodes;
}

TEST_F(Devices, AnNpuIsGivenEachDmabufOnce) {
  for (const bool binds_frames : {true, false}) {
    qnn_faults_reset();
    ASSERT_TRUE(qnn_faults_add("htp arch=73"));
    const std::string model = binds_frames ? byte_mirror() : mirror(32, 32);
    Pipeline pipeline(camera(0, "RGB") + " ! " + model +
                      "qos=false backend=" QTIQNN_FAULTY " ! fakesink name=end sync=false");
    struct Seen {
      std::set<ino_t> frames;
      std::set<ino_t> dmabufs;
      int right_frames = 0;
    } seen;
    const auto look = [](GstPad*, GstPadProbeInfo* info, gpointer data) {
      Seen& so_far = *static_cast<Seen*>(data);
      GstBuffer* frame = GST_PAD_PROBE_INFO_BUFFER(info);
      so_far.frames.insert(inodes_of(frame).at(0));
      so_far.right_frames += tensor_bytes(frame) == bytes_of(frame) ? 1 : 0;
      for (const auto& link : std::filesystem::directory_iterator("/proc/self/fd")) {
        const int fd = std::stoi(link.path().filename());
        if (struct stat status{}; is_dmabuf(fd) && fstat(fd, &status) == 0)
          so_far.dmabufs.insert(status.st_ino);
      }
      return GST_PAD_PROBE_OK;
    };
    gst_pad_add_probe(
        Owned<GstPad>(gst_element_get_static_pad(pipeline.element("end"), "sink")).get(),
        GST_PAD_PROBE_TYPE_BUFFER, look, &seen, nullptr);
    pipeline.run_to_end();

    const std::vector<ino_t> registered = recorded_inodes("memory_register");
    const std::set<ino_t> distinct(registered.begin(), registered.end());
    EXPECT_EQ(distinct.size(), registered.size());
    EXPECT_LT(registered.size(), std::size_t{frame_count});
    EXPECT_EQ(recorded_inodes("remote_register_buf"), registered);
    EXPECT_THAT(registered, ::testing::IsSubsetOf(seen.dmabufs));
    EXPECT_EQ(std::ranges::includes(distinct, seen.frames), binds_frames);
    EXPECT_EQ(seen.right_frames, binds_frames ? frame_count : 0);
    EXPECT_EQ(qnn_faults_count("graph_execute_async"), std::size_t{frame_count});
    EXPECT_THAT(qnn_faults_record(), ::testing::Not(::testing::ContainsRegex("raw=[1-9]")));
    gst_element_set_state(pipeline.get(), GST_STATE_NULL);
    EXPECT_EQ(qnn_faults_live(nullptr), 0U);
    EXPECT_EQ(open_descriptors("dmabuf"), 0);
  }
}

TEST_F(Devices, FromOutsideEachBufferIsMappedOnceAndEachFrameIsSynchronized) {
  auto calls = system_calls(camera(1, "NV12") + " ! " + mirror(32, 32) + "qos=false ! fakesink");
  EXPECT_GT(calls["mmap"], 0);
  EXPECT_LE(calls["mmap"], calls["export"]);
  EXPECT_LE(calls["export"], frame_count);
  // A start and an end for each of two planes.
  EXPECT_EQ(calls["ioctl"], frame_count * 4);
}

TEST_F(Devices, FromOutsideATeeCostsTheCameraNoBuffer) {
  const auto exports = [&](int frames) {
    return system_calls(
        camera(0, "NV12", frames) +
        " ! tee name=t ! queue max-size-buffers=1 ! fakesink t. ! queue max-size-buffers=1 ! " +
        mirror(32, 32) + "qos=false ! fakesink");
  };
  auto calls = exports(2 * frame_count);
  EXPECT_LT(calls["export"], frame_count);
  EXPECT_LE(calls["mmap"], calls["export"]);
  EXPECT_EQ(calls["ioctl"], 2 * frame_count * 2);
}

TEST_F(Devices, TheExampleGivesACamerasBuffersToTheRuntime) {
  // The first pixel of each of vivid's eight colour bars, channel by channel.
  const std::string model =
      OnnxWriter()
          .input("image", {1, 180, 320, 3}, DataType::uint8)
          .node("Cast", {"image"}, "real", {{"to", {1}}})
          .node("Transpose", {"real"}, "planes", {{"perm", {0, 3, 1, 2}}})
          .node("MaxPool", {"planes"}, "bars", {{"kernel_shape", {1, 1}}, {"strides", {180, 40}}})
          .output("bars", {1, 3, 1, 8})
          .bytes();
  const std::filesystem::path example =
      std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../../examples/v4l2_dmabuf";
  auto calls = system_calls_of(example.string() + " /dev/video0 " +
                               folder.write("bars.onnx", model) + " 10 >" + folder.path("output"));
  EXPECT_EQ(calls["export"], 4);
  EXPECT_EQ(calls["mmap"], 4);
  EXPECT_EQ(calls["ioctl"], 10 * 2);

  // White, yellow, cyan, green, magenta, red, blue and black, at 75%.
  std::ifstream output(folder.path("output"));
  int frames = 0;
  for (std::string line; std::getline(output, line); ++frames) {
    EXPECT_THAT(line, ::testing::EndsWith(" bars 191 191 0 0 191 191 0 0"
                                          " 191 191 191 191 0 0 0 0"
                                          " 191 0 191 0 191 0 191 0"));
  }
  EXPECT_EQ(frames, 10);
}

TEST_F(Devices, TheShippedPipelinesReadACamera) {
  const std::string model = mean_color_model(8);
  const std::filesystem::path build =
      std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../..";
  for (const char* source : {"source=camera", "source=usb width=320 height=180"}) {
    const std::string records = folder.write("records", "");
    const std::string command = fmt::format(
        "{0}/tools/qtiqnn launch {0}/../pipelines/classification.pipeline {1} model={2} "
        "output=json >{3} & until test -s {3}; do kill -0 $! || exit 1; sleep 1; done; kill $!; "
        "wait $!",
        build.string(), source, folder.write("means.onnx", model), records);
    ASSERT_EQ(std::system(command.c_str()), 0) << source;
    std::string line;
    std::getline(std::ifstream(records), line);
    EXPECT_THAT(line, ::testing::HasSubstr("\"classifications\":[{")) << source;
  }
}

}  // namespace
}  // namespace qtiqnn::test
