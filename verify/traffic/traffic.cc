#include "verify/traffic/traffic.h"

#include <algorithm>
#include <set>

#include "src/fabric/input_error.h"
#include "verify/forwarding/forwarding.h"
#include "verify/trace/port_finder.h"
#include "verify/traffic/congestion.h"
#include "verify/traffic/flow_file.h"
#include "verify/traffic/link_weights.h"

namespace ibverify {
namespace {

using Pattern = TrafficOptions::Pattern;

std::vector<PortId> NamedHosts(const Topology& topology, std::span<const std::string> names) {
  const PortFinder finder(topology);
  std::vector<PortId> hosts;
  std::set<PortId> listed;
  for (const std::string& name : names) {
    for (const PortId host : FindHosts(finder, topology, name)) {
      if (listed.insert(host).second) hosts.push_back(host);
    }
  }
  return hosts;
}

std::string DescribeSlots(const Fabric& fabric, std::span<const PortId> slots, bool named) {
  if (named) return Count(slots.size(), "host port") + " in the order given";
  if (fabric.ca_order.empty()) return Count(slots.size(), "host") + " in GUID order";
  const size_t hosts = HostsByGuid(fabric.topology).size();
  const size_t idle = std::ranges::count(slots, kNone);
  const size_t listed = slots.size() - idle;
  std::string text = Count(listed, "host") + " in the CA order given";
  if (idle > 0) text += ", with " + Count(idle, "idle slot");
  if (listed < hosts) text += "; it leaves out " + Count(hosts - listed, "host");
  return text;
}

Traffic Simulate(const Fabric& fabric, const TrafficOptions& options,
                 std::vector<std::string>& notes) {
  if (options.pattern == Pattern::kFlowFile) {
    if (!options.hosts.empty()) throw InputError("--hosts", "a flow file names its own hosts");
    return {.rounds = {Simultaneous(fabric, ReadFlowFile(options.flow_file, fabric.topology))}};
  }
  const bool named = !options.hosts.empty();
  const std::vector<PortId> slots =
      named ? NamedHosts(fabric.topology, options.hosts) : Slots(fabric);
  notes.push_back(DescribeSlots(fabric, slots, named));
  if (options.pattern == Pattern::kShift) return {"shift", Shifts(fabric, slots)};
  if (options.pattern == Pattern::kAllToAll) return {.rounds = {AllToAll(fabric, slots)}};
  return {"bisection", Bisections(fabric, slots, options.rounds, options.seed)};
}

}  // namespace

TrafficReport CheckTraffic(const Fabric& fabric, const TrafficOptions& options) {
  if (HasPrivateTables(fabric) || SwitchWithUnknownTables(fabric) != kNone) {
    throw InputError(
        "switches forward by private tables, and which one a packet meets is not known");
  }
  TrafficReport report;
  report.result = JudgeCongestion(fabric.topology, Simulate(fabric, options, report.notes),
                                  options.max_congestion);
  if (fabric.groups.empty()) report.result.scope = {"static forwarding tables only"};
  if (options.max_congestion) report.result.asked_by = {"--max-congestion"};
  if (HasUnknownGroups(fabric)) {
    report.notes.emplace_back(
        "adaptive routing is on, and these figures are of the static routes: add ibdiagnet2.far");
  } else if (!fabric.adaptive_routing.empty()) {
    report.notes.emplace_back("each switch divides a flow evenly among its adaptive ports");
  }
  if (!LinkWeights(fabric.topology).all_one()) {
    report.notes.push_back(
        fmt::format("links differ in rate: a flow carries {:.4g} Gb/s, as most hosts do, and "
                    "counts twice on a link of half that",
                    UsualHostGbps(fabric.topology)));
  }
  return report;
}

}  // namespace ibverify
