#include "verify/report/html/drawing.h"

#include <array>
#include <map>
#include <set>

#include "verify/report/html/labels.h"

namespace ibverify {
namespace {

constexpr size_t kMaxSingleCables = 1500;
constexpr size_t kMaxTitledHosts = 256;
constexpr size_t kMaxMarksPerEntry = 300;
constexpr size_t kMaxPlacesPerMark = 100;
constexpr size_t kMaxPlacesPerMinorMark = 4;
constexpr size_t kMaxProminentPerEntry = 5;
constexpr size_t kMaxLoopsPerEntry = 3;

// The hottest colour among the cables between each two switches, or each two blocks.
using HeatByPair = std::map<std::pair<uint32_t, uint32_t>, unsigned>;

void Warm(HeatByPair& pairs, uint32_t a, uint32_t b, unsigned colour) {
  unsigned& hottest = pairs[std::minmax(a, b)];
  hottest = std::max(hottest, colour);
}

bool IsLoop(const PlacedFinding& finding) {
  return !finding.waived && finding.entry->id.ends_with("loop-free") && finding.ports.size() > 1;
}

class Drawing {
 public:
  Drawing(Element world, const FabricView& view)
      : world_(world), topology_(view.fabric.topology), layout_(view.layout), heat_(view.heat) {}

  bool bundled() const { return bundled_; }
  const std::set<std::string_view>& kinds() const { return kinds_; }
  size_t unmarked() const { return unmarked_; }
  // The ports of the findings that stand out, worst first.
  std::vector<PortId> prominent() const { return {prominent_.rbegin(), prominent_.rend()}; }

  void DrawCables() {
    HeatByPair pairs;
    for (PortId port = 0; port < topology_.switch_port_count(); ++port) {
      const NodeId at = topology_.port(port).node;
      const NodeId other = topology_.Neighbour(port);
      if (other < at) Warm(pairs, at, other, heat_.ColourOf(port));
    }
    bundled_ = pairs.size() > kMaxSingleCables && !layout_.blocks.empty();
    if (bundled_) return DrawBundles(pairs);
    std::array<std::string, LinkHeat::kColours> paths;
    for (const auto& [ends, colour] : pairs) {
      paths[colour] += Cable(layout_.switches[ends.first], layout_.switches[ends.second]);
    }
    const Element group = world_.Add("g", "cables");
    group.Set("stroke-width", std::clamp(9 / std::sqrt(pairs.size() + 1.0), 0.1, 1.2));
    for (unsigned colour = 0; colour < paths.size(); ++colour) {
      if (!paths[colour].empty()) group.Add("path", HeatClass(colour)).Set("d", paths[colour]);
    }
  }

  // A host is a line of no length with round ends, so that thousands make one path.
  void DrawHosts() {
    const Element cables = world_.Add("path", "host-cables");
    const Element group = world_.Add("g", "hosts");
    const size_t count = topology_.hosts().size();
    std::string cable_path;
    std::string dots;
    for (const PortId host : topology_.hosts()) {
      const std::optional at = layout_.PointOf(topology_, host);
      if (!at) continue;
      const Point to_switch = layout_.switches[topology_.Neighbour(host)] - *at;
      cable_path += fmt::format("M{}l{}", PathText(*at), PathText(to_switch));
      const std::string dot = fmt::format("M{}h0", PathText(*at));
      if (count > kMaxTitledHosts) {
        dots += dot;
      } else {
        group.Add("path").Set("d", dot).Add("title", "", topology_.PortName(host));
      }
    }
    if (!dots.empty()) group.Add("path").Set("d", dots);
    cables.Set("d", cable_path).Set("stroke-width", std::clamp(layout_.host_step / 6, 0.1, 0.7));
  }

  void DrawSwitches() {
    const Element group = world_.Add("g", layout_.switch_size < 10 ? "switches many" : "switches");
    const double size = layout_.switch_size;
    for (NodeId at = 0; at < topology_.switch_count(); ++at) {
      unsigned colour = 0;
      for (const Port& port : topology_.PortsOf(at)) {
        colour = std::max(colour, heat_.ColourOf(topology_.PortOf(at, port.number)));
      }
      const Point corner = layout_.switches[at] - Point{size / 2, size / 2};
      group.Add("rect", HeatClass(colour))
          .Set("x", Precise(corner.x))
          .Set("y", Precise(corner.y))
          .Set("width", Precise(size))
          .Set("height", Precise(size))
          .Add("title", "", topology_.NodeName(at));
    }
  }

