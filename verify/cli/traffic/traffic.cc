#include <algorithm>
#include <filesystem>

#include "src/fabric/input_error.h"
#include "verify/cli/conclude/conclude.h"
#include "verify/cli/load.h"
#include "verify/cli/options/area_options.h"
#include "verify/cli/progress.h"
#include "verify/cli/traffic/flow_file.h"
#include "verify/traffic/congestion.h"

namespace ibverify {
namespace {

constexpr uint64_t kDefaultRounds = 100;
constexpr uint64_t kMaxRounds = 1'000'000;

bool IsBuiltIn(std::string_view pattern) {
  return pattern == "shift" || pattern == "bisection" || pattern == "alltoall";
}

Traffic Simulate(const Fabric& fabric, const std::string& pattern, const Arguments& arguments) {
  const std::vector<PortId> slots = Slots(fabric);
  if (pattern == "shift") return {"shift", Shifts(fabric, slots)};
  if (pattern == "alltoall") return {.rounds = {AllToAll(fabric, slots)}};
  if (pattern == "bisection") {
    return {
        "bisection",
        Bisections(fabric, slots, arguments.Whole("--rounds", kMaxRounds).value_or(kDefaultRounds),
                   arguments.Whole("--seed").value_or(1))};
  }
  return {.rounds = {Simultaneous(fabric, ReadFlowFile(pattern, fabric.topology))}};
}

std::string DescribeHosts(const Fabric& fabric) {
  const size_t hosts = fabric.topology.hosts().size();
  if (fabric.ca_order.empty()) return Count(hosts, "host") + " in GUID order";
  const size_t idle = std::ranges::count(fabric.ca_order, kNone);
  const size_t listed = fabric.ca_order.size() - idle;
  std::string text = Count(listed, "host") + " in the CA order given";
  if (idle > 0) text += ", with " + Count(idle, "idle slot");
  if (listed < hosts) text += "; it leaves out " + Count(hosts - listed, "host");
  return text;
}

int Run(const Arguments& arguments, Console& console) {
  const std::string pattern = arguments.Text("--pattern").value_or("shift");
  if (std::error_code unknown; !IsBuiltIn(pattern) && !std::filesystem::exists(pattern, unknown)) {
    throw InputError(pattern, "this is not shift, bisection, alltoall or a file");
  }
  const std::optional<uint32_t> limit = arguments.Whole("--max-congestion", UINT32_MAX);
  const std::vector<std::string>& paths = arguments.All("EVIDENCE");
  const Evidence evidence = LoadEvidence(paths, arguments, console);
  const Fabric& fabric = RequireRoutes(evidence);
  Outcome outcome{.command = "traffic", .evidence = &evidence, .evidence_paths = paths};
  {
    const Progress progress(console, "following flows");
    outcome.results = {
        JudgeCongestion(fabric.topology, Simulate(fabric, pattern, arguments), limit)};
  }
  if (IsBuiltIn(pattern)) outcome.notes.push_back(DescribeHosts(fabric));
  if (!fabric.adaptive_routing.empty()) {
    outcome.notes.emplace_back(
        "adaptive routing is on, and these figures are of the static routes");
  }
  return Conclude(std::move(outcome), arguments, console);
}

}  // namespace

Command TrafficCommand() {
  return {
      .name = "traffic",
      .summary = "Find the congestion that a traffic pattern meets",
      .options = Joined({{
                             EvidenceOption(),
                             {"--pattern", "PATTERN",
                              "shift (the default), bisection, alltoall, or a file of flows"},
                             {"--max-congestion", "N", "Fail if more flows than this share a link"},
                             {"--rounds", "N", "bisection: how many to draw (default 100)"},
                             {"--seed", "N", "bisection: their seed (default 1)"},
                         },
                         RoutingOptionList()}),
      .judges = true,
      .run = Run};
}

}  // namespace ibverify
