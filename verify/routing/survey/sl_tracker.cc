#include "verify/routing/survey/sl_tracker.h"

namespace ibverify {

void SlTracker::Start() {
  for (const NodeId at : tree_.order()) {
    const RouteTree::Step& step = tree_[at];
    Traffic& traffic = switches_[at] = {};
    if (step.blame || step.next == kNone) continue;
    traffic.onward = VlMapAfter(fabric_, step.exit, tree_[step.next].exit);
    traffic.dropped_later = DroppedBy(traffic.onward) | switches_[step.next].dropped_later;
  }
}

Blame SlTracker::Send(PortId source, NodeId at, SlMask sls) {
  Traffic& traffic = switches_[at];
  const PortId exit = tree_[at].exit;
  const VlMap first = source < fabric_.topology.switch_port_count()
                          ? VlMapAt(fabric_, 0, exit)
                          : VlMapAfter(fabric_, source, exit);
  if (const Blame blame = forwarding_.BlameForSending(source, sls)) return blame;
  if ((sls & DroppedBy(first)) != 0) return {Fault::kManagementVl, exit};
  if ((sls & traffic.dropped_later) != 0) {
    while ((sls & DroppedBy(switches_[at].onward)) == 0) at = tree_[at].next;
    return {Fault::kManagementVl, tree_[tree_[at].next].exit};
  }
  traffic.sls |= sls;
  ForEachBit(sls, [&](unsigned sl) { traffic.vls[sl] |= 1U << CreditVl(fabric_, first, sl); });
  return {};
}

void SlTracker::Finish(DependencyGraph& dependencies) {
  const std::span<const NodeId> order = tree_.order();
  for (auto at = order.rbegin(); at != order.rend(); ++at) {
    const RouteTree::Step& step = tree_[*at];
    const Traffic& traffic = switches_[*at];
    if (step.blame || step.links < 2) continue;
    Traffic& next = switches_[step.next];
    next.sls |= traffic.sls;
    ForEachBit(traffic.sls, [&](unsigned sl) {
      const Channel wanted{tree_[step.next].exit, CreditVl(fabric_, traffic.onward, sl)};
      next.vls[sl] |= 1U << wanted.vl;
      ForEachBit(traffic.vls[sl], [&](unsigned vl) { dependencies.Add({step.exit, vl}, wanted); });
    });
  }
}

}  // namespace ibverify
