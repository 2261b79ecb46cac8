#include "verify/partitions/port_pkeys.h"

namespace ibverify {

const PortPKeys* PKeysOf(const PKeyTables& tables, const Topology& topology, PortId id) {
  const Port& port = topology.port(id);
  const auto found = tables.ports.find({topology.node(port.node).guid, port.number});
  return found == tables.ports.end() ? nullptr : &found->second;
}

Memberships MembershipsOf(const PortPKeys& port) {
  Memberships memberships;
  for (const PKey key : port.table) {
    if (PartitionOf(key) == 0) continue;
    const auto membership =
        key == PartitionOf(key) ? PartitionMembership::kLimited : PartitionMembership::kFull;
    PartitionMembership& known =
        memberships.try_emplace(PartitionOf(key), membership).first->second;
    if (known != membership) known = PartitionMembership::kBoth;
  }
  return memberships;
}

std::string_view Describe(const PartitionMembership* membership) {
  constexpr std::string_view kNames[] = {"a limited member", "a full member",
                                         "a full and a limited member"};
  return membership == nullptr ? "no member" : kNames[Raw(*membership)];
}

Witness PortWitness(const Topology& topology, PortId id, std::vector<std::string> faults) {
  constexpr size_t kMostListed = 8;
  if (const size_t count = faults.size(); count > kMostListed) {
    faults.resize(kMostListed);
    faults.back() = fmt::format("and {} more", count - kMostListed + 1);
  }
  const Port& port = topology.port(id);
  return {.text = fmt::format("{} {}", topology.PortName(id), faults.front()),
          .key = topology.PortKey(id),
          .steps = {faults.begin() + 1, faults.end()},
          .places = {{topology.node(port.node).guid, port.number}}};
}

Result SkippedForUnread(const Topology& topology, const std::vector<PortId>& unread) {
  return Skipped(
      fmt::format("no fault was found, but the P_Key table is missing for {}, such as {}",
                  Count(unread.size(), "port"), topology.PortName(unread.front())));
}

}  // namespace ibverify
