#include "runtime/base/errors.h"
#include "tools/download.h"

namespace qtiqnn {

Status download(const std::string& /*url*/, const PieceReceiver& /*receive*/) {
  return fail(ErrorCode::unsupported,
              "this build has no libcurl. Build qtiqnn with -Dcurl=enabled, or fetch the model on "
              "another machine and copy its folder");
}

}  // namespace qtiqnn
