// The parts of the page that show one entry in full.
#pragma once

#include "verify/report/markup.h"
#include "verify/report/report.h"
#include "verify/report/terminal.h"

namespace ibverify {

void AddBadge(Element parent, Status status);

// A card with the entry's findings, its waivers and what to do about it.
Element AddFindings(Element section, const Entry& entry, const TerminalStyle& style);

// Its histograms, curves and other tables, as cards.
void AddFigures(Element grid, const Entry& entry);
bool HasFigures(const Entry& entry);

}  // namespace ibverify
