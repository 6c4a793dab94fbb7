#pragma once

#include <qtiqnn/parameters.h>

#include <cstdint>
#include <string_view>

#include "runtime/graph/operator.h"

namespace qtiqnn::ops {

/// The same elements under another shape, which is given in full.
struct Reshape {
  static constexpr std::string_view name = "Reshape";
  Integers shape;

  void fields(auto& visit) { visit("shape", shape); }
  Inferred infer(InputInfos inputs) const;
};

/// Output axis i is input axis permutation[i].
struct Transpose {
  static constexpr std::string_view name = "Transpose";
  Integers permutation;

  void fields(auto& visit) { visit("permutation", permutation); }
  Inferred infer(InputInfos inputs) const;
};

/// Joins one or more inputs along `axis`.
struct Concat {
  static constexpr std::string_view name = "Concat";
  std::int64_t axis = 0;

  void fields(auto& visit) { visit("axis", axis); }
  Inferred infer(InputInfos inputs) const;
};

/// Output index i of each axis is input index start + i * step. A step may be negative.
struct Slice {
  static constexpr std::string_view name = "Slice";
  Integers starts;
  Integers sizes;
  Integers steps;

  void fields(auto& visit) {
    visit("starts", starts);
    visit("sizes", sizes);
    visit("steps", steps);
  }
  Inferred infer(InputInfos inputs) const;
};

/// Repeats the input to `shape`, as in NumPy.
struct Broadcast {
  static constexpr std::string_view name = "Broadcast";
  Integers shape;

  void fields(auto& visit) { visit("shape", shape); }
  Inferred infer(InputInfos inputs) const;
};

enum class PadMode { constant, reflect, edge, wrap };

constexpr std::string_view names_of(PadMode /*tag*/) {
  return "constant, reflect, edge, wrap";
}

/// Adds elements before and after each axis. No amount is negative.
struct Pad {
  static constexpr std::string_view name = "Pad";
  Integers before;
  Integers after;
  PadMode mode = PadMode::constant;
  double value = 0;

  void fields(auto& visit) {
    visit("before", before);
    visit("after", after);
    visit("mode", mode);
    visit("value", value);
  }
  Inferred infer(InputInfos inputs) const;

  /// In any mode but `constant`: the index within an axis of `length` whose element is at `index`.
  std::int64_t source_of(std::int64_t index, std::int64_t length) const;
};

}  // namespace qtiqnn::ops
