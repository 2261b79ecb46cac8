// Sums up several results of one requirement, such as those of many tests or many states.
#pragma once

#include "verify/report/report.h"

namespace ibverify {

// Makes `total`, which may be a new Entry, stand for `next` too. It gets the worse status with its
// summary, each finding once at its largest, and each metric at its worst. A skip yields to any
// result. O(findings x log findings).
void Fold(const Entry& next, Entry& total);

}  // namespace ibverify
