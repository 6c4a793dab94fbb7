#pragma once

#include <qtiqnn/updates.h>

#include <optional>
#include <string>
#include <vector>

#include "runtime/core/native_engine.h"
#include "runtime/qnn/device.h"
#include "runtime/qnn/memory_handles.h"
#include "runtime/qnn/recipe.h"

namespace qtiqnn::qnn {

/// A QNN context with its device and its graphs: all that a restart of the NPU voids. One thread
/// uses it.
class NativeContext {
 public:
  /// Until `open` succeeds it is empty.
  explicit NativeContext(const Setup& setup);
  NativeContext(const NativeContext&) = delete;
  NativeContext& operator=(const NativeContext&) = delete;
  ~NativeContext();

  /// Makes the graphs ready to execute. Of a binary, those are the ones in `names`.
  Status open(const Recipe& recipe, const std::vector<std::string>& names,
              const NativeBuffers& buffers, bool is_again);
  /// In place of that: what buffers the graphs would need.
  Result<MemoryUse> measure(const ContextBinary& binary, const std::vector<std::string>& names);

  /// After a restart, which has voided the first of its spill-fill group too.
  void forget_group() const;

  Result<const NativeGraph*> graph(const std::string& name) const;
  MemoryHandles& memory() { return *memory_; }
  PowerVote& vote() { return vote_; }

  Result<SharedBytes> binary() const;
  /// `graph_name` is empty for all.
  Status apply_section(const std::string& graph_name, std::span<const std::byte> section,
                       SectionKind kind) const;
  Status set_priority(const NativeGraph& graph, Priority priority) const;
  Status set_vtcm_retention(const std::string& graph_name, bool retain) const;

 private:
  using Configs = ConfigList<abi::ContextConfig, abi::htp::ContextConfig>;

  Status open_device(bool is_again);
  Configs common_configs() const;
  Status compose(const std::vector<Composer>& composers);
  Status create_from(const ContextBinary& binary, const std::vector<std::string>& names,
                     bool is_deferred);
  Status load(const ContextBinary& binary, const std::vector<std::string>& names,
              const NativeBuffers& buffers);

  const Setup& setup_;
  const Session& session_;
  const abi::Functions& functions_;
  abi::Handle first_of_group_ = nullptr;
  // They are freed from the last to the first.
  OwnedHandle device_;
  PowerVote vote_;
  std::vector<NativeGraph> graphs_;
  OwnedHandle context_;
  std::optional<MemoryHandles> memory_;
};

}  // namespace qtiqnn::qnn
