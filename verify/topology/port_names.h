// Finds a fabric's ports by the names that plans give them.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <vector>

#include "src/formats/plan/plan.h"

namespace ibverify {

// A device's name without what does not tell it from others: letter case, extra blanks, and the
// "MF0;", ":MODEL" and "/U1" of a managed switch.
std::string PlainDeviceName(std::string_view name);

class PortNames {
 public:
  // O(nodes). The topology must outlive this.
  explicit PortNames(const Topology& topology);

  // Every port that the end may mean, in order: none if the fabric has no such device or port, and
  // several if nodes share the name or are the planes of one device.
  std::vector<PortId> Find(const PlannedEnd& end) const;
  // Whether some switch, adapter or server has the name.
  bool HasDevice(std::string_view name) const;

 private:
  const std::vector<NodeId>& Named(const std::string& plain_name) const;
  void AddPorts(const std::vector<NodeId>& nodes, std::string_view port,
                std::vector<PortId>& ports) const;

  const Topology& topology_;
  absl::flat_hash_map<std::string, std::vector<NodeId>> nodes_;
  absl::flat_hash_map<std::string, std::vector<NodeId>> servers_;
};

}  // namespace ibverify
