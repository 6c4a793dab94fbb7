#pragma once

#include <fmt/format.h>

#include <optional>
#include <string>
#include <vector>

namespace qtiqnn {

struct SourceLine {
  std::string file;
  /// From 1. 0 stands for the whole file.
  int number = 0;
};

/// As compilers write it, so that an editor can go there.
inline std::string to_string(const SourceLine& line) {
  return line.number == 0 ? line.file : fmt::format("{}:{}", line.file, line.number);
}

struct Mistake {
  SourceLine line;
  std::string message;
};

enum class WordKind {
  element,    ///< `queue`
  reference,  ///< `mixer.`, `mixer.sink_0` or `.sink_0`
  uri,        ///< `file:///street.mp4`, in place of an element
  property,   ///< `name=value`
  caps,       ///< `video/x-raw,width=640`
  link,       ///< `!` or `:`
  open,       ///< `(`, with the type of bin if one is named
  close,      ///< `)`
};

/// One word of gst-launch's syntax, with no quotes or escapes left but those within caps.
struct Word {
  WordKind kind;
  std::string text;
  /// A property's.
  std::string value;
  SourceLine line;
  /// It needs a parameter that has no value.
  bool is_incomplete = false;
};

struct ScriptParameter {
  std::string name;
  std::string help;
  /// Empty if it has no default and was not given. Only a list has several.
  std::vector<std::string> values;
  /// The only values that it takes, or none.
  std::vector<std::string> choices;
  bool is_list = false;
};

/// NAME=VALUE, from the command line.
struct GivenValue {
  std::string name;
  std::string value;
};

/// A pipeline file, with its parameters filled in.
struct Script {
  std::string file;
  /// Its opening comment.
  std::string summary;
  std::vector<ScriptParameter> parameters;
  std::vector<Word> words;
  /// The words are only of use where there are none of these, and no wrong values.
  std::vector<Mistake> mistakes;
  /// What is wrong with the given values, rather than with the file.
  std::vector<std::string> wrong_values;
};

}  // namespace qtiqnn
