#ifndef QTIQNN_C_INTERFACE_H
#define QTIQNN_C_INTERFACE_H

/// The one exported function, and the handles.
///
/// Functions come in tables. A later release may add to a table's end, so check its `size` before
/// calling one that is newer than the oldest library that you support. Structures with a `reserved`
/// member start as all zeros.
///
/// A handle is a number that is never used twice, not an address: one that is stale, null or of
/// another type gives an error. Any thread may use a backend, context, graph, memory or signal at
/// any time. The other handles are for one thread at a time, though several may read a tensor.
/// Text and arrays that a handle gives last until it is changed or freed.

#include <qtiqnn/c/status.h>
#include <qtiqnn/c/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct qtiqnn_async_depth_object* qtiqnn_async_depth;
typedef struct qtiqnn_backend_object* qtiqnn_backend;
typedef struct qtiqnn_binary_buffer_object* qtiqnn_binary_buffer;
typedef struct qtiqnn_binary_object* qtiqnn_binary;
typedef struct qtiqnn_context_config_object* qtiqnn_context_config;
typedef struct qtiqnn_context_object* qtiqnn_context;
typedef struct qtiqnn_custom_config_object* qtiqnn_custom_config;
typedef struct qtiqnn_decoder_object* qtiqnn_decoder;
typedef struct qtiqnn_device_object* qtiqnn_device;
typedef struct qtiqnn_graph_config_object* qtiqnn_graph_config;
typedef struct qtiqnn_graph_object* qtiqnn_graph;
typedef struct qtiqnn_memory_descriptor_object* qtiqnn_memory_descriptor;
typedef struct qtiqnn_memory_object* qtiqnn_memory;
typedef struct qtiqnn_metadata_object* qtiqnn_metadata;
typedef struct qtiqnn_model_object* qtiqnn_model;
typedef struct qtiqnn_preprocessor_object* qtiqnn_preprocessor;
typedef struct qtiqnn_profile_object* qtiqnn_profile;
typedef struct qtiqnn_results_object* qtiqnn_results;
typedef struct qtiqnn_signal_object* qtiqnn_signal;
typedef struct qtiqnn_tensor_object* qtiqnn_tensor;

/// Each is the table of the same name in lower case, as in `qtiqnn_backend_v1`.
typedef int32_t qtiqnn_interface_id;
enum {
  QTIQNN_LAST_ERROR_V1 = 1,
  QTIQNN_BACKEND_V1 = 2,
  QTIQNN_DEVICE_V1 = 3,
  QTIQNN_CONTEXT_V1 = 4,
  QTIQNN_CONTEXT_CONFIG_V1 = 5,
  QTIQNN_CUSTOM_CONFIG_V1 = 6,
  QTIQNN_ASYNC_DEPTH_V1 = 7,
  QTIQNN_BINARY_BUFFER_V1 = 8,
  QTIQNN_BINARY_V1 = 9,
  QTIQNN_METADATA_V1 = 10,
  QTIQNN_GRAPH_V1 = 11,
  QTIQNN_GRAPH_CONFIG_V1 = 12,
  QTIQNN_TENSOR_V1 = 13,
  QTIQNN_MEMORY_V1 = 14,
  QTIQNN_SIGNAL_V1 = 15,
  QTIQNN_PROFILE_V1 = 16,
  QTIQNN_MODEL_V1 = 17,
  QTIQNN_PREPROCESSOR_V1 = 18,
  QTIQNN_DECODER_V1 = 19,
  QTIQNN_RESULTS_V1 = 20
};

typedef const void* (*qtiqnn_get_interface_fn)(qtiqnn_interface_id id);

/// A table that lasts as long as the library, or NULL for an id that this release does not have.
__attribute__((visibility("default"))) const void* qtiqnn_get_interface(qtiqnn_interface_id id);

typedef struct qtiqnn_last_error_v1 {
  uint64_t size;
  qtiqnn_get_interface_fn get_interface;

  /// The sentence about this thread's last failure, or "". It lasts until the next.
  const char* (*get_message)(void);
} qtiqnn_last_error_v1;

typedef int32_t qtiqnn_priority;
enum {
  QTIQNN_PRIORITY_LOW = 0,
  QTIQNN_PRIORITY_NORMAL = 100,
  QTIQNN_PRIORITY_NORMAL_HIGH = 150,
  QTIQNN_PRIORITY_HIGH = 200
};

#ifdef __cplusplus
}
#endif

#endif
