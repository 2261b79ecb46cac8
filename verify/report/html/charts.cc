#include "verify/report/html/charts.h"

#include <algorithm>
#include <cmath>

#include "verify/report/report.h"

namespace ibverify {
namespace {

constexpr double kLaneHeight = 20;
constexpr double kTop = 12;
constexpr double kBottom = 190;
constexpr double kLetterWidth = 6.7;

double ValueAt(const Table::Row& row, size_t column) {
  const bool drawable =
      column < row.values.size() && row.values[column] >= 0 && row.values[column] < 1e100;
  return drawable ? row.values[column] : NAN;
}

std::string_view Heading(const Table& table, size_t column) {
  return column < table.columns.size() ? std::string_view(table.columns[column]) : "";
}

// 1, 2 or 5 times a power of ten, such that five steps reach `most`.
double TickStep(double most) {
  const double power = std::pow(10, std::floor(std::log10(most / 5)));
  for (const double factor : {1, 2, 5}) {
    if (5 * factor * power >= most) return factor * power;
  }
  return 10 * power;
}

struct Extent {
  double left = 56;
  double right = 520;
  double lanes = 0;  // The height left free between the plot and the labels of its rows.
};

// Axes from zero, with a slot for each row.
class Frame {
 public:
  Frame(Element parent, const Table& table, size_t series, double least_top, Extent extent = {})
      : svg(parent.Add("svg", "chart")
                .Set("viewBox", fmt::format("0 0 {} {}", extent.right + 20, 230 + extent.lanes))
                .Set("role", "img")
                .Set("aria-label", table.name)),
        left(extent.left),
        slot((extent.right - left) / std::max<size_t>(1, table.rows.size())) {
    double most = least_top;
    size_t longest = 0;
    for (const Table::Row& row : table.rows) {
      for (size_t column = 0; column < series; ++column)
        most = std::fmax(most, ValueAt(row, column));
      longest = std::max(longest, row.label.size());
    }
    const double step = TickStep(most);
    const int ticks = std::ceil(most / step);
    top_ = ticks * step;
    for (int tick = 0; tick <= ticks; ++tick) {
      svg.Add("path", "grid")
          .Set("d", fmt::format("M{} {:.0f}H{}", left, Y(tick * step), extent.right));
      svg.Add("text", "tick", Figure(tick * step)).Set("x", left - 6).Set("y", Y(tick * step) + 4);
    }
    const size_t every = std::ceil((kLetterWidth * longest + 10) / slot);
    for (size_t row = 0; row < table.rows.size(); row += every) {
      svg.Add("text", "", table.rows[row].label)
          .Set("x", X(row))
          .Set("y", kBottom + extent.lanes + 20);
    }
    svg.Add("text", "", Heading(table, 0))
        .Set("x", (left + extent.right) / 2)
        .Set("y", kBottom + extent.lanes + 36);
  }

  double X(size_t row) const { return left + (row + 0.5) * slot; }
  double Y(double value) const { return kBottom - (kBottom - kTop) * value / top_; }

  const Element svg;
  const double left;
  const double slot;

