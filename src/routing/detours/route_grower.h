// Finds detours to one LID at a time.
#pragma once

#include <vector>

#include "src/fabric/unicast_tables.h"
#include "src/routing/detours/turns.h"
#include "src/routing/tree/addresses.h"
#include "src/routing/tree/up_down_paths.h"

namespace ibverify::routing {

// The switches to turn at, best first: low ones, with the most switches above them.
std::vector<NodeId> Pivots(const UpDownPaths& paths);

// Grows the routes to a LID outwards from the switches that have one, by permitted
// turns. Where those lead no further it requests another. `tables` must have every
// entry that is on an up/down path.
class RouteGrower {
 public:
  enum class Aim : uint8_t {
    kShortAndSpread,  // For data: over all ports, turning near the source if that is safe.
    kSpread,          // The same, but turning where others do, which leaves more turns safe.
    kAny,             // For management: the ports of the last LID, which is quickest.
  };

  RouteGrower(const UpDownPaths& paths, const Addresses& addresses, std::span<const NodeId> pivots,
              Aim aim, Turns& turns, UnicastTables& tables);

  // The switches that cables join to `to`, but no up/down path. Valid until the next call.
  std::span<const NodeId> Stranded(NodeId to);

  // Adds entries until each of `sources` has a route, if it can. Returns those that have none.
  std::span<const NodeId> Grow(unsigned lid, std::span<const NodeId> sources);
  // Empties each detour entry for `lid` that does not arrive by permitted turns, and then
  // grows routes for all, trying those ports first. Returns the switches that have none.
  std::span<const NodeId> Mend(unsigned lid);
  // Spares Mend() where all is sound but the entry of `at`. If that is empty, and the port
  // that was last found for `at` is safe, gives it that port and returns true. O(ports).
  bool FillLikeTheLast(unsigned lid, NodeId at);

 private:
  bool Routed(NodeId at) const { return tables_.row(at)[lid_] != kNoRoute; }
  // Of a routed switch other than the destination's.
  const PortGroup& Exit(NodeId at) const { return *tree_.GroupAt(at, tables_.row(at)[lid_]); }
  bool Joins(const PortGroup& group) const;
  bool Arrives(NodeId at);
  std::span<const NodeId> Serve();
  bool Waiting();
  bool Retake(std::span<const PortNum> ports);
  bool Spread();
  bool AddTurn();

  const UpDownPaths& paths_;
  const Tree& tree_;
  const Addresses& addresses_;
  const std::span<const NodeId> pivots_;
  const Aim aim_;
  Turns& turns_;
  UnicastTables& tables_;

  NodeId to_ = kNone;
  std::vector<NodeId> stranded_;
  unsigned lid_ = 0;
  std::vector<uint8_t> unchecked_;   // By switch, as the next two.
  std::vector<PortNum> pruned_;      // The port that Mend() took away.
  std::vector<PortNum> last_found_;  // For an earlier LID. It mostly suits the next.
  std::vector<NodeId> unrouted_;
  std::vector<NodeId> waiting_;
};

}  // namespace ibverify::routing
