// Carries a hardware suite's results into `ibverify report`.
#pragma once

#include "verify/report/report.h"

namespace ibverify {

// Records the result's status, witnesses and metrics in the running test's log. The report gives
// the requirement that status, whether or not the test passes; so do not publish the result of a
// fault that the test planted itself. Of several results for one requirement, the worst counts.
void Publish(const Result& result);
// The same for a result that a baseline has judged, with its waivers.
void Publish(const Entry& entry);

}  // namespace ibverify
