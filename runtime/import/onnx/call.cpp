#include "runtime/import/onnx/call.h"

#include "runtime/base/errors.h"
#include "runtime/import/onnx/tensor_decoder.h"

namespace qtiqnn::onnx {
namespace {

using AttributeType = AttributeProto::Type;

Error missing_attribute(std::string_view name) {
  return fail(ErrorCode::invalid_model, "the attribute \"{}\" is missing", name);
}

}  // namespace

Call::Call(const Emitter& emitter, const NodeProto& node, std::int64_t opset, Arguments arguments,
           Attributes attributes, ExternalData& external_data)
    : Emitter(emitter),
      node_(node),
      opset_(opset),
      arguments_(std::move(arguments)),
      attributes_(std::move(attributes)),
      external_data_(external_data) {}

Call Call::hand_over(const std::vector<Binding>& inputs) {
  return {
      *this,         node_, opset_, {inputs.begin(), inputs.end()}, std::exchange(attributes_, {}),
      external_data_};
}

bool Call::has_input(std::size_t index) const {
  return index < arguments_.size() && arguments_[index].has_value();
}

Values Call::inputs() const {
  Values values;
  for (std::size_t index = 0; index < arguments_.size(); ++index) {
    if (has_input(index)) values.push_back(input(index));
  }
  return values;
}

Result<Tensor> Call::constant_input(std::size_t index, DataType type, bool single) {
  if (!has_input(index)) return fail(ErrorCode::invalid_model, "input {} is missing", index);
  const Value& value = input(index);
  if (!value.constant) {
    return fail(ErrorCode::unsupported,
                "its input \"{}\" must be constant, but depends on the model's inputs",
                node_.inputs[index]);
  }
  if (single && element_count(value.shape) != 1) {
    return fail(ErrorCode::invalid_model, "its input \"{}\" must be one number, not {}",
                node_.inputs[index], to_string(value.shape));
  }
  QTIQNN_TRY(check_list_length(node_.inputs[index], value));
  return QTIQNN_TRY(cast(value, type)).constant;
}

Result<Integers> Call::constant_integers(std::size_t index) {
  const Tensor tensor = QTIQNN_TRY(constant_input(index, DataType::int64, false));
  const auto values = tensor.values<std::int64_t>();
  return Integers(values.begin(), values.end());
}

Result<Reals> Call::constant_reals(std::size_t index) {
  const Tensor tensor = QTIQNN_TRY(constant_input(index, DataType::float32, false));
  const auto values = tensor.values<float>();
  return Reals(values.begin(), values.end());
}

Result<std::int64_t> Call::constant_integer(std::size_t index) {
  const Tensor tensor = QTIQNN_TRY(constant_input(index, DataType::int64, true));
  return tensor.values<std::int64_t>().front();
}

Result<double> Call::constant_real(std::size_t index) {
  const Tensor tensor = QTIQNN_TRY(constant_input(index, DataType::float32, true));
  return double{tensor.values<float>().front()};
}

Result<std::optional<Integers>> Call::attribute_or_input(std::string_view name, std::size_t index) {
  std::optional<Integers> values;
  if (has_input(index)) {
    values = QTIQNN_TRY(constant_integers(index));
  } else if (has(name)) {
    values = integers(name);
  }
  return values;
}

bool Call::wants_output(std::size_t index) const {
  return index < output_count() && !node_.outputs[index].empty();
}

const AttributeProto* Call::take(std::string_view name, AttributeType type) {
  const auto entry = attributes_.extract(name);
  if (entry.empty()) return nullptr;
  if (entry.mapped()->type == type) return entry.mapped();
  mistyped_ = entry.key();
  return nullptr;
}

std::int64_t Call::integer(std::string_view name, std::int64_t fallback) {
  const AttributeProto* attribute = take(name, AttributeType::integer);
  return attribute ? attribute->integer : fallback;
}

bool Call::flag(std::string_view name, bool fallback) {
  return integer(name, fallback) != 0;
}

double Call::real(std::string_view name, double fallback) {
  const AttributeProto* attribute = take(name, AttributeType::real);
  return attribute ? attribute->real : fallback;
}

std::string_view Call::text(std::string_view name, std::string_view fallback) {
  const AttributeProto* attribute = take(name, AttributeType::text);
  return attribute ? attribute->text : fallback;
}

Integers Call::integers(std::string_view name, Integers fallback) {
  if (const AttributeProto* attribute = take(name, AttributeType::integers))
    return attribute->integers;
  return fallback;
}

std::vector<std::string_view> Call::texts(std::string_view name) {
  const AttributeProto* attribute = take(name, AttributeType::texts);
  return attribute ? attribute->texts : std::vector<std::string_view>();
}

Reals Call::reals(std::string_view name) {
  const AttributeProto* attribute = take(name, AttributeType::reals);
  return attribute ? attribute->reals : Reals();
}

Term Call::tensor(std::string_view name) {
  const AttributeProto* attribute = take(name, AttributeType::tensor);
  if (!attribute || attribute->tensor.empty()) return missing_attribute(name);
  Value value = QTIQNN_TRY(decode_constant(attribute->tensor.back(), external_data_));
  QTIQNN_TRY(afford(value.constant.info()));
  return value;
}

Result<const GraphProto*> Call::graph(std::string_view name) {
  const AttributeProto* attribute = take(name, AttributeType::graph);
  if (!attribute || attribute->graph.empty()) return missing_attribute(name);
  return &attribute->graph.back();
}

Result<std::int64_t> Call::axis(std::int64_t fallback, std::int64_t rank) {
  return resolve_axis(integer("axis", fallback), rank);
}

void Call::accept(std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) attributes_.erase(name);
}

Status Call::check_attributes(bool rule_finished) const {
  if (mistyped_) {
    return fail(ErrorCode::invalid_model, "the attribute \"{}\" has the wrong type", *mistyped_);
  }
  if (!rule_finished || attributes_.empty()) return {};
  return fail(ErrorCode::unsupported, "the attribute \"{}\" is not supported",
              attributes_.begin()->first);
}

Error Call::unsupported_value(std::string_view attribute, std::string_view value) {
  return fail(ErrorCode::unsupported, "the attribute \"{}\" is {}, which is not supported",
              attribute, value);
}

}  // namespace qtiqnn::onnx
