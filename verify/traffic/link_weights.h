// What a flow costs each link between switches, by the link's rate.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "verify/traffic/patterns.h"

namespace ibverify {

// The data rate that most hosts have, the faster if two are as common; 0 if none is known.
double UsualHostGbps(const Topology& topology);

// A flow runs at the rate that most hosts have. It weighs 1 on a link of that rate or of an unknown
// one, 2 on a link of half of it, and so on.
class LinkWeights {
 public:
  explicit LinkWeights(const Topology& topology);

  bool all_one() const { return weights_.empty(); }
  double Of(PortId link) const { return all_one() ? 1 : weights_[link]; }

  // Sets the round's congestion and link. `loads` is by switch port, in which `one_flow` is a flow.
  template <class Load>
  void FindBusiest(std::span<const Load> loads, double one_flow, Round& round) const {
    double most = 0;
    if (all_one()) {
      Load highest = 0;
      for (const Load load : loads) highest = std::max(highest, load);
      most = highest;
      if (most > 0) round.link = std::ranges::find(loads, highest) - loads.begin();
    } else {
      for (PortId link = 0; link < loads.size(); ++link) {
        if (loads[link] * weights_[link] <= most) continue;
        most = loads[link] * weights_[link];
        round.link = link;
      }
    }
    // Shares of flows that add up to a limit must not exceed it by a rounding error.
    round.congestion = std::round(most / one_flow * 1000) / 1000;
  }

 private:
  std::vector<double> weights_;
};

}  // namespace ibverify
