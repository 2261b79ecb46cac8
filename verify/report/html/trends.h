// How results and metrics moved over earlier runs.
#pragma once

#include "verify/report/markup.h"
#include "verify/report/report.h"

namespace ibverify {

// Shows the latest runs of `report.history`, and then `report` itself.
void AddTrends(Element section, const Report& report);

}  // namespace ibverify
