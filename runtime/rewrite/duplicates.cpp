#include <map>
#include <tuple>

#include "runtime/graph/operator_registry.h"
#include "runtime/rewrite/rules.h"

namespace qtiqnn::rewrite {

Rule share_duplicates() {
  using Key = std::tuple<std::vector<TensorId>, std::string, Parameters>;
  return [seen = std::map<Key, TensorId>()](Rebuilder& graph,
                                            const Candidate& node) mutable -> Replacement {
    const Key key{node.inputs, type_of(node.op), parameters_of(node.op)};
    const auto [entry, is_new] = seen.try_emplace(key, graph.next_tensor());
    // A NaN among the parameters is neither less than a number nor equal to it.
    if (is_new || entry->first != key) return {};
    if (graph.uses(entry->second) > 0) return entry->second;
    entry->second = graph.next_tensor();
    return {};
  };
}

}  // namespace qtiqnn::rewrite
