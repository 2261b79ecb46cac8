#include "src/routing/balanced/rate_rounds.h"

#include <algorithm>
#include <cmath>

namespace ibverify::routing {
namespace {

constexpr size_t kRoundsInAStep = 8;
constexpr size_t kMostRounds = 4 * kRoundsInAStep;
constexpr size_t kFlowsInAllRounds = 400'000;

double OverloadOf(std::span<const uint32_t> carried, std::span<const double> allowances) {
  double overload = kHarmlessOverload;
  for (PortId link = 0; link < carried.size(); ++link) {
    if (allowances[link] != 0) overload = std::max(overload, carried[link] / allowances[link]);
  }
  return overload;
}

}  // namespace

std::vector<double> Allowances(const Flows& flows) {
  const Topology& topology = flows.tree().topology();
  std::vector<double> gbps(topology.switch_port_count());
  double bound = 0;
  for (PortId link = 0; link < gbps.size(); ++link) {
    const uint32_t fair = flows.bounds().fair_routes(link);
    if (fair != 0) gbps[link] = DataGbps(topology.RateOf(link));
    if (gbps[link] != 0) bound = std::max(bound, fair / gbps[link]);
  }
  for (double& rate : gbps) rate *= bound;
  return gbps;
}

double Overload(const Flows& flows, const SlotRoutes& routes) {
  if (flows.bounds().slow_links().empty()) return kHarmlessOverload;
  return OverloadOf(TakeSurvey(flows, routes).routes, Allowances(flows));
}

SweepOutcome SweepByRate(const Flows& flows, Survey survey, uint32_t limit, SlotRoutes& routes) {
  const size_t rounds = std::min(kMostRounds, kFlowsInAllRounds / flows.count());
  if (flows.bounds().slow_links().empty() || rounds < 2) {
    return SweepFlows(flows, std::move(survey), limit, routes);
  }
  const std::vector<double> allowances = Allowances(flows);
  const SlotRoutes unplaced = routes;
  SweepOutcome best;
  double least_overload = HUGE_VAL;
  Bias bias;
  for (size_t round = 0; round < rounds && least_overload > kHarmlessOverload; ++round) {
    if (round % kRoundsInAStep == 0) {
      bias = {.tolls = std::vector<uint32_t>(allowances.size()),
              .free_crowding = static_cast<uint32_t>(round / kRoundsInAStep)};
    }
    SlotRoutes trial = unplaced;
    const SweepOutcome outcome = SweepFlows(flows, survey, limit, trial, bias);
    const std::vector<uint32_t> carried = TakeSurvey(flows, trial).routes;
    if (const double overload = OverloadOf(carried, allowances); overload < least_overload) {
      least_overload = overload;
      best = outcome;
      routes = std::move(trial);
    }
    for (PortId link = 0; link < carried.size(); ++link) {
      if (allowances[link] != 0)
        bias.tolls[link] += std::max(0.0, carried[link] - allowances[link]);
    }
  }
  return best;
}

}  // namespace ibverify::routing
