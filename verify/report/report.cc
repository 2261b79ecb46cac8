#include "verify/report/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "verify/evidence/evidence.h"
#include "verify/report/printable.h"

namespace ibverify {

Report ReportOn(std::vector<Result> results, const Evidence* evidence) {
  Report report;
  for (Result& result : results) report.entries.push_back({std::move(result)});
  if (evidence == nullptr) return report;
  report.provenance.sources = evidence->sources;
  if (!evidence->fabric) return report;
  const Topology& topology = evidence->fabric->topology;
  double gbps = 0;
  for (PortId id = 0; id < topology.ports().size(); ++id) {
    if (id < topology.port(id).peer && topology.CarriesData(id)) {
      gbps += NominalGbps(topology.RateOf(id));
    }
  }
  report.provenance.fabric = {topology.switch_count(), topology.ca_port_count(),
                              topology.cable_count(), static_cast<uint64_t>(gbps)};
  if (!evidence->fabric->unicast) {
    report.scope.emplace_back("routing was not checked, as there are no forwarding tables");
  }
  return report;
}

std::string_view Name(Status status) {
  constexpr std::array<std::string_view, 4> kNames{"pass", "fail", "warn", "skipped"};
  return kNames.at(Raw(status));
}

std::string Label(const Entry& entry) {
  return Printable(entry.rig.empty() ? entry.id : fmt::format("{} [{}]", entry.id, entry.rig));
}

Status Worse(Status a, Status b) {
  return std::ranges::find(kStatuses, a) < std::ranges::find(kStatuses, b) ? a : b;
}

bool Fails(const Report& report) {
  return std::ranges::count(report.entries, Status::kFail, &Entry::status) > 0;
}

std::string VerdictText(const Report& report) {
  std::vector<std::string> parts;
  const auto add = [&](Status status, std::string_view one, std::string_view several) {
    const uint64_t count = std::ranges::count(report.entries, status, &Entry::status);
    if (count == 0) return;
    const std::string_view noun = report.merged.empty() ? "requirement" : "result";
    parts.push_back(fmt::format("{} {}", parts.empty() ? Count(count, noun) : Grouped(count),
                                count == 1 ? one : several));
  };
  add(Status::kFail, "fails", "fail");
  add(Status::kPass, "holds", "hold");
  add(Status::kWarn, "warns", "warn");
  add(Status::kSkipped, "skipped", "skipped");
  std::string text = fmt::format("{}", fmt::join(parts, ", "));
  for (const std::string& limit : report.scope) text += "; " + limit;
  return text;
}

std::string Headline(const Entry& entry) {
  if (!entry.reason.empty()) return entry.reason;
  if (!entry.summary.empty() || entry.violations == 0) return entry.summary;
  return Count(entry.violations, "violation");
}

uint64_t UnlistedViolations(const Entry& entry) {
  uint64_t listed = 0;
  for (const Witness& witness : entry.witnesses) listed += witness.violations;
  for (const Waived& waived : entry.waived) listed += waived.witness.violations;
  return entry.violations - std::min(listed, entry.violations);
}

std::string Describe(const FabricCounts& fabric) {
  return fmt::format("{}, {}, {}", Count(fabric.switches, "switch", "switches"),
                     Count(fabric.ca_ports, "CA port"), Count(fabric.links, "link"));
}

std::string Figure(double value) {
  const bool whole = value >= 0 && value < 0x1p53 && (value == std::floor(value) || value >= 1e5);
  return whole ? Grouped(std::llround(value)) : fmt::format("{:.6g}", value);
}

std::string TimeOf(const Provenance& run) {
  const auto time = run.labels.find("time");
  return time == run.labels.end() ? run.name : time->second;
}

std::string_view AreaOf(std::string_view id) { return id.substr(0, id.find('.')); }

std::string TraceSuggestion(const Witness& witness, std::span<const std::string> evidence_paths) {
  // Standard input cannot be read a second time.
  if (witness.trace.empty() || evidence_paths.empty() ||
      std::ranges::count(evidence_paths, "-") > 0) {
    return "";
  }
  std::string command = "ibverify trace";
  for (const std::string& path : evidence_paths) {
    command += " " + ShellWord(path.starts_with('-') ? "./" + path : path);
  }
  for (const std::string& word : witness.trace) command += " " + ShellWord(word);
  return command;
}

}  // namespace ibverify
