// Where each switch and host of a fabric goes in a drawing.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "src/fabric/topology.h"
#include "verify/report/html/geometry.h"

namespace ibverify {

// The switches of one level of one pod, which a large drawing shows as a unit.
struct Block {
  Point corner;
  double width = 0;
  double height = 0;
};

// A level of a tree, or all the switches of another shape, and how far it must be zoomed for all
// its names to fit.
struct LabelRow {
  static constexpr double kNever = 1e9;

  double flat_zoom = kNever;     // With the names across.
  double upright_zoom = kNever;  // With the names turned to read upwards.
  bool lowest = false;           // Upright names go under its hosts, rather than above it.
};

struct FabricLayout {
  static constexpr double kWidth = 1120;

  // Nothing for kNone, and for an end port that has no cable to a switch.
  std::optional<Point> PointOf(const Topology& topology, PortId port) const;

  double height = 0;
  double switch_size = 0;
  double host_size = 0;
  double host_step = 0;  // Between two hosts of a switch.
  double host_gap = 0;   // From the middle of a switch to its hosts.
  std::vector<Point> switches;
  std::vector<Point> outward;  // For each switch, the direction in which its hosts lie.
  std::unordered_map<PortId, Point> end_ports;
  std::vector<LabelRow> rows;
  std::vector<uint32_t> row_of;
  // Both are empty for a fabric that is no tree.
  std::vector<Block> blocks;
  std::vector<uint32_t> block_of;
};

// Trees go in levels, leaves lowest, pods together, and otherwise in the order of their names.
// Rings, tori and the like go on an ellipse. O(cables x levels + switches x log switches).
FabricLayout LayOut(const Topology& topology);

}  // namespace ibverify
