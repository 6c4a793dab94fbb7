#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <future>
#include <limits>
#include <utility>

#include "gst/json/json_features.h"
#include "gst/meta/frame_results.h"
#include "gst/meta/inference.h"
#include "runtime/base/read_file.h"
#include "tests/gst/every_result.h"
#include "tests/gst/rig/frames.h"
#include "tests/gst/rig/harness.h"
#include "tests/support/results.h"
#include "tests/support/temporary_folder.h"

namespace qtiqnn::test {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using ::testing::StartsWith;

constexpr const char* caps = "video/x-raw,format=NV12,width=1920,height=1080,framerate=25/1";
constexpr float nan = std::numeric_limits<float>::quiet_NaN();

std::string json_of(const Owned<GstMessage>& message) {
  const GstStructure* body = gst_message_get_structure(message.get());
  EXPECT_STREQ(gst_structure_get_name(body), "qtiqnn-record");
  return gst_structure_get_string(body, "json");
}

/// The record, with a time of the right form and of the last minutes replaced by "NOW".
std::string record_of(const std::string& properties, Owned<GstBuffer> buffer) {
  Harness harness("qtiqnnjson post-messages=true " + properties, caps);
  harness.process(std::move(buffer));
  std::string json = json_of(harness.element_messages().at(0));
  const std::size_t start = json.find(R"("time":")") + 8;
  const std::string time = json.substr(start, 24);
  EXPECT_THAT(time, ::testing::MatchesRegex("....-..-..T..:..:..[.]...Z"));
  GDateTime* parsed = g_date_time_new_from_iso8601(time.c_str(), nullptr);
  EXPECT_NEAR(g_date_time_to_unix(parsed), g_get_real_time() / 1e6, 600);
  g_date_time_unref(parsed);
  return json.replace(start, 24, "NOW");
}

Owned<GstBuffer> frame_with(const FrameResults& results) {
  Owned<GstBuffer> buffer(gst_buffer_new());
  add_results(buffer.get(), results);
  return buffer;
}

void attach_tensors(GstBuffer* buffer, const std::string& stage,
                    const std::vector<Tensor>& tensors) {
  attach_inference(
      buffer,
      {.stage = std::make_shared<Stage>(Stage{.name = stage}),
       .tensors = tensors.empty() ? nullptr : std::make_shared<std::vector<Tensor>>(tensors),
       .was_released = tensors.empty()});
}

template <typename T>
Tensor tensor_of(const TensorInfo& info, const std::vector<T>& values) {
  return must(Tensor::copy_of(info, std::as_bytes(std::span(values))));
}

auto says(const std::string& text) {
  return Field(&BusReport::text, HasSubstr(text));
}

TEST(JsonRecord, HasItsKeysInOrder) {
  const Box box{640.0F / 1920, 212.0F / 1080, 180.0F / 1920, 420.0F / 1080};
  const Keypoint point{702.5F / 1920, 250.1F / 1080, 0.98F};
  Owned<GstBuffer> buffer =
      frame_with({.stages = {"scene", "people"},
                  .objects = {{1, "people", "person", 0, 0.91F, box, {point}}},
                  .classifications = {{"scene", "street", 3, 0.723456F}}});
  GST_BUFFER_PTS(buffer.get()) = 400 * GST_MSECOND;
  attach_tensors(buffer.get(), "people", {});
  attach_tensors(buffer.get(), "scene",
                 {tensor_of<float>({.name = "output", .shape = {1, 3}}, {0.1F, 0.7F, 0.2F})});
  EXPECT_EQ(
      record_of("stream=gate include-tensors=true", std::move(buffer)),
      R"({"stream":"gate","frame":0,"pts":400000000,"time":"NOW","width":1920,"height":1080,)"
      R"("stages":["people","scene"],"objects":[{"id":1,"stage":"people","label":"person",)"
      R"("class_id":0,"score":0.91,"box":[640,212,180,420],"keypoints":[[702.5,250.1,0.98]]}],)"
      R"("classifications":[{"stage":"scene","label":"street","class_id":3,"score":0.7235}],)"
      R"("tensors":[{"stage":"scene","name":"output","shape":[1,3],"data":[0.1,0.7,0.2]}]})");
}

TEST(JsonRecord, CarriesEveryKindOfResult) {
  EXPECT_THAT(
      record_of("", frame_with(every_kind_of_result())),
      EndsWith(R"("objects":[{"id":1,"stage":"net","label":"sign","class_id":2,"score":0.75,)"
               R"("box":[480,540,960,270],"track_id":5000000000,)"
               R"("corners":[[960,540],[1440,675],[960,810],[480,675]],"keypoints":[[960,675,1]],)"
               R"("skeleton":"hand",)"
               R"("mask":{"box":[480,540,960,270],"columns":3,"rows":2,"runs":[2,2,1,1]}}],)"
               R"("classifications":[{"stage":"net","label":"street","class_id":3,"score":0.5}],)"
               R"("segments":[{"stage":"net","label":"sky","class_id":4,)"
               R"("mask":{"box":[0,0,1920,540],"columns":2,"rows":2,"runs":[0,3,1]}}],)"
               R"("depth_maps":[{"stage":"net","box":[0,0,1920,1080],"columns":2,"rows":1,)"
               R"("values":[0.1,2.5]}],)"
               R"("embeddings":[{"stage":"net","parent_id":1,"values":[0.5,-0.75]}],)"
               R"("texts":[{"stage":"net","parent_id":1,"text":"A\"1","score":0.5}],)"
               R"("images":[{"stage":"net","box":[0,0,1920,1080],"columns":2,"rows":1,)"
               R"("rgb":"AQIDBAUG"}]})"));
}

