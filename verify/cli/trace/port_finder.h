// Finds the port that a user means by a LID, a GUID or a name.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "src/fabric/topology.h"

namespace ibverify {

// A whole text as a number: decimal, hex after 0x, or the 16 hex digits of a GUID.
std::optional<uint64_t> ParseAddress(std::string_view text);

class PortFinder {
 public:
  explicit PortFinder(const Topology& topology);

  // An end port, or port 0 of a switch. A name is a node's description, or
  // failing that its first word in any letter case, which is the host name;
  // "NAME port N" picks a port. Throws InputError unless exactly one fits.
  PortId Find(std::string_view text) const;

 private:
  std::vector<PortId> ByNumber(uint64_t number) const;
  std::vector<PortId> ByName(std::string_view name) const;
  void AddPortsOf(NodeId id, std::vector<PortId>& ports) const;

  const Topology& topology_;
  std::multimap<std::string_view, NodeId> by_description_;
  std::multimap<std::string, NodeId> by_host_name_;
};

}  // namespace ibverify
