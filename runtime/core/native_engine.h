#pragma once

#include <qtiqnn/backend.h>

#include <memory>
#include <span>
#include <vector>

#include "runtime/binary/byte_source.h"
#include "runtime/binary/safety_record.h"
#include "runtime/core/engine.h"
#include "runtime/core/registered_memory.h"

namespace qtiqnn {

/// A graph of a file in a backend's own format, which the core cannot look into.
struct OpaqueGraph {
  ModelSignature signature;
  /// It cannot execute until it is prepared.
  std::shared_ptr<Executable> executable;
};

/// Either may be null.
struct NativeBuffers {
  std::shared_ptr<const Registration> scratch;
  std::shared_ptr<const Registration> weights;
};

/// The side of an engine that drives another's library, with formats and memory of its own. Every
/// executable that it is given is one of its own.
class NativeEngine {
 public:
  using Executables = std::vector<std::shared_ptr<Executable>>;

  virtual ~NativeEngine() = default;

  /// Only those graphs that `names` has, unless it is empty.
  virtual Result<std::vector<OpaqueGraph>> open(const binary::ByteSource& source,
                                                const std::vector<std::string>& names,
                                                const std::vector<std::string>& outputs) const = 0;
  /// Of graphs that are not yet prepared, all together.
  virtual Result<MemoryUse> measure(const Executables& graphs) const = 0;
  /// Does nothing for those that are prepared already.
  virtual Status prepare(const Executables& graphs, const NativeBuffers& buffers,
                         const Watch& watch) const = 0;

  /// One context binary with all of them.
  virtual Result<SharedBytes> binary(const Executables& graphs, const Watch& watch) const = 0;
  /// The library's operators that the graph becomes.
  virtual Result<std::vector<binary::OperatorUse>> audit(const GraphForm& graph) const = 0;
  virtual Status apply_section(const Executables& graphs, std::span<const std::byte> section,
                               SectionKind kind, const Watch& watch) const = 0;

  virtual Status set_performance(PerformanceProfile profile) const = 0;
  virtual Status set_vtcm_retention(Executable& graph, bool retain) const = 0;
};

}  // namespace qtiqnn
