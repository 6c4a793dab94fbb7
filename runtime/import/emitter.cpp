#include "runtime/import/emitter.h"

#include <algorithm>
#include <numeric>

#include "runtime/base/errors.h"
#include "runtime/base/limits.h"
#include "runtime/graph/operators/matrix.h"
#include "runtime/graph/operators/movement.h"
#include "runtime/graph/operators/quantization.h"
#include "runtime/import/padding.h"
#include "runtime/reference/reference.h"

namespace qtiqnn::importing {
namespace {

bool is_empty(const Shape& shape) {
  return std::ranges::find(shape, 0) != shape.end();
}

Result<Values> fold(const Operator& op, const Values& inputs) {
  std::vector<Tensor> tensors;
  for (const Value& input : inputs) tensors.push_back(input.constant);
  tensors = QTIQNN_TRY(reference::evaluate(op, tensors));
  Values values;
  for (const Tensor& tensor : tensors) values.push_back(*constant(tensor));
  return values;
}

Result<Values> empty_constants(InputInfos infos) {
  Values values;
  for (const TensorInfo& info : infos) {
    Value value = QTIQNN_TRY(constant(Tensor::allocate(info)));
    values.push_back(std::move(value));
  }
  return values;
}

/// A type that the graph calculates in. A result that is cast back wraps as it would have.
DataType arithmetic_type(DataType type) {
  using enum DataType;
  if (type == int8 || type == int16 || type == uint16) return int32;
  return type == uint32 ? int64 : type;
}

Status check_channel_axis(const Value& x) {
  if (x.rank() >= 2) return {};
  return fail(ErrorCode::invalid_model, "its input {} has no channel axis", to_string(x.shape));
}

}  // namespace

TensorId GraphDraft::place(const Value& value) {
  if (!value.constant) return value.id;
  const auto [entry, is_new] = constants_.try_emplace(&value.constant.info());
  if (is_new) entry->second = graph_.add_constant(value.constant);
  return entry->second;
}

Status GraphDraft::afford(std::size_t bytes) {
  const std::size_t stored = stored_bytes_();
  const std::size_t most =
      limits::constants_of_any_model + limits::constants_per_stored_byte * stored;
  spent_bytes_ += bytes;
  if (spent_bytes_ <= most) return {};
  return fail(
      ErrorCode::out_of_memory,
      "the model's constants come to {} MiB, and the limit for a model of {} bytes is {} MiB",
      spent_bytes_ / limits::mib, stored, most / limits::mib);
}

// Each node has a copy of the name.
Emitter::Emitter(GraphDraft& draft, std::string_view name)
    : draft_(draft), name_(name.substr(0, limits::longest_name)) {}

Status Emitter::afford(const TensorInfo& info) {
  return draft_.afford(QTIQNN_TRY(byte_size(info)));
}

Result<Values> Emitter::emit_all(const Operator& op, const Values& inputs) {
  if (std::ranges::any_of(inputs, &Value::is_padded)) return emit_padded(*this, op, inputs);
  std::vector<TensorInfo> given;
  for (const Value& input : inputs) given.push_back({.type = input.type, .shape = input.shape});
  const std::vector<TensorInfo> outputs = QTIQNN_TRY(op.infer(given));
  if (std::ranges::all_of(outputs, is_empty, &TensorInfo::shape)) return empty_constants(outputs);
  // Weights stay quantised, but a single number may be a bound or a size that a rule has to read.
  const bool is_weights =
      op.as<ops::Dequantize>() != nullptr && element_count(outputs[0].shape) > 1;
  if (!is_weights &&
      std::ranges::all_of(inputs, [](const Value& input) { return bool(input.constant); })) {
    // A new shape shares the elements.
    if (op.as<ops::Reshape>() == nullptr) {
      for (const TensorInfo& output : outputs) QTIQNN_TRY(afford(output));
    }
    return fold(op, inputs);
  }

  std::vector<TensorId> ids;
  for (const Value& input : inputs) ids.push_back(draft_.place(input));
  GraphForm& graph = draft_.graph();
  ids = QTIQNN_TRY(graph.add_node(std::string(name_), op, ids));
  Values values;
  for (const TensorId id : ids) {
    values.push_back({.type = graph.info(id).type, .shape = graph.shape(id), .id = id});
  }
  return values;
}

Term Emitter::emit(const Operator& op, std::initializer_list<Term> inputs) {
  Values values;
  for (const Term& input : inputs) {
    if (!input) return input;
    values.push_back(*input);
  }
  return QTIQNN_TRY(emit_all(op, values)).front();
}

Term Emitter::counting(std::int64_t count) {
  const TensorInfo info{.type = DataType::int64, .shape = {count}};
  QTIQNN_TRY(afford(info));
  const Tensor tensor = QTIQNN_TRY(Tensor::allocate(info));
  const std::span values = tensor.values<std::int64_t>();
  std::iota(values.begin(), values.end(), std::int64_t{0});
  return constant(tensor);
}

Term Emitter::scalar(double value, const Term& like) {
  return like ? cast(real_constant({}, {value}), like->type) : like;
}

Term Emitter::filled(const Shape& shape, double value) {
  return broadcast(real_constant({}, {value}), shape);
}

Term Emitter::unary(ops::UnaryKind kind, const Term& x) {
  if (!x) return x;
  const Value y = QTIQNN_TRY(emit(ops::Unary{kind}, {cast(x, arithmetic_type(x->type))}));
  return y.type == DataType::boolean ? y : cast(y, x->type);
}

Term Emitter::activation(ops::ActivationKind kind, const Term& x, double alpha, double beta) {
  return emit(ops::Activation{kind, alpha, beta}, {x});
}

Term Emitter::binary(ops::BinaryKind kind, const Term& a, const Term& b) {
  if (!a || !b || a->type != b->type) return emit(ops::Binary{kind}, {a, b});
  const DataType wide = arithmetic_type(a->type);
  const Term y = emit(ops::Binary{kind}, {cast(a, wide), cast(b, wide)});
  return ops::is_comparison(kind) ? y : cast(y, a->type);
}

Term Emitter::binary(ops::BinaryKind kind, const Term& a, double b) {
  return binary(kind, a, scalar(b, a));
}

Term Emitter::add(const Term& a, const Term& b) {
  return binary(ops::BinaryKind::add, a, b);
}

Term Emitter::add(const Term& a, double b) {
  return b == 0 ? a : add(a, scalar(b, a));
}

Term Emitter::subtract(const Term& a, const Term& b) {
  return binary(ops::BinaryKind::subtract, a, b);
}

Term Emitter::multiply(const Term& a, const Term& b) {
  return binary(ops::BinaryKind::multiply, a, b);
}

Term Emitter::multiply(const Term& a, double b) {
  return b == 1 ? a : multiply(a, scalar(b, a));
}

Term Emitter::divide(const Term& a, const Term& b) {
  return binary(ops::BinaryKind::divide, a, b);
}

Term Emitter::select(const Term& condition, const Term& a, const Term& b) {
  return emit(ops::Select{}, {condition, a, b});
}

Term Emitter::cast(const Term& x, DataType type) {
  return !x || x->type == type ? x : emit(ops::Cast{type}, {x});
}

Term Emitter::reduce(ops::ReduceKind kind, const Term& x, const Integers& axes, bool keep_dims) {
  return axes.empty() ? x : emit(ops::Reduce{kind, axes, keep_dims}, {x});
}

Term Emitter::matmul(const Term& a, const Term& b) {
  return emit(ops::MatMul{}, {a, b});
}

Term Emitter::quantize(const Term& x, DataType type, const Quantization& quantization) {
  return emit(ops::Quantize::into(type, quantization), {x});
}

Term Emitter::dequantize(const Term& x, const Quantization& quantization) {
  return emit(ops::Dequantize::from(quantization), {x});
}

Term Emitter::reshape(const Term& x, const Shape& shape) {
  return !x || x->shape == shape ? x : emit(ops::Reshape{shape}, {x});
}

Term Emitter::squeeze(const Value& x, const Integers& axes) {
  const Integers resolved = QTIQNN_TRY(resolve_axes(axes, x.rank()));
  // The padded axis would go whenever the data made it 1.
  if (axes.empty() && x.is_padded()) return padding_error();
  Shape shape;
  for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
    const bool goes = axes.empty() ? x.shape[axis] == 1 : std::ranges::count(resolved, axis) > 0;
    if (!goes) shape.push_back(x.shape[axis]);
  }
  return reshape(x, shape);
}

