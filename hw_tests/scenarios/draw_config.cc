#include "hw_tests/scenarios/draw_config.h"

#include <fmt/format.h>

#include <algorithm>

#include "hw_tests/scenarios/engine_promises.h"

namespace ibverify::scenarios {
namespace {

using Words = std::vector<std::string>;

std::string Lines(const std::vector<Guid>& guids) {
  return fmt::format("{}\n", fmt::join(guids, "\n"));
}

std::string DrawMembers(const Topology& fabric) {
  const Words memberships{"=full", "=full", "=limited", "=both", ""};
  Words members;
  if (DrawFlag()) {
    members.push_back(AnyOf(Words{"ALL", "ALL", "ALL_CAS", "ALL_SWITCHES", "SELF"}));
    members.back() += AnyOf(memberships);
  }
  for (unsigned left = Draw(members.empty() ? 1 : 0, 4); left > 0; --left) {
    const PortId host = fabric.hosts()[Draw(0, fabric.hosts().size() - 1)];
    members.push_back(fmt::format("{}{}", fabric.port(host).guid, AnyOf(memberships)));
  }
  return fmt::format("{}", fmt::join(members, ", "));
}

void DrawRouting(const Theme& theme, const DrawnFabric& fabric, SmConfig& config) {
  const std::string engine = config.settings["routing_engine"] = AnyOf(theme.engines);
  const bool has_levels =
      engine.starts_with("ftree") || engine.starts_with("updn") || engine.starts_with("ibverify");
  if (has_levels && !fabric.roots.empty() && (!fabric.io_ports.empty() || DrawFlag())) {
    config.files[kRootsFile] = Lines(fabric.roots);
    if (OneIn(3)) config.settings["connect_roots"] = "TRUE";
  }
  if (engine.starts_with("ftree") && !fabric.io_ports.empty()) {
    config.files["io_guid_file"] = Lines(fabric.io_ports);
    config.settings["max_reverse_hops"] = std::to_string(Draw(0, 2));
  }
  if (Chance(theme.lmc)) {
    config.settings["lmc"] = std::to_string(Draw(1, 3));
    if (OneIn(4)) config.settings["lmc_esp0"] = "TRUE";
  }
  if (Chance(theme.ucast_cache)) config.settings["use_ucast_cache"] = "TRUE";
}

}  // namespace

Mgid BroadcastGroup(PKey pkey) {
  return {0xFF12'401B'0000'0000 | uint64_t{pkey} << 16, 0xFFFFFFFF};
}
Mgid ListedGroup(PKey pkey) { return {0xFF12'401B'0000'0000 | uint64_t{pkey} << 16, 0x16}; }

std::string DrawPartitions(const Topology& fabric) {
  std::string text = fmt::format("Default=0x7fff{} : {};\n", OneIn(6) ? "" : ", ipoib",
                                 OneIn(3) ? "ALL=limited, SELF=full" : "ALL=full");
  for (const PKey pkey : kDrawnPartitions) {
    if (OneIn(3)) continue;
    const bool ipoib = DrawFlag();
    text += fmt::format("P{0:x}={0:#x}", pkey);
    if (ipoib) text += AnyOf(Words{", ipoib", ", ipoib, mtu=5", ", ipoib, rate=7"});
    if (OneIn(4)) text += ", defmember=full";
    if (OneIn(8)) text += ", indx0";
    text += " :\n";
    if (ipoib && DrawFlag()) {
      // The P_Key in the MGID may be left for OpenSM to fill in.
      text +=
          fmt::format("  mgid={}\n", Name(ListedGroup(DrawFlag() ? pkey | kFullMembership : 0)));
    }
    text += fmt::format("  {};\n", DrawMembers(fabric));
  }
  return text;
}

SmConfig DrawConfig(const Theme& theme, const DrawnFabric& fabric) {
  SmConfig config;
  std::map<std::string, std::string>& settings = config.settings;
  DrawRouting(theme, fabric, config);
  const bool needs_qos = std::ranges::any_of(config.Engines(), AssignsSls);
  if (needs_qos || Chance(theme.qos)) {
    settings["qos"] = "TRUE";
    if (!OneIn(4)) settings["use_optimized_slvl"] = "TRUE";
    if (!needs_qos && DrawFlag()) {
      settings[AnyOf(Words{"qos_sl2vl", "qos_ca_sl2vl", "qos_swe_sl2vl"})] =
          "0,3,2,1,7,6,5,4,0,1,2,3,15,5,6,7";
    }
    if (!needs_qos && OneIn(4)) settings["max_op_vls"] = std::to_string(Draw(1, 3));
  }
  if (Chance(theme.partitions)) {
    config.files[kPartitionFile] = DrawPartitions(fabric.topology);
    if (OneIn(3)) settings["allow_both_pkeys"] = "TRUE";
  }
  if (OneIn(3)) settings["part_enforce"] = AnyOf(Words{"in", "out", "off"});
  if (Chance(theme.solicited_node_sharing)) settings["consolidate_ipv6_snm_req"] = "TRUE";
  if (OneIn(3)) settings["ipoib_mcgroup_creation_validation"] = "FALSE";
  if (OneIn(8)) settings["subnet_prefix"] = "0xfec0000000000001";
  return config;
}

}  // namespace ibverify::scenarios
