#include "src/live/partition_view.h"

#include <algorithm>

namespace ibverify {

PartitionView::PartitionView(const Topology& topology, const std::optional<PKeyTables>& tables)
    : keys_(topology.ports().size()) {
  for (PortId id = 0; id < keys_.size(); ++id) {
    if (!topology.IsAddressable(id)) continue;
    const std::pair name(topology.node(topology.port(id).node).guid, topology.port(id).number);
    keys_[id] = {kDefaultPartition | kFullMembership};
    if (tables && tables->ports.contains(name)) keys_[id] = tables->ports.at(name).table;
    std::erase(keys_[id], 0);
    std::ranges::sort(keys_[id]);
  }
}

bool PartitionView::Holds(PortId port, PKey key) const {
  return std::ranges::binary_search(keys_[port], key);
}

bool PartitionView::CanTalkIn(PKey partition, PortId a, PortId b) const {
  const PKey full = partition | kFullMembership;
  return (Holds(a, full) && (Holds(b, full) || Holds(b, partition))) ||
         (Holds(a, partition) && Holds(b, full));
}

bool PartitionView::CanTalk(PortId a, PortId b) const {
  return std::ranges::any_of(keys_[a], [&](PKey key) { return CanTalkIn(PartitionOf(key), a, b); });
}

bool PartitionView::CanManage(PortId a, PortId b) const {
  return CanTalkIn(kDefaultPartition, a, b);
}

bool PartitionView::LacksSomePartition(PortId port) const {
  return std::ranges::any_of(keys_, [&](const std::vector<PKey>& keys) {
    return std::ranges::any_of(keys, [&](PKey key) {
      return !Holds(port, PartitionOf(key)) && !Holds(port, key | kFullMembership);
    });
  });
}

}  // namespace ibverify
