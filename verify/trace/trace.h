// Follows packets between the ports that a user names.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "verify/evidence/evidence.h"
#include "verify/trace/journey.h"

namespace ibverify {

struct TraceOptions {
  std::string from;            // A port, a server or a host list, as PortFinder takes them.
  std::string to;              // Likewise, or an MLID or MGID.
  std::optional<unsigned> sl;  // Stands in for what the evidence says.
};

inline constexpr size_t kMostJourneys = 1 << 16;

// A journey from each source to each destination; at least one. The evidence has a fabric. Throws
// InputError if a name fits nothing, there would be over kMostJourneys, or the evidence lacks the
// tables that decide where the packet goes.
std::vector<Journey> Trace(const Evidence& evidence, const TraceOptions& options);

}  // namespace ibverify
