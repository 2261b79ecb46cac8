#include "verify/resilience/whatif.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>

#include "property_tests/resilience/any_fabric.h"
#include "property_tests/resilience/brute_force.h"
#include "src/fabric/generate/failures.h"
#include "src/formats/host_list/host_list.h"
#include "verify/evidence/testing.h"
#include "verify/evidence/witness.h"

namespace ibverify {
namespace {

using Results = std::map<std::string, Result>;

Results ById(std::vector<Result> results) {
  Results by_id;
  for (Result& result : results) by_id[result.id] = std::move(result);
  return by_id;
}

void RequireCount(const Result& result, std::optional<uint64_t> violations, Status otherwise) {
  const Status status = !violations        ? Status::kSkipped
                        : violations == 0U ? Status::kPass
                                           : otherwise;
  RC_ASSERT(Raw(result.status) == Raw(status));
  RC_ASSERT(result.violations == violations.value_or(0));
}

// The servers of a line such as "senders: H[0-3]".
std::set<std::string> ServersIn(const std::string& step) {
  const std::vector<std::string> names = ExpandHostList(step.substr(step.find(' ') + 1));
  return {names.begin(), names.end()};
}

RC_GTEST_PROP(Whatif, JudgesNamedLossesAsABruteForceRemovalDoes, ()) {
  const Fabric fabric = AnyRoutedFabric();
  const Loss loss = AnyLoss(fabric.topology);
  const TrueEffect truth = RemoveAndSearch(fabric, loss);
  RC_CLASSIFY(truth.hosts_cut_off > 0, "cuts off");
  RC_CLASSIFY(!fabric.groups.empty(), "adaptive");
  Results results = ById(JudgeLoss(fabric, loss));

  RequireCount(results["resilience.connected"], truth.hosts_cut_off, Status::kFail);
  for (const Witness& witness : results["resilience.connected"].witnesses) {
    RC_ASSERT(ServersIn(witness.steps.at(0)).size() == witness.violations);
  }
  RequireCount(results["resilience.up-down"], truth.pairs_without_up_down, Status::kWarn);
  RC_ASSERT(MetricOf(results["resilience.bandwidth"], "worst_share", -1) ==
            truth.worst_share.value_or(-1));
  const Result& interrupted = results["resilience.interrupted"];
  RC_ASSERT(MetricOf(interrupted, "pairs") == truth.pairs_interrupted);
  RC_ASSERT(interrupted.summary.find(" of " + Count(truth.pairs, "pair")) != std::string::npos);
  RC_ASSERT(interrupted.witnesses.size() == truth.crossings.size());
  for (const Witness& witness : interrupted.witnesses) {
    const auto [node, port] = witness.places.at(0);
    const TrueEffect::Crossing& crossing =
        truth.crossings.at(fabric.topology.PortOf(fabric.topology.FindNode(node), port));
    RC_ASSERT(witness.text.starts_with(Count(crossing.pairs, "route")));
    RC_ASSERT(ServersIn(witness.steps.at(0)) == crossing.senders);
    RC_ASSERT(ServersIn(witness.steps.at(1)) == crossing.receivers);
  }
}

// By the label of its row.
std::map<std::string, Loss> EverySingleLoss(const Topology& topology) {
  std::map<std::string, Loss> losses;
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    losses["switch " + topology.NodeName(at)] = {.switches = {at}};
  }
  for (const PortId port : SwitchCables(topology)) {
    const PortId end = std::min(port, topology.port(port).peer);
    if (topology.CarriesData(end)) losses["cable " + CableName(topology, end)] = {.cables = {end}};
  }
  return losses;
}

RC_GTEST_PROP(Whatif, JudgesEachSingleLossAsABruteForceRemovalDoes, ()) {
  const Fabric fabric = AnyRoutedFabric();
  Results results = ById(JudgeSingleLosses(fabric));
  const Table& table = results["resilience.connected"].tables.at(0);
  const std::map<std::string, Loss> losses = EverySingleLoss(fabric.topology);
  RC_ASSERT(table.rows.size() == losses.size());

  uint64_t cutting = 0;
  std::optional<uint64_t> breaking;
  uint64_t most_interrupted = 0;
  double least_share = 2;
  uint64_t last_cut_off = UINT64_MAX;
  for (const Table::Row& row : table.rows) {
    RC_LOG() << row.label << '\n';
    const TrueEffect truth = RemoveAndSearch(fabric, losses.at(row.label));
    std::vector<double> expected{static_cast<double>(truth.hosts_cut_off)};
    if (truth.pairs_without_up_down) expected.push_back(*truth.pairs_without_up_down);
    if (truth.worst_share) expected.push_back(*truth.worst_share);
    expected.push_back(truth.pairs_interrupted);
    RC_ASSERT(row.values == expected);
    RC_ASSERT(truth.hosts_cut_off <= last_cut_off);
    last_cut_off = truth.hosts_cut_off;
    cutting += truth.hosts_cut_off > 0;
    if (truth.pairs_without_up_down) {
      breaking = breaking.value_or(0) + (truth.pairs_without_up_down > 0U);
    }
    most_interrupted = std::max(most_interrupted, truth.pairs_interrupted);
    least_share = std::min(least_share, truth.worst_share.value_or(2));
  }
  RequireCount(results["resilience.connected"], cutting, Status::kFail);
  RequireCount(results["resilience.up-down"], breaking, Status::kWarn);
  RC_ASSERT(MetricOf(results["resilience.interrupted"], "pairs") == most_interrupted);
  RC_ASSERT(MetricOf(results["resilience.bandwidth"], "worst_share", 2) == least_share);
}

}  // namespace
}  // namespace ibverify
