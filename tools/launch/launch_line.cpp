#include "tools/launch/launch_line.h"

#include "runtime/base/errors.h"
#include "tools/launch/characters.h"

namespace qtiqnn {
namespace {

bool needs_no_quotes(std::string_view text) {
  return !text.empty() && has_only(text, "-_./:,+%@=");
}

/// In double quotes, with a backslash written as `backslash`.
std::string within_quotes(std::string_view text, std::string_view backslash) {
  std::string quoted = "\"";
  for (const char each : text) {
    if (each == '"') quoted += '\\';
    quoted += each == '\\' ? backslash : std::string_view(&each, 1);
  }
  return quoted + '"';
}

std::vector<std::string> arguments_of(const std::vector<Word>& words) {
  std::vector<std::string> arguments;
  for (const Word& word : words) {
    switch (word.kind) {
      case WordKind::property:
        arguments.push_back(word.text + "=" + quoted_for_gstreamer(word.value));
        break;
      case WordKind::open:
        arguments.push_back(word.text.empty() ? "(" : word.text + ".(");
        break;
      case WordKind::close:
        arguments.emplace_back(")");
        break;
      default:
        arguments.push_back(word.text);
    }
  }
  return arguments;
}

}  // namespace

std::string quoted_for_gstreamer(std::string_view value) {
  // The parser takes off one layer of quotes, and a string property another, in which there are
  // octal escapes. Only that one can keep NULL a word, a value's own quotes around it, and a last
  // backslash from escaping what follows.
  if (value == "NULL" || value.ends_with('\\') || (value.starts_with('"') && value.ends_with('"')))
    return within_quotes(within_quotes(value, "\\134"), "\\\\");
  return needs_no_quotes(value) ? std::string(value) : within_quotes(value, "\\\\");
}

std::string shell_line_of(const std::vector<Word>& words) {
  std::string line = "gst-launch-1.0 -e";
  for (const std::string& argument : arguments_of(words)) {
    const bool is_plain = argument == "!" || needs_no_quotes(argument);
    line += " " + (is_plain ? argument : take_string(g_shell_quote(argument.c_str())));
  }
  return line;
}

Result<Owned<GstElement>> build_pipeline(const std::vector<Word>& words) {
  const std::vector<std::string> arguments = arguments_of(words);
  std::vector<const char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (const std::string& argument : arguments) pointers.push_back(argument.c_str());
  pointers.push_back(nullptr);

  g_autoptr(GError) error = nullptr;
  GstElement* top =
      gst_parse_launchv_full(pointers.data(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (top == nullptr)
    return fail(ErrorCode::invalid_argument, "{}",
                error != nullptr ? error->message : "it is empty");
  if (!GST_IS_PIPELINE(top)) {
    GstElement* only = std::exchange(top, gst_pipeline_new(nullptr));
    gst_bin_add(GST_BIN(top), only);
  }
  return Owned<GstElement>(GST_ELEMENT(gst_object_ref_sink(top)));
}

}  // namespace qtiqnn
