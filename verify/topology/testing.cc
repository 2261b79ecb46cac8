#include "verify/topology/testing.h"

#include "src/fabric/topology_builder.h"
#include "verify/cli/scratch.h"
#include "verify/evidence/testing.h"
#include "verify/topology/area.h"

namespace ibverify {
namespace {

bool IsSwitch(const End& end) { return end.node.starts_with("MF0;"); }

PortFacts FactsOf(const End& end, LinkRate rate) {
  const Guid guid{std::hash<std::string>()(end.node)};
  return {.node = {guid, IsSwitch(end) ? NodeType::kSwitch : NodeType::kCa,
                   std::string_view(end.node).substr(0, end.node.find('#')),
                   static_cast<PortNum>(IsSwitch(end) ? 64 : 1)},
          .number = end.port,
          .guid = IsSwitch(end) || end.plane != 0 ? guid : Guid{Raw(guid) + end.port},
          .rate = rate,
          .label = end.label,
          .plane = end.plane};
}

End OnPlane(End end, uint8_t plane) {
  end.plane = plane;
  if (IsSwitch(end)) {
    end.node.back() = static_cast<char>('0' + plane);
  } else {
    end.port = plane;
  }
  return end;
}

}  // namespace

std::string Switch(std::string_view name) { return fmt::format("MF0;{}:MQM9700/U1", name); }
std::string Leaf(unsigned rail) { return Switch(fmt::format("leaf-{}", rail)); }

Cables Cluster(unsigned servers) {
  Cables cables;
  for (unsigned server = 0; server < servers; ++server) {
    for (unsigned rail = 0; rail < 4; ++rail) {
      cables.push_back({{fmt::format("gpu{} mlx5_{}", server, rail)},
                        {Leaf(rail), static_cast<PortNum>(server + 1)}});
    }
  }
  for (unsigned link = 0; link < 16; ++link) {
    cables.push_back(
        {{Leaf(link / 4), static_cast<PortNum>(33 + link % 4)},
         {Switch(fmt::format("spine-{}", link % 2)), static_cast<PortNum>(link / 2 + 1)}});
  }
  return cables;
}

Cables Swapped(Cables cables, size_t a, size_t b) {
  std::swap(cables[a].upper, cables[b].upper);
  return cables;
}

Cables OnTwoPlanes(const Cables& cables) {
  Cables links;
  for (const Cable& cable : cables) {
    for (const uint8_t plane : {1, 2}) {
      links.push_back({OnPlane(cable.lower, plane),
                       OnPlane(cable.upper, plane),
                       {static_cast<uint8_t>(cable.rate.lanes / 2), cable.rate.speed}});
    }
  }
  return links;
}

Topology Built(const Cables& cables) {
  TopologyBuilder builder;
  for (const Cable& cable : cables) {
    builder.AddCable(FactsOf(cable.lower, cable.rate), FactsOf(cable.upper, cable.rate));
  }
  return builder.Build();
}

std::map<std::string, Result> Judge(Topology topology, const std::string& plan) {
  TopologyOptions options;
  if (!plan.empty()) options.plan = {ScratchFile("plan.csv", plan)};
  Evidence evidence = EvidenceOf(TopologyArea(options), {});
  evidence.fabric = {.topology = std::move(topology)};
  return ResultsOf(TopologyArea(), evidence);
}

Texts Findings(const Result& result) {
  Texts texts;
  for (const Witness& witness : result.witnesses) texts.push_back(witness.text);
  return texts;
}

}  // namespace ibverify
