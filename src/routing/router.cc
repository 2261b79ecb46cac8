#include "src/routing/router.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "src/routing/adaptive/groups.h"
#include "src/routing/balanced/balanced.h"
#include "src/routing/detours/detours.h"
#include "src/routing/ftree/ftree.h"
#include "src/routing/previous/reroute.h"
#include "src/routing/tree/parallel.h"

namespace ibverify {
namespace routing {
namespace {

// The earlier order is kept for as long as it suits the tree.
HostOrder ChooseOrder(const Tree& tree, Engine engine, const Previous* previous) {
  HostOrder fresh = engine == Engine::kFtree ? PaddedOrder(tree) : BalancedOrder(tree);
  if (previous == nullptr || previous->ca_order() == fresh.slots) return fresh;
  std::optional<HostOrder> kept = GivenOrder(tree, previous->ca_order());
  if (!kept || kept->runs.empty()) return fresh;
  const bool grew = !previous->new_links().empty() || kept->slots != previous->ca_order();
  if (!grew) return *std::move(kept);
  if (!KeepsBlocksTogether(tree, *kept)) return fresh;
  return engine == Engine::kFtree ? *std::move(kept) : EvenedOrder(tree, *std::move(kept));
}

// Fills the entries that are on up/down paths.
class UpDownRouter {
 public:
  UpDownRouter(const UpDownPaths& paths, const Addresses& addresses, const Previous* previous)
      : paths_(paths),
        tree_(paths.tree()),
        addresses_(addresses),
        previous_(previous),
        rows_(tree_.size()) {}

  UnicastTables Route(Engine engine, const HostOrder& order) && {
    const LoadBounds bounds(tree_);
    // Each offset into the hosts' LMC ranges is routed as a fabric of its own.
    for (unsigned offset = 0;; ++offset) {
      const LidColumns columns(LidsOf(order, offset));
      if (std::ranges::all_of(columns.lids(), [](Lid lid) { return lid == kNoLid; })) break;
      const Flows flows(paths_, order, bounds, offset);
      std::function<SlotRoutes()> by_counters;
      if (engine == Engine::kFtree)
        by_counters = [&] { return RouteByCounters(paths_, order, offset); };
      const SlotRoutes routes = previous_ != nullptr
                                    ? Reroute(flows, *previous_, columns.lids(), by_counters)
                                    : (by_counters ? by_counters() : RouteByShifts(flows));
      ForEachIndex(tree_.size(), [&](NodeId at) { columns.Write(routes[at], Row(at)); });
    }
    std::vector<Lid> lids;
    for (NodeId at = 0; at < tree_.size(); ++at) {
      const Lid lid = tree_.topology().PortsOf(at)[0].lid;
      lids.push_back(tree_.topology().PortAt(lid) == tree_.topology().PortOf(at, 0) ? lid : kNoLid);
    }
    const LidColumns switches(lids);
    const LidColumns earlier = previous_ == nullptr ? switches : previous_->Columns(lids);
    ForEachIndex(tree_.size(), [&](NodeId at) { FillRow(at, switches, earlier); });
    return {std::move(rows_), tree_.topology().top_lid()};
  }

 private:
  // A row is made by the thread that first fills it.
  std::span<PortNum> Row(NodeId at) {
    rows_[at].resize(addresses_.size(), kNoRoute);
    return rows_[at];
  }

  std::vector<Lid> LidsOf(const HostOrder& order, unsigned offset) const {
    const Topology& topology = tree_.topology();
    std::vector<Lid> lids;
    for (const PortId host : order.slots) {
      const Lid lid = host == kNone ? kNoLid : topology.port(host).lid + offset;
      lids.push_back(lid != kNoLid && topology.PortAt(lid) == host ? lid : kNoLid);
    }
    return lids;
  }

  // The entries that are left carry no traffic between hosts, or have no choice of port.
  // Most are for the switches' own LIDs, which are done as one row.
  void FillRow(NodeId at, const LidColumns& switches, const LidColumns& earlier_switches) {
    const std::span<PortNum> row = Row(at);
    std::vector<PortNum> ports(tree_.size(), 0);
    switches.Write(ports, row);
    for (auto gap = row.begin();; ++gap) {
      const void* found = std::memchr(std::to_address(gap), kNoRoute, row.end() - gap);
      if (found == nullptr) break;
      const size_t lid = static_cast<const PortNum*>(found) - row.data();
      gap = row.begin() + lid;
      const Address to = addresses_[lid];
      if (to.at == kNone) continue;
      *gap = to.at == at
                 ? to.port
                 : PortTo(at, to.at, previous_ == nullptr ? kNoRoute : previous_->Get(at, lid));
    }
    const std::span<const PortNum> any_port = paths_.any_port(at);
    if (previous_ == nullptr) {
      std::ranges::copy(any_port, ports.begin());
    } else {
      earlier_switches.Read(previous_->table(at), ports);
      uint8_t differs = 0;
      PortNum* __restrict const port = ports.data();
      for (size_t to = 0; to < any_port.size(); ++to) {
        port[to] = any_port[to] == kNoRoute ? kNoRoute : port[to];
        differs |= port[to] ^ any_port[to];
      }
      for (NodeId to = 0; differs != 0 && to < ports.size(); ++to)
        port[to] = PortTo(at, to, port[to]);
    }
    ports[at] = 0;
    switches.Write(ports, row);
  }

