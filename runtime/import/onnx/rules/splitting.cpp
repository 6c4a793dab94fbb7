#include <algorithm>

#include "runtime/base/errors.h"
#include "runtime/base/limits.h"
#include "runtime/import/onnx/rules.h"

// Split, and the sequences that exporters write for it. A sequence exists during import only.
namespace qtiqnn::onnx {
namespace {

/// `count` sizes of `chunk`, as far as `length` reaches.
Integers chunk_sizes(std::int64_t length, std::int64_t chunk, std::int64_t count) {
  Integers sizes;
  while (std::ssize(sizes) < count) {
    sizes.push_back(std::min(chunk, length));
    length -= sizes.back();
  }
  return sizes;
}

Result<Values> cut(Call& call, const Value& x, std::int64_t axis, const Integers& sizes) {
  Values parts;
  std::int64_t start = 0;
  for (const std::int64_t size : sizes) {
    if (size < 0 || size > x.shape[axis] - start) break;
    Value part = QTIQNN_TRY(call.slice(x, axis, start, size));
    parts.push_back(std::move(part));
    start += size;
  }
  if (parts.size() == sizes.size() && start == x.shape[axis]) return parts;
  return fail(ErrorCode::invalid_model, "axis {} of {} cannot be split into {}", axis,
              to_string(x.shape), to_string(sizes));
}

Outputs split(Call& call) {
  const Value& x = call.input(0);
  const std::int64_t axis = QTIQNN_TRY(call.axis(0, x.rank()));
  const auto count = static_cast<std::int64_t>(call.output_count());
  Integers sizes = QTIQNN_TRY(call.attribute_or_input("split", 1)).value_or(Integers());
  if (sizes.empty()) sizes = chunk_sizes(x.shape[axis], (x.shape[axis] + count - 1) / count, count);
  if (call.integer("num_outputs", count) != count || std::ssize(sizes) != count) {
    return fail(ErrorCode::invalid_model, "its parts are not as many as its {} outputs", count);
  }
  const Values parts = QTIQNN_TRY(cut(call, x, axis, sizes));
  return std::vector<Binding>(parts.begin(), parts.end());
}

Outputs sequence_output(Values elements) {
  return std::vector<Binding>{std::move(elements)};
}

Outputs split_to_sequence(Call& call) {
  const Value& x = call.input(0);
  const std::int64_t axis = QTIQNN_TRY(call.axis(0, x.rank()));
  const bool keep_axis = call.flag("keepdims", true) || call.has_input(1);
  Integers sizes{1};
  if (call.has_input(1)) sizes = QTIQNN_TRY(call.constant_integers(1));
  if (!call.has_input(1) || call.input(1).rank() == 0) {
    const std::int64_t length = x.shape[axis];
    const std::int64_t chunk = sizes.front();
    if (chunk <= 0 || length / chunk > limits::longest_list) {
      return fail(ErrorCode::invalid_model, "it cannot split {} into parts of {}", length, chunk);
    }
    sizes = chunk_sizes(length, chunk, length / chunk + (length % chunk != 0 ? 1 : 0));
  }
  Values parts = QTIQNN_TRY(cut(call, x, axis, sizes));
  if (!keep_axis) {
    Shape shape = x.shape;
    shape.erase(shape.begin() + axis);
    for (Value& part : parts) part = QTIQNN_TRY(call.reshape(part, shape));
  }
  return sequence_output(std::move(parts));
}

Result<Values> sequence_input(const Call& call) {
  if (const auto* elements = std::get_if<Values>(&*call.arguments().front())) return *elements;
  return fail(ErrorCode::invalid_model, "its first input must be a sequence");
}

/// What input `index` points at, or else `last`, which is the highest position there is.
Result<std::int64_t> position(Call& call, std::size_t index, const Values& elements,
                              std::int64_t last) {
  const std::int64_t given =
      call.has_input(index) ? QTIQNN_TRY(call.constant_integer(index)) : last;
  const std::int64_t found = given < 0 ? given + std::ssize(elements) : given;
  if (found >= 0 && found <= last) return found;
  return fail(ErrorCode::invalid_model, "a sequence of {} has no position {}", elements.size(),
              given);
}

Outputs sequence_construct(Call& call) {
  call.accept({"dtype"});
  return sequence_output(call.inputs());
}

Term sequence_at(Call& call) {
  const Values elements = QTIQNN_TRY(sequence_input(call));
  return elements[QTIQNN_TRY(position(call, 1, elements, std::ssize(elements) - 1))];
}

Term sequence_length(Call& call) {
  const Values elements = QTIQNN_TRY(sequence_input(call));
  return integer_constant({}, {std::ssize(elements)});
}

Outputs sequence_insert(Call& call) {
  Values elements = QTIQNN_TRY(sequence_input(call));
  const std::int64_t at = QTIQNN_TRY(position(call, 2, elements, std::ssize(elements)));
  elements.insert(elements.begin() + at, call.input(1));
  return sequence_output(std::move(elements));
}

Outputs sequence_erase(Call& call) {
  Values elements = QTIQNN_TRY(sequence_input(call));
  const std::int64_t at = QTIQNN_TRY(position(call, 1, elements, std::ssize(elements) - 1));
  elements.erase(elements.begin() + at);
  return sequence_output(std::move(elements));
}

Term concat_from_sequence(Call& call) {
  Values elements = QTIQNN_TRY(sequence_input(call));
  if (elements.empty()) return fail(ErrorCode::invalid_model, "its sequence is empty");
  const bool stacks = call.flag("new_axis");
  const std::int64_t axis = QTIQNN_TRY(call.axis(0, elements.front().rank() + (stacks ? 1 : 0)));
  if (stacks) {
    Shape shape = elements.front().shape;
    shape.insert(shape.begin() + axis, 1);
    for (Value& element : elements) element = QTIQNN_TRY(call.reshape(element, shape));
  }
  return call.concat(elements, axis);
}

}  // namespace

Rules splitting_rules() {
  static constexpr Rule rules[] = {
      {"ConcatFromSequence", 1, 1, concat_from_sequence, true},
      {"SequenceAt", 2, 2, sequence_at, true},
      {"SequenceConstruct", 1, Rule::many, sequence_construct},
      {"SequenceEmpty", 0, 0, sequence_construct},
      {"SequenceErase", 1, 2, sequence_erase, true},
      {"SequenceInsert", 2, 3, sequence_insert, true},
      {"SequenceLength", 1, 1, sequence_length, true},
      {"Split", 1, 2, split},
      {"SplitToSequence", 1, 2, split_to_sequence},
  };
  return rules;
}

}  // namespace qtiqnn::onnx
