#include "src/routing/balanced/flows.h"

#include <algorithm>
#include <mutex>

#include "src/routing/tree/parallel.h"

namespace ibverify::routing {
namespace {

// Tasks share no word of a bit set, and a strip of the routes stays in the cache.
constexpr uint32_t kStrip = SlotBits::kWordBits;

}  // namespace

Flows::Flows(const UpDownPaths& paths, const HostOrder& order, unsigned lid_offset)
    : paths_(paths), tree_(paths.tree()), order_(order) {
  const Topology& topology = tree_.topology();
  for (const PortId host : order.slots) {
    const bool addressed = host != kNone && lid_offset < topology.port(host).lid_count();
    destinations_.push_back(addressed ? tree_.SwitchOf(host) : kNone);
  }
  for (const Node& node : topology.nodes().first(tree_.size())) {
    first_port_.push_back(node.first_port);
  }
}

Flows::Survey Flows::Take(const SlotRoutes& routes) const {
  const uint32_t slots = order_.slots.size();
  Survey survey{{tree_.size(), slots},
                {tree_.size(), slots, kNoRoute},
                std::vector<uint32_t>(tree_.topology().switch_port_count())};
  constexpr uint32_t kTask = 16 * kStrip;
  std::mutex totals;
  ForEachIndex((slots + kTask - 1) / kTask, [&](uint32_t task) {
    std::vector<uint32_t> carried(survey.routes.size());
    size_t broken = 0;
    const uint32_t end = std::min(slots, (task + 1) * kTask);
    for (uint32_t first = task * kTask; first < end; first += kStrip) {
      broken += SurveyStrip(routes, first, survey, carried);
    }
    const std::lock_guard lock(totals);
    std::ranges::transform(survey.routes, carried, survey.routes.begin(), std::plus<>());
    survey.broken_count += broken;
  });
  return survey;
}

size_t Flows::SurveyStrip(const SlotRoutes& routes, uint32_t first, Survey& survey,
                          std::vector<uint32_t>& carried) const {
  const uint32_t end = std::min<size_t>(first + kStrip, order_.slots.size());
  size_t count = 0;
  for (const Run& run : order_.runs) {
    const uint32_t hosts = tree_.hosts(run.at).size();
    uint64_t broken = 0;
    for (uint32_t slot = first; slot < end && hosts > 0; ++slot) {
      if (!Exists(run.at, slot)) continue;
      Path path;
      if (!Follow(routes, run.at, slot, path)) {
        broken |= uint64_t{1} << (slot - first);
        ++count;
        continue;
      }
      for (NodeId at = run.at; const PortId link : path) {
        carried[link] += hosts;
        survey.used[at][slot] = link - first_port_[at];
        at = tree_.Far(link);
      }
    }
    survey.broken.Word(run.at, first) = broken;
  }
  return count;
}

LoadBounds::LoadBounds(const Tree& tree) : fair_routes(tree.topology().switch_port_count()) {
  std::vector<uint64_t> reachable(tree.size());
  const int top = tree.level_count() - 1;
  for (NodeId at = 0; at < tree.size(); ++at)
    reachable[tree.Block(top, at)] += tree.hosts(at).size();
  for (int level = 0; level < top; ++level) {
    std::vector<uint64_t> inside(tree.size());
    std::vector<std::vector<PortId>> uplinks(tree.size());
    for (NodeId at = 0; at < tree.size(); ++at) {
      const NodeId block = tree.Block(level, at);
      if (tree.level(at) > level) continue;
      inside[block] += tree.hosts(at).size();
      for (const PortGroup& group : tree.up(at)) {
        if (tree.level(group.far) <= level) continue;
        uplinks[block].insert(uplinks[block].end(), group.ports.begin(), group.ports.end());
      }
    }
    for (NodeId block = 0; block < tree.size(); ++block) {
      const uint64_t outside = reachable[tree.Block(top, block)] - inside[block];
      const uint64_t cables = uplinks[block].size();
      for (const PortId port : uplinks[block]) {
        fair_routes[port] = fair_routes[tree.topology().port(port).peer] =
            inside[block] * outside / cables;
        congestion = std::max<uint32_t>(congestion,
                                        (std::min(inside[block], outside) + cables - 1) / cables);
      }
    }
  }
}

}  // namespace ibverify::routing
