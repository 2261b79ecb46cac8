#include "src/routing/previous/previous.h"

#include <algorithm>
#include <optional>

#include "src/fabric/distances/switch_distances.h"
#include "src/routing/balanced/shift_sweep.h"
#include "src/routing/tree/parallel.h"

namespace ibverify::routing {
namespace {

// For each LID, the one that the same port had at the same offset; else kNoLid.
std::vector<Lid> EarlierLids(const Topology& earlier, const Topology& topology) {
  std::vector<Lid> lids(Raw(topology.top_lid()) + 1U, kNoLid);
  for (unsigned lid = 1; lid < lids.size(); ++lid) {
    const PortId now = topology.PortAt(static_cast<Lid>(lid));
    const PortId then = now == kNone ? kNone : earlier.FindPort(topology.port(now).guid);
    if (then == kNone) continue;
    const unsigned offset = lid - Raw(topology.port(now).lid);
    if (offset < earlier.port(then).lid_count()) lids[lid] = earlier.port(then).lid + offset;
  }
  return lids;
}

// Moves onto the new links the flows that fresh routes would put there.
void UseNewLinks(const Flows& flows, const std::vector<bool>& new_link, const SlotRoutes& fresh,
                 SlotRoutes& routes) {
  const Tree& tree = flows.paths().tree();
  for (const Run& source : flows.order().runs) {
    for (uint32_t slot = 0; slot < flows.order().slots.size(); ++slot) {
      Path path;
      if (!flows.Exists(source.at, slot) || !flows.Follow(fresh, source.at, slot, path)) continue;
      if (std::ranges::none_of(path, [&](PortId link) { return new_link[link]; })) continue;
      for (NodeId at = source.at; const PortId link : path) {
        routes[at][slot] = fresh[at][slot];
        at = tree.Far(link);
      }
    }
  }
}

}  // namespace

Previous::Previous(const Fabric& earlier, const Topology& topology)
    : tables(topology.switch_count(), topology.top_lid()), new_link(topology.switch_port_count()) {
  const Topology& before = earlier.topology;
  const std::vector<Lid> lids = EarlierLids(before, topology);
  ForEachIndex(topology.switch_count(), [&](NodeId at) {
    const NodeId then = before.FindNode(topology.node(at).guid);
    if (!before.IsSwitch(then)) return;
    std::ranges::transform(lids, tables.row(at).begin(), [&](Lid lid) {
      return lid == kNoLid ? kNoRoute : earlier.unicast->Get(then, lid);
    });
  });
  for (const PortId host : earlier.ca_order) {
    ca_order.push_back(host == kNone ? kNone : topology.FindPort(before.port(host).guid));
  }
  for (PortId link = 0; link < new_link.size(); ++link) {
    const NodeId far = SwitchBehind(topology, link);
    if (far == kNone) continue;
    const NodeId then = before.FindNode(topology.port(link).guid);
    const PortId port =
        before.IsSwitch(then) ? before.PortOf(then, topology.port(link).number) : kNone;
    const NodeId was = port == kNone ? kNone : SwitchBehind(before, port);
    new_link[link] = was == kNone || before.node(was).guid != topology.node(far).guid;
  }
}

SlotRoutes Adapt(const Flows& flows, const std::vector<bool>& new_link, SlotRoutes kept,
                 const std::function<SlotRoutes()>& afresh) {
  const LoadBounds bounds(flows.paths().tree());
  std::optional<SlotRoutes> fresh;
  if (std::ranges::count(new_link, true) > 0) {
    fresh = afresh();
    UseNewLinks(flows, new_link, *fresh, kept);
  }
  SlotRoutes mended = kept;
  const uint32_t congestion = MendFlows(flows, bounds, kNoLimit, mended).congestion;
  // Any one displaced flow costs a 2, so less is not worth a change.
  uint32_t limit = std::max(bounds.congestion, 2U);
  if (congestion <= limit) return mended;

  if (!fresh) fresh = afresh();
  limit = std::max(limit, MendFlows(flows, bounds, kNoLimit, *fresh).congestion);
  if (congestion <= limit) return mended;

  // Starting afresh changes so much that it must gain more than one step.
  const uint32_t relieved = MendFlows(flows, bounds, limit, kept).congestion;
  if (std::min(relieved, congestion) > limit + 1) return *std::move(fresh);
  return relieved < congestion ? std::move(kept) : std::move(mended);
}

}  // namespace ibverify::routing
