// Small SVG charts of a result's tables.
#pragma once

#include <span>

#include "verify/evidence/result.h"
#include "verify/report/markup.h"

namespace ibverify {

// One bar for each row's first value.
void DrawHistogram(Element parent, const Table& table);

// One line for each column of values, with the rows evenly spaced.
void DrawCurves(Element parent, const Table& table);

// The first column of values as an area over time, and under it a lane of ticks for each further
// column, which counts events. The rows are equal spans of time.
void DrawTimeline(Element parent, const Table& table);

// A word-sized line without axes. NaN leaves a gap.
void DrawSparkline(Element parent, std::span<const double> values);

}  // namespace ibverify
