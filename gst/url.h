#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace qtiqnn {

/// scheme://[user[:password]@]rest, as a camera's manual gives it: a password need not be
/// escaped, but for a slash.
struct Url {
  /// Gives nothing for text that does not start with scheme://.
  static std::optional<Url> split(std::string_view text);

  std::string without_credentials() const { return scheme + "://" + rest; }
  /// With *** for the credentials, and for any password in the query.
  std::string shown() const;

  std::string scheme;  ///< In lower case.
  std::string user;
  std::string password;
  /// Even an empty one.
  bool has_password = false;
  /// The password as it stands in the text, with its escapes.
  std::string typed_password;
  std::string rest;
  /// A / comes before the last @, so the host is not known. A guess could send it the password.
  bool is_ambiguous = false;
};

/// Any text, with *** for what reads as a password: in a URL, after a key such as `password=`, or
/// in an HTTP header.
std::string without_passwords(std::string_view text);

}  // namespace qtiqnn
