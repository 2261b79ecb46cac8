#include "verify/topology/area.h"

#include <filesystem>

#include "src/fabric/input_error.h"
#include "src/formats/topology/formats.h"
#include "src/formats/topology/merge.h"
#include "verify/topology/requirements.h"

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

void AssembleTopology(const TopologyOptions& options, Documents& documents, Evidence& evidence) {
  if (!options.plan) return;
  evidence.Attach(ReadPlan(*options.plan));
  SetPlanAside(*options.plan, documents);
}

constexpr EvidenceKind kPlan{"no --plan was given", Has<CablingPlan>, [](const Evidence& evidence) {
                               return std::string(Has<CablingPlan>(evidence) ? "--plan" : "");
                             }};

}  // namespace

Area TopologyArea(const TopologyOptions& options) {
  return {.formats = TopologyFormats(),
          .assemble = std::bind_front(AssembleTopology, options),
          .requirements = {
              {"topology.consistent", CheckConsistent, {kTopology}},
              {"topology.link-rate", CheckLinkRate, {kTopology}},
              {"topology.as-planned", CheckAsPlanned, {kTopology, kPlan}},
          }};
}

}  // namespace ibverify
