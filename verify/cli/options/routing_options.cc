#include "verify/cli/options/area_options.h"

namespace ibverify {

Option NodeNameMapOption() {
  return {.name = "--node-name-map",
          .value = "FILE",
          .help = "Name nodes as this file of GUIDs and quoted names does"};
}

std::vector<Option> RoutingOptionList() {
  return {NodeNameMapOption(),
          {.name = "--lmc",
           .value = "N",
           .help = "The hosts' LMC, where the evidence does not record it"}};
}

RoutingOptions ParseRoutingOptions(const Arguments& arguments) {
  return {.node_name_map = arguments.Text("--node-name-map"),
          .lmc = arguments.Whole("--lmc", kMaxLmc)};
}

}  // namespace ibverify
