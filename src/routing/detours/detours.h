// Routes that no up/down path gives. Hosts need them on two different spines, or on
// leaves that have no spine left in common. Switches need them on any tree: no
// up/down path joins two spines.
#pragma once

#include <optional>
#include <tuple>
#include <vector>

#include "src/routing/detours/route_grower.h"
#include "src/routing/previous/previous.h"

namespace ibverify::routing {

// All the detours together, with every up/down path, close no credit loop on one VL.
class Detours {
 public:
  // `tables` must have every entry that is on an up/down path, and no other.
  Detours(const UpDownPaths& paths, const Addresses& addresses, UnicastTables& tables);

  // Call this first. Returns whether all hosts that cables join have routes.
  bool JoinHosts() { return JoinHosts(RouteGrower::Aim::kShortAndSpread); }

  // Adds the routes to and from switches and aggregation nodes, keeping those of
  // `previous`, which may be null, where they are still safe. Returns the switches
  // that are left without a route to or from some host. O(switches x stranded LIDs).
  std::vector<NodeId> JoinSwitches(const Previous* previous);

  // The best pivot of each part of the fabric.
  std::vector<NodeId> BestPivots() const;
  Turns& turns() { return turns_; }

 private:
  enum class Plan : uint8_t { kKeepEarlier, kThroughPivot, kHostsFirst };
  // Which detours between hosts an attempt has.
  enum class HostDetours : uint8_t { kEarlier, kShortest, kNearThePivot, kWithTheRest };
  struct Attempt {
    Plan plan;
    NodeId pivot;
    HostDetours hosts;
    unsigned seed = 0;  // Unless 0, the pivots are taken in a random order.
  };
  struct Gaps {
    size_t between_hosts = 0;
    size_t with_hosts = 0;  // Entries that a host needs to reach a switch, or to be reached.
    size_t others = 0;
    std::vector<NodeId> switches;

    auto count() const { return std::tuple(between_hosts, with_hosts, others); }
  };

  bool JoinHosts(RouteGrower::Aim aim);
  std::vector<NodeId> PivotsToTry() const;
  std::vector<Attempt> Attempts(const Previous* previous) const;
  std::optional<Gaps> Try(const Attempt& attempt, const Previous* previous);
  void UseOneParentInEachPlane(NodeId pivot, std::vector<PortNum>& towards_pivot);
  void Propose(Plan plan, const Previous* previous);
  Gaps Complete(std::span<const NodeId> unsound, bool hosts_first);

  const UpDownPaths& paths_;
  const Tree& tree_;
  const Addresses& addresses_;
  UnicastTables& tables_;
  std::vector<NodeId> pivots_;
  Turns turns_;
  std::vector<std::tuple<NodeId, uint16_t, PortNum>> host_detours_;
  decltype(host_detours_) replaced_;  // Up/down entries, as they were before this attempt.
};

}  // namespace ibverify::routing
