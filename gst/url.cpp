#include "gst/url.h"

#include <glib.h>

#include "gst/owners.h"

namespace qtiqnn {
namespace {

constexpr auto not_there = std::string_view::npos;

// Text that is not validly escaped was typed as it is.
std::string unescaped_or_whole(std::string_view text) {
  const std::string whole(text);
  char* unescaped = g_uri_unescape_string(whole.c_str(), nullptr);
  return unescaped != nullptr ? take_string(unescaped) : whole;
}

}  // namespace

std::optional<Url> Url::split(std::string_view text) {
  const std::size_t scheme_end = text.find("://");
  const char* scheme = g_uri_peek_scheme(std::string(text).c_str());
  if (scheme == nullptr || std::string_view(scheme).size() != scheme_end) return std::nullopt;
  text.remove_prefix(scheme_end + 3);

  Url url{.scheme = scheme};
  if (const std::size_t at = text.rfind('@'); at != not_there) {
    const std::string_view credentials = text.substr(0, at);
    url.is_ambiguous = credentials.find('/') != not_there;
    const std::size_t colon = credentials.find(':');
    url.user = unescaped_or_whole(credentials.substr(0, colon));
    url.has_password = colon != not_there;
    if (url.has_password) url.typed_password = credentials.substr(colon + 1);
    url.password = unescaped_or_whole(url.typed_password);
    text.remove_prefix(at + 1);
  }
  url.rest = text;
  return url;
}

std::string Url::shown() const {
  if (is_ambiguous) return scheme + "://***";
  return scheme + (user.empty() && password.empty() ? "://" : "://***@") + without_passwords(rest);
}

std::string without_passwords(std::string_view text) {
  static GRegex* const password = g_regex_new(
      R"(\w:(?![/:]|\d+/)\K[^\s]+(?=@))"
      R"(|(?:passw(?:or)?d|passphrase|pwd|-pw|token)=\K[^\s&]+)"
      R"(|[?&;/_](?:pass|secret|key|auth)=\K[^\s&]+)"
      R"(|\bBasic \K[\w+/]{4,}=*)",
      static_cast<GRegexCompileFlags>(G_REGEX_CASELESS | G_REGEX_RAW), GRegexMatchFlags{}, nullptr);
  if (text.empty()) return {};
  return take_string(g_regex_replace_literal(password, text.data(),
                                             static_cast<gssize>(text.size()), 0, "***",
                                             GRegexMatchFlags{}, nullptr));
}

}  // namespace qtiqnn
