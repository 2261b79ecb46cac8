// Cables and switches that fail, or are taken out, together.
#pragma once

#include <vector>

#include "src/fabric/topology.h"

namespace ibverify {

struct Loss {
  std::vector<PortId> cables;  // Either end of each. Repeats do no harm.
  std::vector<NodeId> switches;
};

// Answers questions about one loss.
class LostPorts {
 public:
  // O(n log n) in the ports lost, however large the fabric is.
  LostPorts(const Topology& topology, const Loss& loss);

  // Both ends of every cable that is lost or is on a lost switch, in order.
  const std::vector<PortId>& all() const { return ports_; }
  const std::vector<NodeId>& switches() const { return switches_; }  // In order.
  bool Has(PortId port) const;
  bool HasSwitch(NodeId at) const;

 private:
  std::vector<PortId> ports_;
  std::vector<NodeId> switches_;
};

}  // namespace ibverify
