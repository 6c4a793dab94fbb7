#pragma once

#include <string>
#include <vector>

#include "tools/launch/script.h"

namespace qtiqnn {

struct MissingElement {
  std::string name;
  /// Its first use.
  SourceLine line;
  /// An element of this machine that it may be a slip for, or empty.
  std::string nearest;
};

struct CheckReport {
  std::vector<Mistake> mistakes;
  /// No mistakes: the script may be meant for another machine.
  std::vector<MissingElement> missing;
};

/// Holds a script's words against gst-launch's grammar and the elements of this machine: their
/// properties, values and pads. It starts nothing, and opens no device or file.
CheckReport check_script(const Script& script);

}  // namespace qtiqnn
