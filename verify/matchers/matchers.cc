#include "verify/matchers/matchers.h"

#include <absl/strings/str_split.h>

#include "src/fabric/input_error.h"
#include "verify/check.h"
#include "verify/gate/gate.h"
#include "verify/report/terminal.h"

namespace ibverify {

std::string Failures(const Evidence& evidence, std::string_view globs) {
  const GateOptions options{.only = absl::StrSplit(std::string(globs), ' ', absl::SkipEmpty())};
  Report report;
  try {
    report = ReportOn(Check(evidence, options.only), &evidence);
    ApplyGate(options, /*topology=*/nullptr, report);
  } catch (const InputError& error) {
    return error.what();
  }
  std::string text;
  for (const Entry& entry : report.entries) {
    if (entry.status != Status::kFail) continue;
    text += fmt::format("\n{}: {}", entry.id, Headline(entry));
    for (const std::string& line : Details(entry, {})) text += "\n  " + line;
  }
  return text;
}

std::string Failures(const Fabric& fabric, std::string_view globs) {
  Evidence evidence;
  evidence.fabric = fabric;
  return Failures(evidence, globs);
}

}  // namespace ibverify
