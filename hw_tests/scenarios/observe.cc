#include "hw_tests/scenarios/observe.h"

#include <algorithm>

#include "hw_tests/scenarios/scenario.h"
#include "src/fabric/generate/failures.h"
#include "verify/partitions/area.h"

namespace ibverify::scenarios {
namespace {

using emulator::Devices;

Topology CablingOf(const Reach& reach) {
  const Devices& devices = reach.devices;
  const Topology& design = devices.design();
  const auto facts_of = [&](PortId id) {
    const NodeId at = design.port(id).node;
    const emulator::PortRegisters& address =
        devices.port(design.IsSwitch(at) ? design.PortOf(at, 0) : id);
    PortFacts facts = FactsOf(design, id);
    facts.lid = address.lid();
    facts.lmc = address.lmc();
    facts.rate = devices.RateOf(id);
    facts.state = devices.port(id).state();
    return facts;
  };
  TopologyBuilder builder;
  for (PortId id = 0; id < reach.ports.size(); ++id) {
    const PortId peer = devices.Peer(id);
    if (reach.ports[id] && peer != kNone && id < peer) {
      builder.AddCable(facts_of(id), facts_of(peer));
    }
  }
  return builder.Build();
}

MulticastTables MulticastTablesOf(const Devices& devices, const Topology& topology,
                                  bool with_unwritten) {
  MulticastTables tables;
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    const auto& registers = devices.switch_at(devices.design().FindNode(topology.node(at).guid));
    const uint32_t top = registers.info.Get(IB_SW_MCAST_FDB_TOP_F);  // 0 means none.
    for (auto [address, block] : registers.mft) {
      for (unsigned i = 0; i < kMlidsPerBlock; ++i) {
        if (top != 0 && Raw(MlidAt(address.block * kMlidsPerBlock + i)) > top) block[i] = 0;
      }
      if (with_unwritten || !registers.mft_unwritten.contains(address))
        tables.SetBlock(at, address, block);
    }
  }
  return tables;
}

PortPKeys PKeysOf(const emulator::PortRegisters& registers, bool outer_port) {
  PortPKeys keys{.table = registers.pkeys,
                 .capacity = static_cast<unsigned>(registers.pkeys.size()),
                 .can_enforce = {outer_port, outer_port},
                 .enforces = {registers.info.Get(IB_PORT_PART_EN_INB_F) != 0,
                              registers.info.Get(IB_PORT_PART_EN_OUTB_F) != 0}};
  while (!keys.table.empty() && PartitionOf(keys.table.back()) == 0) keys.table.pop_back();
  return keys;
}

PartitionPolicy PolicyOf(const SmConfig& config) {
  const auto file = config.files.find(kPartitionFile);
  const std::string enforce =
      config.Flag("no_partition_enforcement") ? "off" : config.Text("part_enforce", "both");
  return {.config = file == config.files.end() ? DefaultPartitionConfig()
                                               : ParsePartitionConfig(kPartitionFile, file->second),
          .enforcement = Enforcement{.inbound = enforce == "both" || enforce == "in",
                                     .outbound = enforce == "both" || enforce == "out"},
          .allow_both_pkeys = config.Flag("allow_both_pkeys")};
}

}  // namespace

Reach::Reach(const Devices& devices, PortId sm_port)
    : devices(devices), sm_port(sm_port), ports(devices.ReachedFrom(sm_port)) {
  for (PortId id = 0; id < ports.size(); ++id) {
    if (ports[id] && devices.design().IsAddressable(id)) end_ports.push_back(id);
  }
}

bool Reach::InPartition(PortId id, PKey key) const {
  return std::ranges::count(devices.port(id).pkeys, PartitionOf(key), PartitionOf) != 0;
}

Evidence Observe(const Reach& reach, const SmConfig& config) {
  const Devices& devices = reach.devices;
  Evidence evidence;
  Fabric& fabric = evidence.fabric.emplace(Fabric{.topology = CablingOf(reach)});
  const Topology& topology = fabric.topology;

  std::vector<std::vector<PortNum>> rows;
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    const auto& registers = devices.switch_at(devices.design().FindNode(topology.node(at).guid));
    rows.push_back(registers.lft);
    rows.back().resize(registers.info.Get(IB_SW_LINEAR_FDB_TOP_F) + 1, kNoRoute);
  }
  fabric.unicast.emplace(std::move(rows), topology.top_lid());
  evidence.Attach(MulticastTablesOf(devices, topology, true));

  if (config.Flag("qos")) fabric.sl2vl.emplace(topology);
  PKeyTables pkeys{.sm_lid = devices.port(reach.sm_port).lid()};
  for (PortId id = 0; id < topology.ports().size(); ++id) {
    if (!topology.port(id).cabled() && !topology.IsAddressable(id)) continue;
    const Place place = PlaceOf(topology, id);
    const emulator::PortRegisters& registers = devices.port(PortOf(devices.design(), place));
    pkeys.ports[{place.node, place.port}] = PKeysOf(registers, !topology.IsAddressable(id));
    for (size_t input = 0; fabric.sl2vl && input < registers.sl2vl.size(); ++input) {
      fabric.sl2vl->Set(input, id, registers.sl2vl[input]);
    }
  }
  evidence.Attach(std::move(pkeys));
  evidence.Attach(PolicyOf(config));
  return evidence;
}

MulticastTables WrittenMulticastTables(const Devices& devices, const Topology& topology) {
  return MulticastTablesOf(devices, topology, false);
}

Witness Finding(std::string text, std::string key) {
  return {.text = std::move(text), .key = std::move(key)};
}

}  // namespace ibverify::scenarios
