#include "verify/cli/conclude/gate_options.h"

#include <filesystem>

#include "src/fabric/input_error.h"
#include "src/formats/input/scanner.h"
#include "verify/gate/baseline_file.h"
#include "verify/report/printable.h"

namespace ibverify {
namespace {

Renewal ParseRenewal(const std::string& path, const Arguments& arguments) {
  Renewal renewal{.drop = arguments.All("--drop"),
                  .expires = arguments.Text("--waiver-expires").value_or("")};
  renewal.reason = Printable(arguments.Text("--waiver-reason").value_or(renewal.reason));
  if (Trim(renewal.reason).empty()) throw InputError("--waiver-reason is empty");
  if (arguments.Has("--waiver-expires") && !IsDate(renewal.expires)) {
    throw InputError("--waiver-expires takes a date, as YYYY-MM-DD");
  }
  if (std::filesystem::is_regular_file(path) && !std::filesystem::is_empty(path)) {
    renewal.replaced = ReadBaseline(path);
  }
  return renewal;
}

}  // namespace

std::vector<Option> GateOptionList() {
  return {
      {.name = "--only",
       .value = "GLOB",
       .help = "Judge only the requirements whose ids match",
       .repeats = true},
      {.name = "--require",
       .value = "GLOB",
       .help = "Exit 2 if a requirement whose id matches cannot be checked",
       .repeats = true},
      {.name = "--strict", .help = "Fail on a warning that no waiver names"},
      {.name = "--baseline",
       .value = "FILE",
       .help = "Fail on what is worse than this baseline, and let its waived findings through"},
      {.name = "--write-baseline",
       .value = "FILE",
       .help = "Accept today's findings, and write them as a baseline",
       .writes = Writes::kBaseline},
      {.name = "--waiver-reason",
       .value = "TEXT",
       .help = "The reason on the new waivers of --write-baseline"},
      {.name = "--waiver-expires",
       .value = "DATE",
       .help = "The last day of those waivers, as YYYY-MM-DD"},
      {.name = "--drop",
       .value = "GLOB",
       .help = "Let --write-baseline drop these requirements if they are no longer checked",
       .repeats = true},
  };
}

GateOptions ParseGateOptions(const Arguments& arguments) {
  GateOptions options{.only = arguments.All("--only"),
                      .required = arguments.All("--require"),
                      .strict = arguments.Has("--strict")};
  if (const std::optional path = arguments.Text("--baseline"))
    options.baseline = ReadBaseline(*path);
  if (const std::optional path = arguments.Text("--write-baseline")) {
    options.renewal = ParseRenewal(*path, arguments);
  }
  for (const char* name : {"--waiver-reason", "--waiver-expires", "--drop"}) {
    if (arguments.Has(name) && !options.renewal) {
      throw InputError(fmt::format("{} goes with --write-baseline", name));
    }
  }
  return options;
}

}  // namespace ibverify
