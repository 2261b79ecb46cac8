// Reads the error counters of a running fabric. Clears nothing.
#pragma once

#include <functional>
#include <vector>

#include "src/live/discovery.h"

namespace ibverify {

// A query that is lost on its way raises the very counters that it is to read. So each
// agent is tried once, before any reading, and only those that answered are read.
class CounterReader {
 public:
  // `in_reach` says whether a packet can get to an end port, or a switch's port 0, and back.
  CounterReader(MadPort& port, const Discovery& fabric,
                const std::function<bool(PortId)>& in_reach);

  // Both ends of every cable, with the wide counters where a port has them.
  CounterReading Read();

 private:
  enum class Width : uint8_t { kUnread, kNarrow, kWide };

  PortId AgentOf(const Port& port) const;
  void ReadPorts(Width width, CounterReading& reading);

  MadPort& port_;
  const Topology& topology_;
  std::vector<Width> widths_;  // By the PortId of the agent.
  std::vector<Port> ports_;
};

}  // namespace ibverify
