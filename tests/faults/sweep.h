#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <string>
#include <tuple>
#include <vector>

#include "tests/faults/injection.h"
#include "tests/support/onnx_writer.h"

namespace qtiqnn::test {

/// A test that is tried with a fault at each call in turn, once passing and once lasting.
class Sweep : public testing::TestWithParam<std::tuple<Fault, bool>> {
 private:
  static int failures() {
    return testing::UnitTest::GetInstance()->current_test_info()->result()->total_part_count();
  }

 protected:
  static Fault kind() { return std::get<Fault>(GetParam()); }

  /// `attempt` arms the fault with the function that it is given, and gives whether it struck.
  template <typename Attempt>
  static void sweep(const Attempt& attempt) {
    std::int64_t call = 0;
    const auto arm = [&] { arm_fault(kind(), call, std::get<bool>(GetParam())); };
    for (bool has_struck = true; has_struck && failures() < 8; ++call) {
      SCOPED_TRACE("at call " + std::to_string(call));
      has_struck = attempt(arm);
    }
    EXPECT_GT(call, 1) << "no fault struck";
  }

  static auto names_the_cause() {
    return testing::ContainsRegex(kind() == Fault::memory ? "out of memory|[Cc]annot allocate"
                                  : kind() == Fault::descriptors ? "Too many open files"
                                                                 : "No space left");
  }
};

inline const auto all_faults = testing::Combine(
    testing::Values(Fault::memory, Fault::descriptors, Fault::space), testing::Bool());

inline std::string name_of_fault(const testing::TestParamInfo<Sweep::ParamType>& test) {
  const auto [kind, lasts] = test.param;
  return std::string(lasts ? "Lasting" : "Passing") + (kind == Fault::memory        ? "Memory"
                                                       : kind == Fault::descriptors ? "Descriptors"
                                                                                    : "Space");
}

/// Classifies a picture of 8x8: each of two scores is the sum of a pixel's channels, times 0.25 and
/// 0.125, before a softmax.
inline std::string summing_model() {
  return OnnxWriter()
      .input("image", {1, 3, 8, 8})
      .constant("weights", {2, 3, 1, 1}, {0.25, 0.25, 0.25, 0.125, 0.125, 0.125})
      .node("Conv", {"image", "weights"}, "sums")
      .node("GlobalAveragePool", {"sums"}, "means")
      .node("Flatten", {"means"}, "scores")
      .output("scores", {1, 2})
      .bytes();
}

/// The first of them, where the model is given this value throughout.
inline double best_score(double value) {
  return 1 / (1 + std::exp(-0.375 * value));
}

}  // namespace qtiqnn::test
