// What a command found and where it came from: the input of every renderer.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "src/formats/input/read_documents.h"
#include "verify/evidence/result.h"

namespace ibverify {

struct FabricCounts {
  uint64_t switches = 0;
  uint64_t ca_ports = 0;
  uint64_t links = 0;
  uint64_t link_gbps = 0;  // The sum over the links that carry data; 0 where no rate is known.
};

// One run of a command or of a test binary.
struct Provenance {
  std::string name;     // The file that it was read from, if it was.
  std::string origin;   // In a merged report, Entry::origin of its results.
  std::string command;  // "check"
  std::string version;
  std::string rig;  // Empty where nobody said what the evidence came from.
  std::optional<FabricCounts> fabric;
  std::vector<SourceFile> sources;
  std::map<std::string, std::string> labels;  // Seeds, times, versions of other tools.
};

// A finding that a baseline lets through.
struct Waived {
  Witness witness;
  std::string reason;
  std::string expires;  // YYYY-MM-DD, or empty.
};

// A result, with what a baseline made of it.
struct Entry : Result {
  std::string rig;
  std::string origin;                    // In a merged report, the file or test that gave it.
  std::vector<std::string> regressions;  // How it is worse than the baseline.
  std::vector<Waived> waived;            // Moved out of `witnesses`; still in `violations`.
  uint64_t witnesses_left_out = 0;       // By the file that it was read from.

  // A baseline fails a requirement that is no longer checked, and `reason` stays.
  bool checked() const { return status != Status::kSkipped && reason.empty(); }
};

struct Report {
  Provenance provenance;
  std::vector<Provenance> merged;  // The runs that `report` put together.
  std::vector<Entry> entries;
  std::vector<std::string> scope;  // Limits of the verdict: "static forwarding tables only".
  std::vector<std::string> notes;
  std::vector<Report> history;  // Earlier runs, oldest first, for trends.
};

inline constexpr std::array kStatuses{Status::kFail, Status::kWarn, Status::kPass,
                                      Status::kSkipped};  // Worst first.

inline constexpr std::array<std::string_view, 4> kRigs{"sim", "vm", "driver", "lab"};
// Tests that name no requirement are listed as test.<Suite>.
inline constexpr std::string_view kTestArea = "test";
inline constexpr std::string_view kRequirementsPage = "docs/requirements.md";

struct Evidence;
// A report of `results`, with the sources and the fabric of `evidence` unless that is null.
Report ReportOn(std::vector<Result> results, const Evidence* evidence);

std::string_view Name(Status status);   // "pass"
std::string Label(const Entry& entry);  // "route.reachable [sim]"

Status Worse(Status a, Status b);
bool Fails(const Report& report);
// "1 fails, 8 hold, 3 skipped; static forwarding tables only"
std::string VerdictText(const Report& report);
// The summary, or else the best that can be said in one line.
std::string Headline(const Entry& entry);
// The violations that no witness at hand accounts for.
uint64_t UnlistedViolations(const Entry& entry);
// "12 switches, 32 CA ports, 64 links"
std::string Describe(const FabricCounts& fabric);
// Whole numbers in groups of three digits, others to six figures.
std::string Figure(double value);
// Its `time` label, or else its name.
std::string TimeOf(const Provenance& run);
// "route" for "route.reachable".
std::string_view AreaOf(std::string_view id);

// A command that shows the finding, quoted for a shell; empty if there is none.
std::string TraceSuggestion(const Witness& witness, std::span<const std::string> evidence_paths);

}  // namespace ibverify
