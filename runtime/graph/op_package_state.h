#pragma once

#include <qtiqnn/c/op_package.h>
#include <qtiqnn/op_package.h>

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "runtime/base/internals.h"

namespace qtiqnn {

struct detail::OpPackageState {
  std::string sha256;
  /// Whether that was asked for, before any of its code ran.
  bool was_checked = false;
  std::string provider;
  std::map<std::string, const qtiqnn_op*, std::less<>> operators;
};

/// Null if no package has it.
inline const qtiqnn_op* find_custom_operator(std::span<const OpPackage> packages,
                                             std::string_view type) {
  for (const OpPackage& package : packages) {
    const auto& operators = Internals::state(package)->operators;
    if (const auto found = operators.find(type); found != operators.end()) return found->second;
  }
  return nullptr;
}

}  // namespace qtiqnn
