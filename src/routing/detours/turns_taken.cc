#include "src/routing/detours/turns_taken.h"

#include <algorithm>

#include "src/routing/tree/parallel.h"

namespace ibverify::routing {

// Calls `visit(lid, hops)` for each LID that cables lead to from `at`, but no up/down path.
template <class Visit>
void TurnsTaken::ForEachDetour(NodeId at, Visit visit) const {
  const PortNum* const row = tables_.row(at).data();
  const NodeId part = tree_.Part(at);
  PortNum port = kNoRoute;
  const PortNum* next_row = row;
  paths_.ForEachOutOfReach(at, [&](NodeId to) {
    if (tree_.Part(to) != part) return;
    for (const uint16_t lid : addresses_.LidsAt(to)) {
      if (row[lid] != port) {
        port = row[lid];
        next_row = port == kNoRoute ? row : tables_.row(tree_.GroupAt(at, port)->far).data();
      }
      visit(lid, Hops(port, next_row[lid]));
    }
  });
}

TurnsTaken::TurnsTaken(const UpDownPaths& paths, const Addresses& addresses,
                       const UnicastTables& tables)
    : paths_(paths),
      tree_(paths.tree()),
      addresses_(addresses),
      tables_(tables),
      distinct_(tree_.size()) {
  ForEachIndex(tree_.size(), [&](NodeId at) {
    std::array<PortNumSet, 256> seen{};
    ForEachDetour(at, [&](uint16_t, Hops hops) {
      if (seen[hops.first].Has(hops.second)) return;
      seen[hops.first].Add(hops.second);
      distinct_[at].push_back(hops);
    });
  });
}

Turn TurnsTaken::TurnOf(NodeId at, Hops hops) const {
  if (hops.second == kNoRoute) return {};
  const PortGroup* in = tree_.GroupAt(at, hops.first);
  return {in, tree_.GroupAt(in->far, hops.second)};
}

std::vector<Turn> TurnsTaken::Open(const Turns& turns) const {
  std::vector<Turn> open;
  for (NodeId at = 0; at < tree_.size(); ++at) {
    for (const Hops& hops : distinct_[at]) {
      const Turn turn = TurnOf(at, hops);
      if (turn.in != nullptr && turns.Open(*turn.in, *turn.out)) open.push_back(turn);
    }
  }
  // Parallel cables give the same turn.
  const auto ids = [](const Turn& turn) { return std::pair(turn.in->id, turn.out->id); };
  std::ranges::sort(open, {}, ids);
  const auto same = [&](const Turn& a, const Turn& b) { return ids(a) == ids(b); };
  open.erase(std::unique(open.begin(), open.end(), same), open.end());
  return open;
}

std::vector<NodeId> TurnsTaken::UnsoundAt(const Turns& turns) const {
  std::vector<NodeId> unsound(addresses_.size(), kNone);
  for (NodeId at = 0; at < tree_.size(); ++at) {
    std::vector<PortNumSet> bad;
    for (const Hops& hops : distinct_[at]) {
      const Turn turn = TurnOf(at, hops);
      // A gap at the next switch is found in that switch's own row.
      if (hops.first != kNoRoute && (turn.in == nullptr || turns.Permitted(*turn.in, *turn.out))) {
        continue;
      }
      bad.resize(256);
      bad[hops.first].Add(hops.second);
    }
    if (bad.empty()) continue;
    ForEachDetour(at, [&](uint16_t lid, Hops hops) {
      if (bad[hops.first].Has(hops.second)) unsound[lid] = unsound[lid] == kNone ? at : kSeveral;
    });
  }
  return unsound;
}

}  // namespace ibverify::routing
