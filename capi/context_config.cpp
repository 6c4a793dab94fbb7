#include <limits>

#include "capi/objects.h"

struct qtiqnn_custom_config_object {
  static constexpr std::string_view noun = "custom config";
  std::string key;
  std::string value;
};

struct qtiqnn_async_depth_object {
  static constexpr std::string_view noun = "async depth";
  int depth = qtiqnn::ContextOptions().async_queue_depth;
};

namespace qtiqnn::capi {
namespace {

using Config = qtiqnn_context_config_object;
using Custom = qtiqnn_custom_config_object;
using Depth = qtiqnn_async_depth_object;

/// A value that no context would take is the setter's own invalid argument.
Status change(Config& config, Config::Change how) {
  ContextOptions changed = config.options;
  how(changed);
  if (const Status valid = validate(changed); !valid)
    return Error{ErrorCode::invalid_argument, valid.error().message};
  config.changes.push_back(std::move(how));
  config.options = std::move(changed);
  return {};
}

template <auto member, typename Value>
qtiqnn_status set(qtiqnn_context_config handle, Value value) {
  using Member = std::remove_reference_t<decltype(ContextOptions().*member)>;
  return enter(context_calls, handle, [&](Config& config) -> Status {
    if (std::is_same_v<Member, bool> && value > 1)
      return fail(ErrorCode::invalid_argument, "a flag is 0 or 1, not {}", value);
    return change(
        config, [value](ContextOptions& options) { options.*member = static_cast<Member>(value); });
  });
}

template <auto member, typename Value>
qtiqnn_status get(qtiqnn_context_config handle, Value* value) {
  return enter(context_calls, handle,
               [&](const Config& config) { return give(value, config.options.*member); });
}

qtiqnn_status set_custom_configs(qtiqnn_context_config handle, const qtiqnn_custom_config* customs,
                                 std::uint32_t count) {
  return enter(context_calls, handle, [&](Config& config) -> Status {
    std::vector<Custom> copies;
    std::map<std::string, std::string> pairs;
    for (qtiqnn_custom_config custom : QTIQNN_TRY(array_of(customs, count, "the custom configs"))) {
      copies.push_back(*QTIQNN_TRY(object_of(custom)));
      pairs[copies.back().key] = copies.back().value;
    }
    QTIQNN_TRY(change(config, [pairs](ContextOptions& options) { options.custom = pairs; }));
    for (qtiqnn_custom_config old : std::exchange(config.customs, {}))
      QTIQNN_TRY(release_owned(old));
    for (const Custom& copy : copies)
      config.customs.push_back(publish(std::make_shared<Custom>(copy), handle));
    return {};
  });
}

qtiqnn_status get_num_custom_configs(qtiqnn_context_config handle, std::uint32_t* count) {
  return enter(context_calls, handle,
               [&](const Config& config) { return give(count, config.customs.size()); });
}

qtiqnn_status get_custom_config_at(qtiqnn_context_config handle, std::uint32_t index,
                                   qtiqnn_custom_config* custom) {
  return enter(context_calls, handle, [&](const Config& config) -> Status {
    return give(custom, *QTIQNN_TRY(item_at(config.customs, index)));
  });
}

template <std::string ContextOptions::* member>
qtiqnn_status set_text(qtiqnn_context_config handle, const char* value) {
  return enter(context_calls, handle, [&](Config& config) -> Status {
    QTIQNN_TRY(require(value, "the text"));
    return change(config,
                  [text = std::string(value)](ContextOptions& options) { options.*member = text; });
  });
}

qtiqnn_status get_oem_key(qtiqnn_context_config handle, const char** key) {
  return enter(context_calls, handle,
               [&](const Config& config) { return give(key, config.options.oem_key.c_str()); });
}

qtiqnn_status set_async_queue_depth(qtiqnn_context_config handle, qtiqnn_async_depth depth) {
  return enter(context_calls, handle, [&](Config& config) -> Status {
    const int value = QTIQNN_TRY(object_of(depth))->depth;
    return change(config, [value](ContextOptions& options) { options.async_queue_depth = value; });
  });
}

qtiqnn_status get_async_queue_depth(qtiqnn_context_config handle, qtiqnn_async_depth* depth) {
  return enter(context_calls, handle, [&](Config& config) -> Status {
    if (config.depth == nullptr) config.depth = publish(std::make_shared<Depth>(), handle);
    QTIQNN_TRY(object_of(config.depth))->depth = config.options.async_queue_depth;
    return give(depth, config.depth);
  });
}

qtiqnn_status set_enable_graph(qtiqnn_context_config handle, const char* name) {
  return enter(context_calls, handle, [&](Config& config) -> Status {
    QTIQNN_TRY(require(name, "the name"));
    return change(config, [text = std::string(name)](ContextOptions& options) {
      options.enabled_graphs.push_back(text);
    });
  });
}

qtiqnn_status get_num_enabled_graphs(qtiqnn_context_config handle, std::uint32_t* count) {
  return enter(context_calls, handle, [&](const Config& config) {
    return give(count, config.options.enabled_graphs.size());
  });
}

qtiqnn_status get_enabled_graph_at(qtiqnn_context_config handle, std::uint32_t index,
                                   const char** name) {
  return enter(context_calls, handle, [&](const Config& config) -> Status {
    return give(name, QTIQNN_TRY(item_at(config.options.enabled_graphs, index))->c_str());
  });
}

qtiqnn_status set_shared_scratch(qtiqnn_context_config handle, qtiqnn_context other) {
  return enter(context_calls, handle, [&](Config& config) -> Status {
    QTIQNN_TRY(object_of(other));
    config.sharer = other;
    return {};
  });
}

qtiqnn_status create_custom(const char* key, const char* value, qtiqnn_custom_config* handle) {
  return enter(context_calls, [&]() -> Status {
    QTIQNN_TRY(require(key, "the key"));
    QTIQNN_TRY(require(value, "the value"));
    QTIQNN_TRY(require(handle, "the new handle"));
    return give(handle, publish(std::make_shared<Custom>(Custom{key, value})));
  });
}

qtiqnn_status get_custom(qtiqnn_custom_config handle, const char** key, const char** value) {
  return enter(context_calls, handle, [&](const Custom& custom) -> Status {
    QTIQNN_TRY(give(key, custom.key.c_str()));
    return give(value, custom.value.c_str());
  });
}

qtiqnn_status set_depth(qtiqnn_async_depth handle, std::uint32_t depth) {
  const auto work = [&](Depth& object) -> Status {
    const auto value =
        static_cast<int>(std::min<std::uint32_t>(depth, std::numeric_limits<int>::max()));
    QTIQNN_TRY(validate(ContextOptions{.async_queue_depth = value}));
    object.depth = value;
    return {};
  };
  return enter(context_calls, handle, work,
               {{ErrorCode::invalid_config, QTIQNN_CONTEXT_ERROR_INVALID_ARGUMENT}});
}

qtiqnn_status get_depth(qtiqnn_async_depth handle, std::uint32_t* depth) {
  return enter(context_calls, handle,
               [&](const Depth& object) { return give(depth, object.depth); });
}

}  // namespace

Result<ContextSetup> context_setup(qtiqnn_backend backend, qtiqnn_device device,
                                   qtiqnn_context_config config, ContextOptions defaults) {
  ContextSetup setup{QTIQNN_TRY(object_of(backend))->backend, std::move(defaults)};
  if (const auto chosen = QTIQNN_TRY(optional_object_of(device))) {
    if (chosen->backend != backend)
      return fail(ErrorCode::invalid_handle, "the device is another backend's");
    setup.options.device = chosen->id;
  }
  if (const auto object = QTIQNN_TRY(optional_object_of(config))) {
    for (const Config::Change& how : object->changes) how(setup.options);
    setup.sharer = QTIQNN_TRY(optional_object_of(object->sharer));
    if (setup.sharer) setup.options.share_scratch_with = &setup.sharer->context;
  }
  return setup;
}

const qtiqnn_context_config_v1 context_config_table{
    .size = sizeof(context_config_table),
    .get_interface = qtiqnn_get_interface,
    .create = create_empty<context_calls>,
    .free = free_object<context_calls>,
    .set_custom_configs = set_custom_configs,
    .get_num_custom_configs = get_num_custom_configs,
    .get_custom_config_at = get_custom_config_at,
    .set_priority = set<&ContextOptions::priority>,
    .get_priority = get<&ContextOptions::priority>,
    .set_oem_key = set_text<&ContextOptions::oem_key>,
    .get_oem_key = get_oem_key,
    .set_async_queue_depth = set_async_queue_depth,
    .get_async_queue_depth = get_async_queue_depth,
    .set_enable_graph = set_enable_graph,
    .get_num_enabled_graphs = get_num_enabled_graphs,
    .get_enabled_graph_at = get_enabled_graph_at,
    .set_memory_limit_hint = set<&ContextOptions::memory_limit_hint>,
    .get_memory_limit_hint = get<&ContextOptions::memory_limit_hint>,
    .set_is_persistent_binary = set<&ContextOptions::persistent_binary>,
    .get_is_persistent_binary = get<&ContextOptions::persistent_binary>,
    .set_binary_compatibility_type = set<&ContextOptions::compatibility>,
    .get_binary_compatibility_type = get<&ContextOptions::compatibility>,
    .set_defer_finalize = set<&ContextOptions::defer_finalize>,
    .set_savable = set<&ContextOptions::savable>,
    .set_async_workers = set<&ContextOptions::async_workers>,
    .set_shared_scratch = set_shared_scratch,
    .set_precision = set<&ContextOptions::precision>,
    .get_precision = get<&ContextOptions::precision>,
    .set_safety_record = set_text<&ContextOptions::safety_record>,
};

const qtiqnn_custom_config_v1 custom_config_table{
    .size = sizeof(custom_config_table),
    .get_interface = qtiqnn_get_interface,
    .create = create_custom,
    .free = free_object<context_calls>,
    .get = get_custom,
};

const qtiqnn_async_depth_v1 async_depth_table{
    .size = sizeof(async_depth_table),
    .get_interface = qtiqnn_get_interface,
    .create = create_empty<context_calls>,
    .free = free_object<context_calls>,
    .set_depth = set_depth,
    .get_depth = get_depth,
};

}  // namespace qtiqnn::capi
