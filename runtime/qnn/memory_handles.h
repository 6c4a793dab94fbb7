#pragma once

#include <map>
#include <memory>
#include <vector>

#include "runtime/core/registered_memory.h"
#include "runtime/qnn/abi/htp.h"
#include "runtime/qnn/session.h"
#include "runtime/qnn/shared_buffer.h"

namespace qtiqnn::qnn {

/// One QNN context's handles for the memory that is registered with ours. Each is made when an
/// execution first needs it, so that a restart of the NPU, which voids them all, needs no list.
class MemoryHandles {
 public:
  MemoryHandles(const Session& session, abi::Handle context)
      : session_(session), context_(context) {}

  /// Null if the backend refuses the memory. It fails only if the NPU has restarted.
  Result<abi::Handle> handle_for(const Registration& memory, const abi::Tensor& tensor);

  /// Gives a context that is deferred the memory for its weights or its spill-fill.
  Status lend(const Registration& memory, abi::htp::Memory::Kind kind);

  /// Frees the handles of memory that nobody holds any more.
  void prune();

 private:
  struct Entry {
    std::weak_ptr<const Registration> memory;
    std::shared_ptr<SharedBuffer> buffer;
    OwnedHandle handle;
  };

  Result<Entry> add(const Registration& memory, const abi::Tensor& tensor,
                    abi::htp::Memory::Kind kind);
  Result<std::shared_ptr<SharedBuffer>> buffer_of(const Registration& memory);
  std::vector<abi::MemoryDescriptor::Kind> forms_for(const Registration& memory,
                                                     abi::htp::Memory::Kind kind) const;

  const Session& session_;
  abi::Handle context_;
  std::map<std::pair<dev_t, ino_t>, std::weak_ptr<SharedBuffer>> buffers_;
  std::map<const Registration*, Entry> entries_;
};

}  // namespace qtiqnn::qnn
