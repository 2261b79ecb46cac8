// The findings of a report that have a place in the fabric.
#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "src/fabric/topology.h"
#include "verify/report/report.h"

namespace ibverify {

struct PlacedFinding {
  const Entry* entry;
  const Witness* witness;
  size_t rank;  // Among its entry's findings, from 0 for the worst.
  bool waived;
  std::vector<PortId> ports;  // Its places that the topology has; never empty.

  Status status() const { return waived ? Status::kWarn : entry->status; }
};

// Numbers them, so that the list of findings, the drawing and the script can refer to each other.
class PlacedFindings {
 public:
  PlacedFindings() = default;
  // Points into `report`. O(places x log nodes).
  PlacedFindings(const Topology& topology, const Report& report);

  // Failures first, then warnings, then the rest; each entry's in its own order.
  std::span<const PlacedFinding> all() const { return all_; }
  std::optional<size_t> IndexOf(const Witness& witness) const;

 private:
  std::vector<PlacedFinding> all_;
  std::unordered_map<const Witness*, size_t> index_of_;
};

// The id of the card that lists an entry's findings.
std::string AnchorOf(const Report& report, const Entry& entry);

}  // namespace ibverify
