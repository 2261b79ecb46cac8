#include "verify/resilience/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "src/formats/host_list/adapter_name.h"
#include "src/formats/host_list/host_list.h"
#include "verify/forwarding/forwarding.h"

namespace ibverify {

std::string ServerList(const Topology& topology, std::span<const PortId> hosts) {
  std::vector<std::string> servers;
  std::vector<PortId> unnamed;
  for (const PortId host : hosts) {
    const Node& node = topology.node(topology.port(host).node);
    if (const std::optional name = ParseAdapterName(node.description)) {
      servers.emplace_back(name->server);
    } else {
      unnamed.push_back(host);
    }
  }
  const std::string list = CompressHostList(std::move(servers));
  if (unnamed.empty()) return list;
  return fmt::format("{}{}{} with no server name, {}{})", list, list.empty() ? "(" : " (and ",
                     Count(unnamed.size(), "port"), unnamed.size() == 1 ? "" : "such as ",
                     topology.port(unnamed.front()).guid);
}

// Rounded down, so that a small loss does not read as 100%.
std::string Percent(double share) {
  return fmt::format("{}%", std::floor(share * 1000 + 1e-6) / 10);
}

std::string Describe(const Topology& topology, const KeptUplinks& kept) {
  const std::string leaf = topology.NodeName(kept.first_leaf);
  return fmt::format("{} keeps {} of its bandwidth ({} of {})",
                     kept.level == 0 ? leaf : "the pod of " + leaf, Percent(kept.share),
                     Grouped(kept.cables - kept.cables_lost), Count(kept.cables, "uplink"));
}

std::string PartsBefore(const Topology& topology, const Connectivity& connectivity) {
  if (connectivity.part_count() <= std::max(1U, topology.plane_count())) return "";
  return fmt::format("; the fabric is already in {} parts, and each is judged by itself",
                     Grouped(connectivity.part_count()));
}

std::string WhyRoutesAreUnknown(const Fabric& fabric) {
  if (!fabric.unicast) return "no forwarding tables were given";
  if (const NodeId at = SwitchWithUnknownTables(fabric); at != kNone) {
    return fmt::format("{} forwards by private tables, which were not given",
                       fabric.topology.NodeName(at));
  }
  if (HasUnknownGroups(fabric)) {
    return "adaptive routing is on, but its groups were not given: add ibdiagnet's .far file";
  }
  return "";
}

std::vector<Result> Identified(const Fabric& fabric, Result connected, Result up_down,
                               Result interrupted, Result bandwidth) {
  connected.id = "resilience.connected";
  up_down.id = "resilience.up-down";
  interrupted.id = "resilience.interrupted";
  bandwidth.id = "resilience.bandwidth";
  if (interrupted.status != Status::kSkipped) {
    if (fabric.groups.empty()) interrupted.scope.emplace_back("static forwarding tables only");
    if (HasPrivateTables(fabric)) {
      interrupted.scope.emplace_back("routes may use any of a switch's private tables");
    }
  }
  return {std::move(connected), std::move(up_down), std::move(interrupted), std::move(bandwidth)};
}

}  // namespace ibverify
