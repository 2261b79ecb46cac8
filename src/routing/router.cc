#include "src/routing/router.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "src/fabric/distances/switch_distances.h"
#include "src/routing/balanced/balanced.h"
#include "src/routing/detours/detours.h"
#include "src/routing/ftree/ftree.h"
#include "src/routing/previous/previous.h"
#include "src/routing/tree/parallel.h"

namespace ibverify {
namespace routing {
namespace {

// Builds the tables in stages: the entries that can stay, those that hosts use, and all the rest.
class TableBuilder {
 public:
  explicit TableBuilder(const Tree& tree)
      : tree_(tree),
        topology_(tree.topology()),
        paths_(tree),
        distances_(SwitchDistances(topology_)),
        addresses_(Addresses(tree)),
        tables_(topology_.switch_count(), topology_.top_lid()) {}

  // Fills the gaps with the earlier entries that are still on a shortest path.
  void Keep(const UnicastTables& earlier) {
    ForEachIndex(tree_.size(), [&](NodeId at) {
      const std::span<PortNum> row = tables_.row(at);
      for (size_t lid = 0; lid < row.size(); ++lid) {
        const PortNum port = earlier.row(at)[lid];
        const NodeId to = addresses_[lid].at;
        if (row[lid] == kNoRoute && to != kNone && Shortest(at, port, to)) row[lid] = port;
      }
    });
  }

  // Each offset into the hosts' LMC ranges is routed as a fabric of its own.
  void RouteHosts(Engine engine, const HostOrder& order, const Previous* previous) {
    for (unsigned offset = 0;; ++offset) {
      const std::vector<uint16_t> lids = LidsOf(order, offset);
      if (std::ranges::all_of(lids, [](uint16_t lid) { return lid == 0; })) return;
      const Flows flows(paths_, order, offset);
      const auto afresh = [&] {
        return engine == Engine::kFtree ? RouteByCounters(paths_, order, offset)
                                        : RouteByShifts(flows, offset);
      };
      Store(previous == nullptr ? afresh() : Adapt(flows, previous->new_link, Load(lids), afresh),
            lids);
    }
  }

  // Returns whether all hosts that cables join have routes.
  bool RouteTheRest() {
    ForEachIndex(tree_.size(), [&](NodeId at) { FillGaps(at); });
    return AddDetours(paths_, addresses_, tables_);
  }

  UnicastTables TakeTables() { return std::move(tables_); }

  // The best pivot of each part of the fabric.
  std::vector<NodeId> BestPivots() const {
    std::vector<NodeId> pivots = Pivots(paths_);
    std::vector<bool> taken(tree_.size());
    std::erase_if(pivots, [&](NodeId at) {
      const NodeId part = tree_.Block(tree_.level_count() - 1, at);
      const bool later = taken[part];
      taken[part] = true;
      return later;
    });
    return pivots;
  }

 private:
  // A switch without an up/down path takes a plain shortest one, for its own management traffic.
  bool Shortest(NodeId at, PortNum port, NodeId to) const {
    if (paths_.reach(at)[to] != kOutOfReach) return paths_.Leads(at, port, to);
    const PortId id = topology_.PortOf(at, port);
    return id != kNone && tree_.Far(id) != kNone &&
           distances_[tree_.Far(id)][to] < distances_[at][to];
  }

  // 0 for a slot that has none at this offset.
  std::vector<uint16_t> LidsOf(const HostOrder& order, unsigned offset) const {
    std::vector<uint16_t> lids;
    for (const PortId host : order.slots) {
      const Lid lid = host == kNone ? kNoLid : topology_.port(host).lid + offset;
      const bool owned = lid != kNoLid && topology_.PortAt(lid) == host;
      lids.push_back(owned ? Raw(lid) : 0);
    }
    return lids;
  }

