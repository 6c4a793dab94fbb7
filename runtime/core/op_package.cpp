#include <dlfcn.h>
#include <sys/mman.h>

#include <cerrno>
#include <mutex>
#include <system_error>

#include "runtime/base/errors.h"
#include "runtime/base/internals.h"
#include "runtime/base/paths.h"
#include "runtime/base/read_file.h"
#include "runtime/core/op_package_name.h"
#include "runtime/graph/op_package_state.h"

namespace qtiqnn {
namespace {

Result<void*> open_library(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library != nullptr) return library;
  return fail(ErrorCode::invalid_binary, "it cannot be loaded: {}", dlerror());
}

/// Loads the very bytes that were checked, whatever has become of their file since.
Result<void*> open_copy(std::span<const std::byte> bytes, const std::string& sha256) {
  // The loader knows a library by its path, so a copy's descriptor must never be used again.
  struct Copy {
    FileDescriptor fd;
    void* library;
  };
  static std::mutex mutex;
  static std::map<std::string, Copy> copies;  // guarded by mutex
  const std::lock_guard lock(mutex);
  if (const auto known = copies.find(sha256); known != copies.end()) return known->second.library;

  FileDescriptor fd(memfd_create("qtiqnn-op-package", MFD_CLOEXEC));
  if (!fd || write(fd.get(), bytes.data(), bytes.size()) != std::ssize(bytes)) {
    return fail(ErrorCode::io, "it cannot be copied to memory: {}",
                std::generic_category().message(errno));
  }
  void* library = QTIQNN_TRY(open_library(fmt::format("/proc/self/fd/{}", fd.get())));
  copies.emplace(sha256, Copy{std::move(fd), library});
  return library;
}

/// The loader would give the old code again for a file that has been replaced since it was loaded.
bool was_loaded_otherwise(const std::string& path, const std::string& sha256) {
  static std::mutex mutex;
  static std::map<std::string, std::string> first_digests;  // guarded by mutex
  const std::lock_guard lock(mutex);
  return first_digests.emplace(path, sha256).first->second != sha256;
}

Status add_operators(const qtiqnn_op_package* package, detail::OpPackageState& state) {
  if (package == nullptr) return fail(ErrorCode::invalid_binary, "its provider gives no package");
  if (package->version != QTIQNN_OP_PACKAGE_VERSION) {
    return fail(ErrorCode::binary_version,
                "it is written to version {} of the op package interface, and this release has {}",
                package->version, QTIQNN_OP_PACKAGE_VERSION);
  }
  if (package->operators == nullptr) return fail(ErrorCode::invalid_binary, "it has no operators");
  for (const qtiqnn_op& op : std::span(package->operators, package->operator_count)) {
    if (op.domain == nullptr || *op.domain == '\0' || op.name == nullptr || op.infer == nullptr ||
        op.compute == nullptr || op.output_count == 0 || op.output_count > QTIQNN_OP_MAX_TENSORS) {
      return fail(ErrorCode::invalid_binary,
                  "its operator {} needs a domain, a name, both functions and 1 to {} outputs",
                  &op - package->operators, QTIQNN_OP_MAX_TENSORS);
    }
    if (!state.operators.emplace(fmt::format("{}.{}", op.domain, op.name), &op).second) {
      return fail(ErrorCode::invalid_binary, "it has {}.{} twice", op.domain, op.name);
    }
  }
  return {};
}

Result<OpPackage> open_package(const OpPackageName& wanted, std::span<const std::byte> content) {
  const auto state = std::make_shared<detail::OpPackageState>();
  state->sha256 = QTIQNN_TRY(wanted.check(content));
  state->was_checked = !wanted.sha256.empty();
  state->provider = wanted.provider;
  const std::string path = absolute_path(wanted.path);
  const bool needs_copy = !wanted.sha256.empty() || was_loaded_otherwise(path, state->sha256);
  void* library = QTIQNN_TRY(needs_copy ? open_copy(content, state->sha256) : open_library(path));
  const auto provider =
      reinterpret_cast<qtiqnn_op_provider>(dlsym(library, wanted.provider.c_str()));
  if (provider == nullptr) {
    return fail(ErrorCode::missing_symbol, "it exports no function {}", wanted.provider);
  }
  QTIQNN_TRY(add_operators(provider(), *state));
  return Internals::make<OpPackage>(state);
}

}  // namespace

Result<OpPackage> OpPackage::load(std::string_view specification) {
  const OpPackageName wanted = QTIQNN_TRY(OpPackageName::parse(specification));
  return load(wanted.path, wanted.provider, wanted.sha256);
}

Result<OpPackage> OpPackage::load(const std::string& path, const std::string& provider,
                                  std::string_view sha256) {
  const OpPackageName wanted{.path = path, .provider = provider, .sha256 = std::string(sha256)};
  const AlignedMemory content = QTIQNN_TRY(about("op package", read_file(path)));
  return about("op package " + path, open_package(wanted, content.bytes()));
}

const std::string& OpPackage::sha256() const {
  return state_->sha256;
}

const std::string& OpPackage::provider() const {
  return state_->provider;
}

std::vector<std::string> OpPackage::operators() const {
  std::vector<std::string> names;
  names.reserve(state_->operators.size());
  for (const auto& [name, definition] : state_->operators) names.push_back(name);
  return names;
}

}  // namespace qtiqnn
