#include "verify/cli/options/area_options.h"

namespace ibverify {

std::vector<Option> HealthOptionList() {
  return {{.name = "--since",
           .value = "EVIDENCE",
           .help = "Compare error counters with those of an earlier snapshot or reading"}};
}

HealthOptions ParseHealthOptions(const Arguments& arguments) {
  return {.since = arguments.Text("--since"), .reading_order = arguments.All("EVIDENCE")};
}

}  // namespace ibverify
