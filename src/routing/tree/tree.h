// A ranked fat tree: what lies above and below each switch.
#pragma once

#include <span>
#include <vector>

#include "src/routing/tree/switch_graph.h"

namespace ibverify::routing {

class Tree : public SwitchGraph {
 public:
  // Throws InputError on a fabric that is no tree.
  explicit Tree(const Topology& topology, std::span<const NodeId> roots = {});

  int level(NodeId at) const { return levels_[at]; }
  int level_count() const { return static_cast<int>(by_level_.size()); }
  // The level with the most hosts. Switches can hang below it.
  int leaf_level() const { return leaf_level_; }
  std::span<const NodeId> switches(int level) const { return by_level_[level]; }

  // A cable within a level is in neither.
  std::span<const PortGroup> up(NodeId at) const { return up_[at]; }
  std::span<const PortGroup> down(NodeId at) const { return down_[at]; }

  // Names the switches that the levels up to `level` join to `at`: its leaf, its pod, and so on.
  NodeId Block(int level, NodeId at) const { return blocks_[level][at]; }
  // Names the switches that cables join to `at`.
  NodeId Part(NodeId at) const { return blocks_.back()[at]; }
  // Whether routes between leaves can cross the switch. They cannot cross an
  // empty leaf, a switch that hangs below the others, or a level that joins nothing new.
  bool Carries(NodeId at) const { return carries_[at]; }
  // Names the switches that its own level and those above join to `at`. A route
  // that climbs into a plane comes down out of the same one.
  NodeId Plane(NodeId at) const { return planes_[at]; }

 private:
  void FindBlocks();
  void FindCarriers();
  void FindPlanes();

  std::vector<int> levels_;
  int leaf_level_ = 0;
  std::vector<std::vector<NodeId>> by_level_;
  std::vector<std::vector<PortGroup>> up_;
  std::vector<std::vector<PortGroup>> down_;
  std::vector<std::vector<NodeId>> blocks_;
  std::vector<bool> carries_;
  std::vector<NodeId> planes_;
};

}  // namespace ibverify::routing
