// Follows the routes from every host to every host's LIDs, in parallel over the destinations.
#pragma once

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for_each.h>

#include <algorithm>
#include <span>
#include <vector>

#include "verify/forwarding/destination_classes.h"
#include "verify/forwarding/route_tree.h"

namespace ibverify {

// The hosts of a switch that send to `destination`: all but the destination itself.
inline uint32_t SendersTo(const Destination& destination, const Forwarding::Ingress& ingress) {
  return ingress.host_count - (ingress.at == destination.home ? 1 : 0);
}

// Gives the routes to each destination to one copy of `empty`, and returns the copies. A Tally has:
//
//   // Static routes without a loop, followed from every ingress.
//   void Add(const Destination& destination, RouteTree& tree);
//   // Any others, for destinations on one switch that have the same branches. `starts` are the
//   // states of Forwarding::ingresses().
//   void Add(std::span<const Destination> destinations, const BranchGraph& graph,
//            std::span<const BranchGraph::StateId> starts);
template <class Tally>
std::vector<Tally> FollowRoutes(const Forwarding& forwarding, const Tally& empty) {
  struct Worker {
    void FollowStatic(const Destination& destination) {
      tree.SetDestination(destination);
      bool loops = false;
      for (const Forwarding::Ingress& ingress : forwarding.ingresses()) {
        loops |= tree.From(ingress.at).blame.fault() == Fault::kLoop;
      }
      loops ? FollowBranches({destination}) : tally.Add(destination, tree);
    }

    void FollowBranches(std::vector<Destination> members) {
      while (!members.empty()) {
        const Destination first = members.front();
        graph.SetDestination(first);
        starts.clear();
        for (const Forwarding::Ingress& ingress : forwarding.ingresses()) {
          starts.push_back(graph.Enter(forwarding.topology().PortOf(ingress.at, 0)));
        }
        const auto others =
            std::partition(members.begin(), members.end(), [&](const Destination& member) {
              return HasSameBranches(forwarding, graph, first, member);
            });
        tally.Add(std::span(members.begin(), others), graph, starts);
        members.erase(members.begin(), others);
      }
    }

    const Forwarding& forwarding;
    Tally tally;
    RouteTree tree{forwarding};
    BranchGraph graph{forwarding};
    std::vector<BranchGraph::StateId> starts;
  };

  std::vector<Destination> hosts = forwarding.Destinations();
  std::erase_if(hosts, [](const Destination& destination) {
    return destination.kind != Destination::Kind::kHost || destination.lid == kNoLid ||
           destination.home == kNone;
  });
  const DestinationClasses classes(forwarding, std::move(hosts));
  tbb::enumerable_thread_specific<Worker> workers([&] { return Worker{forwarding, empty}; });
  tbb::parallel_for_each(classes.static_routes, [&](const Destination& destination) {
    workers.local().FollowStatic(destination);
  });
  tbb::parallel_for_each(classes.adaptive, [&](const std::vector<Destination>& members) {
    workers.local().FollowBranches(members);
  });
  std::vector<Tally> tallies;
  for (Worker& worker : workers) tallies.push_back(std::move(worker.tally));
  return tallies;
}

}  // namespace ibverify
