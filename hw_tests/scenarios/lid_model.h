// Which LID each port may count on keeping.
#pragma once

#include <map>

#include "hw_tests/scenarios/observe.h"
#include "hw_tests/scenarios/scenario.h"

namespace ibverify::scenarios {

class LidModel {
 public:
  // sm.lids: each end port has its own aligned range of the configured size, and the one that it
  // had before. What it finds is expected from then on. O(LIDs).
  Result Check(const Reach& reach, const SmConfig& config);

  // The next SM has no LID file, so it knows only the LIDs of the ports that it finds.
  void LoseFile(const Reach& reach);
  // Before the restart. `config` is the one that ends with it.
  void Restart(const Step& step, const Reach& reach, const SmConfig& config);

 private:
  std::map<PortId, Lid> expected_;
};

}  // namespace ibverify::scenarios
