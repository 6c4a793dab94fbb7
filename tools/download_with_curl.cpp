#include "tools/download.h"

#include <curl/curl.h>

#include <array>
#include <cstdlib>
#include <initializer_list>
#include <limits>
#include <memory>

#include "models/setting_text.h"
#include "runtime/base/errors.h"

namespace qtiqnn {
namespace {

constexpr long connect_seconds = 15;
constexpr long default_silence_seconds = 60;
constexpr long most_redirects = 10;

/// The first of them that is set, or null.
const char* variable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const char* value = std::getenv(name);
    if (value != nullptr && value[0] != '\0') return value;
  }
  return nullptr;
}

/// libcurl reads the proxy variables itself, but leaves those for certificates to its caller.
void follow_environment(CURL* curl) {
  if (const char* file = variable({"CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"})) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, file);
  }
  if (const char* folder = variable({"SSL_CERT_DIR"}))
    curl_easy_setopt(curl, CURLOPT_CAPATH, folder);

  long silence_seconds = default_silence_seconds;
  if (const char* text = variable({"HF_HUB_DOWNLOAD_TIMEOUT"})) {
    const Result<int> seconds = parse_integer(text, 1, std::numeric_limits<int>::max());
    if (seconds) silence_seconds = *seconds;
  }
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, silence_seconds);
}

struct Transfer {
  const PieceReceiver& receive;
  Status status;
};

std::size_t on_piece(char* data, std::size_t /*one*/, std::size_t size, void* context) {
  auto& transfer = *static_cast<Transfer*>(context);
  transfer.status = catching_allocation_failure(
      [&] { return transfer.receive(std::as_bytes(std::span(data, size))); });
  return transfer.status ? size : 0;
}

Error refusal(long status) {
  if (status == 404) return fail(ErrorCode::not_found, "the server does not have it (HTTP 404)");
  return fail(ErrorCode::io, "the server {} (HTTP {})", status < 500 ? "refused" : "failed",
              status);
}

}  // namespace

Status download(const std::string& url, const PieceReceiver& receive) {
  std::array<char, CURL_ERROR_SIZE> detail{};
  const std::unique_ptr<CURL, void (*)(CURL*)> handle(curl_easy_init(), curl_easy_cleanup);
  CURL* const curl = handle.get();
  if (curl == nullptr) return fail(ErrorCode::io, "libcurl could not start");

  Transfer transfer{.receive = receive};
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "qtiqnn/" QTIQNN_VERSION);
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, most_redirects);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, connect_seconds);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail.data());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_piece);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
  follow_environment(curl);

  const CURLcode code = curl_easy_perform(curl);
  if (!transfer.status || code == CURLE_OK) return transfer.status;
  if (code == CURLE_HTTP_RETURNED_ERROR) {
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    return refusal(status);
  }
  return fail(ErrorCode::io, "{}", detail[0] != '\0' ? detail.data() : curl_easy_strerror(code));
}

}  // namespace qtiqnn
