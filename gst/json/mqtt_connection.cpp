#include "gst/json/mqtt_connection.h"

#include <fcntl.h>
#include <glib.h>
#include <mosquitto.h>
#include <mqtt_protocol.h>
#include <netdb.h>
#include <poll.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <climits>
#include <csignal>
#include <mutex>
#include <utility>

#include "gst/owners.h"
#include "runtime/base/errors.h"

namespace qtiqnn {
namespace {

// A broker that is silent for this long is pinged, and given up after as long again.
constexpr int keep_alive_seconds = 30;

mosquitto* new_client(const std::string& id, void* owner) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  // Never undone, as that would unload the configuration of OpenSSL, which others may be using.
  [[maybe_unused]] static const int initialized = mosquitto_lib_init();
  // The library makes the whole process ignore SIGPIPE, which is for the application to decide.
  struct sigaction before{};
  sigaction(SIGPIPE, nullptr, &before);
  mosquitto* client = mosquitto_new(id.c_str(), /*clean_session=*/true, owner);
  sigaction(SIGPIPE, &before, nullptr);
  return client;
}

/// The library sets up OpenSSL within its first TLS connection, with no lock, and a second at that
/// moment can spoil the check of a certificate. So they take turns until one has got that far, but
/// none waits long for another's dead host.
int connect_in_turn(const std::function<int()>& connect) {
  static std::timed_mutex turns;
  static std::atomic<bool> is_set_up = false;
  std::unique_lock turn(turns, std::chrono::seconds(1));
  if (turn && is_set_up) turn.unlock();
  const int code = connect();
  if (code == MOSQ_ERR_SUCCESS) is_set_up = true;
  return code;
}

/// The library's texts are sentences, and ours go on after them.
Error library_error(std::string_view text) {
  if (text.ends_with('.')) text.remove_suffix(1);
  return fail(ErrorCode::io, "{}", text);
}

}  // namespace

MqttConnection::MqttConnection(const MqttTarget& target, Protocol protocol, Receipt receipt)
    : target_(target), protocol_(protocol), receipt_(std::move(receipt)) {}

MqttConnection::~MqttConnection() {
  if (accepted() && mosquitto_disconnect(client_) == MOSQ_ERR_SUCCESS)
    mosquitto_loop_write(client_, 1);
  mosquitto_destroy(client_);
}

Status MqttConnection::connect() {
  client_ = new_client(target_.settings.client_id, this);
  if (client_ == nullptr) return check(MOSQ_ERR_NOMEM);
  set_callbacks();
  QTIQNN_TRY(configure());
  // The form that does not wait would try only the first of a host's addresses.
  const auto connect = [&] {
    return mosquitto_connect(client_, target_.url.host.c_str(), target_.url.port,
                             keep_alive_seconds);
  };
  QTIQNN_TRY(check(target_.url.tls ? connect_in_turn(connect) : connect()));
  fcntl(mosquitto_socket(client_), F_SETFD, FD_CLOEXEC);
  return {};
}

Status MqttConnection::configure() {
  const int version = protocol_ == Protocol::v5 ? MQTT_PROTOCOL_V5 : MQTT_PROTOCOL_V311;
  QTIQNN_TRY(check(mosquitto_int_option(client_, MOSQ_OPT_PROTOCOL_VERSION, version)));
  QTIQNN_TRY(check(mosquitto_int_option(client_, MOSQ_OPT_TCP_NODELAY, 1)));
  // So that `publish` only queues, and calls nothing back.
  QTIQNN_TRY(check(mosquitto_threaded_set(client_, true)));
  if (!target_.url.user.empty()) {
    const std::optional<std::string> password = QTIQNN_TRY(target_.password());
    QTIQNN_TRY(check(mosquitto_username_pw_set(client_, target_.url.user.c_str(),
                                               password ? password->c_str() : nullptr)));
  }
  return target_.url.tls ? configure_tls() : Status();
}

