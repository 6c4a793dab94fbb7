#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "runtime/core/driver.h"
#include "runtime/core/log.h"

namespace qtiqnn::qnn {

/// `name` is "htp", "gpu" or a library's path.
Result<std::unique_ptr<const Driver>> open_driver(std::string_view name,
                                                  const BackendOptions& options,
                                                  const std::shared_ptr<const Log>& log);

}  // namespace qtiqnn::qnn
