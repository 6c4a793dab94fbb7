#include "gst/json/mqtt_target.h"

#include <glib.h>
#include <mosquitto.h>

#include <string_view>
#include <utility>

#include "models/plain_text.h"
#include "runtime/base/errors.h"
#include "runtime/base/read_file.h"

namespace qtiqnn {
namespace {

// MQTT counts the bytes of a string in 16 bits.
constexpr std::size_t longest_mqtt_string = 65535;

std::optional<std::string> environment_value(const char* name) {
  const char* value = g_getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

Status check_mqtt_string(std::string_view what, const std::string& text) {
  if (text.size() <= longest_mqtt_string &&
      mosquitto_validate_utf8(text.c_str(), static_cast<int>(text.size())) == MOSQ_ERR_SUCCESS)
    return {};
  return fail(ErrorCode::invalid_argument,
              "{} must be UTF-8 of at most {} bytes, with no control characters", what,
              longest_mqtt_string);
}

Status check_tls_files(const MqttUrl& url, const MqttSettings& settings) {
  for (const auto& [property, path] : {std::pair("mqtt-ca-file", settings.ca_file),
                                       std::pair("mqtt-cert-file", settings.cert_file),
                                       std::pair("mqtt-key-file", settings.key_file)}) {
    if (path.empty()) continue;
    if (!url.tls) {
      return fail(ErrorCode::invalid_argument, "{} is set, but {} is not encrypted. Use mqtts://",
                  property, url.shown);
    }
    QTIQNN_TRY(about(property, InputFile::open(path)));
  }
  if (settings.cert_file.empty() == settings.key_file.empty()) return {};
  return fail(ErrorCode::invalid_argument, "mqtt-cert-file and mqtt-key-file need each other");
}

}  // namespace

Result<MqttTarget> MqttTarget::of(MqttUrl url, MqttSettings settings) {
  if (url.password && !settings.password_file.empty()) {
    return fail(ErrorCode::invalid_argument,
                "location has a password, and mqtt-password-file is set too. Give one of them");
  }
  if (url.user.empty()) url.user = environment_value("QTIQNN_MQTT_USER").value_or("");
  if (!url.password) url.password = environment_value("QTIQNN_MQTT_PASSWORD");
  // Every broker must take an id of up to 23 letters and digits.
  if (settings.client_id.empty())
    settings.client_id = fmt::format("qtiqnn{:08x}{:08x}", g_random_int(), g_random_int());

  QTIQNN_TRY(check_mqtt_string("location: the topic", url.topic));
  QTIQNN_TRY(check_mqtt_string("the broker's user", url.user));
  QTIQNN_TRY(check_mqtt_string("mqtt-client-id", settings.client_id));
  QTIQNN_TRY(check_tls_files(url, settings));

  MqttTarget target{std::move(url), std::move(settings)};
  if (QTIQNN_TRY(target.password()) && target.url.user.empty()) {
    return fail(ErrorCode::invalid_argument,
                "there is a password for {}, but no user. Name one in location, or in "
                "QTIQNN_MQTT_USER",
                target.url.shown);
  }
  return target;
}

Result<std::optional<std::string>> MqttTarget::password() const {
  std::optional<std::string> text = url.password;
  if (const std::string& path = settings.password_file; !path.empty()) {
    text = QTIQNN_TRY(about("mqtt-password-file", read_plain_text(path)));
    text->erase(text->find_last_not_of('\n') + 1);
    if (text->empty() || text->find('\n') != std::string::npos) {
      return fail(ErrorCode::invalid_argument,
                  "mqtt-password-file: {} must hold one line, the password", path);
    }
  }
  if (text && text->size() > longest_mqtt_string) {
    return fail(ErrorCode::invalid_argument, "the broker's password is longer than {} bytes",
                longest_mqtt_string);
  }
  return text;
}

}  // namespace qtiqnn
