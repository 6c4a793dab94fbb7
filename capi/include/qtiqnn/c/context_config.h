#ifndef QTIQNN_C_CONTEXT_CONFIG_H
#define QTIQNN_C_CONTEXT_CONFIG_H

#include <qtiqnn/c/interface.h>

typedef int32_t qtiqnn_compatibility;
enum { QTIQNN_COMPATIBILITY_PERMISSIVE = 0, QTIQNN_COMPATIBILITY_STRICT = 1 };

typedef int32_t qtiqnn_precision;
enum { QTIQNN_PRECISION_FULL = 0, QTIQNN_PRECISION_FAST = 1 };

/// The members of the C++ `ContextOptions`, where their meaning is given. A config copies what it
/// is given. The handles that it gives belong to it, and are not to be freed.
typedef struct qtiqnn_context_config_v1 {
  uint64_t size;
  qtiqnn_get_interface_fn get_interface;

  qtiqnn_status (*create)(qtiqnn_context_config* config);
  qtiqnn_status (*free)(qtiqnn_context_config config);
  qtiqnn_status (*set_custom_configs)(qtiqnn_context_config config,
                                      const qtiqnn_custom_config* customs, uint32_t count);
  qtiqnn_status (*get_num_custom_configs)(qtiqnn_context_config config, uint32_t* count);
  qtiqnn_status (*get_custom_config_at)(qtiqnn_context_config config, uint32_t index,
                                        qtiqnn_custom_config* custom);
  qtiqnn_status (*set_priority)(qtiqnn_context_config config, qtiqnn_priority priority);
  qtiqnn_status (*get_priority)(qtiqnn_context_config config, qtiqnn_priority* priority);
  qtiqnn_status (*set_oem_key)(qtiqnn_context_config config, const char* key);
  qtiqnn_status (*get_oem_key)(qtiqnn_context_config config, const char** key);
  qtiqnn_status (*set_async_queue_depth)(qtiqnn_context_config config, qtiqnn_async_depth depth);
  qtiqnn_status (*get_async_queue_depth)(qtiqnn_context_config config, qtiqnn_async_depth* depth);
  /// Adds one.
  qtiqnn_status (*set_enable_graph)(qtiqnn_context_config config, const char* name);
  qtiqnn_status (*get_num_enabled_graphs)(qtiqnn_context_config config, uint32_t* count);
  qtiqnn_status (*get_enabled_graph_at)(qtiqnn_context_config config, uint32_t index,
                                        const char** name);
  qtiqnn_status (*set_memory_limit_hint)(qtiqnn_context_config config, uint64_t bytes);
  qtiqnn_status (*get_memory_limit_hint)(qtiqnn_context_config config, uint64_t* bytes);
  /// This and the other flags are 0 or 1.
  qtiqnn_status (*set_is_persistent_binary)(qtiqnn_context_config config, uint8_t is_persistent);
  qtiqnn_status (*get_is_persistent_binary)(qtiqnn_context_config config, uint8_t* is_persistent);
  qtiqnn_status (*set_binary_compatibility_type)(qtiqnn_context_config config,
                                                 qtiqnn_compatibility type);
  qtiqnn_status (*get_binary_compatibility_type)(qtiqnn_context_config config,
                                                 qtiqnn_compatibility* type);
  qtiqnn_status (*set_defer_finalize)(qtiqnn_context_config config, uint8_t defer);
  /// Unless this says otherwise, a context from `create` is savable and no other is.
  qtiqnn_status (*set_savable)(qtiqnn_context_config config, uint8_t is_savable);
  qtiqnn_status (*set_async_workers)(qtiqnn_context_config config, uint32_t count);
  qtiqnn_status (*set_shared_scratch)(qtiqnn_context_config config, qtiqnn_context other);
  qtiqnn_status (*set_precision)(qtiqnn_context_config config, qtiqnn_precision precision);
  qtiqnn_status (*get_precision)(qtiqnn_context_config config, qtiqnn_precision* precision);
  qtiqnn_status (*set_safety_record)(qtiqnn_context_config config, const char* path);
} qtiqnn_context_config_v1;

/// An option of one backend. The CPU backend reads "threads" and "instruction-set".
typedef struct qtiqnn_custom_config_v1 {
  uint64_t size;
  qtiqnn_get_interface_fn get_interface;

  qtiqnn_status (*create)(const char* key, const char* value, qtiqnn_custom_config* custom);
  qtiqnn_status (*free)(qtiqnn_custom_config custom);
  qtiqnn_status (*get)(qtiqnn_custom_config custom, const char** key, const char** value);
} qtiqnn_custom_config_v1;

typedef struct qtiqnn_async_depth_v1 {
  uint64_t size;
  qtiqnn_get_interface_fn get_interface;

  qtiqnn_status (*create)(qtiqnn_async_depth* handle);
  qtiqnn_status (*free)(qtiqnn_async_depth handle);
  qtiqnn_status (*set_depth)(qtiqnn_async_depth handle, uint32_t depth);
  qtiqnn_status (*get_depth)(qtiqnn_async_depth handle, uint32_t* depth);
} qtiqnn_async_depth_v1;

#endif
