#include "models/assignment.h"

#include <algorithm>

#include "runtime/base/errors.h"
#include "runtime/core/backend_choice.h"
#include "runtime/core/op_package_name.h"

namespace qtiqnn {
namespace {

/// A package in the wrong form would crash the process, and only its target tells its form.
Status check_packages_are_marked(const std::string& op_packages) {
  const std::vector<OpPackageName> names = QTIQNN_TRY(OpPackageName::parse_all(op_packages));
  const auto unmarked = std::ranges::find(names, "", &OpPackageName::target);
  if (unmarked == names.end()) return {};
  return fail(ErrorCode::unsupported, "the op package {} has no target, so it is the CPU's",
              unmarked->path);
}

/// The code that has the search go on after the CPU.
Status as_not_for_cpu(Status status) {
  if (status || status.error().code == ErrorCode::aborted) return status;
  return Error{ErrorCode::binary_configuration, status.error().message, status.error().native_code};
}

}  // namespace

Result<Backend> BackendRequest::open() const {
  Backend backend = QTIQNN_TRY(Backend::open(name, options));
  QTIQNN_TRY(backend.load_op_packages(op_packages));
  return backend;
}

ContextOptions BackendRequest::context_options(ContextOptions base) const {
  base.device = device;
  base.custom.insert(custom.begin(), custom.end());
  return base;
}

Result<std::string> assign_model(const ModelSource& source, const BackendRequest& request,
                                 const ContextOptions& base,
                                 const std::function<Status(const Assignment&)>& attempt) {
  const bool is_auto = request.name == "auto";
  const auto on = [&](Backend& backend) -> Status {
    const bool is_fallback = is_auto && backend.is_embedded();
    if (is_auto && !is_fallback) QTIQNN_TRY(check_packages_are_marked(request.op_packages));
    QTIQNN_TRY(backend.load_op_packages(request.op_packages));
    const Result<ModelSource> its = source.for_backend(backend);
    if (!is_fallback)
      return attempt({backend, QTIQNN_TRY(Result(its)), request.context_options(base)});
    if (!its) return as_not_for_cpu(its.error());
    const Status done = attempt({backend, *its, base});
    return its->is_native() ? as_not_for_cpu(done) : done;
  };
  return on_first_backend_that_works(request.name, request.options, source.names_model_for("gpu"),
                                     on);
}

}  // namespace qtiqnn
