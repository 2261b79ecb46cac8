#include "verify/traffic/static_routes.h"

#include <oneapi/tbb/parallel_for.h>

#include <bit>

namespace ibverify {
namespace {

// The copy has a block for this many hosts, with one cache line for each switch.
constexpr size_t kHostsPerBlock = 64;

}  // namespace

NodeId HomeSwitch(const SwitchGraph& graph, PortId host) {
  const Topology& topology = graph.topology();
  return topology.PortAt(topology.port(host).lid) == host ? graph.SwitchOf(host) : kNone;
}

StaticRoutes::StaticRoutes(const Fabric& fabric, std::span<const PortId> hosts)
    : graph_(fabric.topology), hosts_(fabric.topology.ports().size()) {
  const Topology& topology = fabric.topology;
  const size_t block_size = kHostsPerBlock * topology.switch_count();
  std::vector<std::pair<Lid, uint32_t>> copied;
  for (const PortId host : hosts) {
    if (host == kNone || HomeSwitch(graph_, host) == kNone) continue;
    const uint32_t entries =
        copied.size() / kHostsPerBlock * block_size + copied.size() % kHostsPerBlock;
    hosts_[host] = {HomeSwitch(graph_, host), topology.port(host).peer, entries};
    copied.emplace_back(topology.port(host).lid, entries);
  }
  for (const Node& node : topology.nodes().first(topology.switch_count())) {
    switches_.push_back({node.first_port, node.port_count});
  }
  entries_ =
      std::make_unique_for_overwrite<PortNum[]>((copied.size() / kHostsPerBlock + 1) * block_size);
  tbb::parallel_for(size_t{0}, switches_.size(), [&](size_t at) {
    const PortNum* const row = fabric.unicast->row(at).data();
    PortNum* const copy = &entries_[at * kHostsPerBlock];
    for (const auto& [lid, entries] : copied) copy[entries] = row[Raw(lid)];
  });
}

void StaticRoutes::Follow(Flows& flows) const {
  flows.hops.clear();
  flows.lost.assign(flows.under_way.size(), false);
  flows.lost_count = 0;
  const NodeId* const next_switch = graph_.next_switch().data();
  for (uint32_t hops = 1; !flows.under_way.empty(); ++hops) {
    for (const Flows::Flow& flow : flows.under_way) {
      if (flow.at != kNone)
        __builtin_prefetch(&entries_[flow.to.entries + flow.at * kHostsPerBlock]);
    }
    // A loop shows by coming back to the mark, which moves on ever more seldom (Brent).
    const bool marks = std::has_single_bit(hops);
    const size_t known = flows.hops.size();
    flows.hops.resize(known + flows.under_way.size());
    Flows::Hop* const taken = &flows.hops[known];
    Flows::Flow* const going_on = flows.under_way.data();
    size_t count = 0;
    for (Flows::Flow flow : flows.under_way) {
      PortId exit = kNone;
      if (flow.at != flow.mark && flow.at != kNone && flow.to.at != kNone) {
        const PortNum port = entries_[flow.to.entries + flow.at * kHostsPerBlock];
        if (port <= switches_[flow.at].port_count) exit = switches_[flow.at].first_port + port;
      }
      if (exit == kNone) {
        flows.lost[flow.index] = true;
        ++flows.lost_count;
      } else if (exit != flow.to.exit) {
        if (marks) flow.mark = flow.at;
        flow.at = next_switch[exit];
        taken[count] = {exit, flow.index};
        going_on[count++] = flow;
      }
    }
    flows.hops.resize(known + count);
    flows.under_way.resize(count);
  }
  if (flows.lost_count == 0) return;
  std::erase_if(flows.hops, [&](Flows::Hop hop) { return flows.lost[hop.flow]; });
}

}  // namespace ibverify
