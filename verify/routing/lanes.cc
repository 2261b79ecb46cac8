#include "verify/routing/lanes.h"

#include <bit>

namespace ibverify {
namespace {

template <class Visit>
void ForEachBit(unsigned bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(static_cast<unsigned>(std::countr_zero(bits)));
}

}  // namespace

VlMap MapAt(const Fabric& fabric, PortId previous, PortId exit) {
  if (!fabric.sl2vl) return {};
  const Topology& topology = fabric.topology;
  const PortNum input = previous == kNone ? 0 : topology.port(topology.port(previous).peer).number;
  // An end port whose table is not given is taken to drop nothing.
  return fabric.sl2vl->Get(input, exit).value_or(VlMap{0});
}

SlMask SlsOf(const Fabric& fabric, PortId source, Lid lid) {
  return fabric.path_sls ? fabric.path_sls->Get(source, lid) : 1;
}

SlMask DroppedBy(VlMap map) {
  const uint64_t pairs = map.nibbles & map.nibbles >> 2;
  SlMask dropped = 0;
  for (uint64_t full = pairs & pairs >> 1 & 0x1111111111111111; full != 0; full &= full - 1) {
    dropped |= 1U << std::countr_zero(full) / 4;
  }
  return dropped;
}

bool LanesMatter(const Fabric& fabric) {
  if (fabric.path_sls || !fabric.sl2vl) return fabric.path_sls.has_value();
  const Topology& topology = fabric.topology;
  for (PortId exit = 0; exit < topology.ports().size(); ++exit) {
    for (const Port& input : topology.PortsOf(topology.port(exit).node)) {
      const std::optional<VlMap> map = fabric.sl2vl->Get(input.number, exit);
      if (map && map->Vl(0) == kManagementVl) return true;
    }
  }
  return false;
}

void LaneTracker::Start() {
  for (const NodeId at : tree_.order()) {
    const RouteTree::Step& step = tree_[at];
    Traffic& traffic = switches_[at] = {};
    if (step.blame || step.next == kNone) continue;
    traffic.onward = MapAt(fabric_, step.exit, tree_[step.next].exit);
    traffic.dropped_later = DroppedBy(traffic.onward) | switches_[step.next].dropped_later;
  }
}

Blame LaneTracker::Send(PortId source, NodeId at, SlMask sls) {
  Traffic& traffic = switches_[at];
  const VlMap first = MapAt(fabric_, source, tree_[at].exit);
  if ((sls & DroppedBy(MapAt(fabric_, kNone, source))) != 0) return {Fault::kManagementVl, source};
  if ((sls & DroppedBy(first)) != 0) return {Fault::kManagementVl, tree_[at].exit};
  if ((sls & traffic.dropped_later) != 0) {
    while ((sls & DroppedBy(switches_[at].onward)) == 0) at = tree_[at].next;
    return {Fault::kManagementVl, tree_[tree_[at].next].exit};
  }
  traffic.sls |= sls;
  ForEachBit(sls, [&](unsigned sl) { traffic.vls[sl] |= 1U << LaneOf(fabric_, first, sl); });
  return {};
}

void LaneTracker::Finish(DependencyGraph& dependencies) {
  const std::span<const NodeId> order = tree_.order();
  for (auto at = order.rbegin(); at != order.rend(); ++at) {
    const RouteTree::Step& step = tree_[*at];
    const Traffic& traffic = switches_[*at];
    if (step.blame || step.links < 2) continue;
    Traffic& next = switches_[step.next];
    next.sls |= traffic.sls;
    ForEachBit(traffic.sls, [&](unsigned sl) {
      const Channel wanted{tree_[step.next].exit, LaneOf(fabric_, traffic.onward, sl)};
      next.vls[sl] |= 1U << wanted.vl;
      ForEachBit(traffic.vls[sl], [&](unsigned vl) { dependencies.Add({step.exit, vl}, wanted); });
    });
  }
}

}  // namespace ibverify
