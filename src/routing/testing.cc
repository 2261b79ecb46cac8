#include "src/routing/testing.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>

#include "src/fabric/generate/damage.h"
#include "src/fabric/generate/failures.h"
#include "src/fabric/generate/tree_recipe.h"
#include "src/fabric/generate/wiring.h"

namespace ibverify::routing {
namespace {

Topology Irregular(const PgftShape& shape, unsigned seed) {
  Random random(seed);
  const auto sometimes = [&](unsigned most) -> unsigned {
    return random.Below(2) == 0 ? 0 : 1 + random.Below(most);
  };
  const Topology tree = Build({.shape = shape,
                               .seed = seed,
                               .scrambled = seed % 2 == 0,
                               .absent_hosts = sometimes(4),
                               .emptied_leaves = sometimes(1),
                               .dual_port_adapters = sometimes(2),
                               .hosts_above_leaves = sometimes(2),
                               .aggregation_nodes = seed % 4 == 1,
                               .lmc = seed % 7 == 0 ? 1U : 0U,
                               .failed_switches = sometimes(1),
                               .failed_cables = sometimes(5)});
  return Damaged(tree, {.half_rate_cables = size_t{sometimes(2)},
                        .quarter_rate_cables = size_t{seed % 3 == 0},
                        .seed = seed});
}

std::deque<Ranked> SmallTrees() {
  std::deque<Ranked> trees;
  for (unsigned seed = 0; const PgftShape& shape : std::vector<PgftShape>{
                              {{3, 4}, {1, 3}},
                              {{4, 5}, {1, 2}, {1, 2}},
                              {{5, 4}, {1, 2}},
                              {{6, 12}, {1, 3}},
                              {{2, 2, 3}, {1, 2, 2}},
                              {{3, 2, 2}, {1, 2, 3}},
                              {{2, 2, 3}, {1, 2, 1}, {1, 1, 2}},
                              {{6, 4, 3}, {1, 2, 2}},
                              {{2, 2, 2, 2}, {1, 2, 2, 2}},
                          }) {
    trees.emplace_back(shape);
    for (int n = 0; n < 4; ++n) trees.emplace_back(Irregular(shape, ++seed));
  }
  trees.emplace_back(Directors());
  trees.emplace_back(FailCables(Directors(), 9, 1));
  trees.emplace_back(TwoLevels(4, {2, 2, 2, 2, 0, 0, 0}, {{0, 1}, {4, 5}}));
  trees.emplace_back(
      Cabled({2, 3, 0, 0, 0, 1, 1}, {{0, 2}, {1, 2}, {0, 3}, {1, 3}, {5, 4}, {6, 4}}));
  trees.emplace_back(AssignLids(Pgft(kThreeLevels)), std::vector<NodeId>{0});
  return trees;
}

}  // namespace

Topology Cabled(const std::vector<int>& hosts, const Cables& cables) {
  Wiring wiring;
  for (size_t n = 0; n < hosts.size(); ++n) wiring.AddSwitch(fmt::format("S{}", n));
  for (size_t n = 0; n < hosts.size(); ++n) {
    for (int i = 0; i < hosts[n]; ++i) wiring.Connect(n, wiring.AddHost());
  }
  for (const auto& [a, b] : cables) wiring.Connect(a, b);
  return AssignLids(wiring.Build());
}

Cables CablesOf(const Topology& topology) {
  Cables cables;
  for (const PortId end : SwitchCables(topology)) {
    cables.emplace_back(topology.port(end).node, topology.Neighbour(end));
  }
  return cables;
}

Topology TwoLevels(int leaves, const std::vector<int>& hosts, const Cables& stray) {
  Cables cables;
  for (int leaf = 0; leaf < leaves; ++leaf) {
    for (int spine = leaves; spine < std::ssize(hosts); ++spine) cables.emplace_back(leaf, spine);
  }
  cables.insert(cables.end(), stray.begin(), stray.end());
  return Cabled(hosts, cables);
}

Topology Directors() {
  std::vector<int> hosts(8, 6);
  Cables cables;
  for (int director = 0; director < 3; ++director) {
    const int first_spine = hosts.size();
    hosts.resize(hosts.size() + 3 + 4);
    for (int n = 0; n < 4; ++n) {
      const int line_chip = first_spine + 3 + n;
      for (int spine = 0; spine < 3; ++spine) cables.emplace_back(line_chip, first_spine + spine);
      for (int leaf = 0; leaf < 4; ++leaf) cables.emplace_back(n / 2 * 4 + leaf, line_chip);
    }
  }
  return Cabled(hosts, cables);
}

Topology WithRate(const Topology& topology, PortId end, LinkRate rate) {
  return topology.Edited([&](std::span<Node>, std::span<Port> ports) {
    ports[end].rate = ports[ports[end].peer].rate = rate;
  });
}

void ForEachSmallTree(const std::function<void(const Ranked&, Random&)>& check) {
  static const std::deque<Ranked> trees = SmallTrees();
  for (size_t n = 0; n < trees.size() && !testing::Test::HasFailure(); ++n) {
    SCOPED_TRACE(fmt::format("small tree {}", n));
    Random random(n);
    check(trees[n], random);
  }
}

std::vector<PortNum> PortsThatLead(const UpDownPaths& paths, NodeId at, NodeId to) {
  std::vector<PortNum> ports;
  for (PortNum port = 1; port <= paths.tree().topology().node(at).port_count; ++port) {
    if (paths.Leads(at, port, to)) ports.push_back(port);
  }
  return ports;
}

SlotRoutes RandomRoutes(const Flows& flows, Random& random, unsigned gap_percent) {
  SlotRoutes routes(flows.tree().size(), flows.slots(), kNoRoute);
  for (NodeId at = 0; at < flows.tree().size(); ++at) {
    for (const Run& run : flows.order().runs) {
      const std::vector<PortNum> ports = PortsThatLead(flows.paths(), at, run.at);
      for (PortNum& entry : routes[at].subspan(run.first, ports.empty() ? 0 : run.size)) {
        if (random.Below(100) >= gap_percent) entry = ports[random.Below(ports.size())];
      }
    }
  }
  return routes;
}

SlotRoutes WithoutGaps(const Flows& flows, SlotRoutes routes) {
  for (NodeId at = 0; at < flows.tree().size(); ++at) {
    for (const Run& run : flows.order().runs) {
      std::ranges::replace(routes[at].subspan(run.first, run.size), kNoRoute,
                           flows.paths().any_port(at)[run.at]);
    }
  }
  return routes;
}

std::vector<WalkedFlow> WalkFlows(const Flows& flows, const SlotRoutes& routes) {
  const Topology& topology = flows.tree().topology();
  std::vector<WalkedFlow> walked;
  for (const Run& source : flows.sources()) {
    for (uint32_t slot = 0; slot < flows.slots(); ++slot) {
      if (!flows.Exists(source.at, slot)) continue;
      std::vector<PortId> links;
      NodeId at = source.at;
      while (at != flows.destination(slot) && routes[at][slot] != kNoRoute) {
        links.push_back(topology.PortOf(at, routes[at][slot]));
        at = topology.Neighbour(links.back());
      }
      walked.push_back({source, slot, std::move(links), at == flows.destination(slot)});
    }
  }
  return walked;
}

size_t BrokenFlows(const Flows& flows, const SlotRoutes& routes) {
  return std::ranges::count(WalkFlows(flows, routes), false, &WalkedFlow::arrives);
}

std::vector<uint32_t> ShiftCongestion(const Flows& flows, const SlotRoutes& routes) {
  const size_t shifts = flows.slots();
  std::vector<uint16_t> loads(flows.tree().topology().switch_port_count() * shifts);
  std::vector<uint32_t> worst(shifts);
  for (const WalkedFlow& flow : WalkFlows(flows, routes)) {
    for (uint32_t from = flow.source.first; from < flow.source.end(); ++from) {
      const size_t shift = (flow.slot + shifts - from) % shifts;
      for (const PortId link : flow.links) {
        worst[shift] = std::max<uint32_t>(worst[shift], ++loads[link * shifts + shift]);
      }
    }
  }
  return worst;
}

uint32_t WorstShift(const Flows& flows, const SlotRoutes& routes) {
  return std::ranges::max(ShiftCongestion(flows, routes));
}

std::vector<uint32_t> RoutesOnLinks(const Flows& flows, const SlotRoutes& routes) {
  std::vector<uint32_t> pairs(flows.tree().topology().switch_port_count());
  for (const WalkedFlow& flow : WalkFlows(flows, routes)) {
    for (const PortId link : flow.links) pairs[link] += flow.source.size;
  }
  return pairs;
}

double BusiestOverBound(const Flows& flows, const SlotRoutes& routes) {
  const std::vector<uint32_t> pairs = RoutesOnLinks(flows, routes);
  double busiest = 0, bound = 0;
  for (const PortGroup& group : flows.tree().groups()) {
    for (const PortId link : group.ports) {
      const double gbps = DataGbps(flows.tree().topology().RateOf(link));
      busiest = std::max(busiest, pairs[link] / gbps);
      bound = std::max(bound, flows.bounds().fair_routes(link) / gbps);
    }
  }
  return busiest / bound;
}

size_t StrayEntries(const Flows& flows, const SlotRoutes& routes) {
  size_t count = 0;
  for (NodeId at = 0; at < flows.tree().size(); ++at) {
    for (const Run& run : flows.order().runs) {
      for (const PortNum port : routes[at].subspan(run.first, run.size)) {
        count += port != kNoRoute && !flows.paths().Leads(at, port, run.at);
      }
    }
  }
  return count;
}

size_t ChangedEntries(const Flows& flows, const SlotRoutes& before, const SlotRoutes& after) {
  size_t count = 0;
  for (NodeId at = 0; at < flows.tree().size(); ++at) {
    for (uint32_t slot = 0; slot < flows.slots(); ++slot) {
      count += before[at][slot] != kNoRoute && before[at][slot] != after[at][slot];
    }
  }
  return count;
}

}  // namespace ibverify::routing
