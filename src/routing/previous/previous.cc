#include "src/routing/previous/previous.h"

#include <algorithm>
#include <atomic>

#include "src/fabric/distances/switch_distances.h"
#include "src/routing/tree/parallel.h"
#include "src/routing/tree/strips.h"
#include "src/routing/tree/vectorised.h"

namespace ibverify::routing {
namespace {

// The port of `other` with the GUID of `port`. Most keep their LID, which spares a search.
PortId SamePort(const Port& port, const Topology& other) {
  const PortId guess = other.PortAt(port.lid);
  return guess != kNone && other.port(guess).guid == port.guid ? guess : other.FindPort(port.guid);
}

// For each LID, the one that the same port had at the same offset; else kNoLid.
std::vector<Lid> EarlierLids(const Fabric& earlier, const Topology& topology) {
  std::vector<Lid> lids(Raw(topology.top_lid()) + 1U, kNoLid);
  for (unsigned lid = 1; lid < lids.size(); ++lid) {
    const PortId now = topology.PortAt(static_cast<Lid>(lid));
    const PortId then = now == kNone ? kNone : SamePort(topology.port(now), earlier.topology);
    if (then == kNone) continue;
    const Port& was = earlier.topology.port(then);
    const unsigned offset = lid - Raw(topology.port(now).lid);
    if (offset < was.lid_count() && was.lid + offset <= earlier.unicast->top()) {
      lids[lid] = was.lid + offset;
    }
  }
  return lids;
}

// Counts in bytes, a strip at a time, which lets the compiler use its widest vectors.
constexpr uint32_t kCountedInAByte = 224;
IB_WIDE_VECTORS uint32_t CountDifferences(std::span<const Strip> strips, const PortNum* row,
                                          const PortNum* other) {
  uint32_t count = 0;
  for (const Strip strip : strips) {
    uint8_t in_strip = 0;
    for (size_t i = strip.first; i < strip.end(); ++i) in_strip += row[i] != other[i];
    count += in_strip;
  }
  return count;
}

}  // namespace

Previous::Previous(const Fabric& earlier, const Topology& topology)
    : lids_(EarlierLids(earlier, topology)),
      empty_table_(Raw(earlier.unicast->top()) + 1U, kNoRoute) {
  // More than the cables of the largest switch.
  constexpr size_t kManyCables = 150;
  const Topology& before = earlier.topology;
  size_t kept_links = 0;
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    const NodeId then = before.FindNode(topology.node(at).guid);
    tables_.push_back(before.IsSwitch(then) ? earlier.unicast->row(then) : empty_table_);
    kept_links += CompareLinks(before, then, topology, at);
  }
  size_t earlier_links = 0;
  for (PortId port = 0; port < before.switch_port_count(); ++port) {
    earlier_links += SwitchBehind(before, port) != kNone;
  }
  much_changed_ = earlier_links - kept_links + new_links_.size() > 2 * kManyCables;
  for (const PortId host : earlier.ca_order) {
    ca_order_.push_back(host == kNone ? kNone : SamePort(before.port(host), topology));
  }
}

size_t Previous::CompareLinks(const Topology& before, NodeId then, const Topology& topology,
                              NodeId at) {
  size_t kept = 0;
  for (unsigned number = 1; number <= topology.node(at).port_count; ++number) {
    const PortId link = topology.PortOf(at, number);
    const NodeId far = SwitchBehind(topology, link);
    if (far == kNone) continue;
    const PortId was = before.IsSwitch(then) ? before.PortOf(then, number) : kNone;
    const NodeId was_far = was == kNone ? kNone : SwitchBehind(before, was);
    if (was_far == kNone || before.node(was_far).guid != topology.node(far).guid) {
      new_links_.push_back(link);
      continue;
    }
    ++kept;
    if (before.RateOf(was) == topology.RateOf(link)) continue;
    const double earlier_gbps = DataGbps(before.RateOf(was));
    const double gbps = DataGbps(topology.RateOf(link));
    if (earlier_gbps == 0 || gbps == 0 || gbps == earlier_gbps) continue;
    (gbps > earlier_gbps ? new_links_ : slowed_links_).push_back(link);
  }
  return kept;
}

LidColumns Previous::Columns(std::span<const Lid> lids) const {
  std::vector<Lid> earlier;
  for (const Lid lid : lids) earlier.push_back(lids_[Raw(lid)]);
  return LidColumns(std::move(earlier));
}

uint64_t Previous::Differences(const UnicastTables& tables) const {
  const LidColumns columns(lids_);
  bool same_lids = true;
  for (size_t lid = 0; lid < lids_.size(); ++lid) same_lids &= Raw(lids_[lid]) == lid;
  const std::vector<Strip> strips = Strips(1, lids_.size(), kCountedInAByte);
  std::atomic<uint64_t> count = 0;
  ForEachIndex(tables_.size(), [&](NodeId at) {
    std::vector<PortNum> moved(same_lids ? 0 : lids_.size());
    if (!same_lids) columns.Read(tables_[at], moved);
    count += CountDifferences(strips, tables.row(at).data(),
                              same_lids ? tables_[at].data() : moved.data());
  });
  return count;
}

}  // namespace ibverify::routing
