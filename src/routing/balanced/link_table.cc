#include "src/routing/balanced/link_table.h"

#include <algorithm>
#include <utility>

namespace ibverify::routing {

LinkTable::LinkTable(const Flows& flows)
    : switches_(flows.tree().size()),
      links_(flows.tree().topology().switch_port_count()),
      ports_(Raw(UpwardsOn(1))),
      numbers_(ports_.size()),
      branches_(switches_.size()) {
  const Tree& tree = flows.tree();
  const Topology& topology = tree.topology();
  ports_.reserve(links_.size());
  numbers_.reserve(links_.size());
  for (NodeId at = 0; at < tree.size(); ++at) {
    Switch& node = switches_[at];
    node.first_cable = ports_.size() / 2;
    node.first_port = flows.Link(at, 0);
    node.level = tree.level(at);
    for (const PortGroup& group : tree.up(at)) {
      for (const PortId port : group.ports) {
        const PortId peer = topology.port(port).peer;
        const uint32_t cable = node.first_cable + node.uplinks++;
        links_[port] = UpwardsOn(cable);
        links_[peer] = DownwardsOn(cable);
        ports_.push_back(port);
        ports_.push_back(peer);
        numbers_.push_back(port - node.first_port);
        numbers_.push_back(peer - flows.Link(group.far, 0));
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
  for (int level = 1; level < tree.level_count(); ++level) FindWaysDown(tree, level);
  FindArrivals(flows);
}

// The table is by block and not by destination, so that it stays in the cache.
void LinkTable::FindWaysDown(const Tree& tree, int level) {
  std::vector<uint16_t> branch_count(tree.size());
  // A block is named by its lowest switch, which this meets first.
  for (NodeId at = 0; at < tree.size(); ++at) {
    if (tree.level(at) >= level) continue;
    const NodeId block = tree.Block(level - 1, at);
    branches_[at][level] =
        block == at ? branch_count[tree.Block(level, at)]++ : branches_[block][level];
  }
  for (const NodeId at : tree.switches(level)) {
    Switch& node = switches_[at];
    node.first_way = ways_down_.size();
    ways_down_.resize(node.first_way + branch_count[tree.Block(level, at)], kNoLink);
    for (const LinkId link : Downlinks(at)) {
      LinkId& way = ways_down_[node.first_way + branches_[tree.Far(PortOf(link))][level]];
      node.one_way_down &= std::exchange(way, link) == kNoLink;
    }
  }
}

void LinkTable::FindArrivals(const Flows& flows) {
  const Tree& tree = flows.tree();
  planes_.resize(size() / 2);
  twins_.resize(planes_.size());
  std::vector<uint16_t> plane_count(tree.level_count());
  for (int level = 0; level < tree.level_count(); ++level) {
    std::vector<uint16_t> numbers(tree.size(), UINT16_MAX);
    for (const NodeId at : tree.switches(level)) {
      for (uint32_t i = 0; i < switches_[at].uplinks; ++i) {
        const uint32_t cable = switches_[at].first_cable + i;
        uint16_t& number = numbers[tree.Plane(tree.Far(PortOf(UpwardsOn(cable))))];
        if (number == UINT16_MAX) number = plane_count[level]++;
        planes_[cable] = number;
      }
    }
  }
  // The first row has no links.
  arrivals_.resize(std::ranges::max(plane_count) + 1, kNoLink);
  for (const Run& source : flows.sources()) {
    Switch& node = switches_[source.at];
    if (node.uplinks == 0) continue;
    node.first_arrival = arrivals_.size();
    arrivals_.resize(node.first_arrival + plane_count[node.level], kNoLink);
    for (uint32_t i = 0; i < node.uplinks; ++i) {
      const uint32_t cable = node.first_cable + i;
      twins_[cable] =
          std::exchange(arrivals_[node.first_arrival + planes_[cable]], DownwardsOn(cable));
      has_twins_ |= twins_[cable] != kNoLink;
    }
  }
}

}  // namespace ibverify::routing
