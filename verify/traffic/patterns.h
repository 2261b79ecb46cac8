// The load that traffic patterns put on the links between switches. A pattern
// is a number of rounds, in each of which some flows run at once, each from a
// host to the base LID of another. Every function needs a fabric with tables. An
// adaptive switch divides a flow evenly among the ports that it may use.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "src/fabric/fabric.h"

namespace ibverify {

struct Flow {
  PortId from;
  PortId to;
};

struct Round {
  double congestion = 0;  // The most flows on one link, each weighed by the rate of that link.
  PortId link = kNone;    // The first link that has as many.
  uint64_t flows = 0;
  uint64_t lost = 0;  // Flows that never arrive. They load no link.
  // Summed over the flows: 1 over the most flows on one of its links. Not
  // computed for shifts and all-to-all.
  double bandwidth = 0;
};

// An adapter's XDR planes count as one host port.
std::vector<PortId> HostsByGuid(const Topology& topology);

// The CA order if the fabric has one, else the hosts by GUID.
std::vector<PortId> Slots(const Fabric& fabric);

// Round k - 1 has each slot i send to slot i + k, cyclically. Slots of kNone are
// idle. O(runs x slots), where a run is consecutive slots on one switch.
std::vector<Round> Shifts(const Fabric& fabric, std::span<const PortId> slots);

// Each round pairs the hosts off at random, and each pair exchanges flows. The
// pairs depend on the hosts and the seed, not on their order.
std::vector<Round> Bisections(const Fabric& fabric, std::span<const PortId> slots, size_t rounds,
                              uint64_t seed);

// Every host sends to every other at once. O(switches x hosts).
Round AllToAll(const Fabric& fabric, std::span<const PortId> slots);

Round Simultaneous(const Fabric& fabric, std::span<const Flow> flows);

}  // namespace ibverify
