#include "runtime/graph/operators/integer.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/reference/make_kernel.h"
#include "runtime/reference/resampling.h"
#include "runtime/reference/strided_walk.h"
#include "runtime/reference/windows.h"

namespace qtiqnn::reference {
namespace {

using Byte = std::uint8_t;
using ops::Integer;

/// Sums of products of two inputs, for a row of the output.
class ProductSums {
 public:
  ProductSums(const ops::Requantization& numbers, DataType weight_type, const Operands& operands,
              std::int64_t count)
      : numbers_(numbers),
        is_signed_(weight_type == DataType::int8),
        operands_(operands),
        sums_(scratch<std::int32_t>(operands), count) {
    std::ranges::fill(sums_, 0);
  }

  /// Both places count elements of their inputs.
  void add(std::int64_t channel, std::int64_t x, std::int64_t weight) {
    const Byte stored = input<Byte>(operands_, 1)[weight];
    const int value = is_signed_ ? int{static_cast<std::int8_t>(stored)} : int{stored};
    sums_[channel] += (input<Byte>(operands_)[x] - numbers_.input.zero_point) *
                      (value - numbers_.operand_at(channel).zero_point);
  }

  void store(std::int64_t first) const {
    for (std::int64_t c = 0; c < std::ssize(sums_); ++c) {
      const auto [bias, scale, offset] = numbers_.scaling(c, optional_bias(operands_));
      output<Byte>(operands_)[first + c] =
          numbers_.rounding(static_cast<float>(sums_[c] + bias) * scale + offset);
    }
  }

