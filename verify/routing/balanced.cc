// route.balanced. Whatever the routing, the routes out of a set of switches share
// the links out of it. The tightest such cut bounds the busiest link from below,
// and links far above that bound are overloaded. O(ports x levels).
#include <algorithm>

#include "src/fabric/joined_sets.h"
#include "verify/evidence/witness.h"
#include "verify/forwarding/levels.h"
#include "verify/routing/requirements.h"
#include "verify/routing/survey/route_survey.h"

namespace ibverify {
namespace {

// Leaves and pods are tight cuts of a tree. Tori and dragonflies have tighter
// ones than are looked for here, so their links get more room.
constexpr double kTreeSlack = 1.5;
constexpr double kMeshSlack = 3;
constexpr unsigned kMostLevels = 8;

uint64_t DivideUp(uint64_t total, uint64_t parts) { return (total + parts - 1) / parts; }

class Cuts {
 public:
  // `divisible` says that a switch may send the routes to one LID several ways.
  Cuts(const SwitchGraph& graph, bool divisible)
      : topology_(graph.topology()),
        levels_(graph),
        divisible_(divisible),
        own_(graph.switch_count()) {
    for (const PortId host : topology_.hosts()) {
      const NodeId at = graph.SwitchOf(host);
      if (at == kNone) continue;
      for (Side* side : {&own_[at], &all_}) {
        ++side->hosts;
        side->lids += topology_.port(host).lid_count();
      }
    }
    for (const SwitchGraph::Link& link : graph.links()) links_.push_back(link.exit);
  }

  std::span<const PortId> links() const { return links_; }
  bool IsTree() const { return levels_.is_tree(); }

  // Over single switches, and over the pods that the lower levels form.
  uint64_t TightestBound() const {
    JoinedSets pods(own_.size());
    uint64_t bound = BoundOver(pods, /*single_switches=*/!divisible_);
    // No link leaves the pod of the highest level.
    for (unsigned top = 1; top < std::min(levels_.highest(), kMostLevels); ++top) {
      for (const PortId link : links_) {
        if (std::max(levels_.Of(Near(link)), levels_.Of(Far(link))) == top) {
          pods.Join(Near(link), Far(link));
        }
      }
      bound = std::max(bound, BoundOver(pods, /*single_switches=*/false));
    }
    return bound;
  }

 private:
  struct Side {
    uint64_t hosts = 0;
    uint64_t lids = 0;
    uint64_t links = 0;
  };

  size_t Near(PortId link) const { return topology_.port(link).node; }
  size_t Far(PortId link) const { return topology_.Neighbour(link); }

  uint64_t BoundOver(JoinedSets& pods, bool single_switches) const {
    std::vector<Side> sides(own_.size());
    std::vector<size_t> pod_of(own_.size());
    for (size_t at = 0; at < own_.size(); ++at) {
      pod_of[at] = pods.Find(at);
      sides[pod_of[at]].hosts += own_[at].hosts;
      sides[pod_of[at]].lids += own_[at].lids;
    }
    for (const PortId link : links_) {
      sides[pod_of[Near(link)]].links += pod_of[Near(link)] != pod_of[Far(link)];
    }
    uint64_t bound = 0;
    for (const Side& side : sides) {
      if (side.links == 0) continue;
      const uint64_t far_lids = all_.lids - side.lids;
      // One switch sends all its hosts' routes to a LID the same way.
      const uint64_t out = single_switches ? side.hosts * DivideUp(far_lids, side.links)
                                           : DivideUp(side.hosts * far_lids, side.links);
      bound = std::max({bound, out, DivideUp((all_.hosts - side.hosts) * side.lids, side.links)});
    }
    return bound;
  }

  const Topology& topology_;
  Levels levels_;
  bool divisible_;
  std::vector<Side> own_;
  Side all_;
  std::vector<PortId> links_;
};

// A link that is faster than the mean may carry that much more. Unknown rates count as the mean.
class RateShares {
 public:
  RateShares(const Topology& topology, std::span<const PortId> links) : topology_(topology) {
    size_t known = 0;
    for (const PortId link : links) {
      const double gbps = DataGbps(topology.RateOf(link));
      mean_gbps_ += gbps;
      known += gbps > 0;
    }
    mean_gbps_ /= std::max<size_t>(known, 1);
  }

