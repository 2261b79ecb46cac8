#include "property_tests/checkers/naive_walk.h"

#include <algorithm>
#include <deque>

namespace ibverify {
namespace {

using Lane = NaiveFacts::Lane;

struct Journey {
  std::vector<PortId> exits;  // The source's first.
  bool arrives = false;
  bool loops = false;
};

bool IsUp(const Topology& topology, const Port& port) {
  return port.cabled() && port.state != PortState::kInit &&
         topology.port(port.peer).state != PortState::kInit;
}

Journey Travel(const Fabric& fabric, PortId source, PortId target, Lid lid) {
  const Topology& topology = fabric.topology;
  Journey journey;
  std::set<NodeId> visited;
  for (PortId exit = source; exit != kNone && IsUp(topology, topology.port(exit));) {
    journey.exits.push_back(exit);
    const PortId entry = topology.port(exit).peer;
    const NodeId at = topology.port(entry).node;
    journey.loops = !visited.insert(at).second;
    exit = topology.IsSwitch(at) ? topology.PortOf(at, fabric.unicast->Get(at, lid)) : kNone;
    journey.arrives = entry == target || (exit == target && topology.IsSwitch(at));
    if (journey.loops) break;
  }
  return journey;
}

// The VL on each link, for each SL that the path may use; nothing if any is dropped.
std::vector<std::vector<Lane>> LanesOf(const Fabric& fabric, const Journey& journey, Lid lid) {
  std::vector<std::vector<Lane>> by_sl;
  const SlMask sls = fabric.path_sls ? fabric.path_sls->Get(journey.exits[0], lid) : 1;
  for (unsigned sl = 0; sl < kSlCount; ++sl) {
    if ((sls >> sl) % 2 == 0) continue;
    by_sl.emplace_back();
    PortNum input = 0;
    for (const PortId exit : journey.exits) {
      const unsigned vl = fabric.sl2vl ? fabric.sl2vl->Get(input, exit)->Vl(sl) : sl;
      if (vl == 15) return {};
      by_sl.back().emplace_back(exit, fabric.path_sls ? vl : 0);
      input = fabric.topology.port(fabric.topology.port(exit).peer).number;
    }
  }
  return by_sl;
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

size_t FewestHops(const Topology& topology, PortId source, PortId target) {
  if (topology.port(source).peer == target) return 1;
  const auto next = [&](PortId exit) {
    std::vector<PortId> exits;
    const NodeId at = topology.Neighbour(exit);
    for (const Port& port : topology.PortsOf(at)) {
      if (topology.IsSwitch(at) && IsUp(topology, port))
        exits.push_back(topology.PortOf(at, port.number));
    }
    return exits;
  };
  return Distances(source, next).at(topology.port(target).peer) + 1;
}

void CountArrival(const Topology& topology, const Journey& journey, PortId target, Lid lid,
                  NaiveFacts& facts) {
  const std::vector<PortId>& exits = journey.exits;
  facts.max_hops = std::max(facts.max_hops, exits.size());
  facts.detours += exits.size() > FewestHops(topology, exits[0], target);
  for (size_t i = 1; i + 1 < exits.size(); ++i) {
    ++facts.routes_by_link[exits[i]];
    facts.destinations_by_link[exits[i]].insert(lid);
  }
}

}  // namespace

NaiveFacts WalkEveryPair(const Fabric& fabric) {
  const Topology& topology = fabric.topology;
  const auto is_host = [&](PortId port) { return std::ranges::count(topology.hosts(), port) != 0; };
  NaiveFacts facts;
  for (PortId source = topology.switch_port_count(); source < topology.ports().size(); ++source) {
    for (Lid lid{1}; topology.port(source).cabled() && lid <= topology.top_lid(); lid = lid + 1) {
      const PortId target = topology.PortAt(lid);
      if (target == kNone || target == source) continue;
      const Journey journey = Travel(fabric, source, target, lid);
      bool arrives = journey.arrives;
      if (arrives && !topology.IsSwitch(topology.port(target).node)) {
        const auto by_sl = LanesOf(fabric, journey, lid);
        arrives = !by_sl.empty();
        for (const std::vector<Lane>& lanes : by_sl) {
          for (size_t i = 1; i + 2 < lanes.size(); ++i)
            facts.waits_for[lanes[i]].insert(lanes[i + 1]);
        }
      }
      if (!is_host(source)) continue;
      if (!is_host(target)) {
        facts.lost_to_switches += !arrives;
        continue;
      }
      ++facts.pairs;
      facts.lost += !arrives;
      facts.looping += journey.loops;
      if (arrives) CountArrival(topology, journey, target, lid, facts);
    }
  }
  return facts;
}

std::vector<size_t> NaiveFacts::ShortestCycleLengths() const {
  std::map<Lane, std::map<Lane, size_t>> reach;
  for (const auto& [lane, wanted] : waits_for) {
    reach[lane] = Distances(lane, [&](Lane at) {
      return waits_for.contains(at) ? waits_for.at(at) : std::set<Lane>();
    });
  }
  // A component goes by its lowest member.
  std::map<Lane, size_t> shortest;
  for (const auto& [lane, distances] : reach) {
    if (!distances.contains(lane)) continue;
    for (const auto& [member, distance] : distances) {
      if (!reach.contains(member) || !reach[member].contains(lane)) continue;
      size_t& length = shortest.try_emplace(member, SIZE_MAX).first->second;
      length = std::min(length, distances.at(lane));
      break;
    }
  }
  std::vector<size_t> lengths;
  for (const auto& [member, length] : shortest) lengths.push_back(length);
  std::ranges::sort(lengths);
  return lengths;
}

}  // namespace ibverify
