// Who may talk to whom, by the P_Key tables that were read.
#pragma once

#include <optional>
#include <vector>

#include "src/fabric/topology.h"
#include "src/formats/partitions/pkey_tables.h"

namespace ibverify {

// A port whose table is not known is taken to be a full member of the default partition.
class PartitionView {
 public:
  PartitionView(const Topology& topology, const std::optional<PKeyTables>& tables);

  // Whether both are in one partition, and at least one as a full member.
  bool CanTalk(PortId a, PortId b) const;
  // The same for the default partition alone, which management packets use.
  bool CanManage(PortId a, PortId b) const;
  // Whether some port is in a partition that this one is not in.
  bool LacksSomePartition(PortId port) const;

 private:
  bool Holds(PortId port, PKey key) const;
  bool CanTalkIn(PKey partition, PortId a, PortId b) const;

  std::vector<std::vector<PKey>> keys_;  // By PortId; sorted, and without free entries.
};

}  // namespace ibverify
