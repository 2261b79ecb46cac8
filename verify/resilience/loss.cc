#include "verify/resilience/loss.h"

#include <algorithm>

namespace ibverify {
namespace {

void SortAndDropRepeats(std::vector<uint32_t>& ids) {
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

}  // namespace

LostPorts::LostPorts(const Topology& topology, const Loss& loss) : switches_(loss.switches) {
  const auto add = [&](PortId peer) {
    if (peer != kNone) ports_.insert(ports_.end(), {peer, topology.port(peer).peer});
  };
  for (const PortId end : loss.cables) add(topology.port(end).peer);
  for (const NodeId at : loss.switches) {
    for (const Port& port : topology.PortsOf(at)) add(port.peer);
  }
  SortAndDropRepeats(ports_);
  SortAndDropRepeats(switches_);
}

bool LostPorts::Has(PortId port) const { return std::ranges::binary_search(ports_, port); }
bool LostPorts::HasSwitch(NodeId at) const { return std::ranges::binary_search(switches_, at); }

}  // namespace ibverify
