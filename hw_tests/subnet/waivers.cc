#include "hw_tests/subnet/waivers.h"

#include <set>

#include "src/formats/input/whole_text.h"
#include "verify/gate/baseline_file.h"
#include "verify/gate/gate.h"
#include "verify/report/printable.h"

namespace ibverify {

std::string_view ShippedBaseline();  // Generated.

Option BaselineOption() {
  return {.name = "--baseline",
          .value = "FILE",
          .help = "The known faults, in place of those built in"};
}

Waivers::Waivers(const Arguments& arguments) : strict_(arguments.Has("--strict")) {
  const std::optional<std::string> path = arguments.Text("--baseline");
  baseline_ = path ? ParseBaseline(*path, WholeText(*path))
                   : ParseBaseline("opensm-baseline.toml", ShippedBaseline());
}

Entry Waivers::Judge(Result result) const {
  if (result.status == Status::kPass || result.status == Status::kSkipped) {
    return Entry{std::move(result)};
  }
  std::set<std::string> keys;
  std::erase_if(result.witnesses,
                [&](const Witness& witness) { return !keys.insert(witness.key).second; });
  for (Witness& witness : result.witnesses) {
    witness.violations = 1;
    witness.size = 0;
    witness.part_keys.clear();
  }
  result.violations = result.witnesses.size();
  Report report = ReportOn({std::move(result)}, nullptr);
  ApplyGate({.strict = strict_, .baseline = baseline_}, nullptr, report);
  return report.entries.at(0);
}

std::string Explain(const Result& result) {
  constexpr size_t kMostFindings = 5;
  std::string text = fmt::format("\n  {}: {}{}", result.id, result.summary, result.reason);
  for (size_t i = 0; i < std::min(result.witnesses.size(), kMostFindings); ++i) {
    text += "\n    " + Printable(result.witnesses[i].text);
    for (const std::string& step : result.witnesses[i].steps) text += "\n      " + Printable(step);
  }
  return text;
}

}  // namespace ibverify
