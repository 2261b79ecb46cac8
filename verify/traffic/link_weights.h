// What a flow costs each link between switches, by the link's rate.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "verify/traffic/link_loads.h"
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

  // Sets the round's congestion and link. `loads` has the flows by switch port.
  template <class Load>
  void FindBusiest(std::span<const Load> loads, Round& round) const {
    double most = 0;
    for (PortId link = 0; link < weights_.size(); ++link) {
      most = std::max(most, loads[link] * weights_[link]);
    }
    if (all_one()) most = Highest(loads);
    // Rounding errors in shares of flows must neither exceed a limit nor break a tie.
    constexpr double kRoundingError = 1e-6;
    round.congestion = std::round((most + kRoundingError) * 1000) / 1000;
    if (round.congestion == 0) return;
    round.link = 0;
    while (loads[round.link] * Of(round.link) < most - kRoundingError) ++round.link;
  }

 private:
  std::vector<double> weights_;
};

}  // namespace ibverify
