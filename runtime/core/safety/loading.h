#pragma once

#include <qtiqnn/backend.h>

#include <functional>
#include <string_view>

#include "runtime/binary/byte_source.h"
#include "runtime/core/op_package_name.h"

// What safety mode allows of backends, op packages and binaries. Opening and loading are done on a
// thread of their own, which the caller leaves behind at the deadline.
namespace qtiqnn::safety {

/// `open` is the ordinary way to a backend, and owns all that it uses.
Result<Backend> open_backend(const SafetyOptions& options, std::function<Result<Backend>()> open);

/// The ordinary way from a file to a finalized context.
using OrdinaryLoad = Result<Context> (*)(const Backend&, const binary::ByteSource&, LoadOptions,
                                         const ContextOptions&, const CallOptions&);

/// Only a binary that was prepared for this backend, and that gives its known answers.
Result<Context> load_context(const Backend& backend, const binary::ByteSource& source,
                             const LoadOptions& load, const ContextOptions& options,
                             const CallOptions& call, OrdinaryLoad ordinary_load);

// These pass on a backend that is not in safety mode.

Status check_op_package(const detail::BackendState& backend, const OpPackageName& package);
Status check_op_package(const detail::BackendState& backend, const OpPackage& package);
/// Fails with "safety mode forbids `what`".
Status forbid(const detail::BackendState& backend, std::string_view what);

}  // namespace qtiqnn::safety
