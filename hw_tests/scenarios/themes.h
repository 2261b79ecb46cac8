// Most faults need several things at once, such as an LMC and a switch that returns. Scenarios are
// therefore drawn by theme: each makes a few things likely, and leaves the rest possible.
#pragma once

#include <string>
#include <vector>

#include "hw_tests/scenarios/draw_fabric.h"

namespace ibverify::scenarios {

// The kinds of step that a theme weighs.
enum class Topic : uint8_t { kCables, kNodes, kChains, kGroups, kRestarts, kPartitions };

struct Theme {
  std::string name;
  unsigned share = 0;  // Of all steps, in percent.
  unsigned steps = 0;  // In one scenario.
  // One is picked of each list; an entry may repeat to be more likely.
  std::vector<Shape> shapes;
  std::vector<std::string> engines;
  std::vector<Topic> topics;
  // How likely each setting is, in percent.
  unsigned lmc = 20;
  unsigned ucast_cache = 15;
  unsigned qos = 15;
  unsigned partitions = 15;
  unsigned solicited_node_sharing = 50;
};

inline bool Chance(unsigned percent) { return Draw(1, 100) <= percent; }

const std::vector<Theme>& Themes();

}  // namespace ibverify::scenarios
