#include "verify/cli/options/area_options.h"

namespace ibverify {

std::vector<Option> PartitionOptionList() {
  return {{.name = "--partitions",
           .value = "FILE",
           .help = "Compare the ports' P_Key tables with OpenSM's partitions.conf"},
          {.name = "--part-enforce",
           .value = "HOW",
           .help = "The SM's part_enforce setting (default both)",
           .choices = {"both", "in", "out", "off"}}};
}

PartitionPolicy ParsePartitionOptions(const Arguments& arguments) {
  PartitionPolicy policy;
  if (const auto path = arguments.Text("--partitions")) policy.config = ReadPartitionConfig(*path);
  if (const auto how = arguments.Text("--part-enforce"))
    policy.enforcement = EnforcementNamed(*how);
  return policy;
}

}  // namespace ibverify
