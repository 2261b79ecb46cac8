// Where one packet goes: along a route, or down a multicast tree.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "src/fabric/fabric.h"

namespace ibverify {

struct Hop {
  PortId exit;  // Port 0 delivers to the switch itself.
  unsigned depth = 0;
  std::vector<unsigned> vls;  // One for each SL of the journey; empty if unknown.
  std::string remark;
};

// A switch at which adaptive routing has a choice.
struct Fork {
  NodeId at;
  unsigned depth;  // Of the first hop that can leave it.
  PortNum static_port;
  PortNumSet ports;
  PortNumSet failing;  // Those after which some branch does not arrive.
};

struct Journey {
  PortId source = kNone;
  uint16_t lid = 0;
  PortId destination = kNone;  // kNone for a tree.
  std::vector<unsigned> sls;   // Empty if unknown.
  // A tree's come depth first. A route's are those of a branch that fails, or else of the static
  // route.
  std::vector<Hop> hops;
  std::vector<Fork> forks;  // Of all branches, nearest first.
  double branches = 1;      // Where all arrive. There can be more than an integer holds.
  std::string_view fate = "delivered";
  std::string summary;
  std::vector<std::string> notes;

  bool arrives() const { return fate == "delivered"; }
  // Adds a hop with its VLs, for a packet that came in by port `input`. False if it is dropped
  // there, on VL15.
  bool AddHop(const Fabric& fabric, PortNum input, Hop hop);
};

// The first journey that does not arrive, or else the first.
const Journey& WorstOf(std::span<const Journey> journeys);
// "all 64 routes arrive", "3 of 64 routes do not arrive"
std::string Summary(std::span<const Journey> journeys);

}  // namespace ibverify
