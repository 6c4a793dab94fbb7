#include "runtime/graph/operators/spatial.h"

#include <algorithm>
#include <limits>

#include "runtime/reference/make_kernel.h"
#include "runtime/reference/windows.h"

namespace qtiqnn::reference {
namespace {

template <typename Op>
Kernel convolution(const Op& op, InputInfos inputs, InputInfos outputs) {
  typename Windows<Op>::Sizes kernel{};
  std::copy_n(inputs[1].shape.begin(), kernel.size(), kernel.begin());
  const Windows<Op> windows(op, kernel, inputs[0].shape, outputs[0].shape);
  const std::int64_t in_channels = inputs[0].shape.back();
  const std::int64_t out_channels = outputs[0].shape.back();
  const std::int64_t group_inputs = in_channels / op.groups;
  const std::int64_t group_outputs = out_channels / op.groups;
  const auto run = [=](const Operands& operands) {
    windows.for_each([&](std::int64_t target, const auto& place) {
      Sums sums(operands, out_channels, optional_bias(operands));
      windows.for_each_tap(place, [&](std::int64_t tap, std::int64_t source) {
        const float* pixel = input<float>(operands, 0) + source * in_channels;
        const float* weights = input<float>(operands, 1) + tap * group_inputs * out_channels;
        for (std::int64_t c = 0; c < group_inputs; ++c, weights += out_channels) {
          for (std::int64_t g = 0; g < op.groups; ++g) {
            sums.add(pixel[g * group_inputs + c], weights, g * group_outputs,
                     (g + 1) * group_outputs);
          }
        }
      });
      sums.store(output<float>(operands) + target * out_channels);
    });
  };
  return infallible(run, Sums::bytes_for(out_channels));
}

template <typename Op>
Kernel average_pool(const Windows<Op>& windows, std::int64_t channels, bool count_padding) {
  const auto run = [=](const Operands& operands) {
    windows.for_each([&](std::int64_t target, const auto& place) {
      const double taps = windows.count_taps(place, count_padding);
      Sums sums(operands, channels);
      windows.for_each_tap(place, [&](std::int64_t, std::int64_t source) {
        sums.add(1 / taps, input<float>(operands) + source * channels);
      });
      sums.store(output<float>(operands) + target * channels);
    });
  };
  return infallible(run, Sums::bytes_for(channels));
}

template <typename Op>
Kernel max_pool(const Windows<Op>& windows, std::int64_t channels) {
  return infallible([=](const Operands& operands) {
    windows.for_each([&](std::int64_t target, const auto& place) {
      float* largest = output<float>(operands) + target * channels;
      std::fill_n(largest, channels, -std::numeric_limits<float>::infinity());
      windows.for_each_tap(place, [&](std::int64_t, std::int64_t source) {
        const float* pixel = input<float>(operands) + source * channels;
        for (std::int64_t c = 0; c < channels; ++c) largest[c] = std::max(largest[c], pixel[c]);
      });
    });
  });
}

template <typename Op>
Kernel pool(const Op& op, InputInfos inputs, InputInfos outputs) {
  const Windows<Op> windows(op, op.kernel, inputs[0].shape, outputs[0].shape);
  const std::int64_t channels = inputs[0].shape.back();
  return op.kind == ops::PoolKind::max ? max_pool(windows, channels)
                                       : average_pool(windows, channels, op.count_padding);
}

}  // namespace

template <>
Kernel make_kernel(const ops::Conv2d& op, InputInfos inputs, InputInfos outputs) {
  return convolution(op, inputs, outputs);
}

template <>
Kernel make_kernel(const ops::Conv3d& op, InputInfos inputs, InputInfos outputs) {
  return convolution(op, inputs, outputs);
}

template <>
Kernel make_kernel(const ops::TransposeConv2d& op, InputInfos inputs, InputInfos outputs) {
  return convolution(op, inputs, outputs);
}

template <>
Kernel make_kernel(const ops::TransposeConv3d& op, InputInfos inputs, InputInfos outputs) {
  return convolution(op, inputs, outputs);
}

template <>
Kernel make_kernel(const ops::Pool2d& op, InputInfos inputs, InputInfos outputs) {
  return pool(op, inputs, outputs);
}

template <>
Kernel make_kernel(const ops::Pool3d& op, InputInfos inputs, InputInfos outputs) {
  return pool(op, inputs, outputs);
}

}  // namespace qtiqnn::reference
