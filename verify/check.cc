#include "verify/check.h"

#include <fnmatch.h>

#include <algorithm>

#include "verify/health/area.h"
#include "verify/multicast/area.h"
#include "verify/packets/area.h"
#include "verify/perf/area.h"
#include "verify/routing/area.h"

namespace ibverify {

const std::vector<Area>& Areas() {
  static const std::vector<Area> kAreas{RoutingArea(), HealthArea(), MulticastArea(), PacketArea(),
                                        PerfArea()};
  return kAreas;
}

const std::vector<Format>& EvidenceFormats() {
  static const std::vector<Format> kFormats = [] {
    std::vector<Format> formats;
    for (const Area& area : Areas()) {
      formats.insert(formats.end(), area.formats.begin(), area.formats.end());
    }
    return formats;
  }();
  return kFormats;
}

Evidence AssembleEvidence(Reading reading, const Arguments& arguments) {
  Evidence evidence;
  evidence.sources = std::move(reading.sources);
  for (const Area& area : Areas()) {
    if (area.assemble != nullptr) area.assemble(reading.documents, arguments, evidence);
  }
  return evidence;
}

Evidence ReadEvidence(std::span<const std::string> paths, const Arguments& arguments,
                      const ReadOptions& options) {
  return AssembleEvidence(ReadDocuments(paths, EvidenceFormats(), options), arguments);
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
      if (!Selects(only, requirement.id)) continue;
      results.emplace_back(requirement.check(subject)).id = requirement.id;
    }
  }
  return results;
}

}  // namespace ibverify
