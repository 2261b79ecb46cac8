// The card that shows one entry in full.
#pragma once

#include "verify/report/html/placed_findings.h"
#include "verify/report/markup.h"
#include "verify/report/report.h"
#include "verify/report/terminal.h"

namespace ibverify {

void AddBadge(Element parent, Status status);

// A card with the entry's findings, its waivers and what to do about it. Those of them that are
// among `placed` get their number there, by which the script shows them in the drawing.
Element AddFindings(Element section, const Entry& entry, const PlacedFindings& placed,
                    const TerminalStyle& style);

}  // namespace ibverify
