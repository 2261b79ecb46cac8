#include "verify/cli/options/area_options.h"

namespace ibverify {

std::vector<Option> Joined(std::initializer_list<std::vector<Option>> lists) {
  std::vector<Option> all;
  for (const std::vector<Option>& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

std::vector<Option> CheckOptionList() {
  return Joined({TopologyOptionList(), RoutingOptionList(), HealthOptionList(), PerfOptionList(),
                 PartitionOptionList()});
}

CheckOptions ParseCheckOptions(const Arguments& arguments) {
  return {.topology = ParseTopologyOptions(arguments),
          .routing = ParseRoutingOptions(arguments),
          .health = ParseHealthOptions(arguments),
          .perf = ParsePerfOptions(arguments),
          .partitions = ParsePartitionOptions(arguments)};
}

}  // namespace ibverify
