// From files to evidence, and from evidence to results, across all areas.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "verify/evidence/area.h"

namespace ibverify {

// Routing is first, as the others build on the fabric that it assembles.
const std::vector<Area>& Areas();
const std::vector<Format>& EvidenceFormats();

// Throws InputError on evidence that is unreadable, cut short or contradictory.
Evidence AssembleEvidence(Reading reading, const Arguments& arguments = {});
Evidence ReadEvidence(std::span<const std::string> paths, const Arguments& arguments = {},
                      const ReadOptions& options = {});

// Whether an id matches one of the globs, or there are none.
bool Selects(std::span<const std::string> globs, std::string_view id);

// One result for each requirement that `only` selects.
std::vector<Result> Check(const Evidence& evidence, std::span<const std::string> only = {});

}  // namespace ibverify
