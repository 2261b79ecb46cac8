// Finds a route behind each turn of a credit loop.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "verify/forwarding/branch_graph.h"
#include "verify/routing/credit/dependency_graph.h"

namespace ibverify {

// A route that arrives, and on its way holds one channel while it waits for another.
struct TurnCause {
  PortId source;
  Lid lid;
  unsigned sl;
  bool adaptive;  // Only a branch through some group's port takes the turn.
};

class TurnFinder {
 public:
  // Looks among the routes of these kinds: kDataTraffic, kManagementTraffic or both.
  TurnFinder(const Fabric& fabric, uint8_t traffic);

  // Prefers a static route, then data traffic, the lowest LID and the nearest source. O(LIDs), plus
  // O(ports) for each LID that both switches may send this way, until one is found.
  std::optional<TurnCause> Find(Channel held, Channel wanted);

 private:
  struct Search {
    Search(const Fabric& fabric, unsigned plane, Forwarding::Groups groups);

    std::optional<TurnCause> Find(uint8_t traffic, Channel held, Channel wanted);
    std::optional<TurnCause> FindTo(const Destination& destination, uint8_t traffic, Channel held,
                                    Channel wanted);

    Forwarding forwarding;
    BranchGraph graph;
    std::vector<Destination> destinations;
    std::vector<Destination> sources;  // Ports, of each kind.
  };

  uint8_t traffic_;
  std::deque<Search> searches_;  // Of each plane, without groups and then with them.
};

}  // namespace ibverify
