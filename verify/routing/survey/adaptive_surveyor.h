// Surveys the routes to LIDs for which some switch has a choice of ports.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "verify/forwarding/branch_graph.h"
#include "verify/routing/survey/route_survey.h"

namespace ibverify {

// For one thread.
class AdaptiveSurveyor {
 public:
  AdaptiveSurveyor(const Forwarding& forwarding, const DistancesToHosts& distances);
  AdaptiveSurveyor(const AdaptiveSurveyor&) = delete;

  // Follows every branch, from all that sends through a switch, to one of DestinationClasses.
  // O(ports) for the class, unless packets can turn back: then up to that for each member.
  void Survey(std::vector<Destination> members);

  const RouteTotals& totals() const { return totals_; }

 private:
  using StateId = BranchGraph::StateId;

  // What passes through one state.
  struct Flow {
    uint64_t shares = 0;  // Of pairs, as in LinkLoad.
    uint8_t traffic = 0;
  };
  // The branches on one SL, or of the routes whose SL is not given.
  struct SlBranches {
    explicit SlBranches(const Forwarding& forwarding) : graph(forwarding) {}
    BranchGraph graph;
    std::vector<Flow> flows;  // By state.
  };
  static constexpr unsigned kSlNotGiven = kSlCount;
  // Routes from several sources that go wrong alike.
  struct FaultyRoutes {
    Blame blame;
    PortId source;
    uint32_t count;
  };

  void SendAll(const Destination& destination);
  void SendFrom(const Forwarding::Ingress& ingress);
  void Send(PortId source, uint8_t traffic, uint32_t hosts);
  void Arrive(PortId source, uint32_t pairs, SlBranches& longest, StateId start);
  SlBranches& BranchesOn(unsigned sl);
  void Count(std::span<const Destination> destinations);
  void AddUpLinks(unsigned sl, uint32_t destinations);
  void AddDependencies(unsigned sl, StateId from, DependencyGraph& dependencies);

  const Forwarding& forwarding_;
  const Fabric& fabric_;
  const DistancesToHosts& all_distances_;
  RouteTotals totals_;
  std::array<std::optional<SlBranches>, kSlCount + 1> by_sl_;
  std::vector<uint32_t> loaded_in_;  // By switch port: the last `round_` in which pairs left by it.
  uint32_t round_ = 0;

  // Of the destination at hand.
  Destination destination_;
  uint32_t sls_in_use_ = 0;  // A bit for each element of `by_sl_`.
  uint64_t shortest_links_ = 0;
  std::vector<FaultyRoutes> lost_;
  std::vector<FaultyRoutes> detours_;
};

}  // namespace ibverify
