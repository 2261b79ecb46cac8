#include "hw_tests/scenarios/port_checks.h"

#include <algorithm>

#include "hw_tests/scenarios/known_faults.h"
#include "src/formats/input/scanner.h"

namespace ibverify::scenarios {
namespace {

constexpr char kOptimizedSlToVl[] = "optimized-sl-to-vl";  // A known fault.
constexpr char kDefaultSlToVl[] = "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,7";

// By SL. The setting for a kind of port outranks the one for all.
std::vector<unsigned> ConfiguredVls(const SmConfig& config, NodeType type) {
  const char* const own = type == NodeType::kSwitch ? "qos_swe_sl2vl"
                          : type == NodeType::kCa   ? "qos_ca_sl2vl"
                                                    : "qos_rtr_sl2vl";
  const std::string text = config.Text(own, config.Text("qos_sl2vl", kDefaultSlToVl));
  std::vector<unsigned> vls;
  Scanner scanner(text);
  for (unsigned vl = 0; scanner.Decimal(vl); scanner.Maybe(",")) vls.push_back(vl);
  vls.resize(std::min<size_t>(vls.size(), kSlCount));
  return vls;
}

}  // namespace

uint64_t SubnetPrefix(const SmConfig& config) {
  return config.Number("subnet_prefix", 0xFE80'0000'0000'0000);
}

Result CheckSubnetUp(const Reach& reach, const SmConfig& config) {
  const emulator::Devices& devices = reach.devices;
  std::vector<Witness> witnesses;
  const auto expect = [&](PortId id, std::string_view what, uint64_t found, uint64_t wanted) {
    if (found == wanted) return;
    witnesses.push_back(
        Finding(fmt::format("{} has {} {:#x}, not {:#x}", reach.NameOf(id), what, found, wanted),
                std::string(what)));
  };
  const uint64_t most_vls = config.Number("max_op_vls", 5);
  for (PortId id = 0; id < reach.ports.size(); ++id) {
    if (!reach.ports[id]) continue;
    const emulator::PortRegisters& port = devices.port(id);
    const PortId peer = devices.Peer(id);
    if (port.state() != PortState::kDown && port.state() != PortState::kActive) {
      witnesses.push_back(Finding(
          fmt::format("{} is in the state {}", reach.NameOf(id), Name(port.state())), "PortState"));
    } else if (peer != kNone) {
      const auto least = [&](MAD_FIELDS field) -> uint64_t {
        return std::min(port.info.Get(field), devices.port(peer).info.Get(field));
      };
      expect(id, "NeighborMTU", port.info.Get(IB_PORT_NEIGHBOR_MTU_F), least(IB_PORT_MTU_CAP_F));
      expect(id, "OperationalVLs", port.info.Get(IB_PORT_OPER_VLS_F),
             std::min(least(IB_PORT_VL_CAP_F), most_vls));
    }
  }
  for (const PortId id : reach.end_ports) {
    const emulator::Attribute& info = devices.port(id).info;
    expect(id, "MasterSMLID", info.Get(IB_PORT_SMLID_F), Raw(devices.port(reach.sm_port).lid()));
    expect(id, "GidPrefix", info.Get64(IB_PORT_GID_PREFIX_F), SubnetPrefix(config));
  }
  Result result = Judged(std::move(witnesses));
  result.summary = Count(result.violations, "wrong setting") + " in the ports";
  return result;
}

Result CheckQos(const Reach& reach, const SmConfig& config, bool engine_maps_sls) {
  if (!config.Flag("qos")) return Skipped("QoS is off");
  const emulator::Devices& devices = reach.devices;
  const Topology& design = devices.design();
  std::set<uint32_t> vl_capacities;
  for (PortId id = 0; id < reach.ports.size(); ++id)
    vl_capacities.insert(devices.port(id).info.Get(IB_PORT_VL_CAP_F));
  const bool optimized_on_mixed_vls =
      config.Flag("use_optimized_slvl") &&
      (vl_capacities.size() > 1 || config.settings.contains("max_op_vls"));
  std::vector<Witness> witnesses;
  for (PortId id = 0; id < reach.ports.size(); ++id) {
    if (!reach.ports[id] || devices.Peer(id) == kNone) continue;
    const NodeId at = design.port(id).node;
    const emulator::PortRegisters& port = devices.port(id);
    const unsigned vl_count = 1U << (port.info.Get(IB_PORT_OPER_VLS_F) - 1);
    const bool overwritten = design.IsSwitch(at) && optimized_on_mixed_vls;
    const std::vector<unsigned> configured =
        engine_maps_sls ? std::vector<unsigned>() : ConfiguredVls(config, design.node(at).type);
    for (size_t input = 0; input < port.sl2vl.size(); ++input) {
      if (design.IsSwitch(at) && devices.Peer(design.PortOf(at, input)) == kNone) continue;
      for (unsigned sl = 0; sl < kSlCount; ++sl) {
        const unsigned vl = port.sl2vl[input].Vl(sl);
        const bool exact = sl < configured.size() && configured[sl] < vl_count;
        if (exact ? vl == configured[sl] : vl < vl_count || vl == kManagementVl) continue;
        witnesses.push_back(Finding(fmt::format("{} sends SL {} from port {} on VL {}, not on {}",
                                                reach.NameOf(id), sl, input, vl,
                                                exact ? fmt::format("VL {}", configured[sl])
                                                      : "one of its " + Count(vl_count, "VL")),
                                    port.vls_just_changed ? kSlToVlBeforeVls
                                    : overwritten         ? kOptimizedSlToVl
                                                          : "table"));
        break;
      }
    }
  }
  Result result = Judged(std::move(witnesses));
  result.summary = Count(result.violations, "wrong SL-to-VL table");
  return result;
}

}  // namespace ibverify::scenarios
