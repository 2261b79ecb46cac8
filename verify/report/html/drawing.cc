#include "verify/report/html/drawing.h"

#include <unicode/utf8.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "verify/report/html/layout.h"
#include "verify/report/printable.h"

namespace ibverify {
namespace {

constexpr size_t kMaxSingleCables = 1500;
constexpr size_t kMaxHostDots = 256;
constexpr size_t kMaxMarksPerEntry = 300;
constexpr size_t kMaxProminentPerEntry = 5;
constexpr size_t kMaxLoopsPerEntry = 3;
constexpr size_t kMaxNames = 64;
constexpr size_t kMaxNameBytes = 20;
constexpr double kLetterWidth = 6.7;  // Of the style sheet's monospace labels.
constexpr double kLabelHeight = 14;

Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
Point operator*(double scale, Point a) { return {scale * a.x, scale * a.y}; }
Point Sideways(Point a) { return {a.y, -a.x}; }
Point Unit(Point a) { return (1 / std::max(1e-9, std::hypot(a.x, a.y))) * a; }
std::string Text(Point a) { return fmt::format("{} {}", std::lround(a.x), std::lround(a.y)); }

// Keeps both ends, as that is where similar names differ.
std::string Shortened(const std::string& name) {
  std::string text = Printable(name);
  if (text.size() <= kMaxNameBytes) return text;
  size_t head = kMaxNameBytes / 2;
  size_t tail = text.size() - head + 1;
  while (U8_IS_TRAIL(text[head])) --head;
  while (U8_IS_TRAIL(text[tail])) ++tail;
  return text.substr(0, head) + "…" + text.substr(tail);
}

bool IsLoop(const Entry& entry, const Witness& witness) {
  return entry.id.ends_with("loop-free") && witness.places.size() > 1;
}

class Drawing {
 public:
  Drawing(Element figure, const Topology& topology)
      : topology_(topology),
        layout_(LayOut(topology)),
        svg_(figure.Add("svg", "fabric")
                 .Set("viewBox", fmt::format("0 0 {} {:.0f}", Layout::kWidth, layout_.height))
                 .Set("role", "img")
                 .Set("aria-label", "The switches and cables of the fabric")) {
    PlaceHosts();
  }

  bool bundled() const { return bundled_; }
  bool shows_hosts() const { return topology_.hosts().size() <= kMaxHostDots; }
  const std::set<std::string_view>& kinds() const { return kinds_; }
  size_t unmarked() const { return unmarked_; }

  void DrawCables() {
    std::set<std::pair<NodeId, NodeId>> pairs;
    for (PortId port = 0; port < topology_.switch_port_count(); ++port) {
      const NodeId at = topology_.port(port).node;
      const NodeId other = topology_.Neighbour(port);
      if (other < at) pairs.emplace(at, other);
    }
    bundled_ = pairs.size() > kMaxSingleCables && !layout_.blocks.empty();
    if (bundled_) return DrawBundles(pairs);
    std::string path;
    for (const auto& [at, other] : pairs)
      path += Cable(layout_.switches[at], layout_.switches[other]);
    svg_.Add("path", "cable")
        .Set("d", path)
        .Set("stroke-width", std::clamp(12 / std::sqrt(pairs.size() + 1.0), 0.1, 1.2));
  }

  void DrawNodes() {
    if (shows_hosts()) DrawHosts();
    const Element group =
        svg_.Add("g", topology_.switch_count() > kMaxNames ? "switch many" : "switch");
    const double size = layout_.switch_size;
    for (NodeId at = 0; at < topology_.switch_count(); ++at) {
      const Point centre = layout_.switches[at];
      group.Add("rect")
          .Set("x", centre.x - size / 2)
          .Set("y", centre.y - size / 2)
          .Set("width", size)
          .Set("height", size)
          .Add("title", "", topology_.NodeName(at));
    }
  }

  // The worst findings go on top, and they alone get rings and names.
  void Mark(const Entry& entry) {
    for (size_t i = 0; i < std::min(entry.waived.size(), kMaxMarksPerEntry); ++i) {
      Mark(entry.waived[i].witness, Name(Status::kWarn), /*prominent=*/false);
    }
    for (size_t i = entry.witnesses.size(); i-- > 0;) {
      const Witness& witness = entry.witnesses[i];
      if (witness.places.empty()) continue;
      const bool loop = IsLoop(entry, witness);
      if (i < (loop ? kMaxLoopsPerEntry : kMaxMarksPerEntry)) {
        Mark(witness, loop ? "loop" : Name(entry.status), i < kMaxProminentPerEntry);
      } else {
        ++unmarked_;
      }
    }
  }

