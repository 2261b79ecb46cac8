#include "verify/routing/area.h"

#include "src/formats/fabric_files.h"
#include "src/formats/topology/node_name_map.h"
#include "src/formats/unicast/formats.h"
#include "verify/forwarding/forwarding.h"
#include "verify/routing/requirements.h"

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

// The union of a switch's private tables can prove a pass, but no failure.
template <Result (*check)(const Subject&)>
Result UnlessUnproven(const Subject& subject) {
  Result result = check(subject);
  if (result.violations == 0 || !HasPrivateTables(*subject.evidence.fabric)) return result;
  return Skipped(fmt::format(
      "switches have several private tables, and which one a packet meets is not known. If it "
      "could meet any: {}",
      result.summary));
}

}  // namespace

Area RoutingArea(const RoutingOptions& options) {
  const std::vector routes{kForwardingTables, kPairOfHosts, kTablesInUse};
  return {.formats = UnicastFormats(),
          .assemble = std::bind_front(AssembleRouting, options),
          .requirements = {
              {"route.reachable", UnlessUnproven<CheckReachable>, routes},
              {"route.switch-reachable", UnlessUnproven<CheckSwitchReachable>, routes},
              {"route.loop-free", UnlessUnproven<CheckLoopFree>, routes},
              {"route.credit-loop-free", UnlessUnproven<CheckCreditLoopFree>, routes},
              {"route.management-credit-loop-free", UnlessUnproven<CheckManagementCreditLoopFree>,
               routes},
              {"route.adaptive-groups",
               CheckAdaptiveGroups,
               {kForwardingTables, kPairOfHosts, kAdaptiveGroups}},
              {"route.minimal", UnlessUnproven<CheckMinimal>, routes},
              {"route.balanced", UnlessUnproven<CheckBalanced>, routes},
          }};
}

}  // namespace ibverify
