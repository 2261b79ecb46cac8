#include "verify/check.h"

#include <fnmatch.h>

#include <algorithm>

#include "verify/evidence/unreadable.h"
#include "verify/live/area.h"
#include "verify/multicast/area.h"
#include "verify/packets/area.h"

namespace ibverify {

std::vector<Area> Areas(const CheckOptions& options) {
  return {TopologyArea(options.topology),
          RoutingArea(options.routing),
          HealthArea(options.health),
          MulticastArea(),
          PartitionArea(options.partitions),
          SweepDetailsArea(),
          PacketArea(),
          PerfArea(options.perf)};
}

const std::vector<Format>& EvidenceFormats() {
  static const std::vector<Format> kFormats = FormatsOf(Areas());
  return kFormats;
}

Evidence AssembleEvidence(Reading reading, const CheckOptions& options) {
  return Assemble(Areas(options), std::move(reading));
}

Evidence ReadEvidence(std::span<const std::string> paths, const CheckOptions& options,
                      const ReadOptions& read_options) {
  const std::vector<Area> areas = Areas(options);
  Evidence evidence = Assemble(areas, ReadDocuments(paths, FormatsOf(areas), read_options));
  RefuseUnreadable(evidence);
  return evidence;
}

bool Selects(std::span<const std::string> globs, std::string_view id) {
  return globs.empty() || std::ranges::any_of(globs, [&](const std::string& glob) {
           return fnmatch(glob.c_str(), std::string(id).c_str(), 0) == 0;
         });
}

std::vector<Result> Check(const Evidence& evidence, std::span<const std::string> only) {
  const Subject subject(evidence);
  std::vector<Result> results;
  for (const Area& area : Areas()) {
    for (const Requirement& requirement : area.requirements) {
      if (Selects(only, requirement.id)) results.push_back(Judge(requirement, subject));
    }
  }
  return results;
}

}  // namespace ibverify
