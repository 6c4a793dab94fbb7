#pragma once

#include <qtiqnn/result.h>

#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>

namespace qtiqnn {

/// JSON that a person may have edited, with the lines of its keys.
class JsonText {
 public:
  /// It may have comments. A key that an object has twice is an error. Errors have `code` and give
  /// the line, and the caller names the file.
  static Result<JsonText> parse(std::string_view text, ErrorCode code);

  const nlohmann::json& root() const { return root_; }

  /// Where `key` first stands in the object, or the list of objects, under the key `section`. That
  /// is empty for the root.
  int line_of(const std::string& section, const std::string& key) const;

 private:
  JsonText() = default;

  nlohmann::json root_;
  std::map<std::pair<std::string, std::string>, int> lines_;
};

}  // namespace qtiqnn
