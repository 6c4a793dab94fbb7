// What libQnnSystem tells of a context binary.

#include <algorithm>
#include <deque>

#include "provider/binary.h"
#include "provider/calls.h"
#include "provider/objects.h"
#include "provider/tables.h"
#include "runtime/base/internals.h"
#include "runtime/graph/graph_source.h"
#include "runtime/qnn/described_tensor.h"

namespace qtiqnn::provider {
namespace {

/// A `BinaryInfo` with all that it points to, none of which ever moves.
struct BinaryDescription {
  abi::BinaryInfo info{.v3 = {}};
  std::string build_id;
  std::vector<ModelSignature> signatures;
  TensorIds ids;
  std::deque<qnn::DescribedTensor> tensors;
  std::deque<std::vector<abi::Tensor>> lists;
  std::vector<abi::GraphInfo> graphs;

  abi::Tensor describe(const TensorInfo& tensor, abi::TensorRole role) {
    tensors.emplace_back(tensor, role).set_id(ids.id_of(tensor.name));
    return tensors.back().native();
  }

  abi::Tensor* describe(const std::vector<TensorInfo>& all, abi::TensorRole role) {
    std::vector<abi::Tensor>& list = lists.emplace_back();
    for (const TensorInfo& tensor : all) list.push_back(describe(tensor, role));
    return list.data();
  }
};

struct SystemObject {
  static constexpr std::string_view noun = "system context";

  std::mutex mutex;
  std::vector<std::unique_ptr<BinaryDescription>> descriptions;  // guarded by mutex
};

/// A signature only names the updatable tensors, so their types come from the graph itself.
Result<abi::Tensor*> describe_updatables(std::span<const std::byte> qctx,
                                         const ModelSignature& graph,
                                         BinaryDescription& description) {
  using enum abi::TensorRole;
  std::vector<abi::Tensor>& list = description.lists.emplace_back();
  if (graph.updatable.empty()) return list.data();
  const Model model = QTIQNN_TRY(Model::load(qctx, {.graph = graph.name}));
  const GraphForm& form = Internals::state(model)->form;
  for (const UpdatableTensor& tensor : form.updatables()) {
    const auto is_among = [&](const std::vector<TensorInfo>& infos) {
      return std::ranges::count(infos, tensor.name, &TensorInfo::name) > 0;
    };
    TensorInfo info = form.info(tensor.tensor);
    info.name = tensor.name;
    abi::TensorRole role = form.constant(tensor.tensor) ? updatable_constant : updatable_internal;
    if (is_among(graph.inputs)) role = updatable_input;
    if (is_among(graph.outputs)) role = updatable_output;
    list.push_back(description.describe(info, role));
  }
  return list.data();
}

Status describe_binary(const void* binary, std::uint64_t size, BinaryDescription& description) {
  const OpenedBinary opened = QTIQNN_TRY(open_binary(binary, size));
  description.build_id = opened.build_id;
  description.signatures = QTIQNN_TRY(Model::inspect(opened.qctx));
  description.ids = TensorIds(description.signatures);
  for (const ModelSignature& signature : description.signatures) {
    abi::GraphInfo graph{.version = 3, .name = signature.name.c_str()};
    graph.input_count = signature.inputs.size();
    graph.inputs = description.describe(signature.inputs, abi::TensorRole::input);
    graph.output_count = signature.outputs.size();
    graph.outputs = description.describe(signature.outputs, abi::TensorRole::output);
    graph.updatables = QTIQNN_TRY(describe_updatables(opened.qctx, signature, description));
    graph.updatable_count = description.lists.back().size();
    description.graphs.push_back(graph);
  }
  const abi::ProviderHeader& header = backend_table().header;
  description.info = {.backend = header.backend,
                      .build_id = description.build_id.c_str(),
                      .core_version = header.core_version,
                      .backend_version = header.backend_version,
                      .soc_version = "",
                      .v3 = {}};
  description.info.v3.contents = {
      .blob_size = opened.qctx.size(),
      .graph_count = static_cast<std::uint32_t>(description.graphs.size()),
      .graphs = description.graphs.data()};
  return {};
}

}  // namespace

Status system_context_create(Handle* context) {
  QTIQNN_TRY(check_given(context, "the place for the system context"));
  *context = Handles<SystemObject>::add(std::make_shared<SystemObject>());
  return {};
}

Status system_context_get_binary_info(Handle context, void* binary, std::uint64_t size,
                                      const abi::BinaryInfo** info, std::uint64_t* info_size) {
  QTIQNN_TRY(check_given(info_size, "the place for the info's size"));
  *info_size = sizeof(abi::BinaryInfo);
  return system_context_get_metadata(context, binary, size, info);
}

Status system_context_get_metadata(Handle context, const void* binary, std::uint64_t size,
                                   const abi::BinaryInfo** info) {
  const auto object = QTIQNN_TRY(Handles<SystemObject>::find(context));
  QTIQNN_TRY(check_given(binary, "the binary"));
  QTIQNN_TRY(check_given(info, "the place for the info"));
  auto description = std::make_unique<BinaryDescription>();
  QTIQNN_TRY(coded(Code::system_malformed_binary, describe_binary(binary, size, *description)));
  const std::lock_guard lock(object->mutex);
  *info = &object->descriptions.emplace_back(std::move(description))->info;
  return {};
}

Status system_context_free(Handle context) {
  QTIQNN_TRY(Handles<SystemObject>::take(context));
  return {};
}

}  // namespace qtiqnn::provider
