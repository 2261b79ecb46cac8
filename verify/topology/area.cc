#include "verify/topology/area.h"

#include <filesystem>

#include "src/formats/ibdiagnet/formats.h"
#include "src/formats/plan/plan.h"
#include "src/formats/topology/formats.h"
#include "src/formats/topology/topology_dump.h"
#include "verify/topology/requirements.h"

namespace ibverify {
namespace {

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
  ChooseIbdiagnetRun(documents, evidence.sources);
  if (options.plan.empty()) return;
  evidence.Attach(ReadPlan(options.plan));
  for (const std::string& file : options.plan) SetPlanAside(file, documents);
}

constexpr EvidenceKind kPlan{"no --plan was given", Has<CablingPlan>, [](const Evidence& evidence) {
                               return std::string(Has<CablingPlan>(evidence) ? "--plan" : "");
                             }};

}  // namespace

Area TopologyArea(const TopologyOptions& options) {
  std::vector<Format> formats = TopologyFormats();
  for (Format& format : IbdiagnetFormats()) formats.push_back(std::move(format));
  return {.formats = std::move(formats),
          .assemble = std::bind_front(AssembleTopology, options),
          .requirements = {
              {"topology.consistent", CheckConsistent, {kTopology}},
              {"topology.link-rate", CheckLinkRate, {kTopology}},
              {"topology.as-planned", CheckAsPlanned, {kTopology, kPlan}},
              {"topology.rails", CheckRails, {kTopology}},
              {"topology.symmetric", CheckSymmetric, {kTopology}},
          }};
}

}  // namespace ibverify
