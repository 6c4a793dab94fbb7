#include "runtime/graph/operators/indexing.h"

#include "runtime/base/errors.h"
#include "runtime/import/onnx/rules.h"

namespace qtiqnn::onnx {
namespace {

using ops::BinaryKind;
using ops::ScatterKind;

template <typename Op>
Term gather_along_axis(Call& call) {
  const std::int64_t axis = QTIQNN_TRY(call.axis(0, call.input(0).rank()));
  return call.emit(Op{axis}, {call.input(0), call.input(1)});
}

Term gather_nd(Call& call) {
  return call.emit(ops::GatherNd{call.integer("batch_dims", 0)}, {call.input(0), call.input(1)});
}

Result<ScatterKind> scatter_kind(Call& call) {
  return call.choice<ScatterKind>("reduction", {{"none", ScatterKind::replace},
                                                {"add", ScatterKind::add},
                                                {"mul", ScatterKind::multiply},
                                                {"min", ScatterKind::min},
                                                {"max", ScatterKind::max}});
}

Term scatter_elements(Call& call) {
  const std::int64_t axis = QTIQNN_TRY(call.axis(0, call.input(0).rank()));
  const ScatterKind kind = QTIQNN_TRY(scatter_kind(call));
  return call.emit(ops::ScatterElements{axis, kind}, {call.input(0), call.input(1), call.input(2)});
}

Term scatter_nd(Call& call) {
  const ScatterKind kind = QTIQNN_TRY(scatter_kind(call));
  return call.emit(ops::ScatterNd{kind}, {call.input(0), call.input(1), call.input(2)});
}

/// True where the position along `axis`, which is `depth` long, is the index. `indices` have size
/// 1 there.
Term marks(Call& call, const Term& indices, std::int64_t axis, std::int64_t depth) {
  if (!indices) return indices;
  Shape along_axis(indices->rank() - axis, 1);
  along_axis.front() = depth;
  return call.binary(BinaryKind::equal, indices, call.reshape(call.counting(depth), along_axis));
}

Term one_hot(Call& call) {
  Shape shape = call.input(0).shape;
  const std::int64_t axis = QTIQNN_TRY(call.axis(-1, std::ssize(shape) + 1));
  const std::int64_t depth = QTIQNN_TRY(call.constant_integer(1));
  shape.insert(shape.begin() + axis, 1);
  Term indices = call.reshape(call.cast(call.input(0), DataType::int64), shape);
  if (call.opset() >= 11) {
    const Term from_end = call.add(indices, integer_constant({}, {depth}));
    indices = call.select(call.binary(BinaryKind::less, indices, 0), from_end, indices);
  }
  const Term values = call.reshape(call.input(2), {2});
  const Term off = call.slice(values, 0, 0, 1);
  const Term on = call.slice(values, 0, 1, 1);
  return call.select(marks(call, indices, axis, depth), on, off);
}

Term hardmax(Call& call) {
  const Value& x = call.input(0);
  const bool flattens = call.opset() < 13;
  const std::int64_t axis = QTIQNN_TRY(call.axis(flattens ? 1 : -1, x.rank()));
  const std::int64_t end = flattens ? x.rank() : axis + 1;
  const std::int64_t depth = x.extent(axis, end);
  const Term lanes = call.reshape(x, {x.extent(0, axis), depth, x.extent(end, x.rank())});
  const Term best = call.emit(ops::ArgReduce{.axis = 1}, {lanes});
  return call.reshape(call.cast(marks(call, best, 1, depth), x.type), x.shape);
}

}  // namespace

Rules indexing_rules() {
  static constexpr Rule rules[] = {
      {"Gather", 2, 2, gather_along_axis<ops::Gather>},
      {"GatherElements", 2, 2, gather_along_axis<ops::GatherElements>},
      {"GatherND", 2, 2, gather_nd},
      {"Hardmax", 1, 1, hardmax},
      {"OneHot", 3, 3, one_hot},
      {"Scatter", 3, 3, scatter_elements},
      {"ScatterElements", 3, 3, scatter_elements},
      {"ScatterND", 3, 3, scatter_nd},
  };
  return rules;
}

}  // namespace qtiqnn::onnx
