// Finds each port of one state of a fabric in another, by GUID and port number.
#pragma once

#include <vector>

#include "src/fabric/topology.h"

namespace ibverify {

class Counterparts {
 public:
  Counterparts(const Topology& from, const Topology& to);

  // Each gives kNone where `to` has no such thing.
  PortId OfPort(PortId port) const { return ports_[port]; }
  NodeId OfSwitch(NodeId at) const;

  // Whether `to` has the cable on this port too.
  bool HasCable(PortId port) const;
  // Whether the port has a cable that `to` lacks, or that works in only one of the two.
  bool CableDiffers(PortId port) const;

  const Topology& from;
  const Topology& to;

 private:
  std::vector<PortId> ports_;
};

// Both directions.
struct Matching {
  Matching(const Topology& before, const Topology& after)
      : forward(before, after), backward(after, before) {}

  Counterparts forward;
  Counterparts backward;
};

}  // namespace ibverify
