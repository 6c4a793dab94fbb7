// A context's own tensors, and the sections that carry updates from one context to another.

#include <qtiqnn/context.h>

#include <algorithm>

#include "runtime/binary/section_file.h"
#include "runtime/core/context_creation.h"
#include "runtime/core/generations.h"
#include "runtime/core/opaque_graphs.h"
#include "runtime/core/safety/loading.h"
#include "runtime/core/states.h"
#include "runtime/core/tensor_state.h"

namespace qtiqnn {
namespace {

using binary::ContainerWriter;
using binary::GraphUpdates;

const UpdatableTensor* shared_tensor(const detail::GraphState& graph, const std::string& name) {
  const UpdatableTensor* tensor = graph.source ? graph.source->form.updatable(name) : nullptr;
  return tensor != nullptr && tensor->of_context ? tensor : nullptr;
}

/// The value is described as the tensor is, so that a graph which is composed with it is too.
ContextTensor updated(ContextTensor tensor, const TensorUpdate& update) {
  if (update.quantization) tensor.info.quantization = update.quantization;
  if (const Tensor value = update.value ? update.value : tensor.value) {
    tensor.value = *Tensor::wrap(tensor.info, value.bytes(), Internals::state(value)->owner);
  }
  return tensor;
}

/// `only`, or all graphs, if they are finalized. This and the next need the context's `changing`.
Result<std::vector<Graph>> chosen_graphs(const Context& context, SectionKind kind,
                                         const std::optional<Graph>& only) {
  if (kind < SectionKind::updatable || kind > SectionKind::quantization) {
    return fail(ErrorCode::invalid_argument, "{} is not a kind of section", static_cast<int>(kind));
  }
  std::vector<Graph> graphs = context.graphs();
  if (only && std::ranges::count(graphs, *only) == 0) {
    return fail(ErrorCode::invalid_handle, "graph \"{}\" belongs to another context", only->name());
  }
  if (only) graphs = {*only};
  for (const Graph& graph : graphs) {
    const detail::GraphState& state = *Internals::state(graph);
    if (!state.current()->executable) return check_finalized(state).error();
  }
  return graphs;
}

/// Of those, the ones that can be updated.
Result<std::vector<Graph>> updatable_graphs(const Context& context, SectionKind kind,
                                            const std::optional<Graph>& only) {
  std::vector<Graph> graphs = QTIQNN_TRY(chosen_graphs(context, kind, only));
  std::erase_if(graphs, [](const Graph& graph) {
    const auto& source = Internals::state(graph)->source;
    return !source || source->form.updatables().empty();
  });
  if (!graphs.empty()) return graphs;
  return fail(ErrorCode::unsupported, "{} no updatable tensor, and so no sections",
              only ? "the graph has" : "the context's graphs have");
}

Result<ContainerWriter> section_of(const Context& context, SectionKind kind,
                                   const std::optional<Graph>& only) {
  ContextCore& core = *Internals::state(context)->core;
  if (core.is_from_binary) {
    return fail(ErrorCode::not_permitted,
                "a context that comes from a binary takes sections, but gives none");
  }
  const std::lock_guard lock(core.changing);
  GraphUpdates updates;
  for (const Graph& graph : QTIQNN_TRY(updatable_graphs(context, kind, only))) {
    QTIQNN_TRY(check_finalized(*Internals::state(graph)));
    updates[graph.name()] = Internals::state(graph)->applied;
  }
  return binary::section_file(kind, updates);
}

/// The graph's updates, with those of that kind replaced.
Result<Updates> replaced(const detail::GraphState& graph, SectionKind kind,
                         const Updates& section) {
  const GraphForm& form = graph.source->form;
  for (const auto& [name, value] : section.values) QTIQNN_TRY(check_update({name, value}, form));
  for (const auto& [name, value] : section.quantizations)
    QTIQNN_TRY(check_update({name, {}, value}, form));
  return Updates{
      kind == SectionKind::quantization ? graph.applied.values : section.values,
      kind == SectionKind::weights ? graph.applied.quantizations : section.quantizations};
}

Status check_section_suits(const GraphUpdates& section, const std::vector<Graph>& graphs,
                           bool is_for_one) {
  for (const auto& [name, updates] : section) {
    if (is_for_one || std::ranges::count(graphs, name, &Graph::name) > 0) continue;
    return fail(ErrorCode::incompatible_update,
                "the section is for a graph \"{}\", and the context has no such graph to update",
                name);
  }
  if (!is_for_one || section.contains(graphs.front().name())) return {};
  return fail(ErrorCode::incompatible_update, "the section has nothing for graph \"{}\"",
              graphs.front().name());
}

/// Of a context tensor. It waits for the next finalize of each of `graphs` that uses the tensor.
void spread(const TensorUpdate& update, const std::vector<Graph>& graphs, ContextCore& core) {
  ContextTensor& tensor = core.tensors.at(update.name);
  tensor = updated(tensor, update);
  core.tensor_updates.add(update);
  for (const Graph& graph : graphs) {
    detail::GraphState& state = *Internals::state(graph);
    if (shared_tensor(state, update.name)) state.pending.add(update);
  }
}

/// After a section of that kind: its updates take the place of any that wait, and the context's
/// tensors become what the graph now has.
void follow(detail::GraphState& graph, SectionKind kind, const std::vector<Graph>& others,
            ContextCore& core) {
  if (kind != SectionKind::quantization) graph.pending.values.clear();
  if (kind != SectionKind::weights) graph.pending.quantizations.clear();
  const GraphForm& form = graph.source->form;
  for (const auto& [name, id, of_context] : form.updatables()) {
    if (!of_context) continue;
    const auto value = graph.applied.values.find(name);
    const auto quantization = graph.applied.quantizations.find(name);
    TensorUpdate update{name};
    if (kind != SectionKind::quantization)
      update.value = value != graph.applied.values.end() ? value->second : form.constant(id);
    if (kind != SectionKind::weights) {
      update.quantization = quantization != graph.applied.quantizations.end()
                                ? quantization->second
                                : form.info(id).quantization;
    }
    spread(update, others, core);
  }
}

}  // namespace

Result<ContextTensor> Context::create_tensor(ContextTensor tensor) {
  ContextCore& core = *state_->core;
  return core.log.guard([&]() -> Result<ContextTensor> {
    const TensorInfo& info = tensor.info;
    QTIQNN_TRY(check_open_to_graphs(core));
    QTIQNN_TRY(validate(info));
    if (info.name.empty())
      return fail(ErrorCode::invalid_argument, "a context tensor needs a name");
    if (tensor.updatable && !tensor.value && !info.quantization) {
      return fail(ErrorCode::unsupported,
                  "tensor \"{}\" is neither a constant nor quantised, so it has nothing to update",
                  info.name);
    }
    if (tensor.value) tensor.value = QTIQNN_TRY(Tensor::copy_of(info, tensor.value.bytes()));
    const std::lock_guard lock(core.changing);
    if (core.tensors.emplace(info.name, tensor).second) return tensor;
    return fail(ErrorCode::already_exists, "the context already has a tensor named \"{}\"",
                info.name);
  });
}

Result<ContextTensor> Context::tensor(std::string_view name) const {
  const std::lock_guard lock(state_->core->changing);
  const auto found = state_->core->tensors.find(name);
  if (found != state_->core->tensors.end()) return found->second;
  return fail(ErrorCode::not_found, "the context has no tensor \"{}\"", name);
}

Status Context::update_tensors(const std::vector<TensorUpdate>& updates) {
  ContextCore& core = *state_->core;
  return core.log.guard([&]() -> Status {
    const std::lock_guard lock(core.changing);
    const std::vector<Graph> all = graphs();
    std::vector<TensorUpdate> checked;
    for (const TensorUpdate& update : updates) {
      const auto found = core.tensors.find(update.name);
      if (found == core.tensors.end() || !found->second.updatable) {
        return fail(ErrorCode::incompatible_update, "the context has no updatable tensor \"{}\"",
                    update.name);
      }
      QTIQNN_TRY(check_update(update, found->second.info, static_cast<bool>(found->second.value)));
      for (const Graph& graph : all) {
        const detail::GraphState& state = *Internals::state(graph);
        if (shared_tensor(state, update.name)) QTIQNN_TRY(check_update(update, state.source->form));
      }
      checked.push_back(QTIQNN_TRY(with_own_value(update)));
    }
    for (const TensorUpdate& update : checked) spread(update, all, core);
    return {};
  });
}

Result<std::size_t> Context::section_size(SectionKind kind,
                                          const std::optional<Graph>& graph) const {
  return state_->core->log.guard(
      [&]() -> Result<std::size_t> { return QTIQNN_TRY(section_of(*this, kind, graph)).size(); });
}

Result<std::size_t> Context::write_section(std::span<std::byte> buffer, SectionKind kind,
                                           const std::optional<Graph>& graph,
                                           const CallOptions& call) const {
  return state_->core->log.guard([&]() -> Result<std::size_t> {
    const auto start = Watch::Clock::now();
    const Call begun = QTIQNN_TRY(Call::begin(call));
    const ContainerWriter file = QTIQNN_TRY(section_of(*this, kind, graph));
    const std::size_t size = QTIQNN_TRY(file.write(buffer, begun.watch()));
    begun.record(EventKind::save, "binary section", start);
    return size;
  });
}

Result<std::vector<std::byte>> Context::section(SectionKind kind,
                                                const std::optional<Graph>& graph) const {
  return state_->core->log.guard([&]() -> Result<std::vector<std::byte>> {
    return QTIQNN_TRY(section_of(*this, kind, graph)).bytes();
  });
}

Status Context::apply_section(std::span<const std::byte> section, SectionKind kind,
                              const std::optional<Graph>& graph, const CallOptions& call) {
  ContextCore& core = *state_->core;
  return core.log.guard([&]() -> Status {
    QTIQNN_TRY(safety::forbid(*core.backend, "changing a graph that it has tested"));
    const auto start = Watch::Clock::now();
    const Call begun = QTIQNN_TRY(Call::begin(call));
    const std::lock_guard lock(core.changing);
    if (const std::vector<Graph> chosen = QTIQNN_TRY(chosen_graphs(*this, kind, graph));
        are_opaque(chosen)) {
      QTIQNN_TRY(core.engine->native()->apply_section(executables_of(chosen), section, kind,
                                                      begun.watch()));
      begun.record(EventKind::apply, "binary section", start);
      return {};
    }
    std::vector<Graph> targets = QTIQNN_TRY(updatable_graphs(*this, kind, graph));
    GraphUpdates updates = QTIQNN_TRY(
        binary::read_section_file(binary::ByteSource::copying(section), kind, begun.watch()));
    for (const std::string& disabled : core.disabled_graphs) updates.erase(disabled);
    QTIQNN_TRY(check_section_suits(updates, targets, graph.has_value()));
    std::erase_if(targets, [&](const Graph& target) { return !updates.contains(target.name()); });

    std::vector<NextGeneration> generations;
    for (const Graph& target : targets) {
      detail::GraphState& state = *Internals::state(target);
      Updates all = QTIQNN_TRY(replaced(state, kind, updates.at(target.name())));
      NextGeneration next = QTIQNN_TRY(NextGeneration::make(state, std::move(all), {}, begun));
      generations.push_back(std::move(next));
    }
    for (NextGeneration& next : generations) std::move(next).commit();
    std::vector<Graph> others = graphs();
    std::erase_if(others,
                  [&](const Graph& other) { return std::ranges::count(targets, other) > 0; });
    for (const Graph& target : targets) follow(*Internals::state(target), kind, others, core);
    begun.record(EventKind::apply, "binary section", start);
    return {};
  });
}

}  // namespace qtiqnn
