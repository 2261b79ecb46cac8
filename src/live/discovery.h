// The nodes and cables of a running fabric, and how to reach each of them.
#pragma once

#include <set>
#include <string_view>
#include <vector>

#include "src/fabric/topology.h"
#include "src/live/explore.h"

namespace ibverify {

struct Discovery {
  Topology topology;
  PortId local = kNone;
  std::vector<FoundNode> nodes;  // By NodeId. Their ports' `peer` is no longer valid.
  std::set<Silence> silences;

  const FoundPort& PortAt(PortId port) const;
  // The port itself, or port 0 of its switch. Has a `target` if the port is addressable.
  const FoundPort& AgentOf(PortId port) const;
  const SmpTarget& TargetOfSwitch(NodeId id) const { return *nodes[id].ports[0].target; }
  // Whether something that could not be read may lie behind the port.
  bool HidesSomething(PortId port) const;

  // Notes that a node does not answer for an attribute.
  void NoteSilence(NodeId node, std::string_view attribute);
};

// Throws InputError if nothing answers.
Discovery Discover(MadPort& port, const MKeys& keys);

// What each cabled port supports and has enabled.
std::vector<PortRates> RatesOf(const Discovery& fabric);

// Asks every port that claims an SM.
SmSurvey ReadSms(MadPort& port, const Discovery& fabric);

}  // namespace ibverify
