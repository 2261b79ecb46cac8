#include "src/routing/balanced/link_table.h"

#include "src/routing/tree/parallel.h"

namespace ibverify::routing {

LinkTable::LinkTable(const Flows& flows)
    : switches_(flows.tree().size()),
      links_(flows.tree().topology().switch_port_count()),
      row_of_(switches_.size()),
      reach_(flows.sources().size(), switches_.size()) {
  const Tree& tree = flows.tree();
  const Topology& topology = tree.topology();
  for (NodeId at = 0; at < tree.size(); ++at) {
    switches_[at].first_cable = planes_.size();
    switches_[at].first_port = flows.Link(at, 0);
    for (const PortGroup& group : tree.up(at)) {
      for (const PortId port : group.ports) {
        const PortId peer = topology.port(port).peer;
        links_[port] = UpwardsOn(planes_.size());
        links_[peer] = DownwardsOn(planes_.size());
        planes_.push_back(tree.Plane(group.far));
        ports_.insert(ports_.end(), {port, peer});
        numbers_.push_back(port - flows.Link(at, 0));
        numbers_.push_back(peer - flows.Link(group.far, 0));
        ++switches_[at].uplinks;
      }
    }
  }
  for (NodeId at = 0; at < tree.size(); ++at) {
    switches_[at].first_down = down_.size();
    for (const PortGroup& group : tree.down(at)) {
      for (const PortId port : group.ports) down_.push_back(links_[port]);
    }
    switches_[at].downlinks = down_.size() - switches_[at].first_down;
  }
  for (uint32_t row = 0; const Run& source : flows.sources()) row_of_[source.at] = row++;
  ForEachIndex(tree.size(), [&](NodeId at) {
    const Reach* const reach = flows.paths().reach(at).data();
    const uint8_t* const choices = flows.paths().choices(at).data();
    uint8_t* cell = &reach_[0][at];
    bool choice = false;
    for (const size_t stride = tree.size(); const Run& source : flows.sources()) {
      choice |= !Climbs(reach[source.at]) && choices[source.at] > 1;
      *cell = reach[source.at];
      cell += stride;
    }
    switches_[at].one_way_down = !choice;
  });
}

}  // namespace ibverify::routing
