#include <gtest/gtest.h>
#include <qtiqnn/parameters.h>

#include <new>
#include <optional>

#include "tests/faults/injection.h"

namespace qtiqnn::test {
namespace {

TEST(ParameterFaults, ACopyWithNoMemoryThrows) {
  for (const Parameter& value : {Parameter(Integers{1, 2}), Parameter(std::string(64, 'x'))}) {
    std::optional<Parameter> copy;
    arm_fault(Fault::memory, 0, false);
    EXPECT_THROW(copy.emplace(value), std::bad_alloc);
    EXPECT_TRUE(disarm_fault());
    EXPECT_EQ(copy.emplace(value), value);
  }
}

}  // namespace
}  // namespace qtiqnn::test