  // Names the marked nodes, the last marked first, and all switches if they are few.
  void DrawNames() {
    std::set<NodeId> named;
    for (auto mark = marked_.rbegin(); mark != marked_.rend() && labels_.size() < kMaxNames / 4;
         ++mark) {
      if (named.insert(mark->node).second) DrawName(mark->node, mark->at, "name marked");
    }
    if (topology_.switch_count() > kMaxNames) return;
    for (NodeId at = 0; at < topology_.switch_count(); ++at) {
      const bool fits =
          kLetterWidth * Shortened(topology_.node(at).description).size() < layout_.pitch;
      if (fits && !named.contains(at)) DrawName(at, layout_.switches[at], "name");
    }
  }

 private:
  struct Marked {
    NodeId node;
    Point at;
  };
  struct Plate {
    Point centre;
    double width;
  };

  void PlaceHosts() {
    for (NodeId at = 0; at < topology_.switch_count(); ++at) {
      std::vector<PortId> ends;
      for (const Port& port : topology_.PortsOf(at)) {
        if (port.cabled() && !topology_.IsSwitch(topology_.port(port.peer).node))
          ends.push_back(port.peer);
      }
      const Point outward = layout_.outward[at];
      const double step = std::min(12.0, 0.8 * layout_.pitch / std::max<size_t>(1, ends.size()));
      for (size_t i = 0; i < ends.size(); ++i) {
        end_ports_[ends[i]] = layout_.switches[at] + (layout_.switch_size / 2 + 26) * outward +
                              (i - (ends.size() - 1) / 2.0) * step * Sideways(outward);
      }
    }
  }

  void DrawHosts() {
    const Element group = svg_.Add("g", "host");
    const Element stubs = group.Add("path", "cable");
    std::string path;
    for (const PortId host : topology_.hosts()) {
      const std::optional at = PointOf(host);
      if (!at) continue;
      path += fmt::format("M{}L{}", Text(*at), Text(layout_.switches[topology_.Neighbour(host)]));
      Circle(group, *at, 3).Add("title", "", topology_.PortName(host));
    }
    stubs.Set("d", path);
  }

  // One band from each block to each block that it is cabled to.
  void DrawBundles(const std::set<std::pair<NodeId, NodeId>>& pairs) {
    std::set<std::pair<uint32_t, uint32_t>> bundles;
    for (const auto& [at, other] : pairs)
      bundles.insert(std::minmax(layout_.block_of[at], layout_.block_of[other]));
    const Element group = svg_.Add("g", "bundle");
    for (const auto& [first, second] : bundles) {
      const Block& upper = layout_.blocks[first];
      const Block& lower = layout_.blocks[second];
      if (upper.corner.y == lower.corner.y) continue;
      // Drawn at its full width, the top level's bands would merge into one wash.
      const double width = std::min(upper.width, lower.width);
      const double left =
          std::clamp(lower.corner.x, upper.corner.x,
                     std::max(upper.corner.x, upper.corner.x + upper.width - width));
      const Point top{left, upper.corner.y + upper.height + 2};
      const Point bottom = lower.corner - Point{0, 2};
      group.Add("path").Set("d", fmt::format("M{}h{:.0f}L{}L{}z", Text(top), width,
                                             Text(bottom + Point{lower.width, 0}), Text(bottom)));
    }
  }

  // Where a cable bends: within one level it arcs, so as to clear the switches between.
  Point Bend(Point from, Point to) const {
    const bool level = !layout_.blocks.empty() && from.y == to.y;
    return 0.5 * (from + to) -
           Point{0, level ? std::min(80.0, 20 + std::abs(from.x - to.x) / 4) : 0};
  }

  std::string Cable(Point from, Point to) const {
    if (from.y != to.y) return fmt::format("M{}L{}", Text(from), Text(to));
    return fmt::format("M{}Q{} {}", Text(from), Text(Bend(from, to)), Text(to));
  }

  // Bowed to its left, so that the two directions of a cable both show.
  void DrawArrow(Element group, Point from, Point to) const {
    const Point along = Unit(to - from);
    const Point bend = Bend(from, to) + 14 * Sideways(along);
    const Point tip = 0.25 * (from + to) + 0.5 * bend + 7 * along;
    const Point base = tip - 14 * along;
    group.Add("path").Set("d", fmt::format("M{}Q{} {}", Text(from), Text(bend), Text(to)));
    group.Add("path", "head")
        .Set("d", fmt::format("M{}L{}L{}z", Text(tip), Text(base + 5.5 * Sideways(along)),
                              Text(base - 5.5 * Sideways(along))));
  }

  static Element Circle(Element parent, Point at, double radius) {
    return parent.Add("circle").Set("cx", at.x).Set("cy", at.y).Set("r", radius);
  }

