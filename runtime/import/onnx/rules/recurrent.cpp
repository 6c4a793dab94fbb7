#include "runtime/graph/operators/recurrent.h"

#include <deque>
#include <limits>

#include "runtime/base/errors.h"
#include "runtime/graph/operators/indexing.h"
#include "runtime/graph/operators/matrix.h"
#include "runtime/import/onnx/rules.h"

// Recurrent layers, each direction as a MatMul and a recurrence, and ReverseSequence.
namespace qtiqnn::onnx {
namespace {

using ops::ActivationKind;

enum Input : std::size_t { x, weights, recurrent_weights, biases, lengths, state, cell, peepholes };

enum class Direction { forward, reverse, both };

/// Hands out a node's activations in their order. Alphas and betas go to those that have one.
class Activations {
 public:
  explicit Activations(Call& call)
      : names_(queue_of(call.texts("activations"))),
        alphas_(queue_of(call.reals("activation_alpha"))),
        betas_(queue_of(call.reals("activation_beta"))) {}

  /// Leaves `activation` as it is if the node names no more.
  Status take(ops::Activation& activation) {
    if (names_.empty()) return {};
    const auto name = next<std::string_view>(names_, {});
    if (name == "Relu") {
      activation = {ActivationKind::relu};
    } else if (name == "Sigmoid") {
      activation = {ActivationKind::sigmoid};
    } else if (name == "Softplus") {
      activation = {ActivationKind::softplus};
    } else if (name == "Tanh") {
      activation = {ActivationKind::tanh};
    } else if (name == "Elu") {
      activation = {ActivationKind::elu, next(alphas_, 1.0)};
    } else if (name == "LeakyRelu") {
      activation = {ActivationKind::leaky_relu, next(alphas_, 0.01)};
    } else if (name == "HardSigmoid") {
      activation = {ActivationKind::hard_sigmoid, next(alphas_, 0.2), next(betas_, 0.5)};
    } else {
      return Call::unsupported_value("activations", name);
    }
    return {};
  }

 private:
  template <typename T>
  static std::deque<T> queue_of(const std::vector<T>& values) {
    return {values.begin(), values.end()};
  }

  template <typename T>
  static T next(std::deque<T>& queue, T fallback) {
    if (queue.empty()) return fallback;
    const T value = queue.front();
    queue.pop_front();
    return value;
  }

  std::deque<std::string_view> names_;
  std::deque<double> alphas_;
  std::deque<double> betas_;
};

/// A node's inputs as one of its directions sees them, with time before the batch.
struct Pass {
  Call& call;
  bool batch_first;
  std::int64_t directions;
  std::int64_t units;
  /// [T,B,I]
  Value sequences;
  std::int64_t index = 0;

  std::int64_t steps() const { return sequences.shape[0]; }
  std::int64_t batch() const { return sequences.shape[1]; }

  /// This direction's part of an input that has one of `shape` for each along `axis`, or zeros.
  Term part(Input input, const Shape& shape, std::int64_t axis = 0) const {
    if (!call.has_input(input)) return call.filled(shape, 0);
    Shape whole = shape;
    whole.insert(whole.begin() + axis, directions);
    if (call.input(input).shape != whole) {
      return fail(ErrorCode::invalid_model, "input {} must be {}, not {}", std::size_t{input},
                  to_string(whole), to_string(call.input(input).shape));
    }
    return call.reshape(call.slice(call.input(input), axis, index, 1), shape);
  }

  Term initial(Input input) const { return part(input, {batch(), units}, batch_first ? 1 : 0); }

  /// The biases of the input's product (half 0) or of the recurrent one.
  Term bias(std::int64_t gates, std::int64_t half) const {
    return call.slice(part(biases, {2 * gates * units}), 0, half * gates * units, gates * units);
  }

  Term summed_bias(std::int64_t gates) const { return call.add(bias(gates, 0), bias(gates, 1)); }

