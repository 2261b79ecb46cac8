#include "verify/routing/area.h"

#include "src/formats/fabric_files.h"
#include "src/formats/topology/node_name_map.h"
#include "src/formats/unicast/formats.h"
#include "verify/routing/requirements.h"

namespace ibverify {
namespace {

void AssembleRouting(const RoutingOptions& options, Documents& documents, Evidence& evidence) {
  evidence.fabric = AssembleFabric(documents, evidence.sources);
  if (options.node_name_map && evidence.fabric) {
    evidence.fabric->topology = ApplyNodeNameMap(evidence.fabric->topology, *options.node_name_map);
  }
}

constexpr EvidenceKind kPairOfHosts{
    "the fabric has no pair of hosts",
    [](const Evidence& evidence) { return evidence.fabric->topology.hosts().size() >= 2; }};

}  // namespace

Area RoutingArea(const RoutingOptions& options) {
  const std::vector routes{kForwardingTables, kPairOfHosts};
  return {.formats = UnicastFormats(),
          .assemble = std::bind_front(AssembleRouting, options),
          .requirements = {
              {"route.reachable", CheckReachable, routes},
              {"route.switch-reachable", CheckSwitchReachable, routes},
              {"route.loop-free", CheckLoopFree, routes},
              {"route.credit-loop-free", CheckCreditLoopFree, routes},
              {"route.minimal", CheckMinimal, routes},
              {"route.balanced", CheckBalanced, routes},
          }};
}

}  // namespace ibverify
