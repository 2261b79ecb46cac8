#include "verify/report/html/layout.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace ibverify {
namespace {

using Neighbours = std::vector<std::vector<NodeId>>;
using Groups = std::vector<std::vector<NodeId>>;

constexpr double kMargin = 24;
constexpr double kLevelGap = 110;
constexpr double kMinPitch = 7;
constexpr double kMaxSwitchSize = 22;
constexpr uint32_t kMaxLevels = 8;

Neighbours SwitchNeighbours(const Topology& topology) {
  Neighbours neighbours(topology.switch_count());
  for (PortId port = 0; port < topology.switch_port_count(); ++port) {
    const NodeId other = topology.Neighbour(port);
    if (topology.IsSwitch(other)) neighbours[topology.port(port).node].push_back(other);
  }
  return neighbours;
}

// Hops from the nearest leaf. A spine with a stray host, such as the SM's, is no leaf.
std::vector<uint32_t> Levels(const Topology& topology, const Neighbours& neighbours) {
  std::vector<uint32_t> hosts(neighbours.size());
  for (const PortId host : topology.hosts()) {
    if (topology.IsSwitch(topology.Neighbour(host))) ++hosts[topology.Neighbour(host)];
  }
  std::vector<uint32_t> levels(neighbours.size(), kNone);
  std::vector<NodeId> queue;
  for (NodeId at = 0; at < neighbours.size(); ++at) {
    const auto dwarfs = [&](NodeId other) { return hosts[other] > 2 * hosts[at]; };
    if (hosts[at] == 0 || std::ranges::any_of(neighbours[at], dwarfs)) continue;
    levels[at] = 0;
    queue.push_back(at);
  }
  for (size_t next = 0; next < queue.size(); ++next) {
    for (const NodeId other : neighbours[queue[next]]) {
      if (levels[other] != kNone) continue;
      levels[other] = levels[queue[next]] + 1;
      queue.push_back(other);
    }
  }
  std::ranges::replace(levels, kNone, 0);
  return levels;
}

bool IsTree(const Neighbours& neighbours, const std::vector<uint32_t>& levels) {
  int64_t balance = 0;  // Cables between levels, less those within one.
  for (NodeId at = 0; at < neighbours.size(); ++at) {
    for (const NodeId other : neighbours[at]) balance += levels[other] == levels[at] ? -1 : 1;
  }
  return balance >= 0 && std::ranges::max(levels) < kMaxLevels;
}

// What hangs together at or below level `top`, each in depth-first order.
Groups Components(const Neighbours& neighbours, const std::vector<uint32_t>& levels, uint32_t top) {
  Groups components;
  std::vector<bool> seen(neighbours.size());
  for (NodeId start = 0; start < neighbours.size(); ++start) {
    if (seen[start] || levels[start] > top) continue;
    components.emplace_back();
    for (std::vector<NodeId> stack{start}; !stack.empty();) {
      const NodeId at = stack.back();
      stack.pop_back();
      if (seen[at] || levels[at] > top) continue;
      seen[at] = true;
      components.back().push_back(at);
      stack.insert(stack.end(), neighbours[at].rbegin(), neighbours[at].rend());
    }
  }
  return components;
}

// Each level's blocks, left to right, so that a pod's blocks lie above each other.
std::vector<Groups> BlocksByLevel(const Neighbours& neighbours,
                                  const std::vector<uint32_t>& levels) {
  const uint32_t top = std::ranges::max(levels);
  std::vector<std::vector<uint32_t>> address(neighbours.size());  // Its pods, widest first.
  for (uint32_t level = top; level > 0; --level) {
    const Groups pods = Components(neighbours, levels, level);
    for (uint32_t pod = 0; pod < pods.size(); ++pod) {
      for (const NodeId at : pods[pod]) address[at].push_back(pod);
    }
  }
  std::vector<std::map<std::vector<uint32_t>, std::vector<NodeId>>> sorted(top + 1);
  for (NodeId at = 0; at < neighbours.size(); ++at) sorted[levels[at]][address[at]].push_back(at);
  std::vector<Groups> blocks(top + 1);
  for (uint32_t level = 0; level <= top; ++level) {
    for (auto& [pod, members] : sorted[level]) blocks[level].push_back(std::move(members));
  }
  return blocks;
}

// Gives each block a share of the width by its size, and folds it into as many
// rows as keep its switches apart. Returns the height used.
double PlaceLevel(const Groups& blocks, double y, Layout& layout) {
  constexpr double kSpan = Layout::kWidth - 2 * kMargin;
  size_t total = 0;
  for (const auto& members : blocks) total += members.size();
  const double gap = std::min(24.0, 0.25 * kSpan / blocks.size());
  double x = kMargin;
  double tallest = 0;
  for (const auto& members : blocks) {
    const double width = (kSpan - gap * (blocks.size() - 1)) * members.size() / total;
    const size_t rows = std::ceil(members.size() / std::max(1.0, std::floor(width / kMinPitch)));
    const size_t columns = (members.size() + rows - 1) / rows;
    const double pitch = width / columns;
    const double row_height = rows > 1 ? kMinPitch : std::min(pitch, kMaxSwitchSize);
    for (size_t i = 0; i < members.size(); ++i) {
      const size_t row = i / columns;
      layout.switches[members[i]] = {x + (i % columns + 0.5) * pitch, y + (row + 0.5) * row_height};
      layout.block_of[members[i]] = layout.blocks.size();
    }
    layout.blocks.push_back({{x, y}, width, rows * row_height});
    layout.pitch = std::min({layout.pitch, pitch, rows > 1 ? row_height : pitch});
    tallest = std::max(tallest, rows * row_height);
    x += width + gap;
  }
  return tallest;
}

void PlaceTree(const Neighbours& neighbours, const std::vector<uint32_t>& levels, Layout& layout) {
  layout.block_of.resize(neighbours.size());
  const std::vector<Groups> blocks = BlocksByLevel(neighbours, levels);
  double y = 2 * kMargin;
  for (size_t level = blocks.size(); level-- > 0;)
    y += PlaceLevel(blocks[level], y, layout) + kLevelGap;
  layout.height = y - kLevelGap + 3 * kMargin;
}

void PlaceEllipse(const Neighbours& neighbours, Layout& layout) {
  const size_t count = neighbours.size();
  const Point radius = count <= 16 ? Point{280, 160} : Point{460, 260};
  layout.height = 2 * radius.y + 6 * kMargin;
  layout.pitch = 2 * std::numbers::pi * radius.y / count;
  size_t position = 0;
  for (const auto& component : Components(neighbours, std::vector<uint32_t>(count), 0)) {
    for (const NodeId at : component) {
      const double angle = 2 * std::numbers::pi * position++ / count;
      const Point outward = layout.outward[at] = {std::sin(angle), -std::cos(angle)};
      layout.switches[at] = {Layout::kWidth / 2 + radius.x * outward.x,
                             layout.height / 2 + radius.y * outward.y};
    }
  }
}

}  // namespace

Layout LayOut(const Topology& topology) {
  Layout layout{.pitch = Layout::kWidth};
  if (topology.switch_count() == 0) return layout;
  layout.switches.resize(topology.switch_count());
  layout.outward.resize(topology.switch_count(), {0, 1});
  const Neighbours neighbours = SwitchNeighbours(topology);
  const std::vector<uint32_t> levels = Levels(topology, neighbours);
  if (IsTree(neighbours, levels)) {
    PlaceTree(neighbours, levels, layout);
  } else {
    PlaceEllipse(neighbours, layout);
  }
  layout.switch_size = std::clamp(0.75 * layout.pitch, 3.0, kMaxSwitchSize);
  return layout;
}

}  // namespace ibverify