  std::optional<Point> PointOf(PortId port) const {
    if (port == kNone) return std::nullopt;
    if (port < topology_.switch_port_count()) return layout_.switches[topology_.port(port).node];
    const auto found = end_ports_.find(port);
    return found == end_ports_.end() ? std::nullopt : std::optional(found->second);
  }

  PortId PortAt(const Place& place) const {
    const NodeId node = topology_.FindNode(place.node);
    if (node == kNone) return kNone;
    if (place.port != 0 || topology_.IsSwitch(node)) return topology_.PortOf(node, place.port);
    const auto ports = topology_.PortsOf(node);
    return topology_.PortOf(node, std::ranges::find_if(ports, &Port::cabled) - ports.begin());
  }

  void Mark(const Witness& witness, std::string_view kind, bool prominent) {
    const Element group = svg_.Add("g", fmt::format("mark {}{}", kind, prominent ? "" : " minor"));
    group.Add("title", "", witness.text);
    for (const Place& place : witness.places) {
      const PortId port = PortAt(place);
      const std::optional at = PointOf(port);
      if (!at) continue;
      if (const std::optional far = PointOf(topology_.port(port).peer); far && kind == "loop") {
        DrawArrow(group, *at, *far);
      } else if (far) {
        group.Add("path").Set("d", Cable(*at, *far));
      }
      const double size = port < topology_.switch_port_count() ? layout_.switch_size : 4;
      Circle(group, *at, prominent ? 0.7 * size + 3 : 0.55 * size);
      if (prominent) marked_.push_back({topology_.port(port).node, *at});
      kinds_.insert(kind);
    }
  }

  // On the side away from its hosts, or else the other; never over another name.
  void DrawName(NodeId node, Point at, std::string_view css_class) {
    const std::string name = Shortened(topology_.NodeName(node));
    const double width = kLetterWidth * name.size();
    const double clearance = 0.7 * layout_.switch_size + 13;
    const Point outward = topology_.IsSwitch(node) ? layout_.outward[node] : Point{0, -1};
    const Point offset{outward.x * (clearance + width / 2), outward.y * clearance};
    for (Point centre : {at - offset, at + offset}) {
      centre.x = std::clamp(centre.x, width / 2, Layout::kWidth - width / 2);
      const auto overlaps = [&](const Plate& other) {
        return std::abs(other.centre.y - centre.y) < kLabelHeight &&
               std::abs(other.centre.x - centre.x) < (other.width + width) / 2;
      };
      if (std::ranges::any_of(labels_, overlaps)) continue;
      labels_.push_back({centre, width});
      const Element label = svg_.Add("g", css_class);
      label.Add("path").Set(
          "d", fmt::format("M{}h{:.0f}", Text(centre - Point{width / 2 - 3, 0}), width - 6));
      label.Add("text", "", name).Set("x", centre.x).Set("y", centre.y + 4);
      return;
    }
  }

  const Topology& topology_;
  const Layout layout_;
  const Element svg_;
  std::map<PortId, Point> end_ports_;
  std::vector<Marked> marked_;
  std::vector<Plate> labels_;
  std::set<std::string_view> kinds_;
  bool bundled_ = false;
  size_t unmarked_ = 0;
};

void AddLegend(Element caption, const Drawing& drawing) {
  caption.Add("span", "key switch", "switch");
  if (drawing.shows_hosts()) caption.Add("span", "key host", "host");
  if (drawing.bundled())
    caption.Add("span", "key bundle", "the cables between two groups of switches");
  if (drawing.kinds().contains("fail")) caption.Add("span", "key fail", "fault");
  if (drawing.kinds().contains("warn")) caption.Add("span", "key warn", "warning");
  if (drawing.kinds().contains("loop"))
    caption.Add("span", "key loop", "loop, in the direction of its traffic");
  caption.Add("span", "", "Point at a switch or a mark to name it.");
  if (drawing.unmarked() > 0)
    caption.Add("span", "", "Not marked: " + Count(drawing.unmarked(), "more finding") + ".");
}

}  // namespace

void DrawFabric(Element parent, const Topology& topology, const Report& report) {
  const Element figure = parent.Add("figure", "card");
  Drawing drawing(figure, topology);
  drawing.DrawCables();
  drawing.DrawNodes();
  // Failures go on top.
  for (const Status status : {Status::kWarn, Status::kFail}) {
    for (const Entry& entry : report.entries) {
      if (entry.status == status) drawing.Mark(entry);
    }
  }
  drawing.DrawNames();
  AddLegend(figure.Add("figcaption"), drawing);
}

}  // namespace ibverify