  double Of(PortId link) const {
    const double gbps = DataGbps(topology_.RateOf(link));
    return gbps > mean_gbps_ ? gbps / mean_gbps_ : 1;
  }

 private:
  const Topology& topology_;
  double mean_gbps_ = 0;
};

Table Histogram(std::span<const PortId> links, const std::vector<LinkLoad>& loads, uint32_t most) {
  constexpr uint32_t kMostBars = 24;
  const uint32_t width = most / kMostBars + 1;
  Table table{.name = "link load", .columns = {"routes", "links"}};
  for (uint64_t low = 0; low <= most; low += width) {
    table.rows.push_back(
        {width == 1 ? std::to_string(low) : fmt::format("{}-{}", low, low + width - 1), {0}});
  }
  for (const PortId link : links) ++table.rows[loads[link].routes / width].values[0];
  return table;
}

}  // namespace

Result CheckBalanced(const Subject& subject) {
  const Topology& topology = subject.evidence.fabric->topology;
  const auto& survey = subject.Analysis<RouteSurvey>();
  if (survey.max_hops == 0) return Skipped("no pair arrives");
  // Planes share no link, and each may have lost other cables.
  std::vector<PortId> links;
  uint64_t bound = 0;
  bool tree = true;
  for (const Forwarding& plane : survey.planes) {
    const Cuts cuts(plane.graph(), survey.adaptive);
    links.insert(links.end(), cuts.links().begin(), cuts.links().end());
    bound = std::max(bound, cuts.TightestBound());
    tree &= cuts.IsTree();
  }
  if (!links.empty()) bound = std::max(bound, DivideUp(survey.shortest_links, links.size()));
  const double limit = bound * (tree ? kTreeSlack : kMeshSlack);

  LinkLoad most;
  std::vector<PortId> overloaded;
  for (const PortId link : links) {
    most.routes = std::max(most.routes, survey.loads[link].routes);
    most.destinations = std::max(most.destinations, survey.loads[link].destinations);
    if (survey.loads[link].routes > limit) overloaded.push_back(link);
  }
  if (!overloaded.empty()) {
    const RateShares shares(topology, links);
    std::erase_if(overloaded, [&](PortId link) {
      return survey.loads[link].routes <= limit * shares.Of(link);
    });
  }
  std::ranges::stable_sort(overloaded, std::greater(),
                           [&](PortId link) { return survey.loads[link].routes; });
  std::vector<Witness> witnesses;
  for (const PortId link :
       std::span(overloaded).first(std::min(overloaded.size(), kMaxWitnesses))) {
    const LinkLoad& load = survey.loads[link];
    witnesses.push_back(
        WitnessAt(topology, "overloaded", {link},
                  fmt::format("{} towards {} carries {} to {}, {:.1f} times the lower bound",
                              topology.PortName(link), topology.NodeName(topology.Neighbour(link)),
                              Count(load.routes, "route"), Count(load.destinations, "LID"),
                              static_cast<double>(load.routes) / bound)));
  }

  Result result = Judged(std::move(witnesses), Status::kWarn);
  result.violations = overloaded.size();
  result.metrics = {
      {"max_destinations_per_link", static_cast<double>(most.destinations), Better::kLower},
      {"max_routes_per_link", static_cast<double>(most.routes), Better::kLower},
      {"lower_bound", static_cast<double>(bound)}};
  result.tables = {Histogram(links, survey.loads, most.routes)};
  result.summary =
      links.empty()
          ? "there is no link between switches to overload"
          : fmt::format(
                "{}the busiest link has {}, against a lower bound of {}",
                overloaded.empty() ? "" : Count(overloaded.size(), "link") + " overloaded; ",
                Count(most.routes, "route"), Grouped(bound));
  return result;
}

}  // namespace ibverify
