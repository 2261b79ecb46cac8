#include "verify/report/html/layout.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <numbers>
#include <numeric>

#include "verify/forwarding/pods/pods.h"
#include "verify/report/html/label_text.h"

namespace ibverify {
namespace {

using Groups = std::vector<std::vector<NodeId>>;

constexpr double kMargin = 24;
constexpr double kLevelGap = 130;
constexpr double kMinPitch = 7;
constexpr double kFoldedRowHeight = 8;
constexpr double kFoldedHostGap = 1.6;  // The hosts come out from under their switch with the zoom.
constexpr double kFoldedFlatZoom = 8;   // At which a name fits between two folded rows.
constexpr double kMaxSwitchSize = 22;
constexpr double kHostCableLength = 22;

std::vector<NodeId> SwitchesByName(const Topology& topology) {
  std::vector<std::string> names;
  for (NodeId at = 0; at < topology.switch_count(); ++at) names.push_back(topology.NodeName(at));
  std::vector<NodeId> sorted(names.size());
  std::iota(sorted.begin(), sorted.end(), 0);
  std::ranges::stable_sort(sorted, [&](NodeId a, NodeId b) {
    return strverscmp(names[a].c_str(), names[b].c_str()) < 0;
  });
  return sorted;
}

// Each level's blocks, left to right, so that a pod's blocks lie above each other.
std::vector<Groups> BlocksByLevel(const SwitchGraph& graph, const Levels& levels) {
  const Pods pods(graph, levels);
  const unsigned top = levels.highest();
  std::map<std::pair<unsigned, NodeId>, size_t> pod_numbers;
  std::vector<std::map<std::vector<size_t>, std::vector<NodeId>>> sorted(top + 1);
  for (const NodeId at : SwitchesByName(graph.topology())) {
    std::vector<size_t> address;  // Its pods, widest first.
    for (unsigned level = top; level >= std::max(1U, levels.Of(at)); --level) {
      address.push_back(
          pod_numbers.try_emplace({level, pods.Of(at, level)}, pod_numbers.size()).first->second);
    }
    sorted[levels.Of(at)][address].push_back(at);
  }
  std::vector<Groups> blocks(top + 1);
  for (unsigned level = 0; level <= top; ++level) {
    for (auto& [pod, members] : sorted[level]) blocks[level].push_back(std::move(members));
  }
  return blocks;
}

class Placer {
 public:
  explicit Placer(const SwitchGraph& graph) : graph_(graph), topology_(graph.topology()) {
    layout_.switches.resize(graph.switch_count());
    layout_.outward.resize(graph.switch_count(), {0, 1});
    layout_.row_of.resize(graph.switch_count());
  }

  void PlaceTree(const Levels& levels) {
    layout_.block_of.resize(graph_.switch_count());
    const std::vector<Groups> blocks = BlocksByLevel(graph_, levels);
    for (size_t level = blocks.size(); level-- > 0;) PlaceLevel(blocks[level], level == 0);
  }

  // In depth-first order, which puts neighbours side by side.
  void PlaceEllipse() {
    const size_t count = graph_.switch_count();
    const Point radius = count <= 16 ? Point{280, 160} : Point{460, 260};
    layout_.height = 2 * radius.y + 6 * kMargin;
    pitch_ = 2 * std::numbers::pi * radius.y / count;
    std::vector<NodeId> stack(count);
    std::iota(stack.rbegin(), stack.rend(), 0);
    layout_.rows.push_back({.flat_zoom = LongestLabel(stack) / pitch_});
    std::vector<bool> placed(count);
    for (size_t position = 0; !stack.empty();) {
      const NodeId at = stack.back();
      stack.pop_back();
      if (placed[at]) continue;
      placed[at] = true;
      const double angle = 2 * std::numbers::pi * position++ / count;
      const Point outward = layout_.outward[at] = {std::sin(angle), -std::cos(angle)};
      layout_.switches[at] = {FabricLayout::kWidth / 2 + radius.x * outward.x,
                              layout_.height / 2 + radius.y * outward.y};
      const auto links = graph_.LinksFrom(at);
      for (auto link = links.rbegin(); link != links.rend(); ++link) stack.push_back(link->to);
    }
  }

