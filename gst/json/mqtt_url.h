#pragma once

#include <qtiqnn/result.h>

#include <optional>
#include <string>
#include <string_view>

namespace qtiqnn {

/// mqtt[s]://[user[:password]@]host[:port]/topic, with its escapes undone.
struct MqttUrl {
  /// An error quotes no part of `text`, since in a mistyped URL any part may be the password.
  static Result<MqttUrl> parse(std::string_view text);

  bool tls = false;
  std::string user;
  std::optional<std::string> password;
  std::string host;
  int port = 0;
  std::string topic;
  /// The URL with *** for its user and password. Some brokers take a token as the user.
  std::string shown;
};

/// Whether a location is meant as a URL and not as a path, however badly it is typed.
bool is_url(std::string_view location);

/// Any location, as it may be shown.
std::string without_credentials(const std::string& location);

}  // namespace qtiqnn
