#include "runtime/import/tflite/tensor_decoder.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "runtime/base/errors.h"
#include "runtime/base/limits.h"
#include "runtime/import/value.h"

namespace qtiqnn::tflite {
namespace {

struct ElementType {
  int code;
  DataType type;
  /// In the file.
  std::size_t bits;
};

constexpr ElementType element_types[] = {
    {0, DataType::float32, 32}, {1, DataType::float16, 16},  {2, DataType::int32, 32},
    {3, DataType::uint8, 8},    {4, DataType::int64, 64},    {6, DataType::boolean, 8},
    {7, DataType::int16, 16},   {9, DataType::int8, 8},      {10, DataType::float32, 64},
    {12, DataType::uint64, 64}, {15, DataType::uint32, 32},  {16, DataType::uint16, 16},
    {17, DataType::int8, 4},    {18, DataType::float32, 16}, {19, DataType::int8, 2},
    {20, DataType::uint8, 4},
};

Result<ElementType> element_type(const TensorRecord& tensor) {
  const auto* found = std::ranges::find(element_types, tensor.type, &ElementType::code);
  if (found != std::end(element_types)) return *found;
  return fail(ErrorCode::unsupported,
              "its elements, of type {}, are not supported: only integers, bool and floats of 16 "
              "bits or more are",
              tensor.type);
}

Result<std::optional<Quantization>> read_quantization(const TensorRecord& tensor) {
  enum : Field { scale = 2, zero_point, details_type, quantized_dimension = 6 };
  const FlatTable& table = tensor.quantization;
  if (table.choice(details_type) != 0) {
    return fail(ErrorCode::unsupported, "only quantisation by tensor or by channel is supported");
  }
  Quantization quantization{table.numbers<float>(scale),
                            table.numbers<std::int64_t, std::int32_t>(zero_point),
                            table.scalar<std::int32_t>(quantized_dimension)};
  if (table.is_damaged()) return damage_error();
  auto& [scales, zero_points, axis] = quantization;
  if (std::ranges::count(scales, 0.0F) == std::ssize(scales)) return std::optional<Quantization>();
  // A channel whose weights are all zero.
  std::ranges::replace(scales, 0.0F, std::numeric_limits<float>::min());
  if (zero_points.size() <= 1) {
    const std::int32_t shared = zero_points.empty() ? 0 : zero_points[0];
    zero_points.assign(scales.size(), shared);
  }
  // Some converters give a bias the axis of its weights.
  if (scales.size() == 1 || tensor.shape.size() == 1) axis = 0;
  return std::optional(std::move(quantization));
}

Result<TensorInfo> read_info(const TensorRecord& tensor) {
  TensorInfo info{.name = tensor.name,
                  .type = QTIQNN_TRY(element_type(tensor)).type,
                  .shape = tensor.signature.empty() ? tensor.shape : tensor.signature};
  // Other tensors may still have the scales that calibration found for them.
  const bool is_integer = info.type >= DataType::int8 && info.type <= DataType::int64;
  if (is_integer) info.quantization = QTIQNN_TRY(read_quantization(tensor));
  return info;
}

void decode_element(const ElementType& stored, Bytes data, std::size_t index, std::byte* target) {
  const std::byte* source = &data[index * stored.bits / 8];
  if (stored.bits < 8) {
    // The first element is in the lowest bits.
    const std::size_t unused = 8 - stored.bits;
    const std::byte at_top = *source << (unused - index * stored.bits % 8);
    *target = stored.type == DataType::uint8
                  ? at_top >> unused
                  : static_cast<std::byte>(static_cast<std::int8_t>(at_top) >> unused);
  } else if (stored.type == DataType::boolean) {
    *target = static_cast<std::byte>(*source != std::byte{0});
  } else if (stored.type == DataType::float32 && stored.bits == 64) {
    double wide = 0;
    std::memcpy(&wide, source, sizeof(wide));
    const auto narrow = static_cast<float>(wide);
    std::memcpy(target, &narrow, sizeof(narrow));
  } else {
    // A bfloat16 is the top half of a float32, whose other half is already zero.
    const std::size_t size = stored.bits / 8;
    std::memcpy(target + size_of(stored.type) - size, source, size);
  }
}

/// One axis of a sparse tensor, or of its blocks.
struct Level {
  FlatTable metadata;
  std::int64_t size;
  /// In the dense tensor.
  std::int64_t stride;
};

// The fields of a level's metadata.
enum : Field {
  is_compressed,
  dense_size,
  segments_type,
  level_segments,
  indices_type,
  level_indices
};

/// Outermost first, as they are stored.
Result<std::vector<Level>> read_levels(const FlatTable& sparsity, const Shape& shape) {
  enum : Field { traversal_order, block_map, dimension_metadata };
  const Integers order = sparsity.integers(traversal_order);
  const Integers blocked_axes = sparsity.integers(block_map);
  const std::vector<FlatTable> metadata = sparsity.tables(dimension_metadata);
  const std::int64_t rank = std::ssize(shape);
  if (order.size() > 2 * limits::most_axes) return damage_error();
  const Integers all_axes = importing::axis_range(0, rank + std::ssize(blocked_axes));
  if (!std::ranges::is_permutation(order, all_axes) || metadata.size() != order.size()) {
    return damage_error();
  }

  Shape sizes = shape;
  Integers strides(rank, 1);
  for (std::int64_t axis = rank - 1; axis > 0; --axis)
    strides[axis - 1] = strides[axis] * shape[axis];
  for (const std::int64_t axis : blocked_axes) {
    const auto level = std::ranges::find(order, std::ssize(sizes)) - order.begin();
    const std::int64_t block = metadata[level].integer(dense_size);
    if (axis < 0 || axis >= rank || block < 1 || sizes[axis] % block != 0) return damage_error();
    sizes.push_back(block);
    strides.push_back(strides[axis]);
    sizes[axis] /= block;
    strides[axis] *= block;
  }
  std::vector<Level> levels;
  levels.reserve(order.size());
  for (std::size_t level = 0; level < order.size(); ++level) {
    levels.push_back({metadata[level], sizes[order[level]], strides[order[level]]});
  }
  return levels;
}

Integers read_index_vector(const FlatTable& metadata, Field type, Field vector) {
  enum : Field { values };
  enum { of_int32 = 1, of_uint16 };
  const FlatTable table = metadata.table(vector);
  if (metadata.choice(type) == of_int32) return table.integers(values);
  if (metadata.choice(type) == of_uint16) return table.numbers<std::uint16_t, std::int64_t>(values);
  return table.numbers<std::uint8_t, std::int64_t>(values);
}

/// The places of what is stored within each of `outer`.
Result<Integers> descend(const Level& level, const Integers& outer) {
  Integers inner;
  if (!level.metadata.flag(is_compressed)) {
    // Each place has at least two bits in the file: an element, or a bound of the next level.
    const std::size_t most_places = 4 * level.metadata.buffer_size();
    if (level.metadata.integer(dense_size) != level.size || outer.size() * level.size > most_places)
      return damage_error();
    for (const std::int64_t place : outer) {
      for (std::int64_t i = 0; i < level.size; ++i) inner.push_back(place + i * level.stride);
    }
    return inner;
  }
  const Integers bounds = read_index_vector(level.metadata, segments_type, level_segments);
  const Integers present = read_index_vector(level.metadata, indices_type, level_indices);
  if (bounds.size() <= outer.size() || !std::ranges::is_sorted(bounds) || bounds.front() != 0 ||
      bounds.back() > std::ssize(present)) {
    return damage_error();
  }
  for (std::size_t row = 0; row < outer.size(); ++row) {
    if (bounds[row + 1] - bounds[row] > level.size) return damage_error();
    for (std::int64_t i = bounds[row]; i < bounds[row + 1]; ++i) {
      if (present[i] < 0 || present[i] >= level.size) return damage_error();
      inner.push_back(outer[row] + present[i] * level.stride);
    }
  }
  return inner;
}

/// Where each stored element of a sparse tensor lies in the dense one.
Result<Integers> sparse_places(const TensorRecord& tensor) {
  Integers places{0};
  for (const Level& level : QTIQNN_TRY(read_levels(tensor.sparsity, tensor.shape))) {
    places = QTIQNN_TRY(descend(level, places));
  }
  if (tensor.sparsity.is_damaged()) return damage_error();
  return places;
}

Result<Tensor> decode(const TensorRecord& tensor) {
  if (tensor.is_external) {
    return fail(ErrorCode::unsupported, "it is in another file; convert the model to one file");
  }
  const ElementType stored = QTIQNN_TRY(element_type(tensor));
  const TensorInfo info{.name = tensor.name, .type = stored.type, .shape = tensor.shape};
  QTIQNN_TRY(byte_size(info));
  Integers places;
  if (tensor.sparsity) places = QTIQNN_TRY(sparse_places(tensor));
  const std::size_t count = tensor.sparsity ? places.size() : element_count(info.shape);
  const std::size_t needed = (count * stored.bits + 7) / 8;
  if (tensor.data.size() < needed) {
    return fail(ErrorCode::invalid_model, "its shape {} takes {} bytes, but it has {}",
                to_string(info.shape), needed, tensor.data.size());
  }

  const std::size_t size = size_of(info.type);
  if (!tensor.sparsity && stored.bits == size * 8 && info.type != DataType::boolean) {
    return Tensor::copy_of(info, tensor.data.first(needed));
  }
  Tensor dense = QTIQNN_TRY(Tensor::allocate(info));
  const std::span<std::byte> target = dense.bytes();
  for (std::size_t index = 0; index < count; ++index) {
    const std::size_t place = tensor.sparsity ? places[index] : index;
    decode_element(stored, tensor.data, index, &target[place * size]);
  }
  return dense;
}

std::string subject(const TensorRecord& tensor) {
  return fmt::format("tensor \"{}\"", tensor.name);
}

}  // namespace

Result<TensorInfo> describe(const TensorRecord& tensor) {
  return about(subject(tensor), read_info(tensor));
}

Result<Tensor> decode_tensor(const TensorRecord& tensor) {
  return about(subject(tensor), decode(tensor));
}

}  // namespace qtiqnn::tflite
