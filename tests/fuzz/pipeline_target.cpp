#include <string>
#include <vector>

#include "tests/fuzz/parts.h"
#include "tests/fuzz/targets.h"
#include "tests/support/temporary_folder.h"
#include "tools/launch/launch_line.h"
#include "tools/launch/script_file.h"
#include "tools/launch/wiring.h"

namespace qtiqnn::fuzz {

void run_pipeline(std::string_view input) {
  static const test::TemporaryFolder folder;
  // With no registry there are no elements, so nothing that an input names can be loaded.
  [[maybe_unused]] static const bool is_started =
      g_setenv("GST_REGISTRY_DISABLE", "yes", TRUE) && gst_init_check(nullptr, nullptr, nullptr);
  const auto [text, part] = parts_of<2>(input);
  folder.write("part", part);
  const std::string path = folder.write("main", text);
  const std::vector<GivenValue> values{{"a", "x ! \"y\" \\"}, {"b", "one"}, {"b", "two"}};
  for (const std::vector<GivenValue>& given : {std::vector<GivenValue>(), values}) {
    Result<Script> script = read_script(path, given);
    if (!script || !script->mistakes.empty() || !script->wrong_values.empty()) continue;
    wiring_of(script->words, script->mistakes);
    shell_line_of(script->words);
    if (script->mistakes.empty()) count_completion();
  }
}

}  // namespace qtiqnn::fuzz
