#include "runtime/base/saved_text.h"

#include <glib.h>

#include <string_view>

#include "runtime/base/errors.h"
#include "runtime/base/failed_download.h"

namespace qtiqnn {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

Result<std::string> as_utf8(std::string bytes) {
  const bool little_endian = bytes.starts_with("\xFF\xFE");
  if (!little_endian && !bytes.starts_with("\xFE\xFF")) return bytes;
  gsize size = 0;
  g_autofree char* converted =
      g_convert(bytes.data(), std::ssize(bytes), "UTF-8", little_endian ? "UTF-16LE" : "UTF-16BE",
                nullptr, &size, nullptr);
  if (converted == nullptr) return fail(ErrorCode::invalid_argument, "its UTF-16 text is damaged");
  return std::string(converted, size);
}

std::string with_line_feeds(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  char previous = 0;
  for (const char character : text) {
    if (character != '\n' || previous != '\r') result += character == '\r' ? '\n' : character;
    previous = character;
  }
  return result;
}

}  // namespace

Result<std::string> as_plain_text(std::string bytes) {
  std::string text = QTIQNN_TRY(as_utf8(std::move(bytes)));
  if (text.find('\0') != std::string::npos)
    return fail(ErrorCode::invalid_argument, "it is not a text file in UTF-8");
  QTIQNN_TRY(check_download(text));
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  return with_line_feeds(text);
}

}  // namespace qtiqnn