 private:
  const ops::Requantization& numbers_;
  bool is_signed_;
  const Operands& operands_;
  std::span<std::int32_t> sums_;
};

template <typename Op>
Kernel convolution(const Integer<Op>& op, InputInfos inputs, InputInfos outputs) {
  const Shape& weights = inputs[1].shape;
  const Windows<Op> windows(op, {weights[0], weights[1]}, inputs[0].shape, outputs[0].shape);
  const std::int64_t depth = weights[2];
  const std::int64_t channels = weights[3];
  const auto run = [=, type = inputs[1].type](const Operands& operands) {
    windows.for_each([&](std::int64_t target, const auto& place) {
      ProductSums sums(op.numbers, type, operands, channels);
      windows.for_each_tap(place, [&](std::int64_t tap, std::int64_t source) {
        for (std::int64_t m = 0; m < channels; ++m) {
          const std::int64_t first = (source * op.groups + m * op.groups / channels) * depth;
          for (std::int64_t c = 0; c < depth; ++c)
            sums.add(m, first + c, (tap * depth + c) * channels + m);
        }
      });
      sums.store(target * channels);
    });
  };
  return infallible(run, channels * sizeof(std::int32_t));
}

}  // namespace

template <>
Kernel make_kernel(const Integer<ops::Conv2d>& op, InputInfos inputs, InputInfos outputs) {
  return convolution(op, inputs, outputs);
}

template <>
Kernel make_kernel(const Integer<ops::TransposeConv2d>& op, InputInfos inputs, InputInfos outputs) {
  return convolution(op, inputs, outputs);
}

template <>
Kernel make_kernel(const Integer<ops::MatMul>& op, InputInfos inputs, InputInfos outputs) {
  const Shape& shape = outputs[0].shape;
  const std::int64_t rows = shape.end()[-2];
  const std::int64_t columns = shape.back();
  const std::int64_t depth = inputs[0].shape.end()[op.transpose_a ? -2 : -1];
  const StridedWalk<3> batches = walk_matrices(inputs[0].shape, inputs[1].shape, shape);
  const auto run = [=, type = inputs[1].type](const Operands& operands) {
    batches.for_each([&](const auto& at) {
      for (std::int64_t m = 0; m < rows; ++m) {
        ProductSums sums(op.numbers, type, operands, columns);
        for (std::int64_t k = 0; k < depth; ++k) {
          for (std::int64_t n = 0; n < columns; ++n) {
            sums.add(n, at[0] + (op.transpose_a ? k * rows + m : m * depth + k),
                     at[1] + (op.transpose_b ? n * depth + k : k * columns + n));
          }
        }
        sums.store(at[2] + m * columns);
      }
    });
  };
  return infallible(run, columns * sizeof(std::int32_t));
}

template <>
Kernel make_kernel(const Integer<ops::Binary>& op, InputInfos inputs, InputInfos outputs) {
  const Shape& shape = outputs[0].shape;
  const StridedWalk<3> elements(
      shape, {broadcast_strides(inputs[0].shape, shape.size()),
              broadcast_strides(inputs[1].shape, shape.size()), dense_strides(shape)});
  return infallible([=](const Operands& operands) {
    const ops::Requantization& numbers = op.numbers;
    elements.for_each([&](const auto& at) {
      const auto a = static_cast<float>(input<Byte>(operands, 0)[at[0]] - numbers.input.zero_point);
      const auto b =
          static_cast<float>(input<Byte>(operands, 1)[at[1]] - numbers.operand[0].zero_point);
      const float left = a * numbers.steps(numbers.input.scale);
      const float right = b * numbers.steps(numbers.operand[0].scale);
      output<Byte>(operands)[at[2]] =
          numbers.rounding(op.kind == ops::BinaryKind::multiply ? a * b * numbers.product_steps(0)
                           : op.kind == ops::BinaryKind::add    ? left + right
                                                                : left - right);
    });
  });
}

template <>
Kernel make_kernel(const Integer<ops::Pool2d>& op, InputInfos inputs, InputInfos outputs) {
  const Windows<ops::Pool2d> windows(op, op.kernel, inputs[0].shape, outputs[0].shape);
  return infallible([=, channels = inputs[0].shape[3]](const Operands& operands) {
    const ops::Requantization& numbers = op.numbers;
    windows.for_each([&](std::int64_t target, const auto& place) {
      const double taps = std::max(windows.count_taps(place, op.count_padding), 1.0);
      for (std::int64_t c = 0; c < channels; ++c) {
        Byte largest = 0;
        std::int32_t sum = 0;
        windows.for_each_tap(place, [&](std::int64_t /*tap*/, std::int64_t source) {
          const Byte value = input<Byte>(operands)[source * channels + c];
          largest = std::max(largest, value);
          sum += value - numbers.input.zero_point;
        });
        const float mean = static_cast<float>(sum) * numbers.steps(numbers.input.scale / taps);
        output<Byte>(operands)[target * channels + c] =
            op.kind == ops::PoolKind::max ? largest : numbers.rounding(mean);
      }
    });
  });
}

template <>
Kernel make_kernel(const Integer<ops::Resize>& op, InputInfos inputs, InputInfos outputs) {
  const Image in(inputs[0].shape);
  const Image out(outputs[0].shape);
  const auto mix = [](const std::vector<Tap>& taps, const auto& value_at) {
    const auto weight = static_cast<float>(taps.back().weight);
    return value_at(taps.front().index) * (1 - weight) + value_at(taps.back().index) * weight;
  };
  return infallible([=, rows = resize_taps(op, 0, in.height),
                     columns = resize_taps(op, 1, in.width)](const Operands& operands) {
    const ops::Requantization& numbers = op.numbers;
    out.for_each_pixel([&](std::int64_t n, std::int64_t y, std::int64_t x) {
      for (std::int64_t c = 0; c < out.channels; ++c) {
        const Byte* picture = input<Byte>(operands) + in.offset(n, 0, 0) + c;
        const float blend = mix(rows[y], [&](std::int64_t row) {
          return mix(columns[x], [&](std::int64_t column) {
            return static_cast<float>(picture[in.offset(0, row, column)] -
                                      numbers.input.zero_point);
          });
        });
        output<Byte>(operands)[out.offset(n, y, x) + c] =
            op.interpolation == ops::Interpolation::nearest
                ? picture[in.offset(0, rows[y][0].index, columns[x][0].index)]
                : numbers.rounding(blend * numbers.steps(numbers.input.scale));
      }
    });
  });
}

template <>
Kernel make_kernel(const Integer<ops::Softmax>& op, InputInfos inputs, InputInfos /*outputs*/) {
  const AroundAxis lines(inputs[0].shape, op.axis);
  return infallible(
      [=, powers = ops::softmax_powers(op.numbers.input.scale)](const Operands& operands) {
        lines.for_each_line(lines.length, [&](std::int64_t first, std::int64_t /*same*/) {
          const auto at = [&](std::int64_t i) {
            return input<Byte>(operands)[first + i * lines.inner];
          };
          Byte largest = 0;
          std::int64_t sum = 0;
          for (std::int64_t i = 0; i < lines.length; ++i) largest = std::max(largest, at(i));
          for (std::int64_t i = 0; i < lines.length; ++i) sum += powers[largest - at(i)];
          const float steps = op.numbers.steps(1 / static_cast<double>(sum));
          for (std::int64_t i = 0; i < lines.length; ++i) {
            output<Byte>(operands)[first + i * lines.inner] =
                op.numbers.rounding(static_cast<float>(powers[largest - at(i)]) * steps);
          }
        });
      });
}

template <>
Kernel make_kernel(const ops::Lookup& op, InputInfos inputs, InputInfos /*outputs*/) {
  return infallible([op, count = element_count(inputs[0].shape)](const Operands& operands) {
    for (std::int64_t i = 0; i < count; ++i)
      output<Byte>(operands)[i] = op.table[input<Byte>(operands)[i]];
  });
}

}  // namespace qtiqnn::reference
