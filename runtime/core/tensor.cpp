#include <qtiqnn/tensor.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>

#include "runtime/base/aligned_memory.h"
#include "runtime/base/errors.h"
#include "runtime/base/limits.h"
#include "runtime/core/tensor_state.h"
#include "runtime/reference/conversion.h"

namespace qtiqnn {
namespace {

struct TypeFacts {
  std::string_view name;
  std::size_t size;
};

// In the order of DataType.
constexpr std::array<TypeFacts, 11> type_facts{{
    {"float32", 4},
    {"float16", 2},
    {"int8", 1},
    {"uint8", 1},
    {"int16", 2},
    {"uint16", 2},
    {"int32", 4},
    {"uint32", 4},
    {"int64", 8},
    {"uint64", 8},
    {"bool", 1},
}};

TypeFacts facts_of(DataType type) {
  const auto index = static_cast<std::size_t>(type);
  return index < type_facts.size() ? type_facts[index] : TypeFacts{"unknown", 0};
}

Status check_size(const TensorInfo& info, std::size_t given) {
  const std::size_t needed = QTIQNN_TRY(byte_size(info));
  if (given == needed) return {};
  return fail(ErrorCode::invalid_argument, "tensor \"{}\" is {} {}, which takes {} bytes, not {}",
              info.name, to_string(info.type), to_string(info.shape), needed, given);
}

}  // namespace

std::size_t size_of(DataType type) {
  return facts_of(type).size;
}

std::string_view to_string(DataType type) {
  return facts_of(type).name;
}

std::int64_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>());
}

std::string to_string(const Shape& shape) {
  std::string text = "[";
  for (const std::int64_t dimension : shape) {
    if (text.size() > 1) text += ',';
    text += dimension == free_dimension ? "?" : std::to_string(dimension);
  }
  return text + ']';
}

Result<std::size_t> byte_size(const TensorInfo& info) {
  // Zero dimensions are left out of the product, so that no partial product of a checked shape
  // can overflow either.
  std::size_t size = size_of(info.type);
  if (size == 0) return fail(ErrorCode::invalid_argument, "tensor \"{}\" has no type", info.name);
  if (info.shape.size() > limits::most_axes) {
    return fail(ErrorCode::unsupported, "tensor \"{}\" has {} axes, and the limit is {}", info.name,
                info.shape.size(), limits::most_axes);
  }
  bool empty = false;
  for (const std::int64_t dimension : info.shape) {
    if (dimension < 0) {
      return fail(ErrorCode::invalid_argument, "tensor \"{}\" has no fixed size: its shape is {}",
                  info.name, to_string(info.shape));
    }
    if (dimension == 0) {
      empty = true;
    } else if (__builtin_mul_overflow(size, dimension, &size) || size > limits::largest_tensor) {
      return fail(ErrorCode::out_of_memory, "tensor \"{}\" of shape {} is larger than {} GiB",
                  info.name, to_string(info.shape), limits::largest_tensor / limits::gib);
    }
  }
  if (!info.shape.empty() && std::ranges::max(info.shape) > limits::longest_axis) {
    return fail(ErrorCode::unsupported, "tensor \"{}\" of shape {} has an axis longer than {}",
                info.name, to_string(info.shape), limits::longest_axis);
  }
  return empty ? 0 : size;
}

Status validate(const TensorInfo& info) {
  QTIQNN_TRY(byte_size(info));
  if (!info.quantization) return {};
  const auto& [scales, zero_points, axis] = *info.quantization;
  const auto wrong = [&](std::string_view cause) {
    return fail(ErrorCode::invalid_argument, "the quantisation of tensor \"{}\", {} {}, {}",
                info.name, to_string(info.type), to_string(info.shape), cause);
  };
  if (info.type < DataType::int8 || info.type > DataType::uint32) {
    return wrong("needs an integer type of 8, 16 or 32 bits");
  }
  if (scales.empty()) return wrong("needs a scale");
  if (scales.size() != zero_points.size()) return wrong("needs as many zero points as scales");
  const bool has_axis = axis >= 0 && axis < std::ssize(info.shape);
  if (scales.size() != 1 && (!has_axis || std::ssize(scales) != info.shape[axis])) {
    return wrong("needs one scale, or one for each index along its axis");
  }
  if (!std::ranges::all_of(scales, [](float scale) { return std::isfinite(scale) && scale > 0; })) {
    return wrong("needs scales that are finite and above 0");
  }
  // So that one can be negated, and a byte's be scaled to 16 bits.
  const std::int64_t farthest = size_of(info.type) < 4 ? 1 << 22 : INT32_MAX;
  for (const std::int64_t zero_point : zero_points) {
    if (std::abs(zero_point) > farthest)
      return wrong(fmt::format("needs zero points within {} of 0, not {}", farthest, zero_point));
  }
  return {};
}

Result<Tensor> Tensor::allocate(TensorInfo info) {
  const std::size_t size = QTIQNN_TRY(byte_size(info));
  auto memory = std::make_shared<AlignedMemory>(QTIQNN_TRY(AlignedMemory::allocate(size)));
  return wrap(std::move(info), memory->bytes(), memory);
}

Result<Tensor> Tensor::copy_of(TensorInfo info, std::span<const std::byte> bytes) {
  QTIQNN_TRY(check_size(info, bytes.size()));
  Tensor tensor = QTIQNN_TRY(allocate(std::move(info)));
  std::copy(bytes.begin(), bytes.end(), tensor.bytes().data());
  return tensor;
}

Result<Tensor> Tensor::wrap(TensorInfo info, std::span<std::byte> memory,
                            std::shared_ptr<const void> owner) {
  QTIQNN_TRY(check_size(info, memory.size()));
  if (reinterpret_cast<std::uintptr_t>(memory.data()) % size_of(info.type) != 0) {
    return fail(ErrorCode::invalid_argument, "the memory of tensor \"{}\" is not aligned for {}",
                info.name, to_string(info.type));
  }
  Tensor tensor;
  tensor.state_ = std::make_shared<detail::TensorState>(
      detail::TensorState{std::move(info), memory, std::move(owner)});
  return tensor;
}

const TensorInfo& Tensor::info() const {
  return state_->info;
}

std::span<std::byte> Tensor::bytes() const {
  return state_->memory;
}

Result<Tensor> convert(const Tensor& tensor, DataType type,
                       std::optional<Quantization> quantization) {
  if (!tensor) return fail(ErrorCode::invalid_argument, "the tensor to convert is an empty handle");
  const TensorInfo info{tensor.info().name, type, tensor.info().shape, std::move(quantization)};
  QTIQNN_TRY(validate(tensor.info()));
  QTIQNN_TRY(validate(info));
  Tensor converted = QTIQNN_TRY(Tensor::allocate(info));
  reference::convert_elements({tensor.info(), tensor.bytes().data()},
                              {info, converted.bytes().data()});
  return converted;
}

}  // namespace qtiqnn
