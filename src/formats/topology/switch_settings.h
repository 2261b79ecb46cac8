// What files other than the tables themselves say about how switches forward.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "src/fabric/ids.h"

namespace ibverify {

// SwitchInfo.LinearFDBTop, above which a switch ignores its table.
struct FdbTops {
  std::vector<std::pair<Guid, Lid>> by_switch;
};

struct AdaptiveRoutingSign {
  std::string where;  // "file:line"
};

}  // namespace ibverify
