#include "src/routing/balanced/flows.h"

namespace ibverify::routing {

Flows::Flows(const UpDownPaths& paths, const HostOrder& order, const LoadBounds& bounds,
             unsigned lid_offset, size_t many_above)
    : paths_(paths), tree_(paths.tree()), order_(order), bounds_(bounds), lid_offset_(lid_offset) {
  const Topology& topology = tree_.topology();
  for (const PortId host : order.slots) {
    const bool addressed = host != kNone && lid_offset < topology.port(host).lid_count();
    destinations_.push_back(addressed ? tree_.SwitchOf(host) : kNone);
  }
  for (const Run& run : order.runs) {
    if (!tree_.hosts(run.at).empty()) sources_.push_back(run);
  }
  strips_ = Strips(0, slots(), kStrip);
  many_ = count() > many_above;
  for (const Node& node : topology.nodes().first(tree_.size())) {
    first_port_.push_back(node.first_port);
  }
}

}  // namespace ibverify::routing
