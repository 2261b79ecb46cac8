#include "src/routing/tree/addresses.h"

#include <numeric>

namespace ibverify::routing {

Addresses::Addresses(const SwitchGraph& graph)
    : by_lid_(Raw(graph.topology().top_lid()) + 1U), first_(graph.size() + 1) {
  const Topology& topology = graph.topology();
  for (unsigned lid = 1; lid < size(); ++lid) {
    const PortId id = topology.PortAt(static_cast<Lid>(lid));
    const NodeId at = id == kNone ? kNone : graph.SwitchOf(id);
    if (at == kNone) continue;
    const Port& port = topology.port(id);
    by_lid_[lid] = port.node == at ? Address{at, 0}
                                   : Address{at, topology.port(port.peer).number,
                                             !topology.node(port.node).aggregation};
    ++first_[at];
  }
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
  lids_.resize(first_.back());
  for (unsigned lid = size() - 1; lid > 0; --lid) {
    if (by_lid_[lid].at != kNone) lids_[--first_[by_lid_[lid].at]] = lid;
  }
}

}  // namespace ibverify::routing