  // The worst findings go on top, and they alone get large rings and names.
  void DrawMarks(std::span<const PlacedFinding> findings) {
    const Element marks = world_.Add("g", "marks");
    for (size_t index = findings.size(); index-- > 0;) {
      const PlacedFinding& finding = findings[index];
      if (finding.status() == Status::kPass) continue;
      if (finding.rank >= (IsLoop(finding) ? kMaxLoopsPerEntry : kMaxMarksPerEntry)) {
        ++unmarked_;
      } else {
        Mark(marks, finding, index);
      }
    }
  }

 private:
  static std::string Precise(double value) { return fmt::format("{}", Rounded(value)); }
  std::string HeatClass(unsigned colour) const {
    return heat_.known() ? fmt::format("heat{}", colour) : "";
  }

  // One band from each block to each block that it is cabled to.
  void DrawBundles(const HeatByPair& pairs) {
    HeatByPair bundles;
    for (const auto& [ends, colour] : pairs) {
      Warm(bundles, layout_.block_of[ends.first], layout_.block_of[ends.second], colour);
    }
    const Element group = world_.Add("g", "bundles");
    for (const auto& [blocks, colour] : bundles) {
      const Block& upper = layout_.blocks[blocks.first];
      const Block& lower = layout_.blocks[blocks.second];
      if (upper.corner.y == lower.corner.y) continue;
      // Drawn at its full width, the top level's bands would merge into one wash.
      const double width = std::min(upper.width, lower.width);
      const double left =
          std::clamp(lower.corner.x, upper.corner.x,
                     std::max(upper.corner.x, upper.corner.x + upper.width - width));
      const Point top{left, upper.corner.y + upper.height + 2};
      const Point bottom = lower.corner - Point{0, 2};
      group.Add("path", HeatClass(colour))
          .Set("d", fmt::format("M{}h{}L{}L{}z", PathText(top), Rounded(width),
                                PathText(bottom + Point{lower.width, 0}), PathText(bottom)));
    }
  }

  // Where a cable bends: within one level it arcs, so as to clear the switches between.
  Point Bend(Point from, Point to) const {
    const bool level = !layout_.blocks.empty() && from.y == to.y;
    return 0.5 * (from + to) -
           Point{0, level ? std::min(80.0, 20 + std::abs(from.x - to.x) / 4) : 0};
  }

  std::string Cable(Point from, Point to) const {
    if (from.y != to.y) return fmt::format("M{}L{}", PathText(from), PathText(to));
    return fmt::format("M{}Q{} {}", PathText(from), PathText(Bend(from, to)), PathText(to));
  }

  // Bowed to its left, so that the two directions of a cable both show.
  void DrawArrow(Element group, Point from, Point to) const {
    const Point along = Unit(to - from);
    const Point bend = Bend(from, to) + 14 * Sideways(along);
    const Point tip = 0.25 * (from + to) + 0.5 * bend + 7 * along;
    const Point base = tip - 14 * along;
    group.Add("path").Set("d",
                          fmt::format("M{}Q{} {}", PathText(from), PathText(bend), PathText(to)));
    group.Add("path", "head")
        .Set("d", fmt::format("M{}L{}L{}z", PathText(tip), PathText(base + 5.5 * Sideways(along)),
                              PathText(base - 5.5 * Sideways(along))));
  }

