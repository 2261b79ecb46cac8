#include "verify/routing/area.h"

#include "src/formats/fabric_files.h"
#include "src/formats/topology/node_name_map.h"
#include "src/formats/unicast/formats.h"
#include "verify/forwarding/forwarding.h"
#include "verify/routing/requirements.h"
#include "verify/routing/survey/route_survey.h"

namespace ibverify {
namespace {

void AssembleRouting(const RoutingOptions& options, Documents& documents, Evidence& evidence) {
  evidence.fabric = AssembleFabric(documents, evidence.sources, options.lmc);
  if (options.node_name_map && evidence.fabric) {
    evidence.fabric->topology = ApplyNodeNameMap(evidence.fabric->topology, *options.node_name_map);
  }
}

constexpr EvidenceKind kPairOfHosts{
    "the fabric has no pair of hosts",
    [](const Evidence& evidence) { return evidence.fabric->topology.hosts().size() >= 2; }};

constexpr EvidenceKind kTablesInUse{
    "some switches forward by private tables, which are not given: add ibdiagnet2.far",
    [](const Evidence& evidence) { return SwitchWithUnknownTables(*evidence.fabric) == kNone; }};

constexpr EvidenceKind kAdaptiveGroups{
    "no adaptive routing tables were given",
    [](const Evidence& evidence) { return !evidence.fabric->groups.empty(); }};

Result Unproven(std::string_view finding) {
  return Skipped(fmt::format(
      "switches have several private tables, and which one a packet meets is not known. If it "
      "could meet any: {}",
      finding));
}

// The union of a switch's private tables can prove a pass, but no failure. A check that covers only
// the routes that arrive names the `lost` ones: they may really arrive, so its pass is no proof.
template <Result (*check)(const Subject&), FaultCounts RouteTotals::*... lost>
Result UnlessUnproven(const Subject& subject) {
  Result result = check(subject);
  if (!HasPrivateTables(*subject.evidence.fabric)) return result;
  if (result.violations != 0) return Unproven(result.summary);
  if ((... && (subject.Analysis<RouteSurvey>().*lost).empty())) return result;
  return Unproven("some routes have a branch that never arrives, and were not judged");
}

constexpr auto kPairs = &RouteTotals::lost_pairs;
constexpr auto kSwitchRoutes = &RouteTotals::lost_switch_routes;

}  // namespace

Area RoutingArea(const RoutingOptions& options) {
  const std::vector routes{kForwardingTables, kPairOfHosts, kTablesInUse};
  return {.formats = UnicastFormats(),
          .assemble = std::bind_front(AssembleRouting, options),
          .requirements = {
              {"route.reachable", UnlessUnproven<CheckReachable>, routes},
              {"route.switch-reachable", UnlessUnproven<CheckSwitchReachable>, routes},
              {"route.loop-free", UnlessUnproven<CheckLoopFree>, routes},
              {"route.credit-loop-free", UnlessUnproven<CheckCreditLoopFree, kPairs>, routes},
              {"route.management-credit-loop-free",
               UnlessUnproven<CheckManagementCreditLoopFree, kPairs, kSwitchRoutes>, routes},
              {"route.adaptive-groups",
               CheckAdaptiveGroups,
               {kForwardingTables, kPairOfHosts, kAdaptiveGroups}},
              {"route.minimal", UnlessUnproven<CheckMinimal, kPairs>, routes},
              {"route.balanced", UnlessUnproven<CheckBalanced, kPairs>, routes},
          }};
}

}  // namespace ibverify
