// Decides whether what a run skipped is acceptable, or leaves the user's question unanswered.
#pragma once

#include <span>
#include <string>

#include "verify/report/report.h"

namespace ibverify {

// Drops the entries that no glob selects. Throws InputError on a glob that matches no entry.
void KeepSelected(std::span<const std::string> only, Report& report);

// Throws InputError, with the reasons for skipping, unless all of these were checked:
// - each entry that a glob in `required` matches;
// - some entry for each glob in `only`;
// - some entry for each option or file that asks for a verdict (Result::asked_by);
// - some entry at all.
void RequireCoverage(const Report& report, std::span<const std::string> only,
                     std::span<const std::string> required);

}  // namespace ibverify