  void Mark(Element marks, const PlacedFinding& finding, size_t index) {
    const bool loop = IsLoop(finding);
    const bool prominent = !finding.waived && finding.rank < kMaxProminentPerEntry;
    const std::string_view kind = loop ? "loop" : Name(finding.status());
    const Element group = marks.Add("g", fmt::format("mark {}{}", kind, prominent ? "" : " minor"));
    group.Set("data-finding", std::to_string(index)).Add("title", "", finding.witness->text);
    const size_t most_places = prominent ? kMaxPlacesPerMark : kMaxPlacesPerMinorMark;
    const size_t shown = std::min(finding.ports.size(), loop ? SIZE_MAX : most_places);
    for (size_t i = shown; i-- > 0;) {
      const PortId port = finding.ports[i];
      const std::optional at = layout_.PointOf(topology_, port);
      if (!at) continue;
      const std::optional far = layout_.PointOf(topology_, topology_.port(port).peer);
      if (far && loop) {
        DrawArrow(group, *at, *far);
      } else if (far) {
        group.Add("path").Set("d", Cable(*at, *far));
      }
      const bool on_switch = port < topology_.switch_port_count();
      const double size = on_switch ? layout_.switch_size : 4;
      group.Add("circle", on_switch ? "" : "end")
          .Set("cx", Precise(at->x))
          .Set("cy", Precise(at->y))
          .Set("r", 0.7 * size + (prominent ? 3 : 0));
      if (prominent) prominent_.push_back(port);
      kinds_.insert(kind);
    }
  }

  const Element world_;
  const Topology& topology_;
  const FabricLayout& layout_;
  const LinkHeat& heat_;
  std::vector<PortId> prominent_;
  std::set<std::string_view> kinds_;
  bool bundled_ = false;
  size_t unmarked_ = 0;
};

void AddLegend(Element caption, const Drawing& drawing) {
  caption.Add("span", "key switch", "switch");
  caption.Add("span", "key host", "host");
  if (drawing.bundled()) caption.Add("span", "key bundle", "cables between two groups of switches");
  if (drawing.kinds().contains("fail")) caption.Add("span", "key fail", "fault");
  if (drawing.kinds().contains("warn")) caption.Add("span", "key warn", "warning");
  if (drawing.kinds().contains("loop")) {
    caption.Add("span", "key loop", "loop, in the direction of its traffic");
  }
  caption.Add("span", "hint", "Point at a switch or a mark to name it.");
  if (drawing.unmarked() > 0) {
    caption.Add("span", "", "Not marked: " + Count(drawing.unmarked(), "more finding") + ".");
  }
}

// The style sheet turns the heat map on and off by the check box.
void AddHeatMap(Element tools, Element caption, const FabricView& view, bool on) {
  const Element label = tools.Add("label");
  const Element box = label.Add("input").Set("type", "checkbox").Set("id", "show-load");
  if (on) box.Set("checked", "");
  label.Text(" Link load heat map");
  const Element legend = caption.Add("div", "heat-legend");
  const std::string_view counted = !view.fabric.groups.empty() ? ", spread over each group"
                                   : view.fabric.adaptive_routing.empty() ? ""
                                                                          : ", by the static ports";
  legend.Add("span", "", fmt::format("Routes on a link{}:", counted));
  for (unsigned colour = 0; colour < LinkHeat::kColours; ++colour) {
    const std::string range = view.heat.Describe(colour);
    if (!range.empty()) legend.Add("span", fmt::format("key heat{}", colour), range);
  }
  legend.Add("span", "", "A switch has the colour of its busiest link.");
}

}  // namespace

void DrawFabric(Element parent, const FabricView& view) {
  const Element figure = parent.Add("figure", "card map");
  const Element tools = figure.Add("div", "tools");
  const Element svg =
      figure.Add("svg", "fabric")
          .Set("viewBox", fmt::format("0 0 {} {}", FabricLayout::kWidth, view.layout.height))
          .Set("style", fmt::format("--host-size:{}", Rounded(view.layout.host_size)))
          .Set("role", "img")
          .Set("aria-label", "The switches and cables of the fabric");
  Drawing drawing(svg.Add("g", "world"), view);
  drawing.DrawCables();
  drawing.DrawHosts();
  drawing.DrawSwitches();
  drawing.DrawMarks(view.findings.all());
  DrawLabels(svg.Add("g", "names"), view.fabric.topology, view.layout, drawing.prominent());
  const Element caption = figure.Add("figcaption");
  AddLegend(caption, drawing);
  if (view.heat.known()) AddHeatMap(tools, caption, view, /*on=*/drawing.kinds().empty());
}

}  // namespace ibverify
