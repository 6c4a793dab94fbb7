#pragma once

#include <cstdarg>
#include <cstddef>
#include <cstdint>

// This folder is all that the project knows of QNN's binary interface: the part of API 2.27 that it
// calls or provides. Building with -Dqnn_sdk=DIR holds every size, offset and value against an
// SDK's headers. A union that we use only a part of is padded, as a callee may copy it whole.
//
// This file has the status codes and the values that graphs are made of.
namespace qtiqnn::qnn::abi {

/// The low 16 bits are a `Code`.
using Status = std::uint64_t;
using Handle = void*;

/// A buffer has its size in 32 bits.
inline constexpr std::size_t most_tensor_bytes = UINT32_MAX;

enum class Code : std::uint16_t {
  ok = 0,
  not_supported = 1000,
  out_of_memory = 1002,
  system = 1003,
  invalid_argument = 1004,
  not_permitted = 1005,
  wrong_platform = 1006,
  restarted = 1007,  ///< The DSP crashed and is back. Every object on it is stale.
  mismatched_libraries = 1008,
  library_not_loaded = 1009,
  unavailable = 1010,
  restart_failed = 1011,
  general = 1100,
  unknown_capability = 2000,
  op_refused = 3110,
  backend_cannot_start = 4000,
  backend_not_supported = 4003,
  backend_invalid_argument = 4004,
  op_package_not_found = 4005,
  op_package_provider_not_found = 4006,
  op_package_failed = 4007,
  op_package_version = 4008,
  op_package_duplicate = 4009,
  backend_invalid_handle = 4011,
  context_invalid_argument = 5000,  ///< Also a binary that is newer than the library.
  context_invalid_handle = 5002,
  context_not_finalized = 5003,
  binary_version = 5004,
  binary_not_loaded = 5005,
  binary_not_written = 5007,
  binary_configuration = 5008,
  context_invalid_config = 5010,
  binary_suboptimal = 5011,
  context_aborted = 5012,
  context_timed_out = 5013,
  graph_invalid_argument = 6000,
  graph_invalid_handle = 6001,
  graph_not_found = 6002,
  graph_invalid_name = 6003,
  graph_invalid_tensor = 6004,
  graph_invalid_op = 6005,
  graph_unconnected_node = 6007,
  graph_finalize_failed = 6022,
  graph_not_finalized = 6023,
  graph_already_finalized = 6024,
  graph_queue_full = 6025,
  graph_signal_in_use = 6030,
  graph_aborted = 6031,
  graph_profile_in_use = 6032,
  graph_timed_out = 6033,
  tensor_invalid_handle = 7001,
  tensor_exists = 7003,
  tensor_invalid = 7004,
  tensor_unsupported = 7005,
  tensor_incompatible_update = 7007,
  memory_invalid_argument = 8000,
  memory_invalid_handle = 8001,
  memory_already_registered = 8002,
  memory_mapping = 8003,
  memory_shape = 8004,
  memory_unsupported = 8005,
  signal_in_use = 9000,
  signal_idle = 9001,
  signal_invalid_argument = 9002,
  signal_invalid_handle = 9003,
  signal_wrong_kind = 9005,
  log_invalid_argument = 11003,
  log_invalid_handle = 11004,
  profile_invalid_handle = 12000,
  profile_in_use = 12001,
  device_invalid_handle = 14000,
  device_invalid_config = 14001,
  device_unavailable = 14002,
  system_invalid_handle = 30000,
  system_invalid_argument = 30001,
  system_failed = 30002,
  system_malformed_binary = 30010,
};

constexpr Code code_of(Status status) {
  return static_cast<Code>(status & 0xffff);
}
constexpr Status status_of(Code code) {
  return static_cast<Status>(code);
}

struct Version {
  std::uint32_t major = 0;
  std::uint32_t minor = 0;
  std::uint32_t patch = 0;

