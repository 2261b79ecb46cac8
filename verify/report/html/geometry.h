// Points in a drawing, with y growing downwards.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>

namespace ibverify {

struct Point {
  double x = 0;
  double y = 0;
};

inline Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
inline Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
inline Point operator*(double scale, Point a) { return {scale * a.x, scale * a.y}; }
inline Point Sideways(Point a) { return {a.y, -a.x}; }
inline Point Unit(Point a) { return (1 / std::max(1e-9, std::hypot(a.x, a.y))) * a; }

// Two decimal places keep the hosts of a large fabric apart at the greatest zoom.
inline double Rounded(double coordinate) { return std::round(coordinate * 100) / 100; }
// "12.5 40", for an SVG path.
inline std::string PathText(Point a) { return fmt::format("{} {}", Rounded(a.x), Rounded(a.y)); }

}  // namespace ibverify
