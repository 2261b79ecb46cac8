// An entry's histograms, curves, timelines and other tables, as cards.
#pragma once

#include "verify/report/markup.h"
#include "verify/report/report.h"

namespace ibverify {

bool HasFigures(const Entry& entry);
// A table's name decides how it is drawn.
void AddFigures(Element grid, const Entry& entry);

}  // namespace ibverify
