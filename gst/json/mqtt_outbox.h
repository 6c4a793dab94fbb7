#pragma once

#include <qtiqnn/result.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <string>

namespace qtiqnn {

/// The lines that a broker has not yet acknowledged: first those in flight, then those that wait.
/// Each line leaves by an acknowledgement, or is counted as lost. It has no lock of its own.
class MqttOutbox {
 public:
  /// Gives the id of the message, or an error if the line cannot be one.
  using Publish = std::function<Result<int>(const std::string& line)>;

  bool empty() const { return waiting_.empty() && flying_.size() == written_off_; }

  /// Makes room by losing the oldest lines that wait.
  void add(std::string line);

  /// Puts lines in flight until enough are. The error is that of a line that was lost.
  Status launch(const Publish& publish);

  /// The broker has answered for a message.
  void settle(int id, bool taken);

  /// The connection is gone. The lines in flight wait again if they may come twice, or are lost.
  void recall(bool may_repeat);

  /// Loses every line.
  void give_up();

  /// The lines lost since the last call.
  std::uint64_t take_losses();

 private:
  struct Message {
    int id;
    std::string line;
  };

  std::string take_waiting();

  std::deque<std::string> waiting_;
  std::size_t waiting_bytes_ = 0;
  std::deque<Message> flying_;
  std::size_t flying_bytes_ = 0;
  /// How many at the front of `flying_` are counted already. They stay, as the library has them.
  std::size_t written_off_ = 0;
  /// Whether this connection has had a line taken.
  bool proven_ = false;
  std::uint64_t losses_ = 0;
};

}  // namespace qtiqnn
