#include "property_tests/checkers/naive_walk.h"

#include <algorithm>
#include <deque>

namespace ibverify {
namespace {

using Lane = NaiveFacts::Lane;

// Stands for the SL of a route that path SLs leave out: it may use every group, and is on VL 0.
constexpr unsigned kUnknownSl = kSlCount;

struct Branch {
  unsigned sl;
  std::vector<PortId> exits;  // The source's first, unless it is a switch.
  double share = 1;
  bool arrives = false;
  bool loops = false;
  std::pair<std::string, PortId> fault;  // Where it neither arrives nor loops.
};

bool IsUp(const Topology& topology, const Port& port) {
  return port.cabled() && port.state != PortState::kInit &&
         topology.port(port.peer).state != PortState::kInit;
}

// The static port, and the group's working ports but for the one that the packet came in by.
std::set<PortNum> Candidates(const Fabric& fabric, const Port& entry, Lid lid, unsigned sl) {
  std::set<PortNum> ports{fabric.unicast->Get(entry.node, lid)};
  const unsigned sls_on = fabric.modes.empty() ? 0xFFFF : *fabric.modes[entry.node].adaptive_sls;
  const bool sl_known = fabric.path_sls && sl != kUnknownSl;
  if (fabric.groups.empty() || (sl_known ? (sls_on >> sl) % 2 : sls_on) == 0) return ports;
  const AdaptiveGroups& groups = fabric.groups[entry.node];
  for (const Port& port : fabric.topology.PortsOf(entry.node)) {
    if (groups.Ports(groups.GroupOf(lid)).Has(port.number) && port.number != entry.number &&
        IsUp(fabric.topology, port)) {
      ports.insert(port.number);
    }
  }
  return ports;
}

// Why a packet that cannot leave a node by that port is lost.
std::pair<std::string, PortId> DeadEnd(const Topology& topology, NodeId at, PortNum number) {
  const PortId self = topology.PortOf(at, 0);
  const PortId exit = topology.PortOf(at, number);
  if (exit == kNone) return {number == kNoRoute ? "no-entry" : "no-such-port", self};
  if (exit == self) return {"misdelivered", self};
  if (!topology.port(exit).cabled()) return {"uncabled", exit};
  return {"inactive", std::min(exit, topology.port(exit).peer)};
}

// The packet has come in by `entry`.
void Travel(const Fabric& fabric, PortId entry, Lid lid, Branch branch, std::vector<Branch>& all) {
  const Topology& topology = fabric.topology;
  const NodeId at = topology.port(entry).node;
  branch.loops = std::ranges::any_of(branch.exits, [&](PortId exit) {
    return topology.IsSwitch(at) && topology.port(exit).node == at;
  });
  if (branch.loops || !topology.IsSwitch(at)) {
    branch.arrives = entry == topology.PortAt(lid);
    branch.fault = {"misdelivered", branch.exits.back()};
    return all.push_back(branch);
  }
  const std::set<PortNum> candidates = Candidates(fabric, topology.port(entry), lid, branch.sl);
  for (const PortNum number : candidates) {
    Branch next = branch;
    next.share /= candidates.size();
    const PortId exit = topology.PortOf(at, number);
    if (exit != kNone && IsUp(topology, topology.port(exit))) {
      next.exits.push_back(exit);
      Travel(fabric, topology.port(exit).peer, lid, next, all);
    } else {
      next.arrives = exit == topology.PortAt(lid);
      next.fault = DeadEnd(topology, at, number);
      all.push_back(next);
    }
  }
}

// On each SL that the path may use.
std::vector<Branch> Branches(const Fabric& fabric, PortId source, Lid lid) {
  const Port& port = fabric.topology.port(source);
  const SlMask sls = fabric.path_sls ? fabric.path_sls->Get(source, lid) : 1;
  std::vector<Branch> all;
  for (unsigned sl = 0; sl <= kUnknownSl; ++sl) {
    if (sls == 0 ? sl != kUnknownSl : (sls >> sl) % 2 == 0) continue;
    if (port.number == 0) {
      Travel(fabric, source, lid, {sl}, all);
    } else if (IsUp(fabric.topology, port)) {
      Travel(fabric, port.peer, lid, {sl, {source}}, all);
    } else {
      all.push_back({.sl = sl, .fault = DeadEnd(fabric.topology, port.node, port.number)});
    }
  }
  return all;
}

// The VL of each exit.
std::vector<unsigned> VlsOf(const Fabric& fabric, const Branch& branch) {
  if (branch.sl == kUnknownSl) return std::vector<unsigned>(branch.exits.size());
  std::vector<unsigned> vls;
  PortNum input = 0;
  for (const PortId exit : branch.exits) {
    vls.push_back(fabric.sl2vl ? fabric.sl2vl->Get(input, exit)->Vl(branch.sl) : branch.sl);
    input = fabric.topology.port(fabric.topology.port(exit).peer).number;
  }
  return vls;
}

bool JoinsSwitches(const Topology& topology, PortId exit) {
  return topology.IsSwitch(topology.port(exit).node) && topology.IsSwitch(topology.Neighbour(exit));
}

void AddWaits(const Fabric& fabric, const Branch& branch, NaiveFacts::WaitsFor& waits_for) {
  const std::vector<unsigned> vls = VlsOf(fabric, branch);
  const auto lane = [&](size_t i) { return Lane(branch.exits[i], fabric.path_sls ? vls[i] : 0); };
  for (size_t i = 0; i + 1 < vls.size(); ++i) {
    if (JoinsSwitches(fabric.topology, branch.exits[i]) &&
        JoinsSwitches(fabric.topology, branch.exits[i + 1])) {
      waits_for[lane(i)].insert(lane(i + 1));
    }
  }
}

// The fewest steps from `start` to all that it reaches; `start` itself only by a cycle.
template <class Vertex, class Next>
std::map<Vertex, size_t> Distances(Vertex start, Next next) {
  std::map<Vertex, size_t> distances;
  for (std::deque<std::pair<Vertex, size_t>> pending{{start, 0}}; !pending.empty();
       pending.pop_front()) {
    const auto [at, distance] = pending.front();
    for (const Vertex& other : next(at)) {
      if (distances.emplace(other, distance + 1).second) pending.emplace_back(other, distance + 1);
    }
  }
  return distances;
}

// By switch, the fewest working links to `home`.
std::map<NodeId, size_t> LinksTo(const Topology& topology, NodeId home) {
  std::map<NodeId, size_t> links = Distances(home, [&](NodeId at) {
    std::vector<NodeId> neighbours;
    for (const Port& port : topology.PortsOf(at)) {
      if (IsUp(topology, port) && topology.IsSwitch(topology.port(port.peer).node)) {
        neighbours.push_back(topology.port(port.peer).node);
      }
    }
    return neighbours;
  });
  links[home] = 0;
  return links;
}

void CountArrival(const Topology& topology, const std::vector<Branch>& branches, Lid lid,
                  const std::map<NodeId, size_t>& links_to_home, NaiveFacts& facts) {
  const PortId source = branches[0].exits[0];
  const auto links_from = [&](PortId port) { return links_to_home.at(topology.port(port).node); };
  bool detour = false;
  for (const Branch& branch : branches) {
    facts.max_hops = std::max(facts.max_hops, branch.exits.size());
    bool shortest_so_far = true;
    for (const PortId exit : branch.exits) {
      if (!JoinsSwitches(topology, exit)) continue;
      if (shortest_so_far && links_from(topology.port(exit).peer) >= links_from(exit)) {
        facts.by_fault[{"detour", exit}].emplace(source, lid);
        shortest_so_far = false;
        detour = true;
      }
      if (branch.sl != branches[0].sl) continue;
      facts.routes_by_link[exit] += branch.share;
      facts.destinations_by_link[exit].insert(lid);
    }
  }
  facts.detours += detour;
  if (branches[0].exits.size() > 1) facts.shortest_links += links_from(topology.port(source).peer);
}

void NoteFaults(const Fabric& fabric, const Branch& branch, PortId source, Lid lid,
                NaiveFacts& facts) {
  const Topology& topology = fabric.topology;
  const std::vector<unsigned> vls = VlsOf(fabric, branch);
  if (const auto drop = std::ranges::find(vls, kManagementVl); drop != vls.end()) {
    facts.by_fault[{"vl15", branch.exits[drop - vls.begin()]}].emplace(source, lid);
  }
  if (!branch.arrives && !branch.loops) facts.by_fault[branch.fault].emplace(source, lid);
  for (auto exit = branch.exits.rbegin(); branch.loops; ++exit) {
    facts.by_fault[{"loop", *exit}].emplace(source, lid);
    if (topology.port(*exit).node == topology.Neighbour(branch.exits.back())) break;
  }
}

bool AllArrive(const Fabric& fabric, const std::vector<Branch>& branches, bool to_switch) {
  return std::ranges::all_of(branches, [&](const Branch& branch) {
    return branch.arrives && (to_switch || std::ranges::count(VlsOf(fabric, branch), 15) == 0);
  });
}

void WalkRoute(const Fabric& fabric, PortId source, Lid lid,
               const std::map<NodeId, size_t>& links_to_home, NaiveFacts& facts) {
  const Topology& topology = fabric.topology;
  const PortId target = topology.PortAt(lid);
  const auto is_host = [&](PortId port) { return std::ranges::count(topology.hosts(), port) != 0; };
  const auto is_switch = [&](PortId port) { return topology.port(port).number == 0; };
  const bool of_a_host = is_host(source) || is_host(target);
  const bool of_a_switch = is_switch(source) || is_switch(target);
  if (of_a_switch && !of_a_host) return;

  const std::vector<Branch> branches = Branches(fabric, source, lid);
  const bool arrives = AllArrive(fabric, branches, is_switch(target));
  for (const Branch& branch : branches) {
    if (!arrives) {
      if (is_host(source)) NoteFaults(fabric, branch, source, lid, facts);
    } else if (branch.sl == kUnknownSl) {
      AddWaits(fabric, branch, facts.without_sls);
    } else {
      AddWaits(fabric, branch, facts.with_management);
      if (of_a_host && !of_a_switch) AddWaits(fabric, branch, facts.waits_for);
    }
  }
  if (!is_host(source)) return;
  if (!arrives) (is_host(target) ? facts.lost : facts.lost_to_switches).emplace(source, lid);
  if (!is_host(target)) return;
  ++facts.pairs;
  if (std::ranges::any_of(branches, &Branch::loops)) facts.looping.emplace(source, lid);
  if (arrives) CountArrival(topology, branches, lid, links_to_home, facts);
}

void WalkFromEveryPort(const Fabric& fabric, Lid lid, NaiveFacts& facts) {
  const Topology& topology = fabric.topology;
  const PortId target = topology.PortAt(lid);
  std::map<NodeId, size_t> links_to_home;
  if (topology.IsSwitch(topology.Neighbour(target))) {
    links_to_home = LinksTo(topology, topology.Neighbour(target));
  }
  for (PortId source = 0; source < topology.ports().size(); ++source) {
    if (!topology.IsAddressable(source) || source == target) continue;
    WalkRoute(fabric, source, lid, links_to_home, facts);
  }
}

}  // namespace

NaiveFacts WalkEveryPair(const Fabric& fabric) {
  NaiveFacts facts;
  for (Lid lid{1}; lid <= fabric.topology.top_lid(); lid = lid + 1) {
    if (fabric.topology.PortAt(lid) != kNone) WalkFromEveryPort(fabric, lid, facts);
  }
  return facts;
}

NaiveFacts WalkTo(const Fabric& fabric, Lid lid) {
  NaiveFacts facts;
  WalkFromEveryPort(fabric, lid, facts);
  return facts;
}

std::optional<std::map<PortId, double>> WalkFlow(const Fabric& fabric, PortId source, Lid lid) {
  const std::vector<Branch> branches = Branches(fabric, source, lid);
  if (!AllArrive(fabric, branches, /*to_switch=*/false)) return std::nullopt;
  const int sls = fabric.path_sls ? std::popcount(fabric.path_sls->Get(source, lid)) : 1;
  std::map<PortId, double> shares;
  for (const Branch& branch : branches) {
    for (const PortId exit : branch.exits) {
      if (JoinsSwitches(fabric.topology, exit)) shares[exit] += branch.share / sls;
    }
  }
  return shares;
}

bool TakesTurn(const Fabric& fabric, PortId source, Lid lid, unsigned sl, Lane held, Lane wanted) {
  std::vector<Branch> branches = Branches(fabric, source, lid);
  std::erase_if(branches, [&](const Branch& branch) { return branch.sl != sl; });
  NaiveFacts::WaitsFor waits_for;
  for (const Branch& branch : branches) AddWaits(fabric, branch, waits_for);
  return AllArrive(fabric, branches, /*to_switch=*/false) && waits_for[held].contains(wanted);
}

std::vector<std::pair<size_t, size_t>> CycleSizes(const NaiveFacts::WaitsFor& waits_for) {
  std::map<Lane, std::map<Lane, size_t>> reach;
  for (const auto& [lane, wanted] : waits_for) {
    reach[lane] = Distances(lane, [&](Lane at) {
      return waits_for.contains(at) ? waits_for.at(at) : std::set<Lane>();
    });
  }
  // A component goes by its lowest member.
  std::map<Lane, std::pair<size_t, size_t>> by_component;
  for (const auto& [lane, distances] : reach) {
    if (!distances.contains(lane)) continue;
    for (const auto& [member, distance] : distances) {
      if (!reach.contains(member) || !reach[member].contains(lane)) continue;
      auto& [length, lanes] = by_component.try_emplace(member, SIZE_MAX, 0).first->second;
      length = std::min(length, distances.at(lane));
      ++lanes;
      break;
    }
  }
  std::vector<std::pair<size_t, size_t>> sizes;
  sizes.reserve(by_component.size());
  for (const auto& [member, size] : by_component) sizes.push_back(size);
  std::ranges::sort(sizes);
  return sizes;
}

}  // namespace ibverify
