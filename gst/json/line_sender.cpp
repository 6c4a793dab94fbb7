#include "gst/json/line_sender.h"

#include <pthread.h>

#include <csignal>

#include "gst/json/file_sender.h"
#include "gst/json/json_features.h"
#include "gst/json/mqtt_sender.h"
#include "gst/json/mqtt_url.h"
#include "runtime/base/errors.h"

namespace qtiqnn {

Result<std::unique_ptr<LineSender>> LineSender::open(const std::string& location, bool append,
                                                     [[maybe_unused]] const MqttSettings& mqtt,
                                                     std::atomic<std::uint64_t>& dropped) {
  if (!is_url(location)) return open_file_sender(location, append, dropped);
  const MqttUrl url = QTIQNN_TRY(MqttUrl::parse(location));
#if QTIQNN_HAS_MQTT
  return open_mqtt_sender(url, mqtt, dropped);
#else
  return fail(ErrorCode::unsupported,
              "cannot publish to {}: this qtiqnn was built without MQTT. Install libmosquitto, and "
              "build it with -Dmqtt=enabled",
              url.shown);
#endif
}

void prepare_sending_thread() {
  pthread_setname_np(pthread_self(), "qtiqnn-json");
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  sigaddset(&signals, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace qtiqnn
