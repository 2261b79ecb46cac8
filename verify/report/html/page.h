// The report as one offline page, which fetches nothing and is whole without its script.
#pragma once

#include <string>

#include "src/fabric/fabric.h"
#include "verify/report/report.h"
#include "verify/report/terminal.h"

namespace ibverify {

// `fabric` may be null, and then nothing is drawn.
std::string RenderHtml(const Report& report, const Fabric* fabric, const TerminalStyle& style);

}  // namespace ibverify
