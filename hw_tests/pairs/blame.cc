#include "hw_tests/pairs/blame.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <queue>
#include <set>

#include "verify/forwarding/route_tree.h"

namespace ibverify::pairs {
namespace {

// A host or a cable between switches, which may be at fault one way only.
struct Part {
  enum class Way : uint8_t { kBoth, kOut, kIn };
  bool is_cable = false;
  uint32_t id = 0;  // The host, or the lower PortId of the cable's two.
  Way way = Way::kBoth;

  auto operator<=>(const Part&) const = default;
};

// The static routes of pairs. Where a pair's data may take several, no cable can be named.
class PairRoutes {
 public:
  explicit PairRoutes(const Layout& layout) : ports_(layout.ports) {
    const Fabric* fabric = layout.fabric;
    if (fabric == nullptr || !fabric->unicast || !fabric->adaptive_routing.empty() ||
        fabric->topology.plane_count() > 0) {
      return;
    }
    tree_.emplace(forwarding_.emplace(*fabric));
  }
  PairRoutes(const PairRoutes&) = delete;

  // The switch ports by which a pair's data leaves for another switch.
  std::vector<PortId> Exits(Pair pair) {
    std::vector<PortId> exits;
    if (!tree_ || ports_[pair.from] == kNone || ports_[pair.to] == kNone) return exits;
    const Lid lid = forwarding_->topology().port(ports_[pair.to]).lid;
    NodeId at = forwarding_->graph().SwitchOf(ports_[pair.from]);
    if (lid == kNoLid || at == kNone) return exits;
    tree_->SetDestination(forwarding_->DestinationAt(ports_[pair.to], lid));
    tree_->From(at);
    // The tree holds this route alone, so the count ends a loop too.
    for (; (*tree_)[at].next != kNone && exits.size() < tree_->order().size();
         at = (*tree_)[at].next) {
      exits.push_back((*tree_)[at].exit);
    }
    return exits;
  }

 private:
  std::span<const PortId> ports_;
  std::optional<Forwarding> forwarding_;
  std::optional<RouteTree> tree_;
};

std::set<Part> PartsOf(const Layout& layout, PairRoutes& routes, Pair pair) {
  std::set<Part> parts;
  const auto add = [&](bool is_cable, uint32_t id, Part::Way way) {
    parts.insert({{is_cable, id, way}, {is_cable, id, Part::Way::kBoth}});
  };
  add(false, pair.from, Part::Way::kOut);
  add(false, pair.to, Part::Way::kIn);
  for (const PortId exit : routes.Exits(pair)) {
    const PortId peer = layout.fabric->topology.port(exit).peer;
    add(true, std::min(exit, peer), exit < peer ? Part::Way::kOut : Part::Way::kIn);
  }
  return parts;
}

std::string NameOf(const Layout& layout, Part part) {
  if (!part.is_cable) {
    const char* way = part.way == Part::Way::kOut ? " when sending" : " when receiving";
    return fmt::format("host {} (or its cable){}", layout.hosts[part.id],
                       part.way == Part::Way::kBoth ? "" : way);
  }
  const Topology& topology = layout.fabric->topology;
  std::string near = topology.PortName(part.id);
  std::string far = topology.PortName(topology.port(part.id).peer);
  if (part.way == Part::Way::kBoth) return fmt::format("the cable between {} and {}", near, far);
  if (part.way == Part::Way::kIn) std::swap(near, far);
  return fmt::format("the cable from {} to {}", near, far);
}

using Outcomes = std::vector<const Outcome*>;

class Inquiry {
 public:
  Inquiry(const Layout& layout, const Outcomes& bad, const Outcomes& good)
      : layout_(layout), routes_(layout), unexplained_(bad.begin(), bad.end()) {
    for (const Outcome* outcome : bad) {
      for (const Part part : PartsOf(layout, routes_, outcome->pair))
        suspects_[part].push_back(outcome);
    }
    for (const Outcome* outcome : good) {
      for (const Part part : PartsOf(layout, routes_, outcome->pair)) suspects_.erase(part);
    }
  }

