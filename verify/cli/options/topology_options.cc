#include "verify/cli/options/area_options.h"

namespace ibverify {

std::vector<Option> TopologyOptionList() {
  return {{.name = "--plan",
           .value = "FILE",
           .help = "The cabling that the fabric should have: a topology, or CSV files of cables",
           .repeats = true}};
}

TopologyOptions ParseTopologyOptions(const Arguments& arguments) {
  return {.plan = arguments.All("--plan")};
}

}  // namespace ibverify
