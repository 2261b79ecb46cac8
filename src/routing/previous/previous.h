// An earlier state of a fabric in the terms of the present one, matched by GUID.
#pragma once

#include <span>
#include <vector>

#include "src/fabric/fabric.h"
#include "src/routing/tree/lid_columns.h"

namespace ibverify::routing {

class Previous {
 public:
  // `earlier` must have unicast tables, and outlive this. O(ports).
  Previous(const Fabric& earlier, const Topology& topology);

  // What a switch had for the port that now has `lid`; kNoRoute if either is new.
  PortNum Get(NodeId at, unsigned lid) const {
    return lids_[lid] == kNoLid ? kNoRoute : tables_[at][Raw(lids_[lid])];
  }
  // A switch's earlier table, and the means to read the entries for some present LIDs from it.
  std::span<const PortNum> table(NodeId at) const { return tables_[at]; }
  LidColumns Columns(std::span<const Lid> lids) const;

  // kNone stands for an idle slot, and for a host that has gone.
  const std::vector<PortId>& ca_order() const { return ca_order_; }
  // Links, in both directions, that did not lead to the same switch before or were slower.
  std::span<const PortId> new_links() const { return new_links_; }
  // Links that were faster before.
  std::span<const PortId> slowed_links() const { return slowed_links_; }
  // Whether so many cables came or went that entries which no host uses are not worth keeping.
  bool much_changed() const { return much_changed_; }

  // How many entries of `tables` differ from the earlier ones. O(switches x LIDs).
  uint64_t Differences(const UnicastTables& tables) const;

 private:
  // Returns how many of its links the switch had before.
  size_t CompareLinks(const Topology& before, NodeId then, const Topology& topology, NodeId at);

  std::vector<Lid> lids_;  // By present LID.
  std::vector<PortNum> empty_table_;
  std::vector<std::span<const PortNum>> tables_;
  std::vector<PortId> ca_order_;
  std::vector<PortId> new_links_;
  std::vector<PortId> slowed_links_;
  bool much_changed_ = false;
};

}  // namespace ibverify::routing