  PortNum PortTo(NodeId at, NodeId to, PortNum earlier) const {
    const PortNum any = paths_.any_port(at)[to];
    return earlier != any && earlier != kNoRoute && paths_.Leads(at, earlier, to) ? earlier : any;
  }

  const UpDownPaths& paths_;
  const Tree& tree_;
  const Addresses& addresses_;
  const Previous* previous_;
  std::vector<std::vector<PortNum>> rows_;
};

uint32_t CablesWithinALevel(const Tree& tree) {
  uint32_t ends = 0;
  for (const PortGroup& group : tree.groups()) {
    if (tree.level(group.near) == tree.level(group.far)) ends += group.ports.size();
  }
  return ends / 2;
}

Routing RouteOnePlane(const Topology& topology, const RouteOptions& options) {
  std::optional<Tree> ranked;
  std::optional<Previous> earlier;
  RunBoth([&] { ranked.emplace(topology, options.roots); },
          [&] {
            if (options.previous != nullptr) earlier.emplace(*options.previous, topology);
          });
  const Tree& tree = *ranked;
  const Previous* previous = earlier ? &*earlier : nullptr;
  const UpDownPaths paths(tree);
  const Addresses addresses(tree);
  HostOrder order = ChooseOrder(tree, options.engine, previous);
  Routing result{.tables = UpDownRouter(paths, addresses, previous).Route(options.engine, order),
                 .levels = static_cast<unsigned>(tree.level_count() - tree.leaf_level()),
                 .unused_cables = CablesWithinALevel(tree)};
  Detours detours(paths, addresses, result.tables);
  const bool may_hang = options.roots.empty();
  const std::vector<NodeId> pivots = detours.BestPivots();
  const bool hosts_joined = detours.JoinHosts();
  if (hosts_joined || !may_hang) result.unreached_switches = detours.JoinSwitches(previous);
  if (may_hang && (!hosts_joined || !result.unreached_switches.empty())) {
    // Under a single root, every two switches have an up/down path. With a leaf
    // as that root, the tree hangs upside down and all its top switches stay in use.
    RouteOptions hanging = options;
    hanging.roots = pivots;
    Routing hung = RouteOnePlane(topology, hanging);
    hung.levels = result.levels;
    hung.hung_from_a_leaf = true;
    return hung;
  }
  if (options.adaptive) {
    result.groups = MakeGroups(paths, addresses, result.tables, detours.turns());
  }
  result.ca_order = std::move(order.slots);
  if (previous != nullptr) result.changed_entries = previous->Differences(result.tables);
  return result;
}

// Takes over what `part` says of the switches of one plane. The first plane gives the CA order.
void AddPlane(const Topology& topology, unsigned plane, Routing part, Routing& whole) {
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    if (topology.PortsOf(at)[0].plane != plane) continue;
    std::ranges::copy(part.tables.row(at), whole.tables.row(at).begin());
    if (!part.groups.empty()) whole.groups[at] = std::move(part.groups[at]);
  }
  if (whole.ca_order.empty()) whole.ca_order = std::move(part.ca_order);
  whole.levels = std::max(whole.levels, part.levels);
  whole.unused_cables += part.unused_cables;
  whole.hung_from_a_leaf |= part.hung_from_a_leaf;
  std::ranges::copy(part.unreached_switches, std::back_inserter(whole.unreached_switches));
}

Routing RouteEachPlane(const Topology& topology, const RouteOptions& options) {
  Routing whole{.tables = {topology.switch_count(), topology.top_lid()}};
  if (options.adaptive) whole.groups.resize(topology.switch_count());
  for (unsigned plane = 1; plane <= topology.plane_count(); ++plane) {
    RouteOptions of_plane = options;
    Fabric earlier;
    if (options.previous != nullptr && options.previous->topology.plane_count() >= plane) {
      earlier = {.topology = options.previous->topology.OnPlane(plane),
                 .unicast = options.previous->unicast,
                 .ca_order = options.previous->ca_order};
      of_plane.previous = &earlier;
    }
    AddPlane(topology, plane, RouteOnePlane(topology.OnPlane(plane), of_plane), whole);
  }
  if (options.previous != nullptr) {
    whole.changed_entries = Previous(*options.previous, topology).Differences(whole.tables);
  }
  return whole;
}

}  // namespace
}  // namespace routing

Routing Route(const Topology& topology, const RouteOptions& options) {
  return topology.plane_count() == 0 ? routing::RouteOnePlane(topology, options)
                                     : routing::RouteEachPlane(topology, options);
}

}  // namespace ibverify
