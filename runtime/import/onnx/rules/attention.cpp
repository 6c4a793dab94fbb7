#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/base/errors.h"
#include "runtime/graph/operators/indexing.h"
#include "runtime/graph/operators/matrix.h"
#include "runtime/graph/operators/movement.h"
#include "runtime/graph/operators/normalization.h"
#include "runtime/import/onnx/rules.h"

namespace qtiqnn::onnx {
namespace {

using ops::BinaryKind;

constexpr double masked = -std::numeric_limits<double>::infinity();

/// [batch,heads,tokens,depth], from that or from [batch,tokens,heads*depth].
Term split_heads(Call& call, const Value& x, std::int64_t heads) {
  if (x.rank() == 4) return x;
  if (x.rank() != 3 || heads <= 0 || x.shape[2] % heads != 0) {
    return fail(ErrorCode::invalid_model, "its input {} has no {} heads", to_string(x.shape),
                heads);
  }
  return call.transpose(call.reshape(x, {x.shape[0], x.shape[1], heads, x.shape[2] / heads}),
                        {0, 2, 1, 3});
}

/// Undoes what `split_heads` did to the node's first input.
Term join_heads(Call& call, const Term& x) {
  if (!x || call.input(0).rank() == 4) return x;
  return call.reshape(call.transpose(x, {0, 2, 1, 3}),
                      {x->shape[0], x->shape[2], x->shape[1] * x->shape[3]});
}

/// Repeats each head of keys or values for the group of queries that shares it.
Term share_heads(Call& call, const Value& x, std::int64_t query_heads) {
  const Shape& shape = x.shape;
  if (shape[1] == query_heads || shape[1] == 0) return x;
  const std::int64_t head_size = shape[2] * shape[3];
  const Term copies = call.broadcast(call.reshape(x, {shape[0], shape[1], 1, head_size}),
                                     {shape[0], shape[1], query_heads / shape[1], head_size});
  return call.reshape(copies, {shape[0], query_heads, shape[2], shape[3]});
}

Term bias_where(Call& call, const Term& allowed) {
  return call.select(allowed, call.filled({}, 0), call.filled({}, masked));
}

Term mask_bias(Call& call, const Value& mask, std::int64_t keys) {
  Term bias =
      mask.type == DataType::boolean ? bias_where(call, mask) : call.cast(mask, DataType::float32);
  if (mask.rank() == 0 || mask.shape.back() == 1 || mask.shape.back() >= keys) return bias;
  ops::Pad pad{Integers(mask.rank(), 0), Integers(mask.rank(), 0), ops::PadMode::constant, masked};
  pad.after.back() = keys - mask.shape.back();
  return call.emit(std::move(pad), {bias});
}

/// What the mask, causality and the window add to the scores, if anything.
std::optional<Term> score_bias(Call& call, std::int64_t queries, std::int64_t keys,
                               std::int64_t past) {
  std::optional<Term> bias;
  if (call.has_input(3)) bias = mask_bias(call, call.input(3), keys);
  const auto allow = [&](BinaryKind comparison, std::int64_t distance) {
    const Term ahead =
        call.subtract(call.counting(keys), call.reshape(call.counting(queries), {queries, 1}));
    const double limit = static_cast<double>(past) + static_cast<double>(distance);
    const Term more = bias_where(call, call.binary(comparison, ahead, limit));
    bias = bias ? call.add(*bias, more) : more;
  };
  if (call.flag("is_causal")) allow(BinaryKind::less_equal, 0);
  if (const std::int64_t right = call.integer("right_window_size", -1); right >= 0) {
    allow(BinaryKind::less_equal, right);
  }
  if (const std::int64_t left = call.integer("left_window_size", -1); left >= 0) {
    allow(BinaryKind::greater_equal, -left);
  }
  return bias;
}

/// A query that may see no key gets weights of zero, where Softmax gives NaN.
Term without_blind_queries(Call& call, const Term& weights, const Term& bias) {
  if (!bias) return bias;
  const Integers key_axis = axis_range(std::max<std::int64_t>(bias->rank() - 1, 0), bias->rank());
  const Value blind = QTIQNN_TRY(
      call.binary(BinaryKind::equal, call.reduce(ops::ReduceKind::max, bias, key_axis), masked));
  if (blind.constant && std::ranges::count(blind.constant.values<bool>(), true) == 0)
    return weights;
  return call.select(blind, call.filled({}, 0), weights);
}

Outputs attention(Call& call) {
  call.accept({"softmax_precision"});
  const std::int64_t key_heads = call.integer("kv_num_heads", 0);
  const Value query = QTIQNN_TRY(split_heads(call, call.input(0), call.integer("q_num_heads", 0)));
  Value key = QTIQNN_TRY(split_heads(call, call.input(1), key_heads));
  Value value = QTIQNN_TRY(split_heads(call, call.input(2), key_heads));
  const std::int64_t new_keys = key.shape[2];
  if (call.has_input(4)) key = QTIQNN_TRY(call.emit(ops::Concat{2}, {call.input(4), key}));
  if (call.has_input(5)) value = QTIQNN_TRY(call.emit(ops::Concat{2}, {call.input(5), value}));
  const std::int64_t heads = query.shape[1];
  const std::int64_t keys = key.shape[2];

  // The stages that the fourth output may show, by their qk_matmul_output_mode.
  std::vector<Term> stages;
  const double scale = call.real("scale", 1 / std::sqrt(static_cast<double>(query.shape[3])));
  Term scores = call.emit(ops::MatMul{.transpose_b = true},
                          {call.multiply(query, scale), share_heads(call, key, heads)});
  stages.push_back(scores);
  if (const double cap = call.real("softcap", 0); cap != 0) {
    const Term ratio = call.multiply(scores, 1 / cap);
    scores = call.multiply(call.activation(ops::ActivationKind::tanh, ratio), cap);
  }
  stages.push_back(scores);
  const std::optional<Term> bias = score_bias(call, query.shape[2], keys, keys - new_keys);
  if (bias) scores = call.add(scores, *bias);
  stages.push_back(scores);
  Term weights = call.emit(ops::Softmax{.axis = 3}, {scores});
  if (bias) weights = without_blind_queries(call, weights, *bias);
  stages.push_back(weights);

  const std::int64_t shown = call.integer("qk_matmul_output_mode", 0);
  if (shown < 0 || shown >= std::ssize(stages)) {
    return Call::unsupported_value("qk_matmul_output_mode", fmt::to_string(shown));
  }
  const Term attended = call.matmul(weights, share_heads(call, value, heads));
  return outputs_of({join_heads(call, attended), key, value, stages[shown]});
}

Term rotary_embedding(Call& call) {
  const Value x = QTIQNN_TRY(split_heads(call, call.input(0), call.integer("num_heads", 0)));
  const std::int64_t depth = x.shape[3];
  std::int64_t turned = call.integer("rotary_embedding_dim", 0);
  if (turned == 0) turned = depth;
  if (turned <= 0 || turned > depth || turned % 2 != 0) {
    return fail(ErrorCode::invalid_model, "it cannot rotate {} of {} elements", turned, depth);
  }
  const std::int64_t half = turned / 2;
  const auto table = [&](const Value& cache) -> Term {
    Value rows = cache;
    if (call.has_input(3)) rows = QTIQNN_TRY(call.emit(ops::Gather{}, {cache, call.input(3)}));
    return call.reshape(rows, {rows.rank() == 3 ? rows.shape[0] : 1, 1, x.shape[2], half});
  };
  const Term cos = table(call.input(1));
  const Term sin = table(call.input(2));

  const bool interleaved = call.flag("interleaved");
  const std::int64_t step = interleaved ? 2 : 1;
  const Term a = call.slice(x, 3, 0, half, step);
  const Term b = call.slice(x, 3, interleaved ? 1 : half, half, step);
  const Term real = call.subtract(call.multiply(a, cos), call.multiply(b, sin));
  const Term imaginary = call.add(call.multiply(a, sin), call.multiply(b, cos));

  const Shape part{x.extent(0, 3), interleaved ? half : 1, interleaved ? 1 : half};
  const Term pairs =
      call.emit(ops::Concat{2}, {call.reshape(real, part), call.reshape(imaginary, part)});
  const Value rotated =
      QTIQNN_TRY(call.reshape(pairs, {x.shape[0], x.shape[1], x.shape[2], turned}));
  const Value rest = QTIQNN_TRY(call.slice(x, 3, turned, depth - turned));
  return join_heads(call, call.concat({rotated, rest}, 3));
}

}  // namespace

Rules attention_rules() {
  static constexpr Rule rules[] = {
      {"Attention", 3, 6, attention},
      {"RotaryEmbedding", 3, 4, rotary_embedding},
  };
  return rules;
}

}  // namespace qtiqnn::onnx
