#include <fmt/core.h>

#include <algorithm>

#include "verify/evidence/witness.h"
#include "verify/resilience/interruption.h"
#include "verify/resilience/up_down.h"
#include "verify/resilience/whatif.h"
#include "verify/resilience/wording.h"

namespace ibverify {
namespace {

std::vector<PortId> HostsOn(const SwitchGraph& graph, std::span<const NodeId> switches) {
  const Topology& topology = graph.topology();
  std::vector<PortId> hosts;
  for (const NodeId at : switches) {
    for (const Port& port : topology.PortsOf(at)) {
      if (!port.cabled() || topology.IsSwitch(topology.port(port.peer).node)) continue;
      if (topology.node(topology.port(port.peer).node).aggregation) continue;
      if (graph.SwitchOf(port.peer) == at) hosts.push_back(port.peer);
    }
  }
  return hosts;
}

Witness WitnessOf(const Topology& topology, const CutOffPart& part) {
  if (part.switches.empty()) {
    const PortId host = part.hosts.front();
    return WitnessAt(topology, "cut-off", {host}, topology.PortName(host) + " loses its cable");
  }
  const std::string others =
      part.switches.size() == 1
          ? ""
          : " and " + Count(part.switches.size() - 1, "other switch", "other switches");
  Witness witness =
      WitnessAt(topology, "cut-off", {topology.PortOf(part.switches.front(), 0)},
                fmt::format("{} on {}{} would be cut off", Count(part.hosts.size(), "host port"),
                            topology.NodeName(part.switches.front()), others));
  for (const NodeId at : std::span(part.switches).subspan(1)) {
    witness.places.push_back(PlaceOf(topology, topology.PortOf(at, 0)));
  }
  witness.violations = part.hosts.size();
  return witness;
}

Result JudgeConnected(const SwitchGraph& graph, const LostPorts& lost) {
  const Topology& topology = graph.topology();
  const Connectivity connectivity(graph);
  std::vector<Witness> witnesses;
  std::vector<PortId> cut_off;
  for (const CutOffPart& part : connectivity.CutOffBy(lost)) {
    witnesses.push_back(WitnessOf(topology, part));
    witnesses.back().steps = {"servers: " + ServerList(topology, part.hosts)};
    cut_off.insert(cut_off.end(), part.hosts.begin(), part.hosts.end());
  }
  Result result = Judged(std::move(witnesses));
  const std::vector<PortId> on_lost = HostsOn(graph, lost.switches());
  result.summary = fmt::format(
      "{} would be cut off from the rest{}{}",
      cut_off.empty() ? "no host" : Count(cut_off.size(), "host port"),
      on_lost.empty() ? "" : ", besides the " + Count(on_lost.size(), "port") + " on a lost switch",
      PartsBefore(topology, connectivity));
  result.metrics = {{"hosts_on_lost_switches", static_cast<double>(on_lost.size())}};
  if (!on_lost.empty() || result.witnesses.size() > 1) {
    cut_off.insert(cut_off.end(), on_lost.begin(), on_lost.end());
    result.advice = "all servers that lose a port: " + ServerList(topology, cut_off);
  }
  return result;
}

Result JudgeUpDown(const SwitchGraph& graph, const Levels& levels, const LostPorts& lost) {
  if (!levels.is_tree()) return Skipped(std::string(kNoTree));
  const Topology& topology = graph.topology();
  const UpDownReach paths(graph, levels);
  std::vector<Witness> witnesses;
  for (const LostPaths& broken : paths.LostBy(lost)) {
    const NodeId node = topology.port(broken.place).node;
    const bool whole_switch = topology.IsSwitch(node);
    Witness& witness = witnesses.emplace_back(WitnessAt(
        topology, "no-up-down", {broken.place},
        fmt::format("{}{} would have no up/down path to {}, such as those on {}",
                    whole_switch ? "the hosts on " : "", topology.PortName(broken.place),
                    Count(broken.far_hosts, "host port"), topology.NodeName(broken.far_example))));
    witness.violations = broken.pairs;
    if (whole_switch)
      witness.steps = {"servers: " + ServerList(topology, HostsOn(graph, {&node, 1}))};
  }
  Result result = Judged(std::move(witnesses), Status::kWarn);
  result.summary = result.violations == 0
                       ? "no pair would lose its last up/down path"
                       : fmt::format("{} of {} would lose their last up/down path",
                                     Grouped(result.violations), Count(paths.pairs(), "pair"));
  return result;
}

Witness WitnessOf(const Topology& topology, const Interruption::Share& share) {
  std::string way = "across the other losses";
  if (share.place != kNone) {
    const PortId far = topology.port(share.place).peer;
    way = far == kNone ? "through " + topology.PortName(share.place)
                       : fmt::format("from {} to {}", topology.PortName(share.place),
                                     topology.PortName(far));
  }
  Witness witness = WitnessAt(topology, "interrupted", {share.place},
                              fmt::format("{} {}", Count(share.pairs, "route"), way));
  witness.violations = 0;
  witness.steps = {"senders: " + ServerList(topology, share.senders),
                   "receivers: " + ServerList(topology, share.receivers)};
  return witness;
}

Result MeasureInterrupted(const Fabric& fabric, const LostPorts& lost) {
  if (std::string why = WhyRoutesAreUnknown(fabric); !why.empty()) return Skipped(std::move(why));
  const Interruption found = FindInterruption(fabric, lost);
  Result result = Judged({});
  result.summary = fmt::format("the routes of {} of {} {}cross what is lost", Grouped(found.pairs),
                               Count(found.all_pairs, "pair"), fabric.groups.empty() ? "" : "may ");
  result.metrics = {{"pairs", static_cast<double>(found.pairs)}};
  std::vector<PortId> ends;
  for (const Interruption::Share& share : found.shares) {
    result.witnesses.push_back(WitnessOf(fabric.topology, share));
    ends.insert(ends.end(), share.senders.begin(), share.senders.end());
    ends.insert(ends.end(), share.receivers.begin(), share.receivers.end());
  }
  std::ranges::sort(ends);
  ends.erase(std::unique(ends.begin(), ends.end()), ends.end());
  if (found.shares.size() > 1) {
    result.advice = "all servers with such a route: " + ServerList(fabric.topology, ends);
  }
  return result;
}

Result MeasureBandwidth(const SwitchGraph& graph, const Levels& levels, const LostPorts& lost) {
  const Topology& topology = graph.topology();
  const Uplinks uplinks(graph, levels);
  if (!uplinks.any()) return Skipped(std::string(kNoUplinks));
  const std::vector<KeptUplinks> kept = uplinks.After(lost);
  Result result = Judged({});
  result.summary = kept.empty() ? "every leaf and pod that is left keeps all its bandwidth"
                                : "at worst, " + Describe(topology, kept.front());
  result.metrics = {{"worst_share", kept.empty() ? 1 : kept.front().share, Better::kHigher}};
  Table table{"bandwidth kept", {"leaf or pod", "uplinks", "uplinks lost", "share kept"}};
  for (const KeptUplinks& each : kept) {
    table.rows.push_back(
        {(each.level == 0 ? "" : "the pod of ") + topology.NodeName(each.first_leaf),
         {static_cast<double>(each.cables), static_cast<double>(each.cables_lost), each.share}});
  }
  if (!kept.empty()) result.tables.push_back(std::move(table));
  return result;
}

}  // namespace

std::vector<Result> JudgeLoss(const Fabric& fabric, const Loss& loss) {
  const SwitchGraph graph(fabric.topology);
  const Levels levels(graph);
  const LostPorts lost(fabric.topology, loss);
  return Identified(fabric, JudgeConnected(graph, lost), JudgeUpDown(graph, levels, lost),
                    MeasureInterrupted(fabric, lost), MeasureBandwidth(graph, levels, lost));
}

}  // namespace ibverify
