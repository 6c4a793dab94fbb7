#include "gst/overlay/typesetter.h"
#include "runtime/base/errors.h"

namespace qtiqnn {

Text Typesetter::render(std::string_view /*text*/) {
  return {.lacks_glyphs = true};
}

Error why_illegible(std::string_view label) {
  return fail(ErrorCode::unsupported,
              "this build has no Pango, so it draws no text, such as \"{}\". Build qtiqnn with "
              "-Dpango=enabled",
              label);
}

}  // namespace qtiqnn
