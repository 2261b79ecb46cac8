#include "verify/traffic/traffic.h"

#include <algorithm>
#include <set>

#include "src/fabric/input_error.h"
#include "src/formats/health/routing_log.h"
#include "verify/evidence/area.h"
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

// OpenSM leaves its CA order behind when ftree gives up. Empty unless its date or a log shows that.
std::string WhyCaOrderIsStale(const Evidence& evidence) {
  constexpr std::string_view kFormat = "CA order";
  const auto order = std::ranges::find(evidence.sources, kFormat, &SourceFile::format);
  if (evidence.fabric->ca_order.empty()) {
    const bool set_aside = order != evidence.sources.end() && !order->used;
    return set_aside ? fmt::format("{} is {}", order->path, order->note) : "";
  }
  const auto* logs = evidence.Find<std::vector<RoutingLog>>();
  if (logs == nullptr || !NamedFile(evidence, {kFormat}).empty()) return "";
  for (const RoutingLog& log : *logs) {
    // The file engine loads tables that may have come with an order of their own.
    if (log.engine.empty() || log.engine == "ftree" || log.engine == "file") continue;
    return fmt::format("the CA order is stale: {} shows that {} routed the fabric, not ftree",
                       log.file, log.engine);
  }
  return "";
}

std::string DescribeCaOrder(const Fabric& fabric) {
  const std::span<const PortId> slots = fabric.ca_order;
  const size_t hosts = HostsByGuid(fabric.topology).size();
  const size_t idle = std::ranges::count(slots, kNone);
  const size_t listed = slots.size() - idle;
  std::string text = Count(listed, "host") + " in the CA order given";
  if (idle > 0) text += ", with " + Count(idle, "idle slot");
  if (listed < hosts) text += "; it leaves out " + Count(hosts - listed, "host");
  return text;
}

std::vector<PortId> ChooseSlots(const Evidence& evidence, const TrafficOptions& options,
                                std::vector<std::string>& notes) {
  const Fabric& fabric = *evidence.fabric;
  if (!options.hosts.empty()) {
    std::vector<PortId> slots = NamedHosts(fabric.topology, options.hosts);
    notes.push_back(Count(slots.size(), "host port") + " in the order given");
    return slots;
  }
  const std::string stale = WhyCaOrderIsStale(evidence);
  if (!stale.empty() && options.pattern == Pattern::kShift) {
    throw InputError(stale +
                     ". Remove it to use GUID order, give an order with --hosts, or name the file "
                     "before its folder to use it anyway");
  }
  if (!stale.empty()) {
    notes.push_back(stale);
  } else if (!fabric.ca_order.empty()) {
    notes.push_back(DescribeCaOrder(fabric));
    return fabric.ca_order;
  }
  std::vector<PortId> slots = HostsByGuid(fabric.topology);
  notes.push_back(Count(slots.size(), "host") + " in GUID order");
  return slots;
}

Traffic Simulate(const Evidence& evidence, const TrafficOptions& options,
                 std::vector<std::string>& notes) {
  const Fabric& fabric = *evidence.fabric;
  if (options.pattern == Pattern::kFlowFile) {
    if (!options.hosts.empty()) throw InputError("--hosts", "a flow file names its own hosts");
    return {.rounds = {Simultaneous(fabric, ReadFlowFile(options.flow_file, fabric.topology))}};
  }
  const std::vector<PortId> slots = ChooseSlots(evidence, options, notes);
  if (options.pattern == Pattern::kShift) return {"shift", Shifts(fabric, slots)};
  if (options.pattern == Pattern::kAllToAll) return {.rounds = {AllToAll(fabric, slots)}};
  return {"bisection", Bisections(fabric, slots, options.rounds, options.seed)};
}

}  // namespace

TrafficReport CheckTraffic(const Evidence& evidence, const TrafficOptions& options) {
  const Fabric& fabric = *evidence.fabric;
  if (HasPrivateTables(fabric) || SwitchWithUnknownTables(fabric) != kNone) {
    throw InputError(
        "switches forward by private tables, and which one a packet meets is not known");
  }
  TrafficReport report;
  report.result = JudgeCongestion(fabric.topology, Simulate(evidence, options, report.notes),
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
