#include "verify/cli/conclude/conclude.h"

#include <algorithm>
#include <ostream>

#include "src/fabric/input_error.h"
#include "verify/cli/conclude/gate_options.h"
#include "verify/gate/baseline_file.h"
#include "verify/report/html/page.h"
#include "verify/report/json.h"
#include "verify/report/junit.h"
#include "verify/report/prometheus/prometheus.h"
#include "verify/report/terminal.h"
#include "verify/report/version.h"

namespace ibverify {
namespace {

void AddProvenance(const Arguments& arguments, Report& report) {
  report.provenance.version = kVersion;
  report.provenance.rig = arguments.Text("--rig").value_or("");
  for (Entry& entry : report.entries) {
    if (entry.rig.empty()) entry.rig = report.provenance.rig;
  }
  for (const std::string& label : arguments.All("--label")) {
    const size_t equals = label.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw InputError(fmt::format("--label takes NAME=VALUE, not {}", label));
    }
    report.provenance.labels[label.substr(0, equals)] = label.substr(equals + 1);
  }
}

const Fabric* FabricOf(const Outcome& outcome) {
  const bool has_fabric = outcome.evidence != nullptr && outcome.evidence->fabric;
  return has_fabric ? &*outcome.evidence->fabric : nullptr;
}

void Gate(const Arguments& arguments, const Fabric* fabric, Report& report, Outputs& outputs) {
  const Topology* topology = fabric != nullptr ? &fabric->topology : nullptr;
  const std::optional<Baseline> renewed = ApplyGate(ParseGateOptions(arguments), topology, report);
  if (const std::optional path = arguments.Text("--baseline")) {
    report.provenance.labels["baseline"] = *path;
  }
  if (!renewed) return;
  const std::string path = *arguments.Text("--write-baseline");
  outputs.Write(path, RenderBaseline(*renewed));
  report.notes.push_back(fmt::format("wrote {}, accepting {} and {}", path,
                                     Count(renewed->requirements.size(), "requirement"),
                                     Count(renewed->waivers.size(), "finding")));
}

void WriteOutputs(const Report& report, const Outcome& outcome, const Arguments& arguments,
                  std::optional<size_t> max_witnesses, Console& console) {
  TerminalStyle style{.colour = console.colour,
                      .max_witnesses = max_witnesses.value_or(kListedWitnesses),
                      .evidence_paths = outcome.evidence_paths};
  std::optional<std::string> standard_output;
  const auto write = [&](std::string_view option, const auto& render) {
    const std::optional path = arguments.Text(option);
    if (path == "-") {
      standard_output = render();
    } else if (path) {
      console.outputs.Write(*path, render());
    }
  };
  write("--json", [&] { return RenderJson(report, style.max_witnesses); });
  write("--junit", [&] { return RenderJunit(report, style); });
  write("--prometheus", [&] { return RenderPrometheus(report); });
  write("--html", [&] { return RenderHtml(report, FabricOf(outcome), style); });
  style.max_witnesses = max_witnesses.value_or(kTerminalWitnesses);
  console.out << (standard_output ? *standard_output : RenderTerminal(report, style));
}

}  // namespace

std::vector<Option> JudgingOptions() {
  std::vector<Option> options{
      {.name = "--json",
       .value = "FILE",
       .help = "Write the results as JSON; - is standard output",
       .writes = Writes::kReport},
      {.name = "--junit",
       .value = "FILE",
       .help = "Write the results as JUnit XML",
       .writes = Writes::kReport},
      {.name = "--html",
       .value = "FILE",
       .help = "Write a report as one offline page",
       .writes = Writes::kReport},
      {.name = "--prometheus",
       .value = "FILE",
       .help = "Write statuses, violations and metrics for Prometheus",
       .writes = Writes::kReport},
      {.name = "--max-witnesses",
       .value = "N",
       .help = "List up to N findings for each requirement"},
      {.name = "--rig",
       .value = "RIG",
       .help =
           "What the evidence came from: a simulator, Soft-RoCE, a driver's code or real hardware",
       .choices = {kRigs.begin(), kRigs.end()}},
      {.name = "--label",
       .value = "NAME=VALUE",
       .help = "Record a fact with the results, such as a seed or a firmware version",
       .repeats = true},
      {.name = "--hash", .help = "Record the SHA-256 of each input, as --html always does"},
  };
  std::ranges::move(GateOptionList(), std::back_inserter(options));
  return options;
}

bool WantsHashes(const Arguments& arguments) {
  return arguments.Has("--html") || arguments.Has("--hash");
}

int Conclude(Outcome outcome, const Arguments& arguments, Console& console) {
  Report report = ReportOn(std::move(outcome.results), outcome.evidence);
  return Conclude(std::move(report), outcome, arguments, console);
}

int Conclude(Report report, const Outcome& outcome, const Arguments& arguments, Console& console) {
  const std::optional<size_t> max_witnesses = arguments.Whole("--max-witnesses");
  report.provenance.command = outcome.command;
  std::ranges::copy(outcome.notes, std::back_inserter(report.notes));
  AddProvenance(arguments, report);
  for (const SourceFile& source : report.provenance.sources) {
    if (source.used) console.outputs.Protect(source.path);
  }
  Gate(arguments, FabricOf(outcome), report, console.outputs);
  WriteOutputs(report, outcome, arguments, max_witnesses, console);
  return Fails(report) ? kExitFails : kExitHolds;
}

}  // namespace ibverify
