#pragma once

#include <qtiqnn/backend.h>

#include <memory>
#include <string>
#include <vector>

#include "runtime/core/engine.h"
#include "runtime/core/op_package_name.h"

namespace qtiqnn {

/// What `Backend` tells of itself.
struct DriverFacts {
  std::string name;
  std::string version;
  std::string build_id;
  std::string library;
  std::string system_library;
  bool is_embedded = false;
  bool is_emulated = false;
};

/// A backend, before any context. It is thread-safe.
class Driver {
 public:
  virtual ~Driver() = default;

  virtual const DriverFacts& facts() const = 0;
  virtual std::vector<DeviceInfo> devices() const = 0;
  /// Names what a context with these options compiles for.
  virtual Result<std::string> packing(const ContextOptions& options) const = 0;
  /// `sharer` is null, or an engine of any driver whose scratch memory this one is to use too.
  virtual Result<std::unique_ptr<const Engine>> create_engine(const ContextOptions& options,
                                                              const Engine* sharer) const = 0;

  // These are for a driver of another's library.

  /// Whether its device can be opened.
  virtual Status probe() const { return {}; }
  virtual void set_log_level(LogLevel /*level*/) const {}
  virtual Status add_op_package(const OpPackageName& /*package*/) const { return {}; }
};

}  // namespace qtiqnn
