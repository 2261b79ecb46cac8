#include "verify/traffic/link_weights.h"

#include <map>

namespace ibverify {

double UsualHostGbps(const Topology& topology) {
  std::map<double, size_t, std::greater<>> hosts_at;
  for (const PortId host : topology.hosts()) ++hosts_at[DataGbps(topology.RateOf(host))];
  hosts_at.erase(0);
  if (hosts_at.empty()) return 0;
  return std::ranges::max_element(hosts_at, {}, [](auto& each) { return each.second; })->first;
}

LinkWeights::LinkWeights(const Topology& topology) : weights_(topology.switch_port_count(), 1) {
  const double flow_gbps = UsualHostGbps(topology);
  for (PortId link = 0; flow_gbps > 0 && link < weights_.size(); ++link) {
    if (!topology.IsSwitch(topology.Neighbour(link)) || !topology.CarriesData(link)) continue;
    if (const double gbps = DataGbps(topology.RateOf(link)); gbps > 0) {
      weights_[link] = flow_gbps / gbps;
    }
  }
  if (std::ranges::all_of(weights_, [](double weight) { return weight == 1; })) weights_.clear();
}

}  // namespace ibverify
