// Finds the ports that a user means by a LID, a GUID, a name or a list of servers.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "src/fabric/topology.h"

namespace ibverify {

// A whole text as a number: decimal, hex after 0x, or the 16 hex digits of a GUID.
std::optional<uint64_t> ParseAddress(std::string_view text);

// The ports that it gives are end ports, or port 0 of a switch. An adapter's XDR planes count as
// one port, the first.
class PortFinder {
 public:
  // O(nodes log nodes). The topology must outlive the finder.
  explicit PortFinder(const Topology& topology);

  // A name is a node's description. Failing that it is, in any letter case, the description or its
  // short form, or else its first word, with or without a domain. "NAME port N" picks a port.
  // Throws InputError unless exactly one port fits.
  PortId Find(std::string_view text) const;
  // The same for a node: several ports may fit, if one node has them all.
  NodeId FindNode(std::string_view text) const;

  // Also takes a server, which stands for all its ports in the order of their devices, and a Slurm
  // host list. Gives each port once. Throws InputError if any name is unknown or ambiguous.
  std::vector<PortId> FindAll(std::string_view text) const;

 private:
  using Index = std::multimap<std::string, NodeId, std::less<>>;

  std::vector<PortId> Candidates(std::string_view text) const;
  std::vector<PortId> ByNumber(uint64_t number) const;
  std::vector<PortId> ByName(std::string_view name) const;
  std::vector<PortId> PortsOfServer(std::string_view name) const;
  std::vector<PortId> PortsOf(const Index& index, std::string_view name) const;
  void AddPortsOf(NodeId id, std::vector<PortId>& ports) const;
  void MergePlanes(std::vector<PortId>& ports) const;

  const Topology& topology_;
  Index by_description_;
  // In lower case.
  Index by_name_;
  Index by_first_word_;
  Index by_server_;
};

}  // namespace ibverify