Status MqttConnection::configure_tls() {
  const MqttSettings& files = target_.settings;
  const bool trust_system = files.ca_file.empty();
  QTIQNN_TRY(check(mosquitto_int_option(client_, MOSQ_OPT_TLS_USE_OS_CERTS, trust_system)));
  // The library takes a client's certificate only along with a file or a folder of authorities.
  const char* folder = trust_system ? "/etc/ssl/certs" : nullptr;
  // Without this, OpenSSL would ask at the terminal for the passphrase of an encrypted key.
  const auto no_passphrase = [](char*, int, int, void*) { return 0; };
  const int code = mosquitto_tls_set(client_, null_if_empty(files.ca_file), folder,
                                     null_if_empty(files.cert_file), null_if_empty(files.key_file),
                                     no_passphrase);
  if (code == MOSQ_ERR_INVAL) return library_error("a certificate or key can no longer be read");
  return check(code);
}

void MqttConnection::set_callbacks() {
  mosquitto_connect_callback_set(client_, [](mosquitto*, void* owner, int answer) {
    static_cast<MqttConnection*>(owner)->answer_ = answer;
  });
  mosquitto_publish_v5_callback_set(
      client_, [](mosquitto*, void* owner, int id, int reason, const mosquitto_property*) {
        const Status outcome = catching_allocation_failure([&]() -> Status {
          if (reason < MQTT_RC_UNSPECIFIED) return {};
          return library_error(mosquitto_reason_string(reason));
        });
        static_cast<MqttConnection*>(owner)->receipt_(id, outcome);
      });
  mosquitto_log_callback_set(client_, [](mosquitto*, void* owner, int level, const char* text) {
    auto& logged = static_cast<MqttConnection*>(owner)->logged_error_;
    if (level == MOSQ_LOG_ERR && logged[0] == '\0') g_strlcpy(logged.data(), text, logged.size());
  });
}

Status MqttConnection::exchange(int wake_fd) {
  // The library's own loop uses select, which fails in a process with a thousand descriptors.
  const int writing = mosquitto_want_write(client_) ? POLLOUT : 0;
  std::array<pollfd, 2> requests{{{.fd = mosquitto_socket(client_),
                                   .events = static_cast<short>(POLLIN | POLLRDHUP | writing)},
                                  {.fd = wake_fd, .events = POLLIN}}};
  if (poll(requests.data(), requests.size(), 1000) < 0 && errno != EINTR)
    return check(MOSQ_ERR_ERRNO);
  const int events = requests[0].revents;
  if (events != 0) QTIQNN_TRY(check(mosquitto_loop_read(client_, 1)));
  // Some versions take a socket that closes during TLS's handshake for one that is still opening.
  if (!accepted() && (events & (POLLERR | POLLHUP | POLLRDHUP)) != 0)
    return check(MOSQ_ERR_CONN_LOST);
  if ((events & POLLOUT) != 0) QTIQNN_TRY(check(mosquitto_loop_write(client_, 1)));
  return check(mosquitto_loop_misc(client_));
}

Result<int> MqttConnection::publish(std::string_view payload) {
  int id = 0;
  // The library refuses far less than INT_MAX.
  const int size = static_cast<int>(std::min<std::size_t>(payload.size(), INT_MAX));
  const int code = mosquitto_publish(client_, &id, target_.url.topic.c_str(), size, payload.data(),
                                     target_.settings.qos, /*retain=*/false);
  if (code == MOSQ_ERR_SUCCESS) return id;
  return library_error(mosquitto_strerror(code));
}

Status MqttConnection::check(int code) {
  const int number = errno;
  if (code == MOSQ_ERR_SUCCESS) return {};
  // An older broker's refusal is in its own protocol, and may not read as one in ours.
  protocol_refused_ = answer_ ? *answer_ == MQTT_RC_UNSUPPORTED_PROTOCOL_VERSION
                              : code == MOSQ_ERR_PROTOCOL || code == MOSQ_ERR_MALFORMED_PACKET;
  if (answer_ && !accepted())
    return about("it refuses the connection", library_error(describe_answer(*answer_)));
  if (logged_error_[0] != '\0') return library_error(logged_error_.data());
  if (code == MOSQ_ERR_ERRNO) return library_error(g_strerror(number));
  if (code == MOSQ_ERR_EAI) return library_error(gai_strerror(number));
  if (code == MOSQ_ERR_KEEPALIVE) return library_error("it does not answer");
  return library_error(mosquitto_strerror(code));
}

const char* MqttConnection::describe_answer(int answer) const {
  return protocol_ == Protocol::v5 ? mosquitto_reason_string(answer)
                                   : mosquitto_connack_string(answer);
}

}  // namespace qtiqnn
