#pragma once

#include <qtiqnn/backend.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/core/log.h"
#include "runtime/core/op_package_name.h"
#include "runtime/qnn/library.h"
#include "runtime/qnn/listener.h"
#include "runtime/qnn/owned_handle.h"

namespace qtiqnn::qnn {

/// What a library says of a device. The numbers are an HTP's, and 0 where they are not known.
struct Hardware {
  std::uint32_t id = 0;
  std::uint32_t cores = 1;
  std::uint32_t soc_model = 0;
  std::uint32_t architecture = 0;
  std::uint32_t vtcm_mb = 0;
};

/// A backend library that has been started: its log and its backend object, which outlive every
/// restart of the NPU. It is thread-safe.
class Session {
 public:
  static Result<std::shared_ptr<Session>> start(const std::string& path, std::string system_path,
                                                const std::shared_ptr<const Log>& log,
                                                bool is_in_safety_mode);
  Session(BackendLibrary library, std::string system_path, std::shared_ptr<const Log> log,
          bool is_in_safety_mode);

  const BackendLibrary& library() const { return library_; }
  const abi::Functions& functions() const { return library_.functions; }
  /// Empty if it is yet to be looked for.
  const std::string& system_path() const { return system_path_; }
  const Log& log() const { return *log_; }
  /// Then `functions` has only the listed calls.
  bool is_in_safety_mode() const { return is_in_safety_mode_; }
  abi::Handle native_log() const { return native_log_.get(); }
  abi::Handle backend() const { return backend_.get(); }

  /// Never empty.
  const std::vector<Hardware>& hardware() const { return hardware_; }
  /// Qualcomm's HTP library for a PC, which compiles for a board and then only emulates it.
  bool is_emulator() const;

  void set_log_level(LogLevel level) const;
  /// Logs that the library has refused to share memory, the first time only.
  void tell_of_copies(const Error& cause) const;

  /// It is registered once the first device exists, as QNN's order of calls has it.
  void add_op_package(OpPackageName package);
  std::vector<OpPackageName> op_packages() const;
  /// Those that are not yet, or with `again` all of them.
  Status register_op_packages(bool again);

 private:
  void read_hardware();

  const BackendLibrary library_;
  const std::string system_path_;
  const std::shared_ptr<const Log> log_;
  const bool is_in_safety_mode_;
  OwnedHandle native_log_;
  OwnedHandle backend_;
  std::vector<Hardware> hardware_;
  mutable std::atomic<bool> has_told_of_copies_ = false;

  mutable std::mutex mutex_;
  std::vector<OpPackageName> op_packages_;  // guarded by mutex_
  std::size_t registered_packages_ = 0;     // guarded by mutex_
};

}  // namespace qtiqnn::qnn
