// Sorts the links between switches into the colours of a heat map, by the routes that they carry.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "src/fabric/topology.h"

namespace ibverify {

// The colours are relative to the median of the links in use. A balanced fabric is then of one
// colour however large it is, and a link with twice its share stands out.
class LinkHeat {
 public:
  static constexpr unsigned kColours = 6;

  // `routes` is by switch port, or empty if the routes are not known. O(ports).
  LinkHeat(const Topology& topology, std::vector<uint32_t> routes);

  // Whether any link between switches carries a route.
  bool known() const { return !limits_.empty(); }
  std::span<const uint32_t> routes() const { return routes_; }
  // The most routes of each colour but the last.
  std::span<const uint32_t> limits() const { return limits_; }

  // From 0 for an idle link. It is that of the busier direction; 0 for a cable to a host.
  unsigned ColourOf(PortId switch_port) const;
  // "1,000 to 1,500"; empty for a colour that no number has.
  std::string Describe(unsigned colour) const;

 private:
  const Topology& topology_;
  std::vector<uint32_t> routes_;
  std::vector<uint32_t> limits_;
};

}  // namespace ibverify
