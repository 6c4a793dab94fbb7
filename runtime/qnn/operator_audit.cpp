#include "runtime/qnn/operator_audit.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace qtiqnn::qnn {
namespace {

using binary::OperatorUse;
using FloatGroups = std::vector<std::int64_t>;

// Lstm is allowed only written out step by step, which is how it is translated.
// clang-format off
constexpr std::string_view listed_operators[] = {
    "Argmax", "Argmin", "Batchnorm", "BatchToSpace", "Cast", "ChannelShuffle", "Concat", "Conv2d",
    "Conv3d", "Convert", "CreateSparse", "CumulativeSum", "DepthToSpace", "DepthWiseConv2d",
    "Dequantize", "DetectionOutput", "ElementWiseAbs", "ElementWiseAdd", "ElementWiseAnd",
    "ElementWiseAsin", "ElementWiseAtan", "ElementWiseBinary", "ElementWiseCeil", "ElementWiseCos",
    "ElementWiseDivide", "ElementWiseEqual", "ElementWiseExp", "ElementWiseFloor",
    "ElementWiseFloorDiv", "ElementWiseGreater", "ElementWiseGreaterEqual", "ElementWiseLess",
    "ElementWiseLessEqual", "ElementWiseLog", "ElementWiseMaximum", "ElementWiseMinimum",
    "ElementWiseMultiply", "ElementWiseNeg", "ElementWiseNeuron", "ElementWiseNot",
    "ElementWiseNotEqual", "ElementWiseOr", "ElementWisePower", "ElementWiseRound",
    "ElementWiseRsqrt", "ElementWiseSelect", "ElementWiseSign", "ElementWiseSin",
    "ElementWiseSquaredDifference", "ElementWiseSquareRoot", "ElementWiseSubtract",
    "ElementWiseUnary", "ElementWiseXor", "Elu", "ExpandDims", "ExtractGlimpse", "ExtractPatches",
    "FullyConnected", "Gather", "GatherElements", "GatherNd", "Gelu", "GetSparseIndices",
    "GetSparseValues", "GridSample", "GroupNorm", "HardSwish", "InstanceNorm", "L2Norm",
    "LayerNorm", "LogSoftmax", "Lrn", "MatMul", "MultiClassNms", "NonMaxSuppression", "NonZero",
    "OneHot", "Pack", "Pad", "PoolAvg2d", "PoolAvg3d", "PoolMax2d", "Prelu", "Quantize",
    "ReduceMax", "ReduceMean", "ReduceMin", "ReduceSum", "Relu", "Relu1", "Relu6", "ReluMinMax",
    "Reshape", "Resize", "ResizeBilinear", "ResizeNearestNeighbor", "RoiAlign", "ScatterElements",
    "ScatterNd", "Sigmoid", "Softmax", "SpaceToBatch", "SpaceToDepth", "SparseToDense", "Split",
    "Squeeze", "StridedSlice", "Tanh", "Tile", "TopK", "Transpose", "TransposeConv2d",
    "TransposeConv3d", "UnPack",
};
// clang-format on

constexpr int may_overflow = 2;
constexpr int may_give_nan = 3;
constexpr int compares = 4;

bool holds_floats(const TensorInfo& info) {
  return info.type == DataType::float32 || info.type == DataType::float16;
}

/// Qualcomm's tables name fp16, in which the NPU computes float32 too.
FloatGroups float_groups_of(std::string_view type, const TensorInfo& input,
                            const TensorInfo& output) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> types) {
    return std::ranges::count(types, type) > 0;
  };
  if (!holds_floats(input)) return {};
  if (is_one_of({"Cast", "Convert", "Quantize"}) && !holds_floats(output)) return {may_overflow};
  if (is_one_of({"ElementWiseAdd", "ElementWiseMultiply", "ElementWiseSubtract",
                 "ElementWiseSquareRoot"}))
    return {may_overflow, may_give_nan};
  if (type == "ElementWiseDivide") return {may_give_nan};
  if (is_one_of({"ElementWiseGreater", "ElementWiseLess"})) return {compares};
  return {};
}

OperatorUse use_of(const OpGraph& graph, const OpGraph::Op& op) {
  const auto is_float = [&](OpGraph::Index at) { return holds_floats(graph.tensors[at].info); };
  OperatorUse use{.type = op.type,
                  .has_floats = std::ranges::any_of(op.inputs, is_float) ||
                                std::ranges::any_of(op.outputs, is_float),
                  .node = op.origin};
  if (op.package != abi::standard_package) {
    use.package = op.package;
  } else {
    use.float_groups = float_groups_of(op.type, graph.tensors[op.inputs.front()].info,
                                       graph.tensors[op.outputs.front()].info);
  }
  return use;
}

}  // namespace

Result<std::vector<OperatorUse>> audit_operators(const GraphForm& graph, const Dialect& dialect) {
  const OpGraph translated = QTIQNN_TRY(translate(graph, dialect));
  std::map<std::tuple<std::string, std::string, bool, FloatGroups>, OperatorUse> kinds;
  for (const OpGraph::Op& op : translated.ops) {
    const OperatorUse use = use_of(translated, op);
    ++kinds.try_emplace({use.package, use.type, use.has_floats, use.float_groups}, use)
          .first->second.count;
  }
  std::vector<OperatorUse> uses;
  uses.reserve(kinds.size());
  for (auto& [kind, use] : kinds) uses.push_back(std::move(use));
  return uses;
}

bool is_allowed_in_safety_mode(const OperatorUse& use) {
  return !use.package.empty() || std::ranges::count(listed_operators, use.type) > 0;
}

}  // namespace qtiqnn::qnn
