#include "verify/forwarding/pods/pods.h"

#include "src/fabric/joined_sets.h"

namespace ibverify {

Pods::Pods(const SwitchGraph& graph, const Levels& levels) {
  const uint32_t count = graph.switch_count();
  JoinedSets sets(count);
  for (unsigned level = 0; level <= levels.highest(); ++level) {
    for (NodeId at = 0; at < count; ++at) {
      if (levels.Of(at) != level) continue;
      for (const SwitchGraph::Link& link : graph.LinksFrom(at)) {
        if (levels.Of(link.to) < level) sets.Join(at, link.to);
      }
    }
    std::vector<NodeId> first_of_set(count, kNone);
    for (NodeId at = count; at-- > 0;) {
      if (levels.Of(at) == 0) first_of_set[sets.Find(at)] = at;
    }
    std::vector<NodeId>& first_leaf = first_leaf_.emplace_back(count);
    for (NodeId at = 0; at < count; ++at) first_leaf[at] = first_of_set[sets.Find(at)];
  }
}

}  // namespace ibverify
