#include "capi/model_object.h"
#include "models/description_file.h"

namespace qtiqnn::capi {
namespace {

using ModelObject = qtiqnn_model_object;

Result<ModelDescription> overrides_in(const char* settings) {
  if (settings == nullptr) return ModelDescription();
  const std::string_view text = settings;
  const bool has_group = text.find("[qtiqnn]") != std::string_view::npos;
  const Result<DescriptionFile> file =
      parse_description(fmt::format("{}{}", has_group ? "" : "[qtiqnn]\n", text), "the settings");
  if (!file) return Error{ErrorCode::invalid_argument, file.error().message};
  if (!file->models.empty())
    return fail(ErrorCode::invalid_argument, "the settings cannot name another model");
  return file->description;
}

/// `locate` gives the source for a graph's name.
template <typename Locate>
Status load(qtiqnn_backend backend, const qtiqnn_load_options* given, std::uint32_t known_flags,
            qtiqnn_model* handle, const Locate& locate) {
  const qtiqnn_load_options options = given != nullptr ? *given : qtiqnn_load_options{};
  const ContextSetup setup = QTIQNN_TRY(context_setup(backend, nullptr, options.config));
  QTIQNN_TRY(require(handle, "the new handle"));
  QTIQNN_TRY(require_unused(options.reserved));
  if ((options.flags & ~known_flags) != 0) {
    return fail(ErrorCode::unsupported, "the flags {:#x} do not apply here",
                options.flags & ~known_flags);
  }
  const CallControl call = QTIQNN_TRY(
      CallControl::take(options.signal, options.profile, QTIQNN_CONTEXT_ERROR_SET_PROFILE));
  const ModelDescription overrides = QTIQNN_TRY(overrides_in(options.settings));
  const ModelSource source =
      QTIQNN_TRY(QTIQNN_TRY(locate(overrides.graph.value_or(""))).for_backend(setup.backend));
  const auto description =
      std::make_shared<const ModelDescription>(with_fallback(overrides, *source.description()));
  LoadingSettings settings{.for_frames = (options.flags & QTIQNN_LOAD_FOR_FRAMES) != 0,
                           .context = setup.options,
                           .call = call.options()};
  if ((options.flags & QTIQNN_LOAD_CACHED) != 0)
    settings.cache = QTIQNN_TRY(ContextCache::from_environment());
  LoadedModel loaded = QTIQNN_TRY(load_model(source, *description, setup.backend, settings));

  const auto model = std::make_shared<ModelObject>(
      ModelObject{setup.backend, source.path(), description, std::move(loaded)});
  const auto context =
      std::make_shared<qtiqnn_context_object>(setup.backend, model->loaded.context);
  qtiqnn_model published = publish(model);
  Status is_whole = catching_allocation_failure([&] {
    model->context = publish(context, published);
    model->graph = graph_handle(model->context, *context, model->loaded.graph);
    return give(handle, published);
  });
  if (!is_whole) QTIQNN_TRY(release(published));
  return is_whole;
}

const Statuses loading_statuses{{ErrorCode::not_found, QTIQNN_ERROR_SYSTEM}};

qtiqnn_status load_file(qtiqnn_backend backend, const char* path,
                        const qtiqnn_load_options* options, qtiqnn_model* handle) {
  const auto work = [&]() -> Status {
    QTIQNN_TRY(require(path, "the path"));
    return load(backend, options, QTIQNN_LOAD_FOR_FRAMES | QTIQNN_LOAD_CACHED, handle,
                [&](const std::string& graph) { return ModelSource::resolve(path, {}, graph); });
  };
  return enter(common_calls, work, loading_statuses);
}

qtiqnn_status load_memory(qtiqnn_backend backend, const void* data, std::uint64_t size,
                          const qtiqnn_load_options* options, qtiqnn_model* handle) {
  return enter(common_calls, [&]() -> Status {
    QTIQNN_TRY(require(data, "the data"));
    return load(backend, options, QTIQNN_LOAD_FOR_FRAMES, handle, [&](const std::string& graph) {
      return ModelSource::in_memory({static_cast<const std::byte*>(data), size}, graph);
    });
  });
}

qtiqnn_status free_model(qtiqnn_model handle) {
  return enter(common_calls, handle, [&](const ModelObject& model) -> Status {
    QTIQNN_TRY(release(handle));
    // It fails only within a completion, which is not to wait.
    static_cast<void>(model.loaded.context.wait_until_idle());
    return {};
  });
}

template <auto member, typename Handle>
qtiqnn_status get(qtiqnn_model handle, Handle* part) {
  return enter(common_calls, handle,
               [&](const ModelObject& model) { return give(part, model.*member); });
}

}  // namespace

const qtiqnn_model_v1 model_table{
    .size = sizeof(model_table),
    .get_interface = qtiqnn_get_interface,
    .load_file = load_file,
    .load_memory = load_memory,
    .free = free_model,
    .get_context = get<&ModelObject::context>,
    .get_graph = get<&ModelObject::graph>,
};

}  // namespace qtiqnn::capi
