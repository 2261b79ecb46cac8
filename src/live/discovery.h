// Finds the nodes and cables of a running fabric, through libibnetdisc.
#pragma once

#include <string_view>
#include <vector>

#include "src/fabric/topology.h"
#include "src/formats/health/health.h"
#include "src/live/mad_port.h"

namespace ibverify {

struct LiveSwitch {
  DirectedRoute route;
  bool answered = false;  // For SwitchInfo, on which the rest depends.
  Lid unicast_top = kNoLid;
  unsigned mlids_in_use = 0;  // From the first on. All, where it keeps no MulticastFDBTop.
  unsigned mlid_capacity = 0;
};

struct Discovery {
  Topology topology;
  PortId local = kNone;
  std::vector<LiveSwitch> switches;  // By NodeId.
  std::vector<PortId> sm_ports;      // Those that claim to have an SM.
  std::vector<Silence> silences;

  DirectedRoute RouteTo(PortId port) const;
  // Notes, once, that a node does not answer for an attribute.
  void NoteSilence(NodeId node, std::string_view attribute);
};

// Uses the port by itself, so call it before opening a MadPort. Throws InputError.
Discovery Discover(const LocalPort& local, const MadOptions& options);

}  // namespace ibverify
