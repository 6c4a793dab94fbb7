#include "runtime/base/json_text.h"

#include <algorithm>
#include <optional>
#include <sstream>
#include <vector>

#include "runtime/base/errors.h"

namespace qtiqnn {

Result<JsonText> JsonText::parse(std::string_view text, ErrorCode code) {
  using Json = nlohmann::json;
  struct OpenObject {
    std::map<std::string, int> lines;
    std::string last_key;
  };
  JsonText parsed;
  std::vector<OpenObject> open(1);
  std::optional<Error> mistake;

  // The parser tells no positions, but a stream shows how far it has read.
  std::istringstream stream{std::string(text)};
  std::size_t counted = 0;
  int line = 1;
  const auto note_key = [&](const std::string& key) {
    const std::size_t position = stream.tellg();
    line += static_cast<int>(std::count(text.begin() + counted, text.begin() + position, '\n'));
    counted = position;
    const auto [first, is_new] = open.back().lines.emplace(key, line);
    if (!is_new && !mistake)
      mistake = fail(code, "line {}: \"{}\" was already set on line {}", line, key, first->second);
    open.back().last_key = key;
    parsed.lines_.try_emplace({open[open.size() - 2].last_key, key}, line);
  };
  const auto follow = [&](int /*depth*/, Json::parse_event_t event, Json& value) {
    if (event == Json::parse_event_t::object_start) open.emplace_back();
    if (event == Json::parse_event_t::object_end) open.pop_back();
    if (event == Json::parse_event_t::key) note_key(value.get_ref<const std::string&>());
    return true;
  };
  try {
    parsed.root_ = Json::parse(stream, follow, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& failure) {
    const std::string_view what = failure.what();
    return fail(code, "it is not JSON: {}", what.substr(what.find(' ') + 1));
  }
  if (mistake) return *mistake;
  return parsed;
}

int JsonText::line_of(const std::string& section, const std::string& key) const {
  const auto found = lines_.find({section, key});
  return found == lines_.end() ? 0 : found->second;
}

}  // namespace qtiqnn
