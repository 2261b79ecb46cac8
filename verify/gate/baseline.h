// What a team has accepted, and how a later run is held against it.
#pragma once

#include <compare>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "verify/gate/held_fabric.h"
#include "verify/report/report.h"

namespace ibverify {

// Which entries of a report a part of a baseline is about.
struct Target {
  std::string id;
  std::string rig;
  std::string origin;  // Empty matches any.

  bool Matches(const Entry& entry) const {
    return id == entry.id && rig == entry.rig && (origin.empty() || origin == entry.origin);
  }
  auto operator<=>(const Target&) const = default;
};

// A requirement that was checked, and how it came out.
struct Accepted {
  Target target;
  bool passed = false;
  std::map<std::string, double> metrics;
  std::optional<Table> samples;      // For the throughput gate.
  std::optional<HeldFabric> fabric;  // For topology.unchanged.
};

struct Waiver {
  Target target;
  std::string finding;      // Witness::key.
  std::string text;         // For the reviewer alone.
  uint64_t violations = 1;  // The most that it covers.
  std::string reason;
  std::string expires;  // The last day on which it holds, as YYYY-MM-DD; or empty.
  uint64_t size = 0;    // The largest Witness::size that it covers; 0 for any.
};

struct Baseline {
  std::vector<Accepted> requirements;
  std::vector<Waiver> waivers;
};

// Accepts all that `report` found. A finding that `earlier` waives keeps its
// reason and expiry; others get these. Throws InputError if a failure does not
// list all its findings, as no waiver could then name them.
Baseline Accept(const Report& report, const Baseline& earlier, const std::string& reason,
                const std::string& expires);

// Puts repeated measurements through the throughput gate.
void CompareSamples(const Baseline& baseline, Report& report);

// Fails each entry that the baseline lists and that has a new or larger finding, a worse metric,
// or is no longer checked. An entry that it does not list keeps its status, but for its waivers.
// One whose findings are all waived warns. `today` is YYYY-MM-DD.
void ApplyBaseline(const Baseline& baseline, const std::string& today, Report& report);

// Whether a warning is known: its findings are all waived, or it has none and warned before.
bool IsAccepted(const Baseline& baseline, const Entry& entry);

}  // namespace ibverify
