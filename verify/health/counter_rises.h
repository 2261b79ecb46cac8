// How far each port's error counters rose between readings.
#pragma once

#include <bitset>
#include <map>

#include "verify/health/area.h"

namespace ibverify {

using CounterSet = std::bitset<kErrorCounters.size()>;

struct PortRises {
  ErrorCounts rise{};
  CounterSet stuck;  // At their highest value, so that they can show no rise.
  bool order_assumed = false;
};

struct CounterRises {
  std::map<CountedPort, PortRises> ports;  // Only those with a rise or a stuck counter.
  uint64_t compared = 0;                   // Ports, with those that a tool left out as sound.
  uint64_t compared_between_readings = 0;  // Those of them that have two readings.
  uint64_t unread = 0;
  CounterSet hidden;  // What a tool was told to leave out.
  // A reading that has only the first ports of another, as a file does that was cut short.
  const CounterReading* cut_short = nullptr;
};

// `readings` are oldest first. Only those of one tool are compared. O(ports log ports).
CounterRises FindRises(const std::vector<OrderedReading>& readings);

// The counters of a port that can count no higher.
CounterSet StuckCounters(const CounterReading& reading, const CountedPort& port,
                         const ErrorCounts& counts);

}  // namespace ibverify
