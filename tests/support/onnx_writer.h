#pragma once

#include <qtiqnn/tensor.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace qtiqnn::test {

/// Writes small ONNX models of opset 13, so that tests need no samples. A dimension
/// may be `free_dimension`.
class OnnxWriter {
 public:
  /// An attribute with one number is written as an integer, any other as a list.
  using Attributes = std::map<std::string, std::vector<std::int64_t>>;

  /// `type` is float32 or uint8.
  OnnxWriter& input(const std::string& name, const Shape& shape, DataType type = DataType::float32);
  OnnxWriter& output(const std::string& name, const Shape& shape,
                     DataType type = DataType::float32);
  OnnxWriter& constant(const std::string& name, const Shape& shape,
                       const std::vector<float>& values);
  /// `type` may have a domain before it, as in "test.Hook".
  OnnxWriter& node(const std::string& type, const std::vector<std::string>& inputs,
                   const std::string& output, const Attributes& attributes = {});

  /// The content of the file.
  std::string bytes() const;

 private:
  std::string graph_;
};

/// A model whose output "seen" is its input "image", and so shows what the element fed it.
std::string mirror_model(const Shape& shape, DataType type = DataType::float32);

/// A model whose output "scores" is the mean of each channel of a square picture.
std::string mean_color_model(std::int64_t side, std::int64_t batch = 1);

struct FixedOutput {
  std::string name;
  Shape shape;
  std::vector<float> values;
};

/// A model that gives these outputs for every picture.
std::string fixed_output_model(const Shape& input_shape, const std::vector<FixedOutput>& outputs);

/// A YOLOX of one class, which finds a box from 8 to 16 across and from 0 to 8 down an input of 32.
std::string one_box_model();

}  // namespace qtiqnn::test
