#include "tools/launch/reporter.h"

#include <unistd.h>

#include <algorithm>

#include "gst/owners.h"
#include "gst/url.h"
#include "tools/launch/launch_line.h"
#include "tools/printing.h"

namespace qtiqnn {
namespace {

/// A shorter one would match all over. It is still hidden where it reads as a password.
constexpr std::size_t shortest_searched_password = 4;

}  // namespace

LaunchReporter::LaunchReporter() : is_on_terminal_(isatty(STDERR_FILENO) == 1) {}

LaunchReporter::~LaunchReporter() {
  if (shows_progress_) std::fputs(erase_terminal_line, stderr);
  if (log_ == nullptr) return;
  gst_debug_remove_log_function_by_data(this);
  std::fflush(log_);
}

void LaunchReporter::learn_passwords(const Script& script, const std::vector<GivenValue>& given) {
  for (const auto& [name, value] : given) learn_from(name, value);
  for (const ScriptParameter& parameter : script.parameters) {
    for (const std::string& value : parameter.values) learn_from(parameter.name, value);
  }
  for (const Word& word : script.words)
    learn_from(word.text, word.kind == WordKind::uri ? word.text : word.value);
  std::ranges::sort(passwords_, std::greater(), &std::string::size);
  if (has_password_ && gst_debug_is_active()) take_over_debug_log();
}

void LaunchReporter::learn_from(std::string_view name, const std::string& value) {
  std::vector<std::string> found;
  if (const std::optional<Url> url = Url::split(value); url && !url->password.empty())
    found = {url->password, url->typed_password};
  if (without_passwords(fmt::format("{}=x", name)).ends_with("***") && !value.empty())
    found.push_back(value);
  has_password_ |= !found.empty() || without_passwords(value) != value;

  for (const std::string& password : found) {
    if (password.size() < shortest_searched_password) continue;
    // GStreamer's parser logs it with the escapes that it was given.
    const std::string quoted = quoted_for_gstreamer(" " + password + " ");
    for (const std::string& form : {password, quoted.substr(2, quoted.size() - 4)}) {
      if (std::ranges::count(passwords_, form) == 0) passwords_.push_back(form);
    }
  }
}

void LaunchReporter::take_over_debug_log() {
  const GstLogFunction write = [](GstDebugCategory* category, GstDebugLevel level, const char* file,
                                  const char* function, int line, GObject* object,
                                  GstDebugMessage* message, gpointer data) {
    const auto* self = static_cast<const LaunchReporter*>(data);
    const std::string text =
        take_string(gst_debug_log_get_line(category, level, file, function, line, object, message));
    std::fputs(self->censored(text, Search::for_all).c_str(), self->log_);
  };
  const char* path = g_getenv("GST_DEBUG_FILE");
  log_ = path == nullptr || path == std::string_view("-") ? nullptr : std::fopen(path, "ae");
  if (log_ == nullptr) log_ = stderr;
  (gst_debug_remove_log_function)(gst_debug_log_default);
  (gst_debug_add_log_function)(write, this, nullptr);
}

std::string LaunchReporter::censored(std::string_view text, Search search) const {
  std::string result(text);
  for (const std::string& password : passwords_) {
    if (search == Search::but_for_words &&
        std::ranges::all_of(password, [](char each) { return g_ascii_isalnum(each); }))
      continue;
    for (std::size_t at = 0; (at = result.find(password, at)) != std::string::npos; at += 3)
      result.replace(at, password.size(), "***");
  }
  return without_passwords(result);
}

void LaunchReporter::say(std::string_view line) {
  const char* start = std::exchange(shows_progress_, false) ? erase_terminal_line : "";
  std::fprintf(stderr, "%s%s\n", start, printable(censored(line)).c_str());
}

void LaunchReporter::show_progress(std::string_view line) {
  if (!is_on_terminal_) return say(line);
  std::fprintf(stderr, "%s%s", erase_terminal_line, std::string(line).c_str());
  shows_progress_ = true;
}

}  // namespace qtiqnn
