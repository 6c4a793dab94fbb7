#include "tests/soak/runs.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <fstream>
#include <future>
#include <iterator>
#include <optional>
#include <random>
#include <stdexcept>
#include <utility>

#include "runtime/base/file_descriptor.h"
#include "tests/soak/stream.h"
#include "tests/soak/usage.h"

namespace qtiqnn::test {
namespace {

constexpr int soaked_streams = 8;
// Each step changes one stream's model, so after a round they all have the same one again.
constexpr std::uint64_t frames_in_a_step = 125;
constexpr std::uint64_t frames_in_a_round = soaked_streams * frames_in_a_step;
// How far each stream may run ahead of the thread that seeks, changes and measures.
constexpr std::uint64_t lead = 20;

/// A pipeline of streams. Anything on its bus that is worse than news ends the run.
class Rig {
 public:
  Rig(const Scene& scene, int stream_count, const std::string& location, const Sabotage& sabotage)
      : pipeline_(describe(scene, stream_count, location)) {
    for (int index = 0; index < stream_count; ++index)
      streams.emplace_back(scene, index, pipeline_);
    if (sabotage) sabotage(pipeline_);
  }

  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;
  ~Rig() { limit_each(SoakedStream::unlimited); }

  void limit_each(std::uint64_t frames) {
    for (SoakedStream& stream : streams) stream.set_limit(frames);
  }

  void set_state(GstState state) const { gst_element_set_state(pipeline_.get(), state); }

  std::uint64_t total(std::uint64_t Tally::* count) const {
    std::uint64_t sum = 0;
    for (const SoakedStream& stream : streams) sum += stream.tally().*count;
    return sum;
  }

  void deliver(std::uint64_t frames_in_all) const {
    play_until([&] { return total(&Tally::delivered) >= frames_in_all; });
  }

  void play_until(const std::function<bool()>& done) const {
    const GstClockTime deadline = gst_util_get_timestamp() + patience;
    while (read_bus(0) || !done()) {
      if (gst_util_get_timestamp() > deadline) throw std::runtime_error("the streams stand still");
      if (!gst_bus_have_pending(GST_ELEMENT_BUS(pipeline_.get()))) g_usleep(1000);
    }
  }

  /// A new model is announced only with a frame, so a stream that awaits one may go on by a few.
  void finish_changes() {
    for (SoakedStream& stream : streams) {
      play_until([&] {
        if (!stream.is_changing()) return true;
        stream.set_limit(stream.tally().delivered + 1);
        return false;
      });
    }
  }

  /// A stream that is stuck never gets to its end.
  void finish() {
    limit_each(SoakedStream::unlimited);
    gst_element_send_event(pipeline_.get(), gst_event_new_eos());
    for (std::optional<GstMessageType> type; type != GST_MESSAGE_EOS;) {
      type = read_bus(patience);
      if (!type) throw std::runtime_error("the streams do not end");
    }
  }

  std::deque<SoakedStream> streams;

 private:
  static std::string describe(const Scene& scene, int stream_count, const std::string& location) {
    std::string launch;
    for (int index = 0; index < stream_count; ++index)
      launch += SoakedStream::describe(scene, index, location);
    return launch;
  }

  std::optional<GstMessageType> read_bus(GstClockTime timeout) const {
    const Owned<GstMessage> message(gst_bus_timed_pop(GST_ELEMENT_BUS(pipeline_.get()), timeout));
    if (!message) return std::nullopt;
    const GstMessageType type = GST_MESSAGE_TYPE(message.get());
    if (type == GST_MESSAGE_LATENCY) gst_bin_recalculate_latency(GST_BIN(pipeline_.get()));
    if (type != GST_MESSAGE_ERROR && type != GST_MESSAGE_WARNING) return type;
    const BusReport report = report_of(message.get());
    throw std::runtime_error(report.element + ": " + report.text);
  }

