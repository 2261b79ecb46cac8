// Counts the routes that go wrong, by the port that is to blame.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <vector>

#include "verify/forwarding/forwarding.h"

namespace ibverify {

struct FaultCount {
  Blame blame;
  uint64_t routes = 0;
  uint32_t destinations = 0;
  // Of the set of destinations, by their GUIDs and LMC offsets, which outlast their LIDs.
  uint64_t fingerprint = 0;
  // The example: the affected route with the lowest LID, then the lowest source.
  Destination destination;
  PortId source = kNone;
};

class FaultCounts {
 public:
  explicit FaultCounts(const Topology& topology) : topology_(&topology) {}

  // Adds `routes` routes to one destination, of which `source` sends one. A destination's routes
  // must be added together, and all to one object.
  void Add(Blame blame, const Destination& destination, PortId source, uint64_t routes);
  void Merge(const FaultCounts& other);

  bool empty() const { return by_blame_.empty(); }
  // By blame, so that the order does not depend on how the work was divided.
  std::vector<FaultCount> Sorted() const;

 private:
  struct Entry : FaultCount {
    std::pair<Lid, PortId> last_destination{kNoLid, kNone};
  };

  const Topology* topology_;
  absl::flat_hash_map<uint32_t, Entry> by_blame_;
};

}  // namespace ibverify
