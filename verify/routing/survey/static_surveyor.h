// Surveys the routes to LIDs that have one port at every switch.
#pragma once

#include <optional>
#include <vector>

#include "verify/forwarding/route_tree.h"
#include "verify/routing/survey/route_survey.h"
#include "verify/routing/survey/sl_tracker.h"

namespace ibverify {

// For one thread.
class StaticSurveyor {
 public:
  StaticSurveyor(const Forwarding& forwarding, const DistancesToHosts& distances);
  StaticSurveyor(const StaticSurveyor&) = delete;

  // Follows the routes from all that sends through a switch. O(switches), and O(hosts) too where
  // SLs matter.
  void Survey(const Destination& destination);

  const RouteTotals& totals() const { return totals_; }

 private:
  using Ingress = Forwarding::Ingress;
  using Step = RouteTree::Step;

  void SendOnOneVl();
  void SendOnSls();
  void SendManagementOnSls();
  void Arrive(const Ingress& ingress, Step& step, uint32_t pairs, PortId source);
  void CountDetour(NodeId start, PortId source, uint32_t pairs);
  void AddUpLinks();
  void SendFromSwitches();

  const Forwarding& forwarding_;
  const Fabric& fabric_;
  const DistancesToHosts& all_distances_;
  RouteTotals totals_;
  RouteTree tree_;
  std::optional<SlTracker> sls_;
  DependencyGraph& unlabelled_management_;  // For management routes whose SL is not given.
  // Those whose routes may carry no data. The highest come first: each then mostly forwards to a
  // switch whose route is known.
  std::vector<NodeId> other_switches_;

  // Of the destination at hand.
  Destination destination_;
  bool to_host_ = false;
  const uint16_t* distances_ = nullptr;
  std::vector<PortId> first_detour_;
  size_t traced_ = 0;  // How much of the tree's order `first_detour_` covers.
};

}  // namespace ibverify