  /// `own` are the inputs that follow those which all recurrent operators have.
  template <typename Op>
  Result<Values> recur(const Op& op, const Term& input_bias, const std::vector<Term>& own) const {
    const std::int64_t columns = Op::gates * units;
    const Term full = call.cast(integer_constant({}, {steps()}), DataType::int32);
    std::vector<Term> terms{
        call.emit(ops::MatMul{.transpose_b = true},
                  {sequences, part(weights, {columns, sequences.shape[2]}), input_bias}),
        call.transpose(part(recurrent_weights, {columns, units}), {1, 0}),
        call.has_input(lengths) ? call.input(lengths) : call.broadcast(full, {batch()}),
        initial(state)};
    terms.insert(terms.end(), own.begin(), own.end());
    Values inputs;
    for (const Term& term : terms) {
      if (!term) return term.error();
      inputs.push_back(*term);
    }
    return call.emit_all(op, inputs);
  }
};

Result<Values> run_pass(ops::Rnn op, const Pass& pass, Activations& activations) {
  QTIQNN_TRY(activations.take(op.recurrence.candidate));
  return pass.recur(op, pass.summed_bias(ops::Rnn::gates), {});
}

Result<Values> run_pass(ops::Gru op, const Pass& pass, Activations& activations) {
  QTIQNN_TRY(activations.take(op.gate));
  QTIQNN_TRY(activations.take(op.recurrence.candidate));
  // The candidate's recurrent bias stays apart, since the reset gate may multiply it.
  Call& call = pass.call;
  constexpr std::int64_t gates = ops::Gru::gates;
  const std::int64_t split = 2 * pass.units;
  const Value of_gates = QTIQNN_TRY(call.slice(pass.summed_bias(gates), 0, 0, split));
  const Value of_candidate = QTIQNN_TRY(call.slice(pass.bias(gates, 0), 0, split, pass.units));
  return pass.recur(op, call.concat({of_gates, of_candidate}, 0),
                    {call.slice(pass.bias(gates, 1), 0, split, pass.units)});
}

Result<Values> run_pass(ops::Lstm op, const Pass& pass, Activations& activations) {
  QTIQNN_TRY(activations.take(op.gate));
  QTIQNN_TRY(activations.take(op.recurrence.candidate));
  QTIQNN_TRY(activations.take(op.cell));
  std::vector<Term> own{pass.initial(cell)};
  if (pass.call.has_input(peepholes)) own.push_back(pass.part(peepholes, {3 * pass.units}));
  return pass.recur(op, pass.summed_bias(ops::Lstm::gates), own);
}

/// One output of the node, from that output of each direction.
Term join_directions(const Pass& pass, Values parts) {
  Call& call = pass.call;
  const std::int64_t axis = parts.front().rank() - 2;
  for (Value& part : parts) {
    Shape shape = part.shape;
    shape.insert(shape.begin() + axis, 1);
    part = QTIQNN_TRY(call.reshape(part, shape));
  }
  Term joined = call.concat(parts, axis);
  const bool is_last_state = axis == 0;
  if (is_last_state && call.has_input(lengths)) {
    // The specification leaves an empty sequence's last state open. ONNX Runtime gives 0.
    const Term column = call.reshape(call.input(lengths), {pass.batch(), 1});
    joined = call.select(call.binary(ops::BinaryKind::greater, column, 0), joined,
                         call.scalar(0, joined));
  }
  if (!pass.batch_first) return joined;
  return call.transpose(joined, is_last_state ? Integers{1, 0, 2} : Integers{2, 0, 1, 3});
}

template <typename Op>
Outputs layer(Call& call, Op op) {
  const Shape& recurrent = call.input(recurrent_weights).shape;
  if (call.input(x).rank() != 3 || recurrent.size() != 3 ||
      call.integer("hidden_size", recurrent[2]) != recurrent[2]) {
    return fail(ErrorCode::invalid_model, "its input {} and recurrent weights {} do not fit it",
                to_string(call.input(x).shape), to_string(recurrent));
  }
  const Direction direction =
      QTIQNN_TRY(call.choice<Direction>("direction", {{"forward", Direction::forward},
                                                      {"reverse", Direction::reverse},
                                                      {"bidirectional", Direction::both}}));
  Pass pass{call, call.flag("layout"), direction == Direction::both ? 2 : 1, recurrent[2],
            call.input(x)};
  if (pass.batch_first) pass.sequences = QTIQNN_TRY(call.transpose(pass.sequences, {1, 0, 2}));
  op.recurrence.clip = call.real("clip", std::numeric_limits<double>::infinity());
  Activations activations(call);

  std::vector<Values> parts_of_outputs;
  for (; pass.index < pass.directions; ++pass.index) {
    op.recurrence.reverse = direction == Direction::reverse || pass.index == 1;
    const Values outputs = QTIQNN_TRY(run_pass(op, pass, activations));
    parts_of_outputs.resize(outputs.size());
    for (std::size_t i = 0; i < outputs.size(); ++i) parts_of_outputs[i].push_back(outputs[i]);
  }
  std::vector<Term> outputs;
  outputs.reserve(parts_of_outputs.size());
  for (const Values& parts : parts_of_outputs) outputs.push_back(join_directions(pass, parts));
  return outputs_of(outputs);
}

Outputs rnn(Call& call) {
  return layer(call, ops::Rnn{});
}

Outputs gru(Call& call) {
  return layer(call, ops::Gru{.linear_before_reset = call.flag("linear_before_reset")});
}

Outputs lstm(Call& call) {
  return layer(call, ops::Lstm{.coupled = call.flag("input_forget")});
}

Term reverse_sequence(Call& call) {
  const Value& data = call.input(0);
  const Integers axes = QTIQNN_TRY(
      resolve_axes({call.integer("time_axis", 0), call.integer("batch_axis", 1)}, data.rank()));
  const auto along = [&](std::int64_t axis, const Term& values) {
    Shape shape(data.rank(), 1);
    shape[axis] = data.shape[axis];
    return call.reshape(values, shape);
  };
  const Term times = along(axes[0], call.counting(data.shape[axes[0]]));
  const Term ends = along(axes[1], call.input(1));
  const Term sources = call.select(call.binary(ops::BinaryKind::less, times, ends),
                                   call.subtract(call.add(ends, -1), times), times);
  return call.emit(ops::GatherElements{axes[0]}, {data, call.broadcast(sources, data.shape)});
}

}  // namespace

Rules recurrent_rules() {
  static constexpr Rule rules[] = {
      {"GRU", 3, 6, gru},
      {"LSTM", 3, 8, lstm},
      {"RNN", 3, 6, rnn},
      {"ReverseSequence", 2, 2, reverse_sequence},
  };
  return rules;
}

}  // namespace qtiqnn::onnx