  // Greedy set cover. Counts only fall, so one is brought up to date when it comes to the top.
  void Explain(const std::function<void(const std::string& cause, const Outcomes&)>& report) {
    std::priority_queue<std::pair<size_t, Part>> queue;
    for (const auto& [part, outcomes] : suspects_) queue.emplace(outcomes.size(), part);
    while (!queue.empty()) {
      const auto [count, part] = queue.top();
      queue.pop();
      const Outcomes explained = Remaining(part);
      if (explained.empty()) continue;
      if (explained.size() < count) {
        queue.emplace(explained.size(), part);
        continue;
      }
      report(CausesOf(explained), explained);
      for (const Outcome* outcome : explained) unexplained_.erase(outcome);
    }
    for (const Outcome* outcome : unexplained_) report("one path", {outcome});
  }

 private:
  const Outcomes& Remaining(Part part) {
    Outcomes& outcomes = suspects_.at(part);
    std::erase_if(outcomes, [&](const Outcome* each) { return !unexplained_.contains(each); });
    return outcomes;
  }

  std::string CausesOf(const Outcomes& explained) {
    std::vector<std::string> names;
    std::set<std::pair<bool, uint32_t>> named;
    for (const Part part : PartsOf(layout_, routes_, explained[0]->pair)) {
      if (!suspects_.contains(part) || Remaining(part) != explained) continue;
      if (named.emplace(part.is_cable, part.id).second) names.push_back(NameOf(layout_, part));
    }
    return fmt::format("{}", fmt::join(names, ", or "));
  }

  const Layout& layout_;
  PairRoutes routes_;
  std::set<const Outcome*> unexplained_;
  std::map<Part, Outcomes> suspects_;  // Parts that no good pair uses, with their bad pairs.
};

std::vector<Witness> Blame(const Layout& layout, const Outcomes& bad, const Outcomes& good,
                           const std::function<std::string(const Outcomes&)>& describe) {
  std::vector<Witness> witnesses;
  const auto report = [&](const std::string& cause, const Outcomes& outcomes) {
    witnesses.push_back(
        {.text = fmt::format("{}: {}", cause, describe(outcomes)), .violations = outcomes.size()});
  };
  if (bad.empty()) return witnesses;
  if (good.empty() && layout.hosts.size() > 2) {
    report("every host", bad);
  } else {
    Inquiry(layout, bad, good).Explain(report);
  }
  return witnesses;
}

std::string NameOf(const Layout& layout, Pair pair) {
  return fmt::format("{} to {}", layout.hosts[pair.from], layout.hosts[pair.to]);
}

}  // namespace

std::vector<Witness> BlameSlowPairs(const Survey& survey, const Layout& layout) {
  Outcomes slow, fast;
  for (const Outcome& outcome : survey.outcomes) {
    if (!outcome.failed()) (outcome.slow ? slow : fast).push_back(&outcome);
  }
  return Blame(layout, slow, fast, [&](const Outcomes& outcomes) {
    const Outcome& best =
        **std::ranges::max_element(outcomes, {}, [](auto* each) { return each->measured.gbps; });
    return fmt::format("{}, at best {:.4g} Gb/s ({}), where the upper quartile is {:.4g}",
                       Count(outcomes.size(), "slow pair"), best.measured.gbps,
                       NameOf(layout, best.pair), survey.quartile_gbps);
  });
}

std::vector<Witness> BlameFailedPairs(const Survey& survey, const Layout& layout) {
  Outcomes failed, valid;
  for (const Outcome& outcome : survey.outcomes) {
    (outcome.failed() ? failed : valid).push_back(&outcome);
  }
  return Blame(layout, failed, valid, [&](const Outcomes& outcomes) {
    return fmt::format("{} ({}: {})", Count(outcomes.size(), "failed run"),
                       NameOf(layout, outcomes[0]->pair), outcomes[0]->measured.failure);
  });
}

}  // namespace ibverify::pairs
