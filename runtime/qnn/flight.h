#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/base/strand.h"
#include "runtime/core/engine.h"
#include "runtime/qnn/memory_handles.h"
#include "runtime/qnn/native_graph.h"
#include "runtime/qnn/session.h"

namespace qtiqnn::qnn {

/// What a backend has not yet refused. Its capabilities say only what to try.
struct Abilities {
  bool async = false;
  bool signals = false;
  bool registered_memory = false;
};
using Ability = bool Abilities::*;

/// One execution, between a caller who may give up on it and a library that may not. So it holds
/// all that the library touches, and stands copies in for memory that it cannot keep alive.
class Flight : public std::enable_shared_from_this<Flight> {
 public:
  explicit Flight(std::shared_ptr<const Session> session) : session_(std::move(session)) {}

  // The caller's side. A flight that has succeeded may be loaded again.

  Status load(const Invocation& invocation);
  /// If the watch gives up first, the library is told to stop. That call waits for the library, so
  /// it is made on `alarms`.
  Status wait(const Invocation& invocation, const Strand& alarms);
  /// Only the caller's thread sets it, and so may read it with no lock.
  bool is_given_up() const { return is_given_up_; }
  /// Whether it has ended by then.
  Result<bool> wait_until(Watch::Clock::time_point end, const Watch& watch) const;
  /// After it has ended in that error: what it used that may be to blame, or null.
  Ability suspect(const Error& error) const;
  /// The one that it was launched in.
  int epoch() const { return epoch_; }

  // The strand's side.

  Priority priority() const { return priority_; }
  /// Executes, or starts to. `epoch` counts the restarts, which void the signal.
  void launch(const NativeGraph& graph, MemoryHandles& memory, Abilities& abilities, int epoch);
  void end(Status outcome);
  /// From `launch` until its end. One that is loaded again is not, until its next launch.
  bool is_with_library() const;
  void wait_for_library() const;

 private:
  struct Side {
    /// The caller's, or their stand-ins.
    std::vector<Tensor> tensors;
    std::vector<Tensor> stand_ins;
    std::vector<abi::Tensor> native;
  };

  Status load(std::span<const Tensor> given, bool is_watched, Side& side) const;
  Result<bool> bind(const std::vector<DescribedTensor>& wanted, MemoryHandles* memory,
                    Side& side) const;
  /// False if the caller has given up already.
  bool arm(Abilities& abilities, int epoch);
  /// Nothing if the library will tell the outcome later.
  std::optional<Status> execute(abi::Handle graph);
  void hand_over() const;
  void take_back() const;
  static void notify(void* flight, abi::Outcome outcome);

  const std::shared_ptr<const Session> session_;
  Side inputs_;
  Side outputs_;
  Priority priority_ = Priority::normal;
  bool is_watched_ = false;
  Abilities used_;
  int epoch_ = -1;
  OwnedHandle profile_;
  Watch::Clock::time_point start_;

  mutable std::mutex mutex_;
  mutable std::condition_variable ended_;
  // The rest is guarded by mutex_, though the strand, which alone changes the signal, reads it.
  OwnedHandle signal_;
  int signal_epoch_ = -1;
  bool is_given_up_ = false;
  bool is_with_library_ = false;
  std::optional<Status> outcome_;
};

}  // namespace qtiqnn::qnn
