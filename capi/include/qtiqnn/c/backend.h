#ifndef QTIQNN_C_BACKEND_H
#define QTIQNN_C_BACKEND_H

#include <qtiqnn/c/interface.h>

typedef int32_t qtiqnn_log_level;
enum {
  QTIQNN_LOG_ERROR = 1,
  QTIQNN_LOG_WARNING = 2,
  QTIQNN_LOG_INFO = 3,
  QTIQNN_LOG_VERBOSE = 4,
  QTIQNN_LOG_DEBUG = 5
};

/// Is called on any thread, and must not call into the library.
typedef void (*qtiqnn_log_fn)(void* user, qtiqnn_log_level level, const char* message);

/// All zeros, or NULL in its place, is the default.
typedef struct qtiqnn_safety_options {
  /// For opening the backend, and for each load with its known-answer test. 0 is 30 seconds.
  uint32_t load_deadline_ms;
  /// 0 is one second. A signal's timeout can shorten either.
  uint32_t execution_deadline_ms;
  void* reserved[8];
} qtiqnn_safety_options;

typedef struct qtiqnn_backend_v1 {
  uint64_t size;
  qtiqnn_get_interface_fn get_interface;

  /// `name` is as for the C++ `Backend::open`. `log` may be NULL. It gets warnings and errors until
  /// told otherwise, and may be called until the backend and all its contexts are freed.
  qtiqnn_status (*create)(const char* name, qtiqnn_log_fn log, void* user, qtiqnn_backend* backend);
  /// Its contexts go on working.
  qtiqnn_status (*free)(qtiqnn_backend backend);
  qtiqnn_status (*set_log_level)(qtiqnn_backend backend, qtiqnn_log_level level);
  qtiqnn_status (*get_name)(qtiqnn_backend backend, const char** name);
  qtiqnn_status (*get_version)(qtiqnn_backend backend, const char** version);
  qtiqnn_status (*get_build_id)(qtiqnn_backend backend, const char** build_id);
  /// `sha256` may be NULL. It serves the graphs and models that are made afterwards.
  qtiqnn_status (*register_op_package)(qtiqnn_backend backend, const char* path,
                                       const char* provider, const char* sha256);
  /// As `create`, for "htp", its library's path, or "cpu". What safety mode forbids gives
  /// QTIQNN_ERROR_OPERATION_NOT_PERMITTED. It is not certified.
  qtiqnn_status (*create_in_safety_mode)(const char* name, const qtiqnn_safety_options* safety,
                                         qtiqnn_log_fn log, void* user, qtiqnn_backend* backend);
} qtiqnn_backend_v1;

typedef struct qtiqnn_device_info {
  int32_t id;
  const char* name;
  /// Those that this process may use, and how many of them are worth a thread.
  int32_t cores;
  int32_t fast_cores;
  uint64_t memory_bytes;
  /// Comma-separated, fastest first.
  const char* instruction_sets;
  void* reserved[8];
} qtiqnn_device_info;

typedef struct qtiqnn_device_v1 {
  uint64_t size;
  qtiqnn_get_interface_fn get_interface;

  /// The platform: the devices that a backend has.
  qtiqnn_status (*get_count)(qtiqnn_backend backend, uint32_t* count);
  qtiqnn_status (*get_info)(qtiqnn_backend backend, uint32_t index, qtiqnn_device_info* info);

  qtiqnn_status (*create)(qtiqnn_backend backend, int32_t id, qtiqnn_device* device);
  qtiqnn_status (*free)(qtiqnn_device device);
} qtiqnn_device_v1;

#endif
