#pragma once

#include <qtiqnn/result.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "gst/json/mqtt_settings.h"

namespace qtiqnn {

/// One element's bounded queue of lines for a location, which a thread sends in order.
class LineSender {
 public:
  /// Whether the video comes when it will, or could wait.
  enum class Pace { live, on_demand };

  /// `location` is a path, "-" for standard output, or a broker's URL. Lines that are given up are
  /// counted in `dropped`, which must outlive the sender.
  static Result<std::unique_ptr<LineSender>> open(const std::string& location, bool append,
                                                  const MqttSettings& mqtt,
                                                  std::atomic<std::uint64_t>& dropped);

  LineSender() = default;
  LineSender(const LineSender&) = delete;
  LineSender& operator=(const LineSender&) = delete;
  /// Gives up the lines that are not yet sent.
  virtual ~LineSender() = default;

  /// The location, for messages. It holds no credentials.
  virtual const std::string& name() const = 0;

  /// `line` has no line feed. Live video never waits: a full queue gives up its oldest line. A
  /// failure is final.
  virtual Status send(std::string line, Pace pace) = 0;

  /// Waits until every line is sent, or gives up the rest. Live video waits only briefly.
  virtual Status drain(Pace pace) = 0;

  /// While set, nothing waits: `send` queues beyond the bound, and `drain` returns. Any thread may
  /// call this.
  virtual void set_interrupted(bool interrupted) = 0;

  /// New problems that the sender is trying to get over.
  virtual std::vector<Error> take_warnings() { return {}; }
};

/// A megabyte is about a minute of a busy street, and one line with tensors can be larger than
/// that.
constexpr bool fills_a_queue(std::size_t lines, std::size_t bytes) {
  return lines >= 8 && bytes >= std::size_t{1} << 20;
}

/// A sender's thread calls this first. A closed pipe or socket, or a limit on file size, then fails
/// the write instead of ending the process.
void prepare_sending_thread();

}  // namespace qtiqnn
