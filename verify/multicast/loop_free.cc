#include "verify/evidence/witness.h"
#include "verify/multicast/multicast_view.h"
#include "verify/multicast/requirements.h"
#include "verify/multicast/tree_graph.h"

namespace ibverify {
namespace {

Witness Describe(const MulticastView& view, Mlid mlid, std::span<const PortId> cycle) {
  const Topology& topology = view.topology;
  const PortId start = topology.PortOf(topology.port(cycle.front()).node, 0);
  Witness witness{.text = fmt::format("{} has a cycle of {} through {}", mlid,
                                      Count(cycle.size(), "cable"), topology.PortName(start)),
                  .key = view.Key(mlid),
                  .trace = view.TraceArguments(start, mlid)};
  for (const PortId exit : cycle) {
    witness.steps.push_back(fmt::format("{} to {}", topology.PortName(exit),
                                        topology.PortName(topology.port(exit).peer)));
    witness.key += " " + topology.PortKey(exit);
    witness.places.push_back(PlaceOf(topology, exit));
  }
  return witness;
}

}  // namespace

Result CheckMulticastLoopFree(const Subject& subject) {
  const MulticastView view = MulticastView::Of(subject.evidence);

  Findings findings;
  const std::vector<Mlid> mlids = view.tables.Mlids();
  for (const Mlid mlid : mlids) {
    const auto cycle = TreeGraph(view.topology, view.tables.Bits(mlid)).FindCycle();
    if (!cycle.empty()) findings.Add(1, [&] { return Describe(view, mlid, cycle); });
  }
  Result result = std::move(findings).Judge();
  result.summary = fmt::format("a cycle in {} of {}",
                               result.violations == 0 ? "none" : Grouped(result.violations),
                               Count(mlids.size(), "tree"));
  if (mlids.empty()) result.summary = "there are no multicast trees";
  result.metrics = {{"trees", static_cast<double>(mlids.size())}};
  return result;
}

}  // namespace ibverify
