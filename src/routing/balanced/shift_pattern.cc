#include "src/routing/balanced/shift_pattern.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

#include "src/routing/balanced/uplink_plan.h"
#include "src/routing/tree/parallel.h"

namespace ibverify::routing {
namespace {

// The uplink of each slot at one level, which repeats after `period` slots.
struct Assignment {
  explicit Assignment(std::vector<uint16_t> given, size_t step) : uplinks(std::move(given)) {
    constexpr size_t kMostTries = 256;
    for (period = step; period < std::min(uplinks.size(), kMostTries * step); period += step) {
      if (std::equal(uplinks.begin() + period, uplinks.end(), uplinks.begin())) return;
    }
    period = uplinks.size();
  }

  std::vector<uint16_t> uplinks;
  size_t period = 0;
};

void LayUplinks(std::span<const PortNum> ports, const Assignment& assigned,
                std::span<PortNum> row) {
  for (size_t slot = 0; slot < assigned.period; ++slot) row[slot] = ports[assigned.uplinks[slot]];
  for (size_t laid = assigned.period; laid < row.size(); laid *= 2) {
    std::memcpy(&row[laid], row.data(), std::min(laid, row.size() - laid));
  }
}

// Fills one switch's row, but for downward entries that have a choice. Returns
// whether it left any gap.
bool LayRow(const Flows& flows, NodeId at, std::span<const UplinkPlan::Uplink> planned,
            const Assignment& assigned, std::span<PortNum> row) {
  const UpDownPaths& paths = flows.paths();
  const Tree& tree = flows.tree();
  size_t uplinks = 0;
  for (const PortGroup& group : tree.up(at)) uplinks += group.ports.size();
  std::vector<PortNum> ports(planned.size());
  std::ranges::transform(planned, ports.begin(), &UplinkPlan::Uplink::port);
  bool gaps = uplinks > 0 && std::ranges::count(ports, kNoRoute) > 0;
  LayUplinks(ports, assigned, row);
  const std::span<const Reach> reach = paths.reach(at);
  const std::span<const uint8_t> choices = paths.choices(at);
  const std::span<const PortNum> any_port = paths.any_port(at);
  // By port. A gap gets the switch's own row, in which it is no nearer.
  std::array<const Reach*, 256> parents{};
  for (const PortNum port : ports) {
    parents[port] = paths.reach(port == kNoRoute ? at : tree.Far(flows.Link(at, port))).data();
  }
  for (const Run& run : flows.order().runs) {
    const std::span<PortNum> entries = row.subspan(run.first, run.size);
    const NodeId to = run.at;
    if (!Climbs(reach[to]) || reach[to] == kOutOfReach) {
      std::ranges::fill(entries, choices[to] == 1 ? any_port[to] : kNoRoute);
      gaps |= choices[to] > 1;
    } else if (choices[to] != uplinks) {
      gaps = true;
      // All ones are kNoRoute, which spares a branch that is hard to predict.
      for (const Reach here = reach[to]; PortNum & port : entries) {
        port |= -static_cast<PortNum>(!LeadsUp(here, parents[port][to]));
      }
    }
  }
  return gaps;
}

// Routes come down the way that the destination's own uplinks lead up. Where that
// cable is missing, LayRow() has reported a gap.
void LayWaysDown(const Flows& flows, const Run& run, const UplinkPlan& plan,
                 std::span<const Assignment> assigned, SlotRoutes& routes) {
  const UpDownPaths& paths = flows.paths();
  const Topology& topology = flows.tree().topology();
  for (uint32_t slot = run.first; slot < run.end(); ++slot) {
    for (NodeId at = run.at;;) {
      const auto [parent, port] = plan.of(at)[assigned[flows.tree().level(at)].uplinks[slot]];
      if (parent == kNone || Climbs(paths.reach(parent)[run.at])) break;
      const PortNum back =
          port == kNoRoute ? kNoRoute : topology.port(topology.PortsOf(at)[port].peer).number;
      routes[parent][slot] = paths.Leads(parent, back, run.at) ? back : kNoRoute;
      at = parent;
    }
  }
}

}  // namespace

ShiftPattern LayShiftPattern(const Flows& flows) {
  const Tree& tree = flows.tree();
  const UplinkPlan plan(tree, flows.order());
  std::vector<Assignment> assigned;
  for (std::vector<uint16_t>& uplinks : plan.Assign(flows.slots(), flows.lid_offset())) {
    const size_t step = plan.of(tree.switches(assigned.size()).front()).size();
    assigned.emplace_back(std::move(uplinks), step);
  }
  SlotRoutes routes(tree.size(), flows.slots());
  std::atomic<bool> gaps = !flows.bounds().slow_links().empty();
  ForEachIndex(tree.size(), [&](NodeId at) {
    if (LayRow(flows, at, plan.of(at), assigned[tree.level(at)], routes[at])) gaps = true;
  });
  ForEachIndex(flows.order().runs.size(), [&](size_t run) {
    LayWaysDown(flows, flows.order().runs[run], plan, assigned, routes);
  });
  for (const PortId link : flows.bounds().slow_links()) {
    const PortNum slow = tree.topology().port(link).number;
    for (PortNum& port : routes[tree.topology().port(link).node]) {
      port = port == slow ? kNoRoute : port;
    }
  }
  return {std::move(routes), gaps};
}

void SpreadDownwardGaps(const Flows& flows, SlotRoutes& routes) {
  const UpDownPaths& paths = flows.paths();
  const Tree& tree = flows.tree();
  ForEachIndex(tree.size(), [&](NodeId at) {
    size_t turn = 0;
    std::vector<PortNum> ports;
    for (const Run& run : flows.order().runs) {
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
