#pragma once

#include <qtiqnn/call.h>
#include <qtiqnn/context.h>
#include <qtiqnn/export.h>
#include <qtiqnn/model.h>
#include <qtiqnn/op_package.h>
#include <qtiqnn/result.h>
#include <qtiqnn/safety.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace qtiqnn {

namespace detail {
struct BackendState;
}

/// The numbers never change.
enum class LogLevel : std::int32_t { error = 1, warning = 2, info = 3, verbose = 4, debug = 5 };

/// Is called on any thread, and on several at once. It must not throw or call into the runtime.
using LogCallback = std::function<void(LogLevel level, std::string_view message)>;

struct BackendOptions {
  /// Without one, nothing is logged.
  LogCallback log;
  /// The most detailed level that is logged.
  LogLevel log_level = LogLevel::warning;
  /// Qualcomm's libQnnSystem.so, if not the one beside the backend's library.
  std::string system_library;
  /// Safety mode. What it forbids fails with `not_permitted`.
  std::optional<SafetyOptions> safety;
};

struct DeviceInfo {
  int id = 0;
  std::string name;
  /// Those that this process may use, and how many of them are worth a thread.
  int cores = 0;
  int fast_cores = 0;
  std::uint64_t memory_bytes = 0;
  /// For a CPU, fastest first.
  std::vector<InstructionSet> instruction_sets;
};

/// A handle to an engine that runs graphs. It is thread-safe.
///
///     auto backend = Backend::open("cpu");
///     auto context = backend->load("detector.onnx");
///     auto outputs = context->graph()->execute({{"images", image}});
class QTIQNN_API Backend {
 public:
  /// "cpu" is the embedded engine. "htp" and "gpu" are Qualcomm's, and a path is that of any QNN
  /// backend library. "auto" is the NPU where a real one works, and otherwise the CPU.
  static Result<Backend> open(std::string_view name, BackendOptions options = {});

  /// "cpu", "htp" or "gpu", "qnn-cpu" for Qualcomm's own, and "qnn" for any other library.
  std::string_view name() const;
  /// As in "0.1.0". For Qualcomm's libraries it is QAIRT's.
  std::string_view version() const;
  /// The same for any two builds of the same source. Packed weights suit one build id.
  std::string_view build_id() const;

  /// Whether it is "cpu", and not a QNN backend.
  bool is_embedded() const;
  /// The path of a QNN backend's library. It is empty for "cpu".
  const std::string& library() const;
  /// The path of the library that reads QNN's files, or empty if it is yet to be looked for.
  const std::string& system_library() const;
  /// Qualcomm's HTP library for a PC compiles for a board, and executes very slowly.
  bool is_emulated() const;
  /// As it was opened with.
  const std::optional<SafetyOptions>& safety() const;

  std::vector<DeviceInfo> devices() const;

  /// Names the layout of packed weights that a context with these options uses. A binary suits it
  /// if its `ModelSignature::packed_for` has that name. For a QNN backend it names all that its
  /// binaries depend on, and fails if it saves none.
  Result<std::string> packing(const ContextOptions& options = {}) const;

  Status set_log_level(LogLevel level);
  /// Sends a line to the log, for the libraries that build on this one.
  void log(LogLevel level, std::string_view message) const;

  /// Makes its operators known to `load`. No two packages may have the same one.
  Status register_op_package(const OpPackage& package);
  std::vector<OpPackage> op_packages() const;
  /// Each of a comma-separated list of "path:provider[:target][:sha256]". Without a target, it is a
  /// package in this backend's own form. CPU, GPU, DSP and HTP mark a QNN package, which the cpu
  /// backend passes over, and "import" one of ours, which gives the importer its shapes.
  Status load_op_packages(std::string_view list);

  Result<Context> create_context(const ContextOptions& options = {}) const;

  /// A new context with a model in it, or the graphs of a context binary, finalized. The format is
  /// known by the content. A model library must also be named *.so, and loading it runs its code.
  Result<Context> load(const std::string& path, const LoadOptions& load_options = {},
                       const ContextOptions& options = {}, const CallOptions& call = {}) const;
  Result<Context> load(std::span<const std::byte> content, const LoadOptions& load_options = {},
                       const ContextOptions& options = {}, const CallOptions& call = {}) const;

  /// The same for a context binary alone. It may be followed by other bytes.
  Result<Context> load_binary(std::span<const std::byte> binary, const ContextOptions& options = {},
                              const CallOptions& call = {}) const;
  /// From a tensor's bytes, such as registered memory. A persistent binary keeps it alive.
  Result<Context> load_binary(const Tensor& memory, const ContextOptions& options = {},
                              const CallOptions& call = {}) const;

  /// Checks every section of a context binary, and that `load_binary` would take it.
  Status validate_binary(std::span<const std::byte> binary,
                         const ContextOptions& options = {}) const;

  /// Writes `path` + ".safety" for a QNN context binary that another tool has made. Its operators
  /// cannot be seen, so the record has only the known answers.
  Status write_safety_record(const std::string& path, const KnownAnswerOptions& known_answers,
                             const ContextOptions& options = {}) const;

 private:
  friend struct Internals;
  Backend() = default;
  std::shared_ptr<detail::BackendState> state_;
};

}  // namespace qtiqnn