  SlotRoutes Load(std::span<const uint16_t> lids) const {
    SlotRoutes routes(tree_.size(), lids.size(), kNoRoute);
    ForEachIndex(tree_.size(), [&](NodeId at) {
      std::ranges::transform(lids, routes[at].begin(), [&](uint16_t lid) {
        const bool reached = lid != 0 && paths_.reach(at)[addresses_[lid].at] != kOutOfReach;
        return reached ? tables_.row(at)[lid] : kNoRoute;
      });
    });
    return routes;
  }

  // A slot without a LID lands on entry 0, which is then emptied again.
  void Store(const SlotRoutes& routes, std::span<const uint16_t> lids) {
    ForEachIndex(tree_.size(), [&](NodeId at) {
      PortNum* const row = tables_.row(at).data();
      const PortNum* port = routes[at].data();
      for (const uint16_t lid : lids) row[lid] = *port++;
      row[0] = kNoRoute;
    });
  }

  void FillGaps(NodeId at) {
    std::vector<PortNum> ports = ShortestPorts(topology_, distances_, at);
    Overlay(paths_.any_port(at), ports);
    const std::span<PortNum> row = tables_.row(at);
    for (size_t lid = 0; lid < row.size(); ++lid) {
      if (row[lid] != kNoRoute) {
        const void* gap = std::memchr(&row[lid], kNoRoute, row.size() - lid);
        if (gap == nullptr) return;
        lid = static_cast<const PortNum*>(gap) - row.data();
      }
      const Address& to = addresses_[lid];
      if (to.at != kNone) row[lid] = to.at == at ? to.port : ports[to.at];
    }
  }

  const Tree& tree_;
  const Topology& topology_;
  const UpDownPaths paths_;
  const ByteMatrix distances_;
  const std::vector<Address> addresses_;
  UnicastTables tables_;
};

uint64_t Differences(const UnicastTables& a, const UnicastTables& b) {
  uint64_t count = 0;
  for (NodeId at = 0; at < a.switch_count(); ++at) {
    count += std::transform_reduce(a.row(at).begin(), a.row(at).end(), b.row(at).begin(), 0U,
                                   std::plus<>(), std::not_equal_to<>());
  }
  return count;
}

uint32_t CablesWithinALevel(const Tree& tree) {
  uint32_t ends = 0;
  for (const PortGroup& group : tree.groups()) {
    if (tree.level(group.near) == tree.level(group.far)) ends += group.ports.size();
  }
  return ends / 2;
}

}  // namespace
}  // namespace routing

Routing Route(const Topology& topology, const RouteOptions& options) {
  const routing::Tree tree(topology, options.roots);
  const unsigned levels = tree.level_count() - tree.leaf_level();
  routing::HostOrder order =
      options.engine == Engine::kFtree ? PaddedOrder(tree) : BalancedOrder(tree);
  routing::TableBuilder builder(tree);
  std::optional<routing::Previous> previous;
  if (options.previous != nullptr) {
    previous.emplace(*options.previous, topology);
    if (previous->ca_order != order.slots)
      order = GivenOrder(tree, previous->ca_order).value_or(order);
    builder.Keep(previous->tables);
  }
  builder.RouteHosts(options.engine, order, previous ? &*previous : nullptr);
  // That has emptied the entries of switches without an up/down path.
  if (previous) builder.Keep(previous->tables);
  if (!builder.RouteTheRest() && options.roots.empty()) {
    // Under a single root, every two switches have an up/down path. With a leaf
    // as that root, the tree hangs upside down and all its top switches stay in use.
    RouteOptions hanging = options;
    hanging.roots = builder.BestPivots();
    Routing result = Route(topology, hanging);
    result.levels = levels;
    result.hung_from_a_leaf = true;
    return result;
  }
  Routing result{.tables = builder.TakeTables(),
                 .ca_order = std::move(order.slots),
                 .levels = levels,
                 .unused_cables = routing::CablesWithinALevel(tree)};
  if (previous) result.changed_entries = routing::Differences(previous->tables, result.tables);
  return result;
}

}  // namespace ibverify