  auto operator<=>(const Version&) const = default;
};

/// 1 is an error and 5 the most detailed, as in `qtiqnn::LogLevel`.
using LogLevel = std::uint32_t;
using LogCallback = void (*)(const char* format, LogLevel level, std::uint64_t time, va_list);

/// The high byte is the kind, and the low one the bits, written as if they were hexadecimal.
enum class DataType : std::uint32_t {
  int8 = 0x008,
  int16 = 0x016,
  int32 = 0x032,
  int64 = 0x064,
  uint8 = 0x108,
  uint16 = 0x116,
  uint32 = 0x132,
  uint64 = 0x164,
  float16 = 0x216,
  float32 = 0x232,
  float64 = 0x264,
  quantized_int8 = 0x308,
  quantized_int16 = 0x316,
  quantized_int32 = 0x332,
  quantized_uint8 = 0x408,
  quantized_uint16 = 0x416,
  quantized_uint32 = 0x432,
  boolean = 0x508,
  string = 0x608,
  undefined = 0x7fffffff,
};

struct Scalar {
  DataType type = DataType::undefined;
  union {
    std::uint64_t uint64 = 0;
    std::int64_t int64;
    std::uint32_t uint32;
    std::int32_t int32;
    std::uint16_t uint16;
    std::int16_t int16;
    std::uint8_t uint8;  ///< Also a boolean.
    std::int8_t int8;
    float float32;
    double float64;
    const char* string;
  };
};

/// real = (stored + offset) * scale, so the offset is minus the zero point.
struct ScaleOffset {
  float scale;
  std::int32_t offset;
};

struct Encoding {
  enum class Origin : std::uint32_t { backend = 0, given = 1, none = 0x7fffffff };
  enum class Form : std::uint32_t {
    whole = 0,
    by_axis = 1,
    narrow_whole = 2,  ///< Fewer bits than the type has.
    narrow_by_axis = 3,
    none = 0x7fffffff,
  };
  struct ByAxis {
    std::int32_t axis;
    std::uint32_t count;
    ScaleOffset* values;
  };
  struct NarrowWhole {
    std::uint32_t bits;
    ScaleOffset value;
  };
  struct NarrowByAxis {
    std::uint32_t bits;
    std::int32_t axis;
    std::uint32_t count;
    float* scales;
    std::int32_t* offsets;  ///< Null means zeros.
  };

  Origin origin = Origin::none;
  Form form = Form::none;
  union {
    NarrowByAxis narrow_by_axis{};
    ScaleOffset whole;
    ByAxis by_axis;
    NarrowWhole narrow_whole;
  };
};

enum class TensorRole : std::uint32_t {
  input = 0,
  output = 1,
  input_and_output = 2,
  internal = 3,
  constant = 4,
  absent = 5,  ///< Stands for an optional input that is left out.
  updatable_constant = 6,
  updatable_internal = 7,
  updatable_input = 8,
  updatable_output = 9,
};

constexpr bool is_input(TensorRole role) {
  return role == TensorRole::input || role == TensorRole::updatable_input;
}

constexpr bool is_output(TensorRole role) {
  return role == TensorRole::output || role == TensorRole::updatable_output;
}

/// Versions 1 and 2 agree up to the memory, and an array of either has this stride.
struct Tensor {
  enum class Memory : std::uint32_t { raw = 0, registered = 1 };
  struct Raw {
    void* data;
    std::uint32_t size;
  };

  std::uint32_t version = 1;
  /// The backend's, set when the tensor is created.
  alignas(8) std::uint32_t id = 0;
  const char* name = nullptr;
  TensorRole role = TensorRole::internal;
  /// 0 is dense and row-major.
  std::uint32_t layout = 0;
  DataType type = DataType::undefined;
  Encoding encoding;
  std::uint32_t rank = 0;
  std::uint32_t* dimensions = nullptr;
  Memory memory = Memory::raw;
  union {
    Raw raw{};
    Handle registered;
  };

  // Only in version 2.

  /// One flag for each dimension, or null.
  std::uint8_t* is_dynamic = nullptr;
  std::uint32_t sparse_layout = 0x7fffffff;
  std::uint32_t sparse_counts[2] = {};
  std::uint8_t is_produced = 0;
};

struct Parameter {
  enum class Kind : std::uint32_t { scalar = 0, tensor = 1 };

  Kind kind = Kind::scalar;
  const char* name = nullptr;
  union {
    Tensor tensor{};
    Scalar scalar;
  };
};

/// Is passed by value.
struct Op {
  std::uint32_t version = 1;
  const char* name = nullptr;
  const char* package = nullptr;
  const char* type = nullptr;
  std::uint32_t parameter_count = 0;
  Parameter* parameters = nullptr;
  std::uint32_t input_count = 0;
  Tensor* inputs = nullptr;
  std::uint32_t output_count = 0;
  Tensor* outputs = nullptr;
};

/// The package of the operators that QNN itself defines.
inline constexpr const char* standard_package = "qti.aisw";

}  // namespace qtiqnn::qnn::abi
