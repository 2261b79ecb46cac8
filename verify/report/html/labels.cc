#include "verify/report/html/labels.h"

#include <set>

#include "verify/report/html/label_text.h"

namespace ibverify {
namespace {

constexpr size_t kMostCallouts = 16;
constexpr int kCalloutSteps = 4;

class Labels {
 public:
  Labels(Element group, const Topology& topology, const FabricLayout& layout)
      : leaders_(group.Add("g")), group_(group), topology_(topology), layout_(layout) {}

  // Names a switch if its row has room for all of its names.
  void AddInRow(NodeId at, std::string_view css_class) {
    const LabelRow& row = layout_.rows[layout_.row_of[at]];
    const LabelText label(topology_.NodeName(at));
    const Point centre = layout_.switches[at];
    const double clearance = 0.7 * layout_.switch_size + 4;
    if (row.flat_zoom <= 1) {
      const Point outward = layout_.outward[at];
      const Point offset{outward.x * (clearance + label.length / 2),
                         outward.y * (clearance + kLabelHeight / 2)};
      Add(at, label, centre - offset, /*upright=*/false, css_class);
    } else if (row.upright_zoom <= 1) {
      const double down =
          row.lowest ? layout_.host_gap + 8 + label.length / 2 : -clearance - label.length / 2;
      Add(at, label, centre + Point{0, down}, /*upright=*/true, css_class);
    }
  }

  // Names a port's node clear of the switches of its row, with a line to it.
  void AddCallout(PortId port) {
    const NodeId node = topology_.port(port).node;
    const std::optional<Point> at = layout_.PointOf(topology_, port);
    if (!at || named_.contains(node) || callouts_ == kMostCallouts) return;
    const NodeId in_row = topology_.IsSwitch(node) ? node : topology_.Neighbour(port);
    const LabelText label(topology_.NodeName(node));
    const double x = std::clamp(at->x, label.length / 2, FabricLayout::kWidth - label.length / 2);
    double top = at->y;
    double bottom = at->y;
    if (!layout_.blocks.empty()) {
      const Block& block = layout_.blocks[layout_.block_of[in_row]];
      top = block.corner.y;
      bottom = std::max(bottom, top + block.height);
    }
    for (int step = 0; step < kCalloutSteps; ++step) {
      const double gap = 18 + step * (kLabelHeight + 1);
      const auto [first, second] = topology_.IsSwitch(node) ? std::pair(top - gap, bottom + gap)
                                                            : std::pair(bottom + gap, top - gap);
      for (const double y : {first, second}) {
        if (!Add(node, label, {x, y}, /*upright=*/false, "name marked")) continue;
        leaders_.Add("path", "leader").Set("d", fmt::format("M{}V{}", PathText(*at), Rounded(y)));
        ++callouts_;
        return;
      }
    }
  }

 private:
  struct Box {
    Point centre;
    Point size;
  };

  // Returns whether the place was free.
  bool Add(NodeId node, const LabelText& label, Point centre, bool upright,
           std::string_view css_class) {
    const Point size =
        upright ? Point{kLabelHeight - 1, label.length} : Point{label.length, kLabelHeight};
    const auto overlaps = [&](const Box& other) {
      return std::abs(other.centre.x - centre.x) < (other.size.x + size.x) / 2 &&
             std::abs(other.centre.y - centre.y) < (other.size.y + size.y) / 2;
    };
    const bool on_page = centre.y >= size.y / 2 && centre.y <= layout_.height - size.y / 2;
    if (!on_page || std::ranges::any_of(boxes_, overlaps)) return false;
    boxes_.push_back({centre, size});
    named_.insert(node);
    const Element element = group_.Add("g", css_class);
    element.Set("transform",
                fmt::format("translate({}){}", PathText(centre), upright ? " rotate(-90)" : ""));
    element.Add("path").Set(
        "d", fmt::format("M{:.0f} 0h{:.0f}", 3 - label.length / 2, label.length - 6));
    element.Add("text", "", label.text).Set("y", 4);
    return true;
  }

  const Element leaders_;  // Drawn first, so that no line runs over a name.
  const Element group_;
  const Topology& topology_;
  const FabricLayout& layout_;
  std::vector<Box> boxes_;
  std::set<NodeId> named_;
  size_t callouts_ = 0;
};

}  // namespace

void DrawLabels(Element group, const Topology& topology, const FabricLayout& layout,
                std::span<const PortId> marked) {
  std::set<NodeId> marked_nodes;
  for (const PortId port : marked) marked_nodes.insert(topology.port(port).node);
  Labels labels(group, topology, layout);
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    labels.AddInRow(at, marked_nodes.contains(at) ? "name marked" : "name");
  }
  for (const PortId port : marked) labels.AddCallout(port);
}

}  // namespace ibverify
