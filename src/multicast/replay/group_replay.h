// Plays joins and leaves to the reference multicast manager, on simulated switches.
#pragma once

#include <map>
#include <vector>

#include "src/multicast/multicast_manager.h"

namespace ibverify {

// The switches start empty and accept every Set.
class GroupReplay {
 public:
  struct Set {
    NodeId to;
    BlockAddress address;
  };

  // `topology` must outlive it. Throws as PlanSpanningTrees() does.
  GroupReplay(const Topology& topology, const UnicastTables& unicast);

  // Each throws InputError, and changes nothing, if the SA would refuse it. An
  // IPoIB group takes the P_Key that is in its MGID.
  void Join(JoinRequest request);
  void Leave(const Mgid& mgid, PortId port);
  // Sends the switches what has changed since the last call.
  void Send();

  // What the switches hold, from the Sets alone. O(blocks sent).
  MulticastTables SwitchTables() const;
  Membership membership() { return manager_.groups().membership(); }
  size_t mlids_in_use() { return kMlidCount - manager_.groups().free_mlids(); }
  // The Sets of each Send() that had any.
  const std::vector<std::vector<Set>>& updates() const { return updates_; }
  uint64_t joins() const { return joins_; }
  uint64_t leaves() const { return leaves_; }

 private:
  const Topology& topology_;
  MulticastManager manager_;
  std::map<std::pair<NodeId, BlockAddress>, MftBlock> blocks_;
  std::vector<std::vector<Set>> updates_;
  uint64_t joins_ = 0;
  uint64_t leaves_ = 0;
};

}  // namespace ibverify
