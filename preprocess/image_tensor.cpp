#include "preprocess/image_tensor.h"

#include <algorithm>

#include "preprocess/element_coding.h"
#include "runtime/base/errors.h"
#include "runtime/base/limits.h"

namespace qtiqnn {
namespace {

ImageLayout likely_layout(std::int64_t first, std::int64_t last) {
  return last == 3 || (last == 1 && first != 3) ? ImageLayout::nhwc : ImageLayout::nchw;
}

}  // namespace

Result<ImageShape> image_shape(const TensorInfo& tensor, std::optional<ImageLayout> layout) {
  const auto refuse = [&](std::string_view rule) {
    return fail(ErrorCode::invalid_argument, "tensor \"{}\" of shape {} is not an image: {}",
                tensor.name, to_string(tensor.shape), rule);
  };
  if (tensor.shape.size() != 3 && tensor.shape.size() != 4) {
    return refuse("an image has 3 or 4 dimensions");
  }
  const auto sizes = std::span(tensor.shape).last<3>();
  const ImageLayout chosen = layout.value_or(likely_layout(sizes[0], sizes[2]));
  const bool interleaved = chosen == ImageLayout::nhwc;
  const std::int64_t channels = sizes[interleaved ? 2 : 0];
  const std::int64_t height = sizes[interleaved ? 0 : 1];
  const std::int64_t width = sizes[interleaved ? 1 : 2];
  if (channels != 1 && channels != 3) return refuse("an image has 1 or 3 channels");
  if (std::ranges::min(tensor.shape) < 1 || std::max(width, height) > limits::longest_side) {
    return refuse(fmt::format("an image has fixed sizes from 1 to {}", limits::longest_side));
  }
  return ImageShape{.layout = chosen,
                    .batch = tensor.shape.size() == 4 ? tensor.shape[0] : 1,
                    .width = static_cast<int>(width),
                    .height = static_cast<int>(height),
                    .channels = static_cast<int>(channels)};
}

Normalization default_normalization(const TensorInfo& tensor) {
  Normalization normalization{.std = {255, 255, 255}};
  const Result<ElementCoding> coding = element_coding(tensor);
  if (!coding.ok() || !coding->is_integer) return normalization;
  for (std::size_t channel = 0; channel < 3; ++channel) {
    const double scale = coding->scales[channel];
    const double std = 255 / ((coding->highest - coding->lowest) * scale);
    normalization.std[channel] = static_cast<float>(std);
    normalization.mean[channel] =
        static_cast<float>((coding->zero_points[channel] - coding->lowest) * scale * std);
  }
  return normalization;
}

}  // namespace qtiqnn