TEST(JsonRecord, LeavesOutWhatHasNoValueButForObjects) {
  EXPECT_EQ(record_of("", Owned<GstBuffer>(gst_buffer_new())),
            R"({"frame":0,"time":"NOW","width":1920,"height":1080,"objects":[]})");
}

TEST(JsonRecord, IsValidWhateverLabelsAndNumbersItHolds) {
  const FrameResults results{.classifications = {{"s", "6\" \\ \n\x01 é \xff", 0, nan}}};
  EXPECT_THAT(record_of("", frame_with(results)), HasSubstr(R"("label":"6\" \\ \n\u0001 é )"
                                                            "\uFFFD"
                                                            R"(","class_id":0,"score":null})"));
}

TEST(JsonRecord, GivesTheRealValuesOfEveryKindOfTensor) {
  Owned<GstBuffer> buffer(gst_buffer_new());
  attach_tensors(buffer.get(), "s",
                 {tensor_of<float>({.name = "f\xff", .shape = {2}}, {nan, -1e-20F}),
                  tensor_of<std::uint8_t>({"q", DataType::uint8, {2}, {{{0.5}, {3}}}}, {0, 4}),
                  tensor_of<std::int64_t>({"i", DataType::int64, {}}, {123456789012})});
  EXPECT_THAT(record_of("include-tensors=true", std::move(buffer)),
              AllOf(HasSubstr("\"f\uFFFD\",\"shape\":[2],\"data\":[null,-1e-20]"),
                    HasSubstr(R"("data":[-1.5,0.5])"), HasSubstr(R"([],"data":[123456789012])")));
}

TEST(JsonRecord, ReleasedTensorsDrawOneWarning) {
  Harness harness("qtiqnnjson post-messages=true include-tensors=true", caps);
  for (int i = 0; i < 2; ++i) {
    Owned<GstBuffer> buffer(gst_buffer_new());
    attach_tensors(buffer.get(), "s", {});
    const GstBuffer* pushed = buffer.get();
    EXPECT_EQ(harness.process(std::move(buffer)).get(), pushed);
  }
  EXPECT_THAT(harness.warnings(), ElementsAre(says("keep-tensors=true")));
}

