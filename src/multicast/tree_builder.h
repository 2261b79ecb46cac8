// Grows and prunes each MLID's tree as members come and go.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <map>
#include <set>

#include "src/fabric/multicast/membership.h"
#include "src/fabric/multicast/multicast_tables.h"
#include "src/multicast/spanning_trees.h"

namespace ibverify {

// An MLID's tree is the part of one spanning tree that joins its members, so it
// depends on who they are and not on the order they came in. A bit is set where
// a receiver lies ahead and another member behind: a send-only member gets
// nothing, and a lone member no tree. A change costs O(depth + log members),
// or O(tree) when the first receiver comes or the last goes.
class TreeBuilder {
 public:
  // Told what bits must now be, whether or not they were so already.
  using Sink = std::function<void(Mlid, MftBit, bool set)>;

  // Both throw as PlanSpanningTrees() does, and then change nothing.
  TreeBuilder(Topology topology, const UnicastTables& unicast, Sink sink);
  // After cables changed. NodeIds and PortIds must mean what they did.
  void Replan(Topology topology, const UnicastTables& unicast);

  // One more (+1) or one fewer (-1) of the MLID's groups has this member.
  void Update(Mlid mlid, const Member& member, int change);

  const Topology& topology() const { return topology_; }

 private:
  struct Count {
    int members = 0;
    int receivers = 0;

    void operator+=(Count more) { *this = {members + more.members, receivers + more.receivers}; }
  };
  struct Tree {
    Count total;
    absl::flat_hash_map<PortId, Count> below;  // By the port that leads away from the root.
    std::set<PortId> members;                  // Both hold attachments.
    std::set<PortId> receivers;
  };

  const SpanningTree& PlanOf(Mlid mlid) const { return plans_[IndexOf(mlid) % plans_.size()]; }
  PortId Above(Mlid mlid, PortId port) const;
  void Place(Mlid mlid, PortId member, Count change);
  void WritePath(Mlid mlid, const Tree& tree, PortId attachment) const;

  Topology topology_;
  std::vector<SpanningTree> plans_;
  Sink sink_;
  absl::flat_hash_map<std::pair<Mlid, PortId>, Count> members_;
  absl::flat_hash_map<std::pair<Mlid, NodeId>, Tree> trees_;  // By root.
};

}  // namespace ibverify
