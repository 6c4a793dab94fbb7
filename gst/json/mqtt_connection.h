#pragma once

#include <qtiqnn/result.h>

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "gst/json/mqtt_target.h"

struct mosquitto;

namespace qtiqnn {

/// One connection to a broker, for one thread, which must block SIGPIPE. It keeps nothing for the
/// next connection: after an error it is of no more use.
class MqttConnection {
 public:
  /// Only in version 5 does a broker say that it refuses a message.
  enum class Protocol { v5, v3_1_1 };

  /// Told within `exchange` what became of a message. At QoS 0, that it was written.
  using Receipt = std::function<void(int id, const Status& outcome)>;

  /// `target` must outlive the connection, and `receipt` must not throw.
  MqttConnection(const MqttTarget& target, Protocol protocol, Receipt receipt);
  MqttConnection(const MqttConnection&) = delete;
  MqttConnection& operator=(const MqttConnection&) = delete;
  ~MqttConnection();

  /// Looks up the host and waits for TCP, which can take minutes. `exchange` does the rest.
  Status connect();

  /// Waits for the socket, for `wake_fd` to be readable, or for a second. It then reads and writes
  /// what it can without waiting.
  Status exchange(int wake_fd);

  /// Whether the broker has let us in.
  bool accepted() const { return answer_ == 0; }
  /// Whether the failure was that the broker does not know the protocol.
  bool protocol_refused() const { return protocol_refused_; }

  /// Queues a message for `exchange`, and gives its id. An error is about this message alone.
  Result<int> publish(std::string_view payload);

 private:
  Status configure();
  Status configure_tls();
  void set_callbacks();
  Status check(int code);
  const char* describe_answer(int answer) const;

  const MqttTarget& target_;
  Protocol protocol_;
  Receipt receipt_;
  mosquitto* client_ = nullptr;
  /// The broker's answer to our greeting.
  std::optional<int> answer_;
  bool protocol_refused_ = false;
  /// The first error that the library logged, which for TLS says more than its code.
  std::array<char, 256> logged_error_{};
};

}  // namespace qtiqnn