/// A stream name that makes 300 lines more than the queue and a pipe hold together.
std::string long_name(char letter = 'x') {
  return std::string(10'000, letter);
}

std::string chain(const std::string& location, int frames, const std::string& properties = {},
                  bool live = false) {
  return " videotestsrc num-buffers=" + std::to_string(frames) + (live ? " is-live=true" : "") +
         " ! video/x-raw,width=16,height=16,framerate=1000/1 ! qtiqnnjson location=" +
         launch_quoted(location) + " " + properties + " ! fakesink ";
}

std::vector<std::string> lines_in(const std::string& text) {
  EXPECT_THAT(text, EndsWith("\n"));
  std::vector<std::string> lines;
  for (std::size_t start = 0, end = 0; (end = text.find('\n', start)) != std::string::npos;
       start = end + 1) {
    lines.push_back(text.substr(start, end - start));
  }
  return lines;
}

std::vector<std::string> lines_of(const std::string& path) {
  return lines_in(must(read_text_file(path)));
}

/// Checks that the stream's lines are whole and in order from frame 0, and counts them.
int count_stream(const std::vector<std::string>& lines, const std::string& stream) {
  const std::string opening = R"({"stream":")" + stream + R"(","frame":)";
  int count = 0;
  for (const std::string& line : lines) {
    if (!line.starts_with(opening)) continue;
    EXPECT_THAT(line.substr(opening.size()),
                AllOf(StartsWith(std::to_string(count++) + ","), EndsWith(R"("objects":[]})"),
                      ::testing::Not(HasSubstr("stream"))));
  }
  return count;
}

guint64 dropped_by(const Pipeline& pipeline) {
  guint64 dropped = 0;
  g_object_get(pipeline.element("json"), "dropped-lines", &dropped, nullptr);
  return dropped;
}

class JsonFile : public ::testing::Test {
 protected:
  std::string make_fifo() const {
    std::string path = folder.path("fifo");
    EXPECT_EQ(mkfifo(path.c_str(), 0600), 0);
    return path;
  }

  static std::string read_to_end(const std::string& path) {
    const int fd = open(path.c_str(), O_RDONLY);
    std::string text;
    std::array<char, 4096> block{};
    for (ssize_t count = 0; (count = read(fd, block.data(), block.size())) > 0;) {
      text.append(block.data(), count);
    }
    close(fd);
    return text;
  }

  /// Plays until the element has recorded that many frames.
  static void play_frames(const Pipeline& pipeline, int frames) {
    const Owned<GstBus> bus(gst_element_get_bus(pipeline.get()));
    gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
    for (int i = 0; i < frames; ++i) {
      ASSERT_TRUE(
          Owned<GstMessage>(gst_bus_timed_pop_filtered(bus.get(), patience, GST_MESSAGE_ELEMENT)));
    }
  }

  TemporaryFolder folder;
  const std::string file = folder.write("results.jsonl", "earlier\n");
};

// Lines of a little over 10,000 bytes: one is being written, 104 fill the queue, and this one
// waits.
constexpr int frames_until_blocked = 106;

TEST_F(JsonFile, HoldsEveryLineByEosAndTheBusHasTheSame) {
  Pipeline pipeline(chain(file, 50, "stream=a post-messages=true"));
  const Outcome outcome = pipeline.run_to_end();
  const std::vector<std::string> lines = lines_of(file);
  ASSERT_THAT(lines, SizeIs(50));
  EXPECT_EQ(count_stream(lines, "a"), 50);
  EXPECT_EQ(json_of(outcome.messages.at(49)), lines[49]);
}

TEST_F(JsonFile, AppendKeepsEarlierLines) {
  Pipeline(chain(file, 1, "append=true")).run_to_end();
  EXPECT_THAT(lines_of(file), ElementsAre("earlier", StartsWith(R"({"frame":0,)")));
}

TEST_F(JsonFile, SurvivesAPipelineThatFailsBeforeItsFirstFrame) {
  for (const std::string source :
       {"filesrc location=/nonexistent ! video/x-raw", "videotestsrc ! identity error-after=1"}) {
    const std::string rest = " ! qtiqnnjson location=" + launch_quoted(file) + " ! fakesink";
    EXPECT_TRUE(Pipeline(source + rest).run().error);
    EXPECT_THAT(lines_of(file), ElementsAre("earlier"));
  }
}

TEST_F(JsonFile, IsSharedInWholeLinesUnderAnyOfItsNames) {
  Pipeline(chain(file, 200, "stream=a") + chain(folder.path("./results.jsonl"), 100, "stream=b"))
      .run_to_end();
  const std::vector<std::string> lines = lines_of(file);
  EXPECT_THAT(lines, SizeIs(300));
  EXPECT_EQ(count_stream(lines, "a"), 200);
  EXPECT_EQ(count_stream(lines, "b"), 100);
}

TEST_F(JsonFile, ALateReaderLosesNothingOfStreamsThatAreNotLive) {
  const std::string fifo = make_fifo();
  std::future<std::string> text;
  {
    Pipeline pipeline(chain(fifo, 300, "name=json post-messages=true stream=" + long_name('a')) +
                      chain(fifo, 200, "stream=" + long_name('b')));
    play_frames(pipeline, frames_until_blocked - 1);
    text = std::async(std::launch::async, read_to_end, fifo);
    EXPECT_THAT(pipeline.run_to_end().warnings, IsEmpty());
    EXPECT_EQ(dropped_by(pipeline), 0U);
  }
  const std::vector<std::string> lines = lines_in(text.get());
  EXPECT_EQ(count_stream(lines, long_name('a')), 300);
  EXPECT_EQ(count_stream(lines, long_name('b')), 200);
}

TEST_F(JsonFile, AnAbsentReaderNeverStallsLiveVideo) {
  Pipeline pipeline(chain(make_fifo(), 300, "name=json stream=" + long_name(), true));
  EXPECT_THAT(pipeline.run_to_end().warnings, ElementsAre(says("dropped-lines")));
  EXPECT_EQ(dropped_by(pipeline), 300U);
}

TEST_F(JsonFile, ASlowReaderOfLiveVideoGetsTheNewestLinesAndTheRestAreCounted) {
  const std::string fifo = make_fifo();
  const int idle_reader = open(fifo.c_str(), O_RDONLY | O_NONBLOCK);
  std::future<std::string> text;
  guint64 dropped = 0;
  {
    Harness harness(
        "qtiqnnjson name=json location=" + launch_quoted(fifo) + " stream=" + long_name(), caps);
    for (int i = 0; i < 300; ++i) harness.process(Owned<GstBuffer>(gst_buffer_new()));
    g_object_get(harness.element("json"), "dropped-lines", &dropped, nullptr);
    text = std::async(std::launch::async, read_to_end, fifo);
    harness.push(Owned<GstEvent>(gst_event_new_eos()));
  }
  const std::vector<std::string> lines = lines_in(text.get());
  close(idle_reader);
  EXPECT_GT(dropped, 100U);
  EXPECT_EQ(lines.size() + dropped, 300U);
  EXPECT_THAT(lines.back(), HasSubstr(R"("frame":299,)"));
}

TEST_F(JsonFile, WaitingForAReaderEndsWithASeekOrAStop) {
  Pipeline pipeline(chain(make_fifo(), -1, "name=json post-messages=true stream=" + long_name()));
  play_frames(pipeline, frames_until_blocked);
  EXPECT_TRUE(gst_element_seek_simple(pipeline.get(), GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, 0));
  play_frames(pipeline, 1);
  EXPECT_EQ(gst_element_set_state(pipeline.get(), GST_STATE_NULL), GST_STATE_CHANGE_SUCCESS);
  EXPECT_EQ(dropped_by(pipeline), frames_until_blocked + 1U);
}

TEST_F(JsonFile, APathThatCannotBeWrittenIsAnError) {
  EXPECT_THAT(Pipeline(chain(folder.path("no/such"), 1)).run().error.value(),
              says("no/such: its folder does not exist"));
  EXPECT_THAT(Pipeline(chain(folder.path(), 1)).run().error.value(), says("Is a directory"));
}

TEST_F(JsonFile, AFullDiskIsAnErrorEvenOnTheLastFrame) {
  const BusReport error = Pipeline(chain("/dev/full", 1)).run().error.value();
  EXPECT_THAT(error, says("/dev/full: No space left"));
  EXPECT_EQ(error.code, GST_RESOURCE_ERROR_NO_SPACE_LEFT);
}

TEST_F(JsonFile, ALineThatDoesNotFitLeavesNoPartBehind) {
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{1'000'000, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  const Outcome outcome = Pipeline(chain(file, 300, "stream=" + long_name())).run();
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_THAT(outcome.error.value(), says("results.jsonl: File too large"));
  EXPECT_THAT(lines_of(file), AllOf(SizeIs(98), Each(EndsWith("}"))));
}

TEST_F(JsonFile, AClosedPipeIsAnErrorNotASignal) {
  const std::string fifo = make_fifo();
  const int reader = open(fifo.c_str(), O_RDONLY | O_NONBLOCK);
  Pipeline pipeline(chain(fifo, -1, "post-messages=true stream=" + long_name()));
  play_frames(pipeline, 1);
  close(reader);
  EXPECT_THAT(pipeline.run().error.value(), says("fifo: its reader has closed the pipe"));
}

// tests/gst/test_mqtt.py has all that needs a broker. Nothing here gets as far as connecting.

std::string location_read_back(const std::string& location) {
  const Owned<GstElement> element(gst_element_factory_make("qtiqnnjson", nullptr));
  g_object_set(element.get(), "location", location.c_str(), nullptr);
  char* text = nullptr;
  g_object_get(element.get(), "location", &text, nullptr);
  return take_string(text);
}

std::string refusal_of(const std::string& location, const std::string& properties = {}) {
  return Pipeline(chain(location, 1, properties)).run().error.value().text;
}

TEST(JsonMqtt, LocationReadsBackWithoutCredentials) {
  EXPECT_EQ(location_read_back("mqtts://me:p@ss@broker:1/a/b"), "mqtts://***@broker:1/a/b");
  EXPECT_EQ(location_read_back("MQTT://token@[::1]/a%40b"), "mqtt://***@[::1]/a%40b");
  EXPECT_EQ(location_read_back("mqtt://[::1]:1883/a"), "mqtt://[::1]:1883/a");
  EXPECT_EQ(location_read_back("/logs/me:p@ss"), "/logs/me:p@ss");
}

TEST(JsonMqtt, AMistypedUrlIsAnErrorThatQuotesNoneOfIt) {
  for (const auto& [url, cause] : {std::pair("mqqt://me:secret@127.0.0.1/t", "neither mqtt://"),
                                   {"mqtt:/me:secret@127.0.0.1/t", "neither mqtt://"},
                                   {" mqtt://me:secret@127.0.0.1/t", "neither mqtt://"},
                                   {"mqtt://me:1/secret@127.0.0.1/t", "%2F"},
                                   {"mqtt://me:secret@127.0.0.1/t%", "%25"},
                                   {"mqtt://me:secret/t", "port"},
                                   {"mqtt://me:secret@127.0.0.1:65536/t", "port"},
                                   {"mqtt://me:secret@/t", "no host"},
                                   {"mqtt://me:secret@[::1/t", "no host"},
                                   {"mqtt://me:secret@127.0.0.1", "no topic"},
                                   {"mqtt://me:secret@127.0.0.1/a/#", "wildcard"},
                                   {"mqtt://127.0.0.1/t?password=secret", "no options"}}) {
    EXPECT_THAT(refusal_of(url), AllOf(HasSubstr(cause), ::testing::Not(HasSubstr("secret"))));
    EXPECT_EQ(location_read_back(url), "***");
  }
}

#if QTIQNN_HAS_MQTT
TEST(JsonMqtt, SettingsThatCanNeverWorkAreErrors) {
  const TemporaryFolder folder;
  const std::string one = launch_quoted(folder.write("one", "secret\n"));
  const std::string two = launch_quoted(folder.write("two", "me\nsecret\n"));
  const std::string plain = "mqtt://127.0.0.1/t";
  const std::string secure = "mqtts://me@127.0.0.1/t";
  EXPECT_THAT(refusal_of(plain, "mqtt-ca-file=" + one), HasSubstr("is not encrypted"));
  EXPECT_THAT(refusal_of(secure, "mqtt-ca-file=/no/such"), StartsWith("mqtt-ca-file: "));
  EXPECT_THAT(refusal_of(secure, "mqtt-cert-file=" + one), HasSubstr("need each other"));
  EXPECT_THAT(refusal_of(secure, "mqtt-password-file=/no/such"), HasSubstr("/no/such"));
  EXPECT_THAT(refusal_of(secure, "mqtt-password-file=" + two), HasSubstr("one line"));
  EXPECT_THAT(refusal_of(plain, "mqtt-password-file=" + one), HasSubstr("no user"));
  EXPECT_THAT(refusal_of("mqtt://me:pw@127.0.0.1/t", "mqtt-password-file=" + one),
              HasSubstr("Give one of them"));
  EXPECT_THAT(refusal_of("mqtt://127.0.0.1/%ff"), HasSubstr("topic must be UTF-8"));
}
#else
TEST(JsonMqtt, ABuildWithoutItSaysSo) {
  EXPECT_THAT(refusal_of("mqtt://me:secret@127.0.0.1/t"),
              HasSubstr("mqtt://***@127.0.0.1/t: this qtiqnn was built without MQTT"));
}
#endif

}  // namespace
}  // namespace qtiqnn::test
