#include "runtime/base/json_text.h"

#include <algorithm>
#include <optional>
#include <sstream>
#include <tuple>
#include <vector>

#include "runtime/base/errors.h"
#include "runtime/base/limits.h"

namespace qtiqnn {

Result<JsonText> JsonText::parse(std::string_view text, ErrorCode code) {
  using Json = nlohmann::json;
  struct NestedTooDeeply {};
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
    open.back().last_key = key.substr(0, limits::longest_name);
    parsed.lines_.try_emplace({open[open.size() - 2].last_key, key}, line);
  };
  const auto follow = [&](int depth, Json::parse_event_t event, Json& value) {
    if (depth > limits::deepest_nesting) throw NestedTooDeeply();
    if (event == Json::parse_event_t::object_start) open.emplace_back();
    if (event == Json::parse_event_t::object_end) open.pop_back();
    if (event == Json::parse_event_t::key) note_key(value.get_ref<const std::string&>());
    // After each object the parser looks through all that it has kept beside it, so it keeps none.
    return event == Json::parse_event_t::object_start ||
           event == Json::parse_event_t::array_start || event == Json::parse_event_t::key;
  };
  try {
    std::ignore = Json::parse(stream, follow, /*allow_exceptions=*/true, /*ignore_comments=*/true);
    parsed.root_ = Json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const NestedTooDeeply&) {
    return fail(code, "it is nested more than {} deep", limits::deepest_nesting);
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
