#include "runtime/qnn/native_context.h"

#include <algorithm>
#include <array>

#include "runtime/qnn/diverted_output.h"

namespace qtiqnn::qnn {

using ContextOption = abi::ContextConfig::Option;

NativeContext::NativeContext(const Setup& setup)
    : setup_(setup),
      session_(*setup.session),
      functions_(session_.functions()),
      vote_(session_, setup.settings, setup.options.device),
      context_([free = functions_.context_free](abi::Handle context) {
        return call(free, context, nullptr);
      }) {}

NativeContext::~NativeContext() {
  const std::lock_guard lock(setup_.group->mutex);
  if (setup_.group->first == context_.get()) setup_.group->first = nullptr;
}

void NativeContext::forget_group() const {
  const std::lock_guard lock(setup_.group->mutex);
  if (setup_.group->first == first_of_group_) setup_.group->first = nullptr;
}

Status NativeContext::open_device(bool is_again) {
  if (setup_.device) {
    // It is only borrowed.
    *device_.out() = setup_.device->get();
    if (!is_again) return {};
    return fail(ErrorCode::not_permitted, "safety mode leaves that to the application");
  }
  device_ = QTIQNN_TRY(create_device(session_, setup_.settings, setup_.options.device));
  vote_.cast(setup_.performance_profile);
  return setup_.session->register_op_packages(is_again);
}

NativeContext::Configs NativeContext::common_configs() const {
  const ContextOptions& options = setup_.options;
  Configs configs;
  if (options.priority != Priority::normal) {
    configs.add({.option = ContextOption::priority,
                 .priority = static_cast<abi::Priority>(options.priority)});
  }
  if (!options.oem_key.empty())
    configs.add({.option = ContextOption::oem_key, .oem_key = options.oem_key.c_str()});
  return configs;
}

Status NativeContext::compose(const std::vector<Composer>& composers) {
  Listener listener(&session_.log());
  Configs configs = common_configs();
  if (setup_.settings.share_weights && session_.library().is_htp())
    configs.add_custom({.flag = true});
  QTIQNN_TRY(listener.check(call(functions_.context_create, session_.backend(), device_.get(),
                                 configs.get(), context_.out()),
                            "the backend does not create a context"));
  for (const Composer& composer : composers) {
    for (NativeGraph& graph : QTIQNN_TRY(composer({session_, setup_.settings, context_.get()}))) {
      std::optional<DivertedOutput> diverted;
      if (session_.library().is_htp()) diverted.emplace();
      const abi::Status status = call(functions_.graph_finalize, graph.handle, nullptr, nullptr);
      graphs_.push_back(std::move(graph));
      const Status finalized = listener.check(status, "the backend cannot prepare it");
      if (finalized) continue;
      Error refusal = finalized.error();
      if (!session_.library().is_htp() || !has_code(refusal, abi::Code::out_of_memory))
        return refusal;
      refusal.code = ErrorCode::unsupported;
      refusal.message += ". The NPU lacks an operator in these types, or a layer exceeds its VTCM";
      return refusal;
    }
  }
  return {};
}

Status NativeContext::create_from(const ContextBinary& binary,
                                  const std::vector<std::string>& names, bool is_deferred) {
  std::vector<const char*> enabled(names.size() + 1);
  std::ranges::transform(names, enabled.begin(), &std::string::c_str);
  SpillFillGroup& group = *setup_.group;
  const auto create = [&](bool in_group, bool selects) {
    Configs configs = common_configs();
    if (selects)
      configs.add({.option = ContextOption::enabled_graphs, .enabled_graphs = enabled.data()});
    if (is_deferred) configs.add({.option = ContextOption::defer_graphs, .flag = 1});
    if (in_group) {
      configs.add_custom({.option = abi::htp::ContextConfig::Option::spill_fill_group,
                          .group = {group.first, group.bytes}});
    }
    const std::span<std::byte> bytes = binary.bytes.bytes;
    Listener listener(&session_.log());
    Status created = listener.check(
        call(functions_.context_create_from_binary, session_.backend(), device_.get(),
             configs.get(), bytes.data(), bytes.size(), context_.out(), nullptr),
        "the backend does not load it");
    if (!created) *context_.out() = nullptr;
    return created;
  };

  // Neither a group nor a selection is more than a saving, so a refusal of them is not the end.
  const bool selects = names.size() < binary.graphs.size();
  const bool in_group =
      session_.library().is_htp() && !is_deferred &&
      (setup_.settings.spill_fill_bytes > 0 || setup_.options.share_scratch_with != nullptr);
  if (in_group) {
    const std::lock_guard lock(group.mutex);
    group.bytes =
        std::max({group.bytes, setup_.settings.spill_fill_bytes, binary.spill_fill_bytes});
    Status joined = create(true, selects);
    if (joined && group.first == nullptr) group.first = context_.get();
    first_of_group_ = group.first;
    if (joined || is_restart(joined.error())) return joined;
    session_.log()(LogLevel::warning, "the spill-fill buffer is not shared: {}",
                   joined.error().message);
  }
  Status created = create(false, selects);
  if (!created && selects && !is_restart(created.error())) created = create(false, false);
  if (created) return {};
  return binary.explain(created.error(), session_.library(),
                        session_.is_emulator() ? 0 : session_.hardware().front().architecture);
}

Status NativeContext::load(const ContextBinary& binary, const std::vector<std::string>& names,
                           const NativeBuffers& buffers) {
  const bool is_deferred = buffers.weights || buffers.scratch;
  QTIQNN_TRY(create_from(binary, names, is_deferred));
  memory_.emplace(session_, context_.get());
  Listener listener(&session_.log());
  if (buffers.weights) QTIQNN_TRY(memory_->lend(*buffers.weights, abi::htp::Memory::Kind::weights));
  if (buffers.scratch)
    QTIQNN_TRY(memory_->lend(*buffers.scratch, abi::htp::Memory::Kind::spill_fill));
  if (is_deferred) {
    QTIQNN_TRY(listener.check(call(functions_.context_finalize, context_.get(), nullptr),
                              "the backend does not take the buffers"));
  }
  for (NativeGraph graph : binary.graphs) {
    if (std::ranges::count(names, graph.name) == 0) continue;
    const std::string refusal = fmt::format("the backend does not load graph \"{}\"", graph.name);
    QTIQNN_TRY(listener.check(
        call(functions_.graph_retrieve, context_.get(), graph.name.c_str(), &graph.handle),
        refusal));
    if (session_.library().claims(abi::Capability::finalize_loaded_graphs)) {
      const abi::Status status = call(functions_.graph_finalize, graph.handle, nullptr, nullptr);
      if (abi::code_of(status) != abi::Code::graph_already_finalized)
        QTIQNN_TRY(listener.check(status, refusal));
    }
    graphs_.push_back(std::move(graph));
  }
  return {};
}

Status NativeContext::open(const Recipe& recipe, const std::vector<std::string>& names,
                           const NativeBuffers& buffers, bool is_again) {
  QTIQNN_TRY(open_device(is_again));
  if (const auto* binary = std::get_if<ContextBinary>(&recipe))
    return load(*binary, names, buffers);
  QTIQNN_TRY(compose(std::get<std::vector<Composer>>(recipe)));
  memory_.emplace(session_, context_.get());
  return {};
}

Result<MemoryUse> NativeContext::measure(const ContextBinary& binary,
                                         const std::vector<std::string>& names) {
  using Property = abi::htp::ContextProperty;
  QTIQNN_TRY(open_device(false));
  QTIQNN_TRY(create_from(binary, names, true));
  Property weights{Property::Option::weight_bytes};
  Property scratch{Property::Option::spill_fill_bytes};
  std::array<abi::ContextProperty, 2> properties{{{.custom = &weights}, {.custom = &scratch}}};
  std::array<abi::ContextProperty*, 3> list{&properties[0], &properties[1], nullptr};
  Listener listener(&session_.log());
  QTIQNN_TRY(listener.check(call(functions_.context_get_property, context_.get(), list.data()),
                            "the backend does not tell what memory it needs"));
  return MemoryUse{weights.value, scratch.value};
}

Result<const NativeGraph*> NativeContext::graph(const std::string& name) const {
  const auto found = std::ranges::find(graphs_, name, &NativeGraph::name);
  if (found != graphs_.end()) return &*found;
  return fail(ErrorCode::not_found, "the backend has no graph \"{}\"", name);
}

Result<SharedBytes> NativeContext::binary() const {
  constexpr std::string_view refusal = "the backend does not save the context";
  Listener listener(&session_.log());
  std::uint64_t size = 0;
  QTIQNN_TRY(
      listener.check(call(functions_.context_get_binary_size, context_.get(), &size), refusal));
  const SharedBytes memory = QTIQNN_TRY(SharedBytes::allocate(size));
  std::uint64_t written = 0;
  QTIQNN_TRY(listener.check(
      call(functions_.context_get_binary, context_.get(), memory.bytes.data(), size, &written),
      refusal));
  return memory.part(0, std::min(written, size));
}

Status NativeContext::apply_section(const std::string& graph_name,
                                    std::span<const std::byte> section, SectionKind kind) const {
  const abi::Handle handle = graph_name.empty() ? nullptr : QTIQNN_TRY(graph(graph_name))->handle;
  const abi::SectionBuffer buffer{.data = const_cast<std::byte*>(section.data()),
                                  .size = section.size()};
  Listener listener(&session_.log());
  Status applied =
      listener.check(call(functions_.context_apply_section, context_.get(), handle,
                          static_cast<abi::SectionKind>(kind), &buffer, nullptr, nullptr),
                     "the backend refuses the section");
  if (applied || applied.error().code == ErrorCode::unsupported) return applied;
  return Error{ErrorCode::incompatible_update, applied.error().message,
               applied.error().native_code};
}

Status NativeContext::set_priority(const NativeGraph& graph, Priority priority) const {
  ConfigList<abi::GraphConfig, abi::htp::GraphConfig> configs;
  configs.add({.option = abi::GraphConfig::Option::priority,
               .priority = static_cast<abi::Priority>(priority)});
  Listener listener(&session_.log());
  return listener.check(call(functions_.graph_set_config, graph.handle, configs.get()),
                        "the backend does not change the priority");
}

Status NativeContext::set_vtcm_retention(const std::string& graph_name, bool retain) const {
  using Optimization = abi::htp::GraphConfig::Optimization;
  ConfigList<abi::GraphConfig, abi::htp::GraphConfig> configs;
  configs.add_custom({.optimization = {Optimization::Kind{setup_.settings.vtcm_retention_type},
                                       retain ? 1.0F : 0.0F}});
  const abi::Handle handle = QTIQNN_TRY(graph(graph_name))->handle;
  Listener listener(&session_.log());
  return listener.check(call(functions_.graph_set_config, handle, configs.get()),
                        "the backend does not change the retention of VTCM");
}

}  // namespace qtiqnn::qnn
