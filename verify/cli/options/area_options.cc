#include "verify/cli/options/area_options.h"

namespace ibverify {

std::vector<Option> CheckOptionList() {
  return Joined({TopologyOptionList(), RoutingOptionList(), HealthOptionList(), PerfOptionList()});
}

CheckOptions ParseCheckOptions(const Arguments& arguments) {
  return {.topology = ParseTopologyOptions(arguments),
          .routing = ParseRoutingOptions(arguments),
          .health = ParseHealthOptions(arguments),
          .perf = ParsePerfOptions(arguments)};
}

}  // namespace ibverify
