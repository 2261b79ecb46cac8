#include "src/routing/tree/host_order.h"

#include <algorithm>

namespace ibverify::routing {
namespace {

HostOrder Order(const Tree& tree, size_t leaf_slots) {
  std::vector<std::vector<NodeId>> addresses;
  for (NodeId at = 0; at < tree.size(); ++at) {
    std::vector<NodeId>& address = addresses.emplace_back(1, tree.level(at) > tree.leaf_level());
    for (int level = tree.level_count() - 1; level >= 0; --level) {
      address.push_back(tree.Block(level, at));
    }
  }
  std::ranges::sort(addresses);
  HostOrder order;
  for (const std::vector<NodeId>& address : addresses) {
    const NodeId at = address.back();  // At level 0, each switch is a block of its own.
    const std::span<const PortId> hosts = tree.hosts(at);
    const uint32_t first = order.slots.size();
    const uint32_t size =
        std::max(hosts.size(), tree.level(at) == tree.leaf_level() ? leaf_slots : 0);
    if (size == 0) continue;
    order.runs.push_back({at, first, size});
    order.slots.insert(order.slots.end(), hosts.begin(), hosts.end());
    order.slots.resize(first + size, kNone);
  }
  return order;
}

// How many hosts could return between two of one switch. 0 for hosts of two switches.
uint32_t PortsBetween(const Tree& tree, PortId host, PortId later_host) {
  if (tree.SwitchOf(host) != tree.SwitchOf(later_host)) return 0;
  uint32_t count = 0;
  const PortId end = tree.topology().port(later_host).peer;
  for (PortId port = tree.topology().port(host).peer + 1; port < end; ++port) {
    count += tree.Far(port) == kNone;
  }
  return count;
}

// Makes `slots` hold each host of `dense` once, and nothing else. Returns whether there is room.
bool PlaceHosts(const Tree& tree, const HostOrder& dense, std::vector<PortId>& slots) {
  constexpr uint32_t kUnplaced = kNone - 1;
  std::vector<uint32_t> slot_of(tree.topology().ports().size(), kNone);
  for (const PortId host : dense.slots) slot_of[host] = kUnplaced;
  for (uint32_t slot = 0; slot < slots.size(); ++slot) {
    PortId& host = slots[slot];
    if (host == kNone || slot_of[host] != kUnplaced) host = kNone;
    if (host != kNone) slot_of[host] = slot;
  }
  for (PortId before = kNone; const PortId host : dense.slots) {
    if (slot_of[host] == kUnplaced) {
      const uint32_t first = before == kNone ? 0 : slot_of[before] + 1;
      uint32_t end = first;
      while (end < slots.size() && slots[end] == kNone) ++end;
      if (first == end) return false;
      const NodeId at = tree.SwitchOf(host);
      uint32_t slot = first;
      if (before != kNone && tree.SwitchOf(before) == at) {
        slot += PortsBetween(tree, before, host);
      } else if (end < slots.size() && tree.SwitchOf(slots[end]) == at) {
        slot = end - 1 - PortsBetween(tree, host, slots[end]);
      }
      slot_of[host] = slot >= first && slot < end ? slot : first;
      slots[slot_of[host]] = host;
    }
    before = host;
  }
  return true;
}

}  // namespace

void Overlay(std::span<const PortNum> entries, std::span<PortNum> onto) {
  // The two-range form of ranges::transform does not vectorise.
  std::transform(entries.begin(), entries.end(), onto.begin(), onto.begin(),
                 [](PortNum entry, PortNum old) { return entry != kNoRoute ? entry : old; });
}

HostOrder DenseOrder(const Tree& tree) { return Order(tree, 0); }

HostOrder PaddedOrder(const Tree& tree) {
  size_t fullest = 0;
  for (const NodeId at : tree.switches(tree.leaf_level())) {
    fullest = std::max(fullest, tree.hosts(at).size());
  }
  return Order(tree, fullest);
}

std::optional<HostOrder> GivenOrder(const Tree& tree, std::vector<PortId> slots) {
  constexpr size_t kMostSlotsPerHost = 8;
  if (slots.size() > kMostSlotsPerHost * tree.topology().hosts().size()) return std::nullopt;
  const HostOrder dense = DenseOrder(tree);
  if (!PlaceHosts(tree, dense, slots)) return std::nullopt;
  HostOrder order{std::move(slots), {}};
  for (uint32_t slot = 0; slot < order.slots.size(); ++slot) {
    if (order.slots[slot] == kNone) continue;
    const NodeId at = tree.SwitchOf(order.slots[slot]);
    if (order.runs.empty() || order.runs.back().at != at) order.runs.push_back({at, slot, 0});
    order.runs.back().size = slot + 1 - order.runs.back().first;
  }
  if (order.runs.size() != dense.runs.size()) return std::nullopt;
  return order;
}

bool KeepsBlocksTogether(const Tree& tree, const HostOrder& order) {
  for (int level = 0; level < tree.level_count(); ++level) {
    std::vector<bool> seen(tree.size());
    NodeId last = kNone;
    for (const Run& run : order.runs) {
      const NodeId block = tree.Block(level, run.at);
      if (tree.level(run.at) > tree.leaf_level() || std::exchange(last, block) == block) continue;
      if (seen[block]) return false;
      seen[block] = true;
    }
  }
  return true;
}

}  // namespace ibverify::routing
