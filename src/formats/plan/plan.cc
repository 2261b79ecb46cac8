#include "src/formats/plan/plan.h"

#include <fmt/format.h>

#include "src/fabric/input_error.h"
#include "src/formats/ibdiagnet/formats.h"
#include "src/formats/plan/plan_csv.h"
#include "src/formats/topology/formats.h"
#include "src/formats/topology/merge.h"

namespace ibverify {
namespace {

void TakeCablesOf(TopologyDump dump, CablingPlan& plan) {
  const Topology& topology = dump.topology;
  if (!topology.defects().empty()) {
    const PortId port = topology.defects().front().port;
    throw InputError(dump.file, dump.LineOf(port),
                     "the plan contradicts itself about " + topology.PortName(port));
  }
  const auto end = [&](PortId id) {
    const Port& port = topology.port(id);
    return PlannedEnd{topology.node(port.node).description, std::to_string(port.number), id};
  };
  for (PortId id = 0; id < topology.ports().size(); ++id) {
    const PortId peer = topology.port(id).peer;
    if (peer != kNone && id < peer)
      plan.cables.push_back({end(id), end(peer), topology.RateOf(id)});
  }
  plan.has_guids = dump.detail != TopologyDump::Detail::kBareDesign;
  plan.topology = std::move(dump.topology);
}

}  // namespace

CablingPlan ReadPlan(std::span<const std::string> paths) {
  std::vector<Format> formats = TopologyFormats();
  for (Format& format : IbdiagnetFormats()) formats.push_back(std::move(format));
  formats.push_back(PlanCsvFormat());
  Reading reading = ReadDocuments(paths, formats);
  ChooseIbdiagnetRun(reading.documents, reading.sources);

  CablingPlan plan{.name = fmt::format("{}", fmt::join(paths, ", "))};
  for (std::vector<PlannedCable>& cables : reading.documents.Take<std::vector<PlannedCable>>()) {
    std::ranges::move(cables, std::back_inserter(plan.cables));
  }
  if (std::vector<TopologyDump> dumps = reading.documents.Take<TopologyDump>(); !dumps.empty()) {
    if (!plan.cables.empty()) {
      throw InputError(plan.name, "give the plan as spreadsheets or as a topology, not as both");
    }
    TakeCablesOf(MergeTopologies(std::move(dumps)), plan);
  }
  if (plan.cables.empty()) throw InputError(plan.name, "the plan holds no cable");
  return plan;
}

}  // namespace ibverify
