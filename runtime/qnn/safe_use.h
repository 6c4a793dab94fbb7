#pragma once

#include <memory>

#include "runtime/base/strand.h"
#include "runtime/qnn/native_model.h"
#include "runtime/qnn/recipe.h"

// What safety mode changes in the use of Qualcomm's libraries.
namespace qtiqnn::qnn {

/// With only the calls that Qualcomm lists for all of its safety platforms. The other slots are
/// null, so that nothing can call them.
abi::Functions listed_calls_of(const abi::Functions& all);

/// Refuses the settings that safety mode forbids. Then it opens the setup's device and registers
/// the op packages, since both come before a binary is read.
Status begin_safe_use(Setup& setup);

/// In safety mode, it fails for any profile but the default.
Status check_may_vote(const Session& session, PerformanceProfile profile);

/// A context binary, if it is of the backend's SDK and for the setup's device.
Result<NativeModel> read_safely(const binary::ByteSource& source, const Setup& setup);

/// The same object, whose last owner waits for its end no longer than a `Strand` does.
template <typename T>
std::shared_ptr<T> freed_on_strand(std::shared_ptr<T> object) {
  T* const address = object.get();
  return {address, [owner = std::move(object)](T* /*same*/) mutable {
            static_cast<void>(catching_allocation_failure([&]() -> Status {
              QTIQNN_TRY(Strand::start()).post([last = std::move(owner)] {});
              return {};
            }));
            owner.reset();
          }};
}

}  // namespace qtiqnn::qnn
