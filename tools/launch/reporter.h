#pragma once

#include <gst/gst.h>

#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include "tools/launch/script.h"

namespace qtiqnn {

/// All that `qtiqnn launch` says on standard error. No password gets through it, and while there is
/// one to hide, GStreamer's debug log goes through it too.
class LaunchReporter {
 public:
  LaunchReporter();
  LaunchReporter(const LaunchReporter&) = delete;
  LaunchReporter& operator=(const LaunchReporter&) = delete;
  ~LaunchReporter();

  /// Before any other thread has this object.
  void learn_passwords(const Script& script, const std::vector<GivenValue>& given);
  bool knows_a_password() const { return has_password_; }
  /// Which known passwords to hide even where they do not read as one. To blank a plain word, such
  /// as admin, all over a message would give it away.
  enum class Search { but_for_words, for_all };
  std::string censored(std::string_view text, Search search = Search::but_for_words) const;

  void say(std::string_view line);

  bool is_on_terminal() const { return is_on_terminal_; }
  /// On a terminal, a line that the next one replaces.
  void show_progress(std::string_view line);

 private:
  void learn_from(std::string_view name, const std::string& value);
  void take_over_debug_log();

  /// Longest first, as one may hold another.
  std::vector<std::string> passwords_;
  bool has_password_ = false;
  const bool is_on_terminal_;
  bool shows_progress_ = false;
  /// GStreamer's debug log, once it is ours.
  std::FILE* log_ = nullptr;
};

}  // namespace qtiqnn
