#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/base/strand.h"
#include "runtime/core/native_engine.h"
#include "runtime/qnn/flight.h"
#include "runtime/qnn/recipe.h"

namespace qtiqnn::qnn {

/// A QNN context that lasts: after a restart of the NPU it is made again, with all that was done to
/// it. Every call that may wait for the device is made on a strand, so that a watch ends any wait.
/// It is thread-safe.
class Program {
 public:
  /// It has no context until it is prepared. Of a binary, only the graphs in `names` are loaded.
  static Result<std::shared_ptr<Program>> create(std::shared_ptr<const Setup> setup, Recipe recipe,
                                                 std::vector<std::string> names);
  class Keeper;
  Program(std::shared_ptr<Keeper> keeper, Strand strand, Strand alarms);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  const Recipe& recipe() const;
  /// What a binary tells of itself, unless `measure` has asked the backend.
  MemoryUse memory_use() const;
  Result<MemoryUse> measure();
  Status prepare(const NativeBuffers& buffers, const Watch& watch);

  Status execute(const std::string& graph, const Invocation& invocation);

  Result<SharedBytes> binary(const Watch& watch);
  /// `graph` is empty for all.
  Status apply_section(const std::string& graph, std::span<const std::byte> section,
                       SectionKind kind, const Watch& watch);
  Status set_vtcm_retention(const std::string& graph, bool retain);
  /// After the setup's performance profile has changed.
  void vote_again();

 private:
  /// Makes `attempt` again for as long as it meets restarts, up to a limit.
  Status persisting(const std::function<Status()>& attempt, const Watch& watch) const;
  /// The same for a task on the strand.
  Status run(const std::function<Status()>& task, const Watch& watch) const;
  Status wait_for_abandoned(const Watch& watch);
  Status fly(const std::string& graph, const Invocation& invocation);
  std::shared_ptr<Flight> take_flight(const std::string& graph);

  /// Tasks share it, and only they change it.
  std::shared_ptr<Keeper> keeper_;
  mutable std::mutex mutex_;
  // Guarded by mutex_.
  std::map<std::string, std::vector<std::shared_ptr<Flight>>> idle_flights_;
  /// Those that their callers have given up on, and when.
  std::deque<std::pair<std::shared_ptr<Flight>, Watch::Clock::time_point>> abandoned_;
  MemoryUse memory_use_;

  Strand alarms_;
  Strand strand_;
};

}  // namespace qtiqnn::qnn
