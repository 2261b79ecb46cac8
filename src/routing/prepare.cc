#include "src/routing/prepare.h"

#include <algorithm>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/input_error.h"

namespace ibverify {
namespace {

// Before a subnet manager has run, no link is Active yet. After, one that is
// not is at fault, and routes avoid it.
Topology WithLinksActive(const Topology& topology) {
  if (std::ranges::count(topology.ports(), PortState::kActive, &Port::state) > 0) return topology;
  return topology.Edited([](std::span<Node>, std::span<Port> ports) {
    for (Port& port : ports) {
      if (port.cabled() && port.state > PortState::kDown) port.state = PortState::kActive;
    }
  });
}

// Also settles the LMC of a dump that has LIDs but does not record it.
Topology WithLmc(const Topology& topology, unsigned lmc) {
  return topology.Edited([&](std::span<Node>, std::span<Port> ports) {
    for (const PortId host : topology.hosts()) {
      Port& port = ports[host];
      if (port.lid == kNoLid) continue;
      bool fits = port.lmc_known ? port.lmc == lmc : Raw(port.lid) % (1U << lmc) == 0;
      for (unsigned offset = 1; offset < 1U << lmc && !port.lmc_known; ++offset) {
        fits &= topology.PortAt(port.lid + offset) == kNone;
      }
      if (!fits) {
        throw InputError(fmt::format("--lmc {} does not fit the LIDs that the topology has: {}",
                                     lmc, topology.LidName(port.lid)));
      }
      port.lmc = lmc;
      port.lmc_known = true;
    }
  });
}

}  // namespace

Topology PrepareForRouting(const Topology& topology, const PrepareOptions& options) {
  Topology ready = WithLinksActive(topology);
  if (options.previous != nullptr) ready = InheritLids(ready, *options.previous);
  if (options.lmc) return AssignLids(WithLmc(ready, *options.lmc), *options.lmc);
  unsigned lmc = 0;
  for (const PortId host : ready.hosts()) lmc = std::max<unsigned>(lmc, ready.port(host).lmc);
  return AssignLids(ready, lmc);
}

}  // namespace ibverify
