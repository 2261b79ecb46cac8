#include "verify/cli/conclude/conclude.h"

#include <algorithm>
#include <ostream>

#include "src/fabric/input_error.h"
#include "src/formats/input/output_file.h"
#include "verify/check.h"
#include "verify/report/json.h"
#include "verify/report/terminal.h"
#include "verify/report/version.h"

namespace ibverify {
namespace {

void KeepSelected(std::span<const std::string> globs, std::vector<Entry>& entries) {
  for (const std::string& glob : globs) {
    if (std::ranges::none_of(entries, [&](const Entry& entry) {
          return Selects({&glob, 1}, entry.id);
        })) {
      throw InputError(fmt::format("--only {} matches no requirement of this command", glob));
    }
  }
  std::erase_if(entries, [&](const Entry& entry) { return !Selects(globs, entry.id); });
}

void RequireAnythingChecked(const Report& report) {
  if (std::ranges::any_of(report.entries, &Entry::checked)) return;
  if (report.entries.empty()) throw InputError("nothing could be checked");
  const Entry& first = report.entries.front();
  throw InputError(fmt::format("nothing could be checked ({}: {})", first.id, first.reason));
}

void AddEvidence(const Evidence& evidence, Report& report) {
  report.provenance.sources = evidence.sources;
  if (!evidence.fabric) return;
  const Topology& topology = evidence.fabric->topology;
  report.provenance.fabric = {topology.switch_count(), topology.ca_port_count(),
                              topology.cable_count()};
  report.scope.emplace_back(evidence.fabric->unicast
                                ? "static forwarding tables only"
                                : "routing was not checked, for want of forwarding tables");
}

}  // namespace

std::vector<Option> JudgingOptions() {
  return {
      {.name = "--json",
       .value = "FILE",
       .help = "Write the results as JSON; - is standard output"},
      {.name = "--only",
       .value = "GLOB",
       .help = "Judge only the requirements whose ids match",
       .repeats = true},
      {.name = "--max-witnesses",
       .value = "N",
       .help = "List up to N findings for each requirement"},
      {.name = "--node-name-map",
       .value = "FILE",
       .help = "Name nodes as this file of GUIDs and quoted names does"},
  };
}

bool WantsHashes(const Arguments&) { return false; }

int Conclude(Outcome outcome, const Arguments& arguments, Console& console) {
  Report report{.provenance = {.command = outcome.command, .version = std::string(kVersion)},
                .notes = std::move(outcome.notes)};
  for (Result& result : outcome.results) report.entries.push_back({std::move(result)});
  if (outcome.evidence != nullptr) AddEvidence(*outcome.evidence, report);
  KeepSelected(arguments.All("--only"), report.entries);
  RequireAnythingChecked(report);

  const auto max_witnesses = arguments.Whole("--max-witnesses");
  const auto json = arguments.Text("--json");
  if (json == "-") {
    console.out << RenderJson(report, max_witnesses.value_or(kJsonWitnesses));
  } else {
    if (json) WriteFile(*json, RenderJson(report, max_witnesses.value_or(kJsonWitnesses)));
    TerminalStyle style{.colour = console.colour, .evidence_paths = outcome.evidence_paths};
    style.max_witnesses = max_witnesses.value_or(style.max_witnesses);
    console.out << RenderTerminal(report, style);
  }
  return Fails(report) ? kExitFails : kExitHolds;
}

}  // namespace ibverify
