#pragma once

#include <string>
#include <vector>

#include "runtime/binary/byte_source.h"
#include "runtime/qnn/recipe.h"
#include "runtime/qnn/route.h"

namespace qtiqnn::qnn {

/// A file in one of Qualcomm's formats, read with no backend.
struct NativeModel {
  /// `outputs` may be tensors within a DLC or a model library, which then become outputs too.
  /// `system_library` is empty to look for it, and `log` may be null.
  static Result<NativeModel> read(const binary::ByteSource& source,
                                  const std::vector<std::string>& outputs,
                                  const std::string& system_library, const Log* log);
  static NativeModel of(ContextBinary binary);

  std::vector<ModelSignature> signatures() const;

  /// Each makes one QNN context.
  std::vector<Recipe> parts;
  std::vector<Route> routes;
};

}  // namespace qtiqnn::qnn