  Pipeline pipeline_;  // after the streams, so that it stops before they go
};

/// A FIFO that counts the lines written to it, since a file of them would be large.
class LineCounter {
 public:
  LineCounter() {
    if (mkfifo(path().c_str(), 0600) != 0) throw std::runtime_error("cannot make a FIFO");
    holder_ = FileDescriptor(open(path().c_str(), O_RDWR | O_CLOEXEC));
    reader_ = std::async(std::launch::async, [this, lines = std::ifstream(path())]() mutable {
      for (std::string line; std::getline(lines, line);) ++count_;
    });
  }

  /// Returns when no more lines seem to come.
  void wait_for_rest() const {
    for (std::uint64_t seen = count_ + 1; std::exchange(seen, count_.load()) != count_;)
      g_usleep(10'000);
  }

  std::string path() const { return folder_.path("lines"); }

  /// Once every writer has gone.
  std::uint64_t total() {
    holder_ = FileDescriptor();
    reader_.get();
    return count_;
  }

 private:
  TemporaryFolder folder_;
  std::atomic<std::uint64_t> count_ = 0;
  std::future<void> reader_;
  FileDescriptor holder_;  // keeps the reader from its end, and so must go first
};

}  // namespace

std::vector<std::string> soak_streams(std::uint64_t frames, const Sabotage& sabotage) {
  const Scene scene;
  LineCounter lines;
  const std::uint64_t rounds = (frames + frames_in_a_round - 1) / frames_in_a_round;
  UsageRecord usage(rounds);
  Rig rig(scene, soaked_streams, lines.path(), sabotage);
  rig.limit_each(lead);
  rig.set_state(GST_STATE_PLAYING);
  // A source cannot seek before it has started.
  rig.play_until([&] {
    return std::ranges::all_of(rig.streams, [](auto& each) { return each.tally().delivered > 0; });
  });

  std::mt19937 random(1);
  std::uint64_t seeks = 0;
  std::uint64_t due = 0;
  for (std::uint64_t round = 0; round < rounds; ++round) {
    for (SoakedStream& stream : rig.streams) {
      stream.take_next_detector();
      due += frames_in_a_step;
      rig.limit_each(due / soaked_streams + lead);
      rig.deliver(due);
      if (due / frames_in_a_step % 2 == 1) continue;
      SoakedStream& chosen = rig.streams[random() % soaked_streams];
      chosen.seek(random() % 3600 * GST_SECOND);
      ++seeks;
    }
    // Samples must be alike: with one detector loaded, and no lines queued.
    rig.finish_changes();
    lines.wait_for_rest();
    usage.sample();
  }
  rig.finish();
  rig.set_state(GST_STATE_NULL);

  const std::uint64_t written = lines.total();
  fmt::print("{} frames made, {} delivered, {} taken by {} seeks; {} lines; {} changes of model\n",
             rig.total(&Tally::made), rig.total(&Tally::delivered), rig.total(&Tally::flushed),
             seeks, written, rig.total(&Tally::model_changes));
  std::vector<std::string> faults = usage.judge();
  for (const SoakedStream& stream : rig.streams)
    std::ranges::move(stream.faults(), std::back_inserter(faults));
  if (const std::uint64_t recorded = rig.total(&Tally::recorded); written != recorded)
    faults.push_back(fmt::format("{} lines were written for {} frames", written, recorded));
  if (rig.total(&Tally::flushed) == 0) faults.emplace_back("no seek met a frame");
  return faults;
}

std::vector<std::string> soak_cycles(int cycles, const Sabotage& sabotage) {
  const Scene scene;
  UsageRecord usage(cycles);
  std::optional<Rig> rig;
  std::mt19937 random(1);
  for (int cycle = 0; cycle < cycles; ++cycle) {
    if (cycle % 5 == 0) rig.emplace(scene, 2, "/dev/null", sabotage);
    const std::uint64_t before = rig->total(&Tally::delivered);
    rig->set_state(GST_STATE_PLAYING);
    rig->deliver(before + random() % 20);
    // Some stops come while a model is loading.
    if (cycle % 3 == 0) rig->streams[0].take_next_detector();
    rig->set_state(GST_STATE_NULL);
    usage.sample();
  }
  fmt::print("{} starts and stops\n", cycles);
  return usage.judge();
}

}  // namespace qtiqnn::test
