// Where each switch of a fabric goes in a drawing.
#pragma once

#include <cstdint>
#include <vector>

#include "src/fabric/topology.h"

namespace ibverify {

struct Point {
  double x = 0;
  double y = 0;
};

// The switches of one level of one pod, which a large drawing shows as a unit.
struct Block {
  Point corner;
  double width = 0;
  double height = 0;
};

struct Layout {
  static constexpr double kWidth = 1120;

  double height = 0;
  double switch_size = 0;
  double pitch = 0;  // The least distance between neighbours in a row.
  std::vector<Point> switches;
  std::vector<Point> outward;  // For each switch, the direction in which its hosts lie.
  // Both are empty for a fabric that is no tree.
  std::vector<Block> blocks;
  std::vector<uint32_t> block_of;
};

// Trees go in levels, leaves lowest and pods together. Rings, tori and the like
// go on an ellipse. O(cables x levels).
Layout LayOut(const Topology& topology);

}  // namespace ibverify
