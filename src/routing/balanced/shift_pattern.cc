#include "src/routing/balanced/shift_pattern.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "src/routing/tree/parallel.h"

namespace ibverify::routing {
namespace {

// Fills one switch's row, but for downward entries that have a choice. Returns
// whether it left any gap.
bool LayRow(const UpDownPaths& paths, const HostOrder& order, NodeId at,
            std::span<const UplinkPlan::Uplink> planned, std::span<const uint16_t> assigned,
            std::span<PortNum> row) {
  const Tree& tree = paths.tree();
  const PortId first_port = tree.topology().node(at).first_port;
  size_t uplinks = 0;
  for (const PortGroup& group : tree.up(at)) uplinks += group.ports.size();
  std::vector<PortNum> ports(planned.size());
  std::ranges::transform(planned, ports.begin(), &UplinkPlan::Uplink::port);
  bool gaps = uplinks > 0 && std::ranges::count(ports, kNoRoute) > 0;
  const std::span<const Reach> reach = paths.reach(at);
  const std::span<const uint8_t> choices = paths.choices(at);
  if (uplinks > 0) {
    std::ranges::transform(assigned, row.begin(),
                           [port = ports.data()](uint16_t i) { return port[i]; });
  }
  for (const Run& run : order.runs) {
    const std::span<PortNum> entries = row.subspan(run.first, run.size);
    const NodeId to = run.at;
    if (!Climbs(reach[to]) || reach[to] == kOutOfReach) {
      std::ranges::fill(entries, choices[to] == 1 ? paths.any_port(at)[to] : kNoRoute);
      gaps |= choices[to] > 1;
    } else if (choices[to] != uplinks) {
      gaps = true;
      for (PortNum& port : entries) {
        if (port != kNoRoute && !LeadsUp(reach[to], paths.reach(tree.Far(first_port + port))[to])) {
          port = kNoRoute;
        }
      }
    }
  }
  return gaps;
}

}  // namespace

ShiftPattern LayShiftPattern(const UpDownPaths& paths, const HostOrder& order,
                             const UplinkPlan& planned, unsigned rotation) {
  const Tree& tree = paths.tree();
  const Topology& topology = tree.topology();
  const std::vector<std::vector<uint16_t>> assigned = planned.Assign(order.slots.size(), rotation);
  SlotRoutes routes(tree.size(), order.slots.size(), kNoRoute);
  std::atomic<bool> gaps = false;
  ForEachIndex(tree.size(), [&](NodeId at) {
    if (LayRow(paths, order, at, planned.of(at), assigned[tree.level(at)], routes[at])) gaps = true;
  });
  // Routes come down the way that the destination's own planned lead up.
  for (const Run& run : order.runs) {
    for (uint32_t slot = run.first; slot < run.end(); ++slot) {
      for (NodeId at = run.at;;) {
        const UplinkPlan::Uplink uplink = planned.of(at)[assigned[tree.level(at)][slot]];
        if (uplink.parent == kNone || Climbs(paths.reach(uplink.parent)[run.at])) break;
        const PortNum back = uplink.port == kNoRoute
                                 ? kNoRoute
                                 : topology.port(topology.PortsOf(at)[uplink.port].peer).number;
        const bool leads = paths.Leads(uplink.parent, back, run.at);
        routes[uplink.parent][slot] = leads ? back : kNoRoute;
        if (!leads) gaps = true;
        at = uplink.parent;
      }
    }
  }
  return {std::move(routes), gaps};
}

void SpreadDownwardGaps(const UpDownPaths& paths, const HostOrder& order, SlotRoutes& routes) {
  const Tree& tree = paths.tree();
  ForEachIndex(tree.size(), [&](NodeId at) {
    size_t turn = 0;
    std::vector<PortNum> ports;
    for (const Run& run : order.runs) {
      if (Climbs(paths.reach(at)[run.at]) || paths.choices(at)[run.at] < 2) continue;
      ports.clear();
      for (const PortGroup& group : tree.down(at)) {
        if (!LeadsDown(paths.reach(at)[run.at], paths.reach(group.far)[run.at])) continue;
        for (const PortId port : group.ports) ports.push_back(tree.topology().port(port).number);
      }
      for (PortNum& entry : routes[at].subspan(run.first, run.size)) {
        if (entry == kNoRoute) entry = ports[turn++ % ports.size()];
      }
    }
  });
}

}  // namespace ibverify::routing
