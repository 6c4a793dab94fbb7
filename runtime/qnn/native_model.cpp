#include "runtime/qnn/native_model.h"

#include "runtime/import/native_format.h"
#include "runtime/qnn/ep_context.h"
#include "runtime/qnn/foreign_model.h"
#include "runtime/qnn/locations.h"

namespace qtiqnn::qnn {
namespace {

Result<NativeModel> model_of(const ForeignModel& foreign, std::string_view format,
                             const std::vector<std::string>& outputs) {
  NativeModel model{{std::vector{foreign.composer(outputs)}}};
  for (const NativeGraph& graph : QTIQNN_TRY(foreign.describe(outputs))) {
    model.routes.push_back(Route::direct({.format = std::string(format),
                                          .version = "QNN's operators",
                                          .inputs = infos_of(graph.inputs),
                                          .outputs = infos_of(graph.outputs),
                                          .name = graph.name},
                                         0));
  }
  return model;
}

/// Our provider's reads its own binaries, and nothing of Qualcomm's.
Result<SystemLibrary> system_for(const binary::ByteSource& source, const std::string& chosen) {
  if (chosen.empty() && native_format::is_providers_binary(source))
    return SystemLibrary::open(system_library_beside(own_provider_path()));
  Result<SystemLibrary> system = SystemLibrary::open(chosen);
  if (!system || native_format::of(source) != native_format::dlc ||
      system->functions.dlc_compose_graphs != nullptr) {
    return system;
  }
  return SystemLibrary::open({});
}

}  // namespace

Result<NativeModel> NativeModel::read(const binary::ByteSource& source,
                                      const std::vector<std::string>& outputs,
                                      const std::string& system_library, const Log* log) {
  const std::string_view format = native_format::of(source);
  if (format == native_format::library)
    return model_of(QTIQNN_TRY(ForeignModel::library(source.path())), format, outputs);
  const SystemLibrary system = QTIQNN_TRY(system_for(source, system_library));
  SharedBytes content = QTIQNN_TRY(source.read(0, source.size()));
  if (format == native_format::dlc)
    return model_of(QTIQNN_TRY(ForeignModel::dlc(std::move(content), system)), format, outputs);
  if (format != native_format::context) return read_ep_context(content, source.path(), system, log);
  return of(QTIQNN_TRY(ContextBinary::read(std::move(content), system, log)));
}

NativeModel NativeModel::of(ContextBinary binary) {
  NativeModel model;
  for (ModelSignature& graph : binary.signatures())
    model.routes.push_back(Route::direct(std::move(graph), 0));
  model.parts.emplace_back(std::move(binary));
  return model;
}

std::vector<ModelSignature> NativeModel::signatures() const {
  std::vector<ModelSignature> all(routes.size());
  std::ranges::transform(routes, all.begin(), &Route::signature);
  return all;
}

}  // namespace qtiqnn::qnn