 private:
  double top_ = 1;
};

void AddTooltip(Element shape, const Table& table, size_t row, size_t column) {
  shape.Add("title", "",
            fmt::format("{} {}: {} {}", table.rows[row].label, Heading(table, 0),
                        Figure(table.rows[row].values[column]), Heading(table, column + 1)));
}

// A tick for each row with an event, the taller the more events there were.
void DrawLane(const Frame& frame, const Table& table, size_t column) {
  const double floor = kBottom + 4 + kLaneHeight * column;
  frame.svg.Add("text", "tick", Heading(table, column + 1))
      .Set("x", frame.left - 6)
      .Set("y", floor - 3);
  frame.svg.Add("path", "grid")
      .Set("d", fmt::format("M{} {}h{:.0f}", frame.left, floor, frame.slot * table.rows.size()));
  double most = 0;
  for (const Table::Row& row : table.rows) most = std::fmax(most, ValueAt(row, column));
  const Element lane =
      frame.svg.Add("g", Heading(table, column + 1).starts_with("fatal") ? "fail" : "warn");
  const double width = std::clamp(frame.slot - 1, 2.0, 12.0);
  for (size_t row = 0; row < table.rows.size(); ++row) {
    const double events = ValueAt(table.rows[row], column);
    if (!(events > 0)) continue;
    const double height = 5 + (kLaneHeight - 9) * events / most;
    AddTooltip(lane.Add("rect", "event")
                   .Set("x", frame.X(row) - width / 2)
                   .Set("y", floor - height)
                   .Set("width", width)
                   .Set("height", height),
               table, row, column);
  }
}

}  // namespace

void DrawHistogram(Element parent, const Table& table) {
  const Frame frame(parent, table, 1, /*least_top=*/5);
  const double width = std::min(48.0, 0.8 * frame.slot);
  for (size_t row = 0; row < table.rows.size(); ++row) {
    const double value = ValueAt(table.rows[row], 0);
    if (!(value > 0)) continue;
    // One overloaded link among thousands must still show.
    const double height = std::max(2.0, kBottom - frame.Y(value));
    AddTooltip(frame.svg.Add("rect", "bar")
                   .Set("x", frame.X(row) - width / 2)
                   .Set("y", kBottom - height)
                   .Set("width", width)
                   .Set("height", height),
               table, row, 0);
  }
  parent.Add("figcaption").Add("span", "key series0", Heading(table, 1));
}

void DrawCurves(Element parent, const Table& table) {
  const size_t series = std::max<size_t>(1, table.columns.size()) - 1;
  const Frame frame(parent, table, series, /*least_top=*/1e-6);
  const Element caption = parent.Add("figcaption");
  for (size_t column = 0; column < series; ++column) {
    const std::string style = fmt::format("series{}", column % 4);
    const Element group = frame.svg.Add("g", style);
    std::string points;
    for (size_t row = 0; row < table.rows.size(); ++row) {
      const double y = frame.Y(ValueAt(table.rows[row], column));
      if (std::isnan(y)) continue;
      points += fmt::format("{:.1f},{:.1f} ", frame.X(row), y);
      AddTooltip(group.Add("circle").Set("cx", frame.X(row)).Set("cy", y).Set("r", 2.5), table, row,
                 column);
    }
    group.Add("polyline").Set("points", points);
    caption.Add("span", fmt::format("key {}", style), Heading(table, column + 1));
  }
}

void DrawTimeline(Element parent, const Table& table) {
  const size_t lanes = std::max<size_t>(2, table.columns.size()) - 2;
  const Frame frame(parent, table, 1, /*least_top=*/1e-9,
                    {.left = 104, .right = 1100, .lanes = lanes * kLaneHeight + 4});
  const Element area = frame.svg.Add("path", "area");
  std::string outline = fmt::format("M{} {}", frame.left, kBottom);
  for (size_t row = 0; row < table.rows.size(); ++row) {
    const double value = ValueAt(table.rows[row], 0);
    outline +=
        fmt::format("V{:.1f}H{:.1f}", frame.Y(std::fmax(value, 0)), frame.X(row) + frame.slot / 2);
    if (std::isnan(value)) continue;
    AddTooltip(frame.svg.Add("rect", "span")
                   .Set("x", frame.X(row) - frame.slot / 2)
                   .Set("y", kTop)
                   .Set("width", frame.slot)
                   .Set("height", kBottom - kTop),
               table, row, 0);
  }
  area.Set("d", fmt::format("{}V{}", outline, kBottom));
  for (size_t lane = 1; lane <= lanes; ++lane) DrawLane(frame, table, lane);
  const Element caption = parent.Add("figcaption");
  caption.Add("span", "key series0", Heading(table, 1));
  if (lanes > 0) caption.Add("span", "key warn", "events: a taller tick is more of them");
}

void DrawSparkline(Element parent, std::span<const double> values) {
  double least = NAN;
  double most = NAN;
  for (const double value : values) {
    least = std::fmin(least, value);
    most = std::fmax(most, value);
  }
  const Element svg = parent.Add("svg", "spark series0").Set("viewBox", "0 0 200 28");
  std::string path;
  bool joined = false;
  for (size_t i = 0; i < values.size(); ++i) {
    const double x = 4 + 192.0 * i / std::max<size_t>(1, values.size() - 1);
    const double y = most > least ? 24 - 20 * (values[i] - least) / (most - least) : 14;
    const bool known = std::isfinite(values[i]) && std::isfinite(y);
    if (known) path += fmt::format("{}{:.1f} {:.1f}h0", joined ? 'L' : 'M', x, y);
    if (known && i + 1 == values.size()) svg.Add("circle").Set("cx", x).Set("cy", y).Set("r", 2.5);
    joined = known;
  }
  svg.Add("path").Set("d", path);
}

}  // namespace ibverify
