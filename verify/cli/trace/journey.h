// Where one packet goes: along a route, or down a multicast tree.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "src/fabric/fabric.h"
#include "src/fabric/multicast/membership.h"
#include "src/fabric/multicast/multicast_tables.h"

namespace ibverify {

struct Hop {
  PortId exit;  // Port 0 delivers to the switch itself.
  unsigned depth = 0;
  std::vector<unsigned> vls;  // One for each SL of the journey; empty if unknown.
  std::string remark;
};

struct Journey {
  PortId source = kNone;
  uint16_t lid = 0;
  PortId destination = kNone;  // kNone for a tree.
  std::vector<unsigned> sls;   // Empty if unknown.
  std::vector<Hop> hops;       // A tree's come depth first.
  std::string_view fate = "delivered";
  std::string summary;
  std::vector<std::string> notes;

  bool arrives() const { return fate == "delivered"; }
  // Adds the hop with its VLs. False if the packet is dropped there, on VL15.
  bool Take(const Fabric& fabric, PortNum input, Hop hop);
};

// `sl` stands in for what the evidence says. The fabric must have unicast tables.
Journey FollowRoute(const Fabric& fabric, PortId source, Lid lid, std::optional<unsigned> sl);

// `groups` are those whose members should get the packet, where they are known.
Journey FollowTree(const Fabric& fabric, const MulticastTables& tables, PortId source, Mlid mlid,
                   std::optional<std::span<const Group>> groups, std::optional<unsigned> sl);

std::string RenderJourney(const Topology& topology, const Journey& journey);
std::string RenderJourneyJson(const Topology& topology, const Journey& journey);

}  // namespace ibverify
