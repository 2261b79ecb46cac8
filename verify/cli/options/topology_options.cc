#include "verify/cli/options/area_options.h"

namespace ibverify {

std::vector<Option> TopologyOptionList() {
  return {{.name = "--plan", .value = "FILE", .help = "The cabling that the fabric should have"}};
}

TopologyOptions ParseTopologyOptions(const Arguments& arguments) {
  return {.plan = arguments.Text("--plan")};
}

}  // namespace ibverify