  // Sizes the symbols by the room that there is, and lines each switch's hosts up beside it.
  FabricLayout Finish() && {
    Groups hosts(graph_.switch_count());
    size_t most = 1;
    for (PortId port = 0; port < topology_.switch_port_count(); ++port) {
      const Port& own = topology_.port(port);
      if (!own.cabled() || topology_.IsSwitch(topology_.Neighbour(port))) continue;
      if (topology_.node(topology_.Neighbour(port)).aggregation) {
        layout_.end_ports[own.peer] = layout_.switches[own.node];  // It is inside the switch.
      } else {
        hosts[own.node].push_back(own.peer);
        most = std::max(most, hosts[own.node].size());
      }
    }
    layout_.switch_size = std::clamp(0.72 * pitch_, 3.0, kMaxSwitchSize);
    layout_.host_step = std::min(12.0, 0.85 * pitch_ / most);
    layout_.host_size = std::min(6.0, 0.75 * layout_.host_step);
    layout_.host_gap = folded_ ? kFoldedHostGap : layout_.switch_size / 2 + kHostCableLength;
    for (NodeId at = 0; at < hosts.size(); ++at) {
      const Point outward = layout_.outward[at];
      for (size_t i = 0; i < hosts[at].size(); ++i) {
        layout_.end_ports[hosts[at][i]] =
            layout_.switches[at] + layout_.host_gap * outward +
            (i - (hosts[at].size() - 1) / 2.0) * layout_.host_step * Sideways(outward);
      }
    }
    return std::move(layout_);
  }

 private:
  double LongestLabel(const std::vector<NodeId>& members) const {
    double longest = 0;
    for (const NodeId at : members) {
      longest = std::max(longest, LabelText(topology_.NodeName(at)).length);
    }
    return longest;
  }

  // Adds a level under those so far. Each block has a share of the width by its size, and is
  // folded into as many rows as keep its switches apart.
  void PlaceLevel(const Groups& blocks, bool lowest) {
    constexpr double kSpan = FabricLayout::kWidth - 2 * kMargin;
    size_t total = 0;
    double longest = 0;
    for (const auto& members : blocks) {
      total += members.size();
      longest = std::max(longest, LongestLabel(members));
    }
    const double gap = std::min(24.0, 0.25 * kSpan / blocks.size());
    const double share = (kSpan - gap * (blocks.size() - 1)) / total;
    const bool folded = share < kMinPitch;
    const LabelRow row{
        .flat_zoom = folded ? std::max(kFoldedFlatZoom, longest / kMinPitch) : longest / share,
        .upright_zoom = folded ? LabelRow::kNever : kLabelHeight / share,
        .lowest = lowest};
    const double upright_room = row.flat_zoom > 1 && row.upright_zoom <= 1 ? longest : 0;
    const double y = layout_.height + std::max(layout_.rows.empty() ? 2 * kMargin : kLevelGap,
                                               lowest ? 0 : upright_room + kMargin);
    double x = kMargin;
    for (const auto& members : blocks) {
      const double width = share * members.size();
      layout_.height = std::max(layout_.height, y + PlaceBlock(members, {x, y}, width, folded));
      x += width + gap;
    }
    if (lowest) layout_.height += std::max(3 * kMargin, upright_room + 2 * kMargin);
    layout_.rows.push_back(row);
    folded_ |= folded && lowest;
  }

  // Returns its height.
  double PlaceBlock(const std::vector<NodeId>& members, Point corner, double width, bool folded) {
    const size_t most_columns = folded ? std::max(1.0, width / kMinPitch) : members.size();
    const size_t rows = (members.size() + most_columns - 1) / most_columns;
    const size_t columns = (members.size() + rows - 1) / rows;
    const double pitch = width / columns;
    const double row_height = folded ? kFoldedRowHeight : std::min(pitch, kMaxSwitchSize);
    for (size_t i = 0; i < members.size(); ++i) {
      const size_t row = i / columns;
      layout_.switches[members[i]] =
          corner + Point{(i % columns + 0.5) * pitch, (row + 0.5) * row_height};
      layout_.block_of[members[i]] = layout_.blocks.size();
      layout_.row_of[members[i]] = layout_.rows.size();
    }
    layout_.blocks.push_back({corner, width, rows * row_height});
    pitch_ = std::min(pitch_, folded ? kMinPitch : pitch);
    return rows * row_height;
  }

  const SwitchGraph& graph_;
  const Topology& topology_;
  FabricLayout layout_;
  double pitch_ = FabricLayout::kWidth;  // The least distance between neighbours in a row.
  bool folded_ = false;                  // The leaves stand in several rows.
};

}  // namespace

std::optional<Point> FabricLayout::PointOf(const Topology& topology, PortId port) const {
  if (port < topology.switch_port_count()) return switches[topology.port(port).node];
  const auto found = end_ports.find(port);
  return found == end_ports.end() ? std::nullopt : std::optional(found->second);
}

FabricLayout LayOut(const Topology& topology) {
  if (topology.switch_count() == 0) return {};
  // A link that is not Active is still a cable, and the drawing is of the cabling.
  const Topology cabling = topology.Edited([](std::span<Node>, std::span<Port> ports) {
    for (Port& port : ports) port.state = PortState::kUnknown;
  });
  const SwitchGraph graph(cabling);
  const Levels levels(graph);
  Placer placer(graph);
  if (levels.is_tree()) {
    placer.PlaceTree(levels);
  } else {
    placer.PlaceEllipse();
  }
  return std::move(placer).Finish();
}

}  // namespace ibverify
