// From files to evidence, and from evidence to results, across all areas.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "verify/evidence/area.h"
#include "verify/health/area.h"
#include "verify/partitions/area.h"
#include "verify/perf/area.h"
#include "verify/routing/area.h"
#include "verify/topology/area.h"

namespace ibverify {

// What the evidence itself does not say: a plan, limits, names.
struct CheckOptions {
  TopologyOptions topology;
  RoutingOptions routing;
  HealthOptions health;
  PerfOptions perf;
  PartitionPolicy partitions;
};

// Topology and routing are first, as the others build on the fabric that they assemble.
std::vector<Area> Areas(const CheckOptions& options = {});
const std::vector<Format>& EvidenceFormats();

// Both throw InputError on evidence that is unreadable, cut short or contradictory. `paths` are
// files, folders and archives, which are recognised by content.
Evidence AssembleEvidence(Reading reading, const CheckOptions& options = {});
Evidence ReadEvidence(std::span<const std::string> paths, const CheckOptions& options = {},
                      const ReadOptions& read_options = {});

// Whether an id matches one of the globs, or there are none.
bool Selects(std::span<const std::string> globs, std::string_view id);

// One result for each requirement that the globs in `only` select. A requirement whose evidence is
// missing is skipped, with the reason.
std::vector<Result> Check(const Evidence& evidence, std::span<const std::string> only = {});

}  // namespace ibverify
