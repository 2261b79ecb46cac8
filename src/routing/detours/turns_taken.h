// Finds the turns that the detours in a set of tables take.
#pragma once

#include <vector>

#include "src/fabric/unicast_tables.h"
#include "src/routing/detours/turns.h"
#include "src/routing/tree/addresses.h"
#include "src/routing/tree/up_down_paths.h"

namespace ibverify::routing {

// The tables are read row by row, and each distinct turn is judged once, so the
// cost is a few nanoseconds for each entry that is on no up/down path.
class TurnsTaken {
 public:
  // Each such entry must be kNoRoute, or lead to a switch of another level.
  TurnsTaken(const UpDownPaths& paths, const Addresses& addresses, const UnicastTables& tables);

  // Those that `turns` does not permit yet, but could.
  std::vector<Turn> Open(const Turns& turns) const;
  // By LID: the switch that has no entry for it, or one that takes a turn that is not
  // permitted. It is kNone if there is no such switch, and kSeveral if there are more.
  std::vector<NodeId> UnsoundAt(const Turns& turns) const;
  static constexpr NodeId kSeveral = kNone - 1;

 private:
  // The port of a switch, and the port by which the next switch goes on.
  using Hops = std::pair<PortNum, PortNum>;

  template <class Visit>
  void ForEachDetour(NodeId at, Visit visit) const;
  // Null members stand for a gap.
  Turn TurnOf(NodeId at, Hops hops) const;

  const UpDownPaths& paths_;
  const Tree& tree_;
  const Addresses& addresses_;
  const UnicastTables& tables_;
  std::vector<std::vector<Hops>> distinct_;  // By switch.
};

}  // namespace ibverify::routing
