// The report in Prometheus's text exposition format, for node_exporter's textfile collector.
#pragma once

#include <string>

#include "verify/report/report.h"

namespace ibverify {

// Statuses, violations and metrics. No finding is a label, so the number of series does not grow
// with the fabric or its faults. The same report gives the same bytes.
std::string RenderPrometheus(const Report& report);

}  // namespace ibverify
