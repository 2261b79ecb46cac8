#include "src/routing/balanced/rate_relief.h"

#include <algorithm>
#include <cmath>

#include "src/routing/balanced/rate_rounds.h"

namespace ibverify::routing {
namespace {

class Relief {
 public:
  Relief(const Flows& flows, SlotRoutes& routes)
      : flows_(flows),
        tree_(flows.tree()),
        routes_(routes),
        allowances_(Allowances(flows)),
        carried_(TakeSurvey(flows, routes).routes),
        passing_(tree_.size()),
        choices_(tree_.size()) {}

  // Reconsiders each entry whose routes meet a link that is fuller than `limit`.
  void Sweep(double limit) {
    const auto is_overloaded = [&](PortId link) { return Fullness(link, 0) > limit; };
    for (slot_ = 0; slot_ < flows_.slots(); ++slot_) {
      CountPassing();
      for (NodeId at = 0; at < tree_.size(); ++at) {
        if (passing_[at] != 0 && std::ranges::any_of(PathFrom(at), is_overloaded)) Move(at);
      }
    }
  }

 private:
  struct Choice {
    double cost = HUGE_VAL;
    PortNum port = kNoRoute;
  };

  Path PathFrom(NodeId at) const {
    Path path;
    flows_.Follow(routes_, at, slot_, path);
    return path;
  }

  void CountPassing() {
    std::ranges::fill(passing_, 0);
    for (const Run& source : flows_.sources()) {
      if (!flows_.Exists(source.at, slot_)) continue;
      const uint32_t hosts = tree_.hosts(source.at).size();
      passing_[source.at] += hosts;
      for (const PortId link : PathFrom(source.at)) passing_[tree_.Far(link)] += hosts;
    }
  }

  void Move(NodeId from) {
    moving_ = passing_[from];
    passing_[from] = 0;
    for (const PortId link : PathFrom(from)) {
      carried_[link] -= moving_;
      passing_[tree_.Far(link)] -= moving_;
    }
    std::ranges::fill(choices_, Choice());
    Cheapest(from);
    passing_[from] = moving_;
    for (NodeId at = from; at != flows_.destination(slot_);) {
      routes_[at][slot_] = choices_[at].port;
      const PortId link = flows_.Link(at, choices_[at].port);
      carried_[link] += moving_;
      at = tree_.Far(link);
      passing_[at] += moving_;
    }
  }

  // An entry that other routes use must stay. Among equals, so does any other.
  double Cheapest(NodeId at) {
    const NodeId to = flows_.destination(slot_);
    if (at == to) return 0;
    Choice& best = choices_[at];
    if (best.port != kNoRoute) return best.cost;
    const auto consider = [&](PortNum port) {
      if (!flows_.paths().Leads(at, port, to)) return;
      const PortId link = flows_.Link(at, port);
      const double cost = Strain(link, moving_) - Strain(link, 0) + Cheapest(tree_.Far(link));
      if (cost < best.cost) best = {cost, port};
    };
    consider(routes_[at][slot_]);
    if (passing_[at] != 0) return best.cost;
    for (const Port& port : tree_.topology().PortsOf(at)) consider(port.number);
    return best.cost;
  }

  double Fullness(PortId link, uint32_t more) const {
    return allowances_[link] == 0 ? 0 : (carried_[link] + more) / allowances_[link];
  }
  // So steep that the busiest link outweighs the others.
  double Strain(PortId link, uint32_t more) const { return std::pow(Fullness(link, more), 16); }

  const Flows& flows_;
  const Tree& tree_;
  SlotRoutes& routes_;
  const std::vector<double> allowances_;
  std::vector<uint32_t> carried_;  // By link.
  uint32_t slot_ = 0;
  std::vector<uint32_t> passing_;  // By switch: the routes to that slot.
  uint32_t moving_ = 0;            // The routes that are looking for a path.
  std::vector<Choice> choices_;    // By switch: how they would go on.
};

}  // namespace

void RelieveByRate(const Flows& flows, SlotRoutes& routes) {
  constexpr int kMostSweeps = 4;
  if (flows.many()) return;
  double least = Overload(flows, routes);
  if (least <= kOverloadWorthRelief) return;
  SlotRoutes trial = routes;
  Relief relief(flows, trial);
  for (int sweep = 0; sweep < kMostSweeps && least > kOverloadWorthRelief; ++sweep) {
    // Later sweeps also move routes that are only in the way.
    relief.Sweep(kHarmlessOverload - 0.1 * sweep);
    if (const double overload = Overload(flows, trial); overload < least) {
      least = overload;
      routes = SlotRoutes(trial);
    }
  }
}

}  // namespace ibverify::routing
