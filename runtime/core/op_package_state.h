#pragma once

#include <qtiqnn/c/op_package.h>
#include <qtiqnn/op_package.h>

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>

namespace qtiqnn {

struct detail::OpPackageState {
  std::string sha256;
  /// Whether that was asked for, before any of its code ran.
  bool was_checked = false;
  std::string provider;
  std::map<std::string, const qtiqnn_op*, std::less<>> operators;
};

/// Null if no package has it.
const qtiqnn_op* find_custom_operator(std::span<const OpPackage> packages, std::string_view type);

}  // namespace qtiqnn
