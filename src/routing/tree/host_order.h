// Numbers the hosts leaf by leaf, pod by pod. In a shift, the host in slot i
// sends to the one in slot i + k.
#pragma once

#include <optional>
#include <vector>

#include "src/routing/tree/byte_rows.h"
#include "src/routing/tree/tree.h"

namespace ibverify::routing {

// The consecutive slots of one switch. Some may be idle.
struct Run {
  NodeId at;
  uint32_t first;
  uint32_t size;

  uint32_t end() const { return first + size; }
};

struct HostOrder {
  std::vector<PortId> slots;  // kNone is idle.
  std::vector<Run> runs;      // Ascending. Slots outside them are idle.
};

// The port by which each switch (row) forwards to each slot (column). A host's
// own switch, and one without an up/down path to it, has kNoRoute.
using SlotRoutes = ByteRows;

// Copies all of `entries` but its gaps.
void Overlay(std::span<const PortNum> entries, std::span<PortNum> onto);

// Without idle slots. Hosts above the leaves come last.
HostOrder DenseOrder(const Tree& tree);

// Likewise, but every leaf gets as many slots as the fullest.
HostOrder PaddedOrder(const Tree& tree);

// An earlier order, in which hosts that have gone leave idle slots and new hosts
// take the idle slots beside their neighbours. Empty if a new host finds none, if
// a switch's hosts are apart, or if it is mostly idle. O(hosts x ports).
std::optional<HostOrder> GivenOrder(const Tree& tree, std::vector<PortId> slots);

// Whether the leaves of each pod, and of each larger block, follow one another.
bool KeepsBlocksTogether(const Tree& tree, const HostOrder& order);

}  // namespace ibverify::routing
