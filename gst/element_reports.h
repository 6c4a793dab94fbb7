#pragma once

#include <fmt/format.h>
#include <gst/gst.h>

#include <string>
#include <string_view>

// What any element says of itself, and of its troubles.
namespace qtiqnn {

/// By a word of its class, such as "Encoder".
inline bool is_classed_as(GstElement* element, std::string_view word) {
  const char* words = gst_element_get_metadata(element, GST_ELEMENT_METADATA_KLASS);
  return words != nullptr && std::string_view(words).find(word) != std::string_view::npos;
}

/// The text of an error, a warning or an info message, with the cause from its details. Their first
/// line is only a place in the element's source.
inline std::string reason_in(GstMessage* message) {
  g_autoptr(GError) error = nullptr;
  g_autofree char* debug = nullptr;
  const GstMessageType type = GST_MESSAGE_TYPE(message);
  const auto parse = type == GST_MESSAGE_ERROR     ? gst_message_parse_error
                     : type == GST_MESSAGE_WARNING ? gst_message_parse_warning
                                                   : gst_message_parse_info;
  parse(message, &error, &debug);
  const std::string_view details = debug != nullptr ? debug : "";
  const std::size_t line = details.find('\n');
  const std::string_view cause = line == std::string_view::npos ? "" : details.substr(line + 1);
  return cause.empty() ? error->message : fmt::format("{} ({})", error->message, cause);
}

}  // namespace qtiqnn