Term Emitter::transpose(const Term& x, const Integers& permutation) {
  if (!x || permutation == axis_range(0, x->rank())) return x;
  return emit(ops::Transpose{permutation}, {x});
}

Term Emitter::broadcast(const Term& x, const Shape& shape) {
  return !x || x->shape == shape ? x : emit(ops::Broadcast{shape}, {x});
}

Term Emitter::concat(const Values& parts, std::int64_t axis) {
  // Exporters join empty tensors of any rank to others.
  Values filled_parts = parts;
  std::erase_if(filled_parts, [](const Value& part) { return is_empty(part.shape); });
  if (filled_parts.size() == 1) return filled_parts.front();
  return QTIQNN_TRY(emit_all(ops::Concat{axis}, filled_parts.empty() ? parts : filled_parts))
      .front();
}

Term Emitter::slice(const Term& x, std::int64_t axis, std::int64_t start, std::int64_t size,
                    std::int64_t step) {
  if (!x || (start == 0 && size == x->shape[axis] && step == 1)) return x;
  ops::Slice op{Integers(x->rank(), 0), x->shape, Integers(x->rank(), 1)};
  op.starts[axis] = size == 0 ? 0 : start;
  op.sizes[axis] = size;
  op.steps[axis] = step;
  return emit(std::move(op), {x});
}

Term Emitter::channels_last(const Term& x) {
  if (!x) return x;
  QTIQNN_TRY(check_channel_axis(*x));
  Integers permutation = axis_range(0, x->rank());
  std::rotate(permutation.begin() + 1, permutation.begin() + 2, permutation.end());
  return transpose(x, permutation);
}

Term Emitter::channels_first(const Term& x) {
  if (!x) return x;
  QTIQNN_TRY(check_channel_axis(*x));
  Integers permutation = axis_range(0, x->rank());
  std::rotate(permutation.begin() + 1, permutation.end() - 1, permutation.end());
  return transpose(x, permutation);
}

}  // namespace qtiqnn::importing
