#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tests/gst/rig/pipeline.h"

namespace qtiqnn::test {

/// Called with each new pipeline, to plant a fault that the checks must find.
using Sabotage = std::function<void(const Pipeline&)>;

// Both print their figures, and give what went wrong.

/// Eight streams deliver that many frames in all, amid seeks and changes of model.
std::vector<std::string> soak_streams(std::uint64_t frames, const Sabotage& sabotage = {});

/// Two streams start, and stop in full flow, that many times. Every fifth start has a new pipeline.
std::vector<std::string> soak_cycles(int cycles, const Sabotage& sabotage = {});

}  // namespace qtiqnn::test
