#pragma once

#include <qtiqnn/parameters.h>

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <unordered_map>

#include "runtime/graph/graph_form.h"
#include "runtime/graph/operators/elementwise.h"
#include "runtime/graph/operators/reduction.h"
#include "runtime/import/value.h"

namespace qtiqnn::importing {

/// The graph that an import is making.
class GraphDraft {
 public:
  /// `stored_bytes` gives the size of the files that have been read so far.
  GraphDraft(std::string name, std::function<std::size_t()> stored_bytes)
      : graph_(std::move(name)), stored_bytes_(std::move(stored_bytes)) {}

  GraphForm& graph() { return graph_; }
  /// The value's place in the graph, which a constant gets at its first use.
  TensorId place(const Value& value);

  /// Counts memory that the import takes for constants. A few bytes of a file can ask for any
  /// amount, so it fails once that is out of all proportion to the files.
  Status afford(std::size_t bytes);

 private:
  GraphForm graph_;
  std::function<std::size_t()> stored_bytes_;
  std::size_t spent_bytes_ = 0;
  // The copies of a Tensor share one info, which the graph keeps alive.
  std::unordered_map<const TensorInfo*, TensorId> constants_;
};

/// Applies operators to values. What is constant is computed at once, and the rest becomes nodes
/// under one name. A step that would change nothing is left out.
class Emitter {
 public:
  Emitter(GraphDraft& draft, std::string_view name);

  Result<Values> emit_all(const Operator& op, const Values& inputs);
  /// The first output.
  Term emit(const Operator& op, std::initializer_list<Term> inputs);

  /// Comes before making a constant. See `GraphDraft::afford`.
  Status afford(const TensorInfo& info);

  /// 0 up to `count`, as int64.
  Term counting(std::int64_t count);
  /// A scalar of the type of `like`.
  Term scalar(double value, const Term& like);
  Term filled(const Shape& shape, double value);

  Term unary(ops::UnaryKind kind, const Term& x);
  Term activation(ops::ActivationKind kind, const Term& x, double alpha = 0, double beta = 0);
  Term binary(ops::BinaryKind kind, const Term& a, const Term& b);
  Term binary(ops::BinaryKind kind, const Term& a, double b);
  Term add(const Term& a, const Term& b);
  Term add(const Term& a, double b);
  Term subtract(const Term& a, const Term& b);
  Term multiply(const Term& a, const Term& b);
  Term multiply(const Term& a, double b);
  Term divide(const Term& a, const Term& b);
  Term select(const Term& condition, const Term& a, const Term& b);
  Term cast(const Term& x, DataType type);
  /// `axes` are resolved and ascending. There may be none.
  Term reduce(ops::ReduceKind kind, const Term& x, const Integers& axes, bool keep_dims = true);
  Term matmul(const Term& a, const Term& b);

  /// Importers spell a quantised operator as its float form between these two.
  Term quantize(const Term& x, DataType type, const Quantization& quantization);
  Term dequantize(const Term& x, const Quantization& quantization);

  Term reshape(const Term& x, const Shape& shape);
  /// Without those axes, or if none is given, without any of size 1.
  Term squeeze(const Value& x, const Integers& axes);
  Term transpose(const Term& x, const Integers& permutation);
  Term broadcast(const Term& x, const Shape& shape);
  Term concat(const Values& parts, std::int64_t axis);
  Term slice(const Term& x, std::int64_t axis, std::int64_t start, std::int64_t size,
             std::int64_t step = 1);
  /// [N,C,...] to [N,...,C], and back.
  Term channels_last(const Term& x);
  Term channels_first(const Term& x);

 private:
  GraphDraft& draft_;
  std::string_view name_;
};

}  // namespace qtiqnn::importing
