#pragma once

#include <qtiqnn/graph.h>
#include <qtiqnn/result.h>

#include <string>
#include <vector>

namespace qtiqnn {

/// The first of an input list of float32 files. With no list they are random, but the same every
/// time.
Result<std::vector<Tensor>> sample_inputs(const Graph& graph, const std::string& list);

}  // namespace qtiqnn
