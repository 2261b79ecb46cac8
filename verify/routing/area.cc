#include "verify/routing/area.h"

#include <filesystem>

#include "src/fabric/input_error.h"
#include "src/formats/fabric_files.h"
#include "src/formats/topology/formats.h"
#include "src/formats/topology/merge.h"
#include "src/formats/topology/node_name_map.h"
#include "verify/routing/requirements.h"

namespace ibverify {
namespace {

CablingPlan ReadPlan(const std::string& path) {
  auto dumps = ReadDocuments({&path, 1}, TopologyFormats()).documents.Take<TopologyDump>();
  if (dumps.empty()) throw InputError(path, "the plan holds no topology");
  TopologyDump plan = MergeTopologies(std::move(dumps));
  if (!plan.topology.defects().empty()) {
    const PortId port = plan.topology.defects().front().port;
    throw InputError(plan.file, plan.LineOf(port),
                     "the plan is at odds with itself about " + plan.topology.PortName(port));
  }
  return {std::move(plan.topology), plan.detail != TopologyDump::Detail::kBareDesign};
}

// A plan kept in the folder of the dumps is no dump.
void SetPlanAside(const std::string& plan, Documents& documents) {
  std::vector<TopologyDump> dumps = documents.Take<TopologyDump>();
  for (TopologyDump& dump : dumps) {
    std::error_code not_a_file;
    if (dumps.size() == 1 || !std::filesystem::equivalent(dump.file, plan, not_a_file)) {
      documents.Add(std::move(dump));
    }
  }
}

void Assemble(Documents& documents, const Arguments& arguments, Evidence& evidence) {
  if (const auto plan = arguments.Text("--plan")) {
    evidence.Attach(ReadPlan(*plan));
    SetPlanAside(*plan, documents);
  }
  evidence.fabric = AssembleFabric(documents, evidence.sources);
  if (const auto names = arguments.Text("--node-name-map"); names && evidence.fabric) {
    evidence.fabric->topology = ApplyNodeNameMap(evidence.fabric->topology, *names);
  }
}

template <Result (*check)(const Subject&)>
Result GivenTopology(const Subject& subject) {
  return subject.evidence.fabric ? check(subject) : Skipped("no topology was given");
}

template <Result (*check)(const Subject&)>
Result GivenRoutes(const Subject& subject) {
  const std::optional<Fabric>& fabric = subject.evidence.fabric;
  if (!fabric || !fabric->unicast) return Skipped("no forwarding tables were given");
  if (fabric->topology.hosts().size() < 2) return Skipped("the fabric has no pair of hosts");
  return check(subject);
}

}  // namespace

Area RoutingArea() {
  return {.formats = FabricFormats(),
          .options = {{.name = "--plan",
                       .value = "TOPOLOGY",
                       .help = "The cabling that the fabric should have"}},
          .assemble = Assemble,
          .requirements = {
              {"topology.consistent", GivenTopology<CheckConsistent>},
              {"topology.link-rate", GivenTopology<CheckLinkRate>},
              {"topology.as-planned", GivenTopology<CheckAsPlanned>},
              {"route.reachable", GivenRoutes<CheckReachable>},
              {"route.switch-reachable", GivenRoutes<CheckSwitchReachable>},
              {"route.loop-free", GivenRoutes<CheckLoopFree>},
              {"route.credit-loop-free", GivenRoutes<CheckCreditLoopFree>},
              {"route.minimal", GivenRoutes<CheckMinimal>},
              {"route.balanced", GivenRoutes<CheckBalanced>},
          }};
}

}  // namespace ibverify
