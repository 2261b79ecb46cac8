// What both partition requirements ask of a port's P_Key table.
#pragma once

#include <map>
#include <string>

#include "src/fabric/topology.h"
#include "src/formats/partitions/partition_config.h"
#include "verify/evidence/result.h"

namespace ibverify {

// By partition. The order of a table, and its free entries, have no effect on traffic.
using Memberships = std::map<PKey, PartitionMembership>;

// Null if the port's table was not read.
const PortPKeys* PKeysOf(const PKeyTables& tables, const Topology& topology, PortId port);
Memberships MembershipsOf(const PortPKeys& port);

// "a full member"; "no member" for null.
std::string_view Describe(const PartitionMembership* membership);

// Calls `differ(partition, found, expected)` for each partition that only one of the two
// has, with null for the other, or that they hold in different ways.
template <class Differ>
void ForEachDifference(const Memberships& found, const Memberships& expected, Differ differ) {
  for (const auto& [partition, membership] : expected) {
    const auto held = found.find(partition);
    if (held == found.end()) {
      differ(partition, nullptr, &membership);
    } else if (held->second != membership) {
      differ(partition, &held->second, &membership);
    }
  }
  for (const auto& [partition, membership] : found) {
    if (!expected.contains(partition)) differ(partition, &membership, nullptr);
  }
}

// One witness for a port, which leads with the first of its faults and lists the next few.
Witness PortWitness(const Topology& topology, PortId port, std::vector<std::string> faults);

// The result where no fault was found, but the tables of some ports are missing.
Result SkippedForUnread(const Topology& topology, const std::vector<PortId>& unread);

}  // namespace ibverify
