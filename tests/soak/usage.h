#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace qtiqnn::test {

/// What the process holds, sampled evenly over a run.
class UsageRecord {
 public:
  /// Takes its own memory at once, so that it does not measure itself.
  explicit UsageRecord(std::size_t most_samples) { samples_.reserve(most_samples); }

  void sample();

  /// Prints each resource's early and late level, and names those that grew. A level is the least
  /// of a quarter of the samples, the second or the last: frames in flight and models that are
  /// changing come and go above it, but a leak lifts it.
  std::vector<std::string> judge() const;

 private:
  std::vector<std::array<std::int64_t, 5>> samples_;
};

}  // namespace qtiqnn::test
