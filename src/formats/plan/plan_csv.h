// A cabling plan as CSV, with a row for each cable, as UFM and spreadsheets write it.
#pragma once

#include <vector>

#include "src/formats/input/format.h"
#include "src/formats/plan/plan.h"

namespace ibverify {

// Starts at the row of headings, and adds a std::vector<PlannedCable>.
Format PlanCsvFormat();

}  // namespace ibverify
