#include "hw_tests/scenarios/known_faults.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace ibverify::scenarios {
namespace {

// Whether any two switches that have hosts have an ancestor in common, in the levels that the roots
// give. O(switches x ports + leaves^2 x roots).
bool AllHostsMeetAbove(const Topology& topology, const std::vector<NodeId>& roots) {
  const std::vector<unsigned> depth = DistancesFrom(topology, roots);
  std::vector<NodeId> from_the_top(topology.switch_count());
  std::iota(from_the_top.begin(), from_the_top.end(), 0);
  std::ranges::sort(from_the_top, {}, [&](NodeId at) { return depth[at]; });
  std::vector<std::set<NodeId>> roots_above(topology.switch_count());
  for (const NodeId root : roots) roots_above[root] = {root};
  for (const NodeId at : from_the_top) {
    for (const Port& port : topology.PortsOf(at)) {
      const NodeId far = topology.Neighbour(topology.PortOf(at, port.number));
      if (!topology.IsSwitch(far) || depth[far] >= depth[at]) continue;
      roots_above[at].insert(roots_above[far].begin(), roots_above[far].end());
    }
  }
  std::set<std::set<NodeId>> kinds;
  for (const PortId host : topology.hosts()) kinds.insert(roots_above[topology.Neighbour(host)]);
  return std::ranges::all_of(kinds, [&](const auto& ours) {
    return std::ranges::all_of(kinds, [&](const auto& theirs) {
      return std::ranges::find_first_of(ours, theirs) != ours.end();
    });
  });
}

std::string KnownFault(const Routing& routing, const Result& result) {
  const std::vector<std::string> engines = routing.config.Engines();
  const std::string& first = engines.front();
  const bool has_roots = routing.config.files.contains(kRootsFile);
  if (result.id == "mft.minimal-update") return kMftResend;
  if (result.id == "route.credit-loop-free" && routing.engine == "dnup" && !routing.tree) {
    return "dnup-credit-loop";
  }
  if (result.id == "route.reachable" && routing.engine == "dnup" && !routing.tree) {
    return "dnup-unreachable";
  }
  // The plug-in builds its own trees, and gets no waiver.
  if (result.id == "mcast.credit-loop-free" && IsBuiltIn(routing.engine) && !routing.tree) {
    return "multicast-credit-loop";
  }
  if (result.id == "route.credit-loop-free" && routing.engine == "minhop" && routing.fell_back()) {
    if (first == "ftree")
      return has_roots ? "ftree-roots-fallback-credit-loop" : "ftree-fallback-credit-loop";
    if (std::ranges::count(engines, "updn") != 0) return "updn-fallback-credit-loop";
  }
  if (result.id == "route.reachable" && has_roots &&
      !AllHostsMeetAbove(routing.fabric.topology, routing.roots)) {
    return routing.engine + "-roots-unreachable";
  }
  return "";
}

}  // namespace

bool PassesForSolicitedNode(Mgid a, Mgid b) {
  constexpr Gid kMask{0xFF10'FFFF'0000'FFFF, 0xFFFF'FFF1'FF00'0000};
  constexpr Gid kSignature{0xFF10'601B'0000'0000, 0x0000'0001'FF00'0000};
  return Gid{a.high & kMask.high, a.low & kMask.low} == kSignature && a.high == b.high &&
         a.low >> 24 == b.low >> 24;
}

void KeptTrees::Update(const std::set<Mlid>& emptied, const Evidence& before) {
  std::erase_if(bits_, [&](const auto& each) { return !emptied.contains(each.first); });
  for (const Mlid mlid : emptied) {
    const auto [tree, is_new] = bits_.try_emplace(mlid);
    if (!is_new) continue;
    for (const MftBit bit : before.Find<MulticastTables>()->Bits(mlid)) {
      tree->second.emplace_back(before.fabric->topology.node(bit.at).guid, bit.port);
    }
  }
}

MulticastTables KeptTrees::Without(MulticastTables tables, const Topology& topology) const {
  for (const auto& [mlid, bits] : bits_) {
    for (const auto& [guid, port] : bits) tables.Clear(mlid, {topology.FindNode(guid), port});
  }
  return tables;
}

void NameFindings(const Routing& routing, Result& result) {
  if (result.witnesses.empty()) return;
  std::string name = KnownFault(routing, result);
  if (name.empty()) name = "routed by " + routing.engine;
  for (Witness& witness : result.witnesses) witness.key = name;
}

}  // namespace ibverify::scenarios
