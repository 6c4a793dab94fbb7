#include "tools/launch/script_file.h"

#include "models/plain_text.h"
#include "runtime/base/errors.h"
#include "tools/launch/expansion.h"
#include "tools/launch/imsdk_yaml.h"

namespace qtiqnn {

Result<Script> read_script(const std::string& path, const std::vector<GivenValue>& given) {
  const std::string text = QTIQNN_TRY(read_plain_text(path));
  return is_imsdk_yaml(text, path) ? read_imsdk_yaml(text, path, given)
                                   : expand_pipeline_text(text, path, given);
}

}  // namespace qtiqnn
