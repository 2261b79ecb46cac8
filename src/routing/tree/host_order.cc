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
    address.push_back(at);
  }
  std::ranges::sort(addresses);
  HostOrder order;
  for (const std::vector<NodeId>& address : addresses) {
    const NodeId at = address.back();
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
  HostOrder order{std::move(slots), {}};
  std::vector<PortId> placed;
  for (uint32_t slot = 0; slot < order.slots.size(); ++slot) {
    PortId& host = order.slots[slot];
    const NodeId at = host == kNone ? kNone : tree.SwitchOf(host);
    if (at == kNone || std::ranges::count(tree.hosts(at), host) == 0) {
      host = kNone;
      continue;
    }
    if (order.runs.empty() || order.runs.back().at != at) order.runs.push_back({at, slot, 0});
    order.runs.back().size = slot + 1 - order.runs.back().first;
    placed.push_back(host);
  }
  HostOrder dense = DenseOrder(tree);
  std::ranges::sort(placed);
  std::ranges::sort(dense.slots);
  if (placed != dense.slots || order.runs.size() != dense.runs.size()) return std::nullopt;
  return order;
}

}  // namespace ibverify::routing
