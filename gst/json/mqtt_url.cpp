#include "gst/json/mqtt_url.h"

#include <glib.h>

#include <charconv>

#include "gst/owners.h"
#include "gst/url.h"
#include "models/plain_text.h"
#include "runtime/base/errors.h"

namespace qtiqnn {
namespace {

constexpr auto nowhere = std::string_view::npos;

Error bad_url(std::string_view cause) {
  return fail(ErrorCode::invalid_argument,
              "location: {}. A broker's URL is mqtt[s]://[user[:password]@]host[:port]/topic",
              cause);
}

Status read_host_and_port(std::string_view text, MqttUrl& url) {
  // An IPv6 address has colons of its own, within brackets.
  const std::size_t colon = text.find(':', text.starts_with('[') ? text.find(']') : 0);
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty() || host.find_first_of("[] ") != nowhere) return bad_url("it names no host");
  url.host = host;
  url.port = url.tls ? 8883 : 1883;
  if (colon == nowhere) return {};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data() + colon + 1, end, url.port);
  if (error != std::errc() || stop != end || url.port < 1 || url.port > 65535)
    return bad_url("its port is not a number from 1 to 65535");
  return {};
}

Status read_topic(std::string_view text, MqttUrl& url) {
  char* unescaped = g_uri_unescape_string(std::string(text).c_str(), nullptr);
  if (unescaped == nullptr) return bad_url("a % in a topic must be written %25");
  url.topic = take_string(unescaped);
  if (url.topic.empty()) return bad_url("it names no topic");
  if (url.topic.find_first_of("+#") != nowhere)
    return bad_url("nothing can be published to a topic with the wildcard + or #");
  return {};
}

}  // namespace

Result<MqttUrl> MqttUrl::parse(std::string_view text) {
  const std::optional<Url> parts = Url::split(text);
  if (!parts || (parts->scheme != "mqtt" && parts->scheme != "mqtts"))
    return bad_url("it starts with neither mqtt:// nor mqtts://");
  if (parts->is_ambiguous)
    return bad_url("a / in a user or password must be written %2F, and an @ in a topic %40");
  const std::string_view rest = parts->rest;
  if (rest.find('?') != nowhere)
    return bad_url("it takes no options after a ?, and one in a topic must be written %3F");

  MqttUrl url{.tls = parts->scheme == "mqtts", .user = parts->user};
  if (parts->has_password) url.password = parts->password;
  const bool has_credentials = parts->has_password || !parts->user.empty();
  url.shown = fmt::format("{}://{}{}", parts->scheme, has_credentials ? "***@" : "", rest);
  const std::size_t slash = rest.find('/');
  QTIQNN_TRY(read_host_and_port(rest.substr(0, slash), url));
  QTIQNN_TRY(read_topic(slash == nowhere ? "" : rest.substr(slash + 1), url));
  return url;
}

bool is_url(std::string_view location) {
  const std::string text = lower_case(trimmed(location));
  return text.find("://") != nowhere || text.starts_with("mqtt:") || text.starts_with("mqtts:");
}

std::string without_credentials(const std::string& location) {
  if (!is_url(location)) return location;
  const Result<MqttUrl> url = MqttUrl::parse(location);
  return url.ok() ? url->shown : "***";
}

}  // namespace qtiqnn
