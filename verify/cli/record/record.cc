#include <absl/strings/numbers.h>

#include <algorithm>

#include "src/fabric/input_error.h"
#include "verify/cli/claim_outputs.h"
#include "verify/report/json.h"
#include "verify/report/version.h"

namespace ibverify {
namespace {

Metric ParseMetric(const std::string& text) {
  const size_t equals = text.find('=');
  Metric metric{.name = text.substr(0, equals)};
  if (equals == 0 || equals == std::string::npos ||
      !absl::SimpleAtod(text.substr(equals + 1), &metric.value)) {
    throw InputError(fmt::format("--metric takes NAME=NUMBER, not {}", text));
  }
  return metric;
}

int Run(const Arguments& arguments, Console& console) {
  const auto name_of = [](Status status) { return Name(status); };
  Result result{.id = *arguments.Text("ID"),
                .status = *std::ranges::find(kStatuses, *arguments.Text("STATUS"), name_of)};
  if (arguments.Text("TEXT")->empty()) throw InputError("TEXT is empty");
  (result.status == Status::kSkipped ? result.reason : result.summary) = *arguments.Text("TEXT");
  // With no witness, no baseline can waive it.
  result.violations = result.status == Status::kFail ? 1 : 0;
  for (const std::string& text : arguments.All("--metric")) {
    result.metrics.push_back(ParseMetric(text));
  }
  Report report = ReportOn({std::move(result)}, /*evidence=*/nullptr);
  report.provenance = {.command = "record", .version = std::string(kVersion)};
  WriteOutput(arguments.Text("--json").value_or("-"), RenderJson(report, 0), console);
  return kExitHolds;
}

}  // namespace

Command RecordCommand() {
  Option status{.name = "STATUS", .help = "How it ended", .required = true};
  for (const Status each : kStatuses) status.choices.emplace_back(Name(each));
  return {.name = "record",
          .summary = "Write the outcome of a step of your own as a results file, for `report`",
          .options = {{.name = "ID", .help = "Its name, such as site.burn-in", .required = true},
                      status,
                      {.name = "TEXT",
                       .help = "What happened, or why it was skipped",
                       .required = true},
                      {.name = "--metric",
                       .value = "NAME=NUMBER",
                       .help = "A figure to keep with it",
                       .repeats = true},
                      {.name = "--json",
                       .value = "FILE",
                       .help = "Write here instead of to standard output",
                       .writes = Writes::kReport}},
          .run = Run};
}

}  // namespace ibverify
