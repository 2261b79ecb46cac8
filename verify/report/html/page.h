// The report as one offline page, which runs no script and fetches nothing.
#pragma once

#include <string>

#include "src/fabric/topology.h"
#include "verify/report/report.h"
#include "verify/report/terminal.h"

namespace ibverify {

// `topology` may be null, and then nothing is drawn.
std::string RenderHtml(const Report& report, const Topology* topology, const TerminalStyle& style);

}  // namespace ibverify
