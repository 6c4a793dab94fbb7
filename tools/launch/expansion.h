#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/launch/script.h"

namespace qtiqnn {

/// Follows the directives in the text of `file`, and fills in its parameters. The text is cut into
/// words before that, so a value stays one value whatever it holds.
Script expand_pipeline_text(std::string_view text, const std::string& file,
                            const std::vector<GivenValue>& given);

}  // namespace qtiqnn
