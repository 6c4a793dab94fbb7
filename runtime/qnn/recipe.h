#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <variant>
#include <vector>

#include "runtime/qnn/context_binary.h"
#include "runtime/qnn/workbench.h"

namespace qtiqnn::qnn {

/// What a QNN context is made from, and made again from after a restart of the NPU.
using Recipe = std::variant<ContextBinary, std::vector<Composer>>;

/// The HTP contexts that use one spill-fill buffer, which the first of them has.
struct SpillFillGroup {
  /// Held while a context joins or the first leaves.
  std::mutex mutex;
  abi::Handle first = nullptr;  // guarded by mutex
  /// The most that any has asked for, since any may be the first after a restart.
  std::uint64_t bytes = 0;  // guarded by mutex
};

/// What all the QNN contexts of one context of ours are made with.
struct Setup {
  std::shared_ptr<Session> session;
  Settings settings;
  ContextOptions options;
  std::shared_ptr<SpillFillGroup> group;
  std::atomic<PerformanceProfile> performance_profile;
  /// In safety mode, the one device. Otherwise it is null, and each context opens its own.
  std::shared_ptr<const OwnedHandle> device;
};

}  // namespace qtiqnn::qnn
