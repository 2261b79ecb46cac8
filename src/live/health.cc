#include "src/live/health.h"

#include <infiniband/mad.h>

#include <algorithm>

namespace ibverify {
namespace {

// In the order of kErrorCounters.
constexpr std::array<MAD_FIELDS, kErrorCounters.size()> kCounterFields{
    IB_PC_ERR_SYM_F,       IB_PC_LINK_RECOVERS_F,  IB_PC_LINK_DOWNED_F,    IB_PC_ERR_RCV_F,
    IB_PC_ERR_PHYSRCV_F,   IB_PC_ERR_SWITCH_REL_F, IB_PC_XMT_DISCARDS_F,   IB_PC_ERR_XMTCONSTR_F,
    IB_PC_ERR_RCVCONSTR_F, IB_PC_ERR_LOCALINTEG_F, IB_PC_ERR_EXCESS_OVR_F, IB_PC_VL15_DROPPED_F};

int64_t UnixMilliseconds() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

}  // namespace

SmSurvey ReadSms(MadPort& port, const Discovery& fabric) {
  SmSurvey survey{.complete = true};
  for (const PortId id : fabric.sm_ports) {
    survey.sms.push_back({fabric.topology.port(id).guid, fabric.topology.port(id).lid});
  }
  DirectedRoute route;
  port.GetAll(
      survey.sms.size(),
      [&](size_t i) {
        route = fabric.RouteTo(fabric.sm_ports[i]);
        return Get{&route, IB_ATTR_SMINFO};
      },
      [&](size_t i, uint8_t* data) {
        if (data == nullptr) return;
        const auto state = static_cast<SmState>(mad_get_field(data, 0, IB_SMINFO_STATE_F));
        survey.sms[i].priority = mad_get_field(data, 0, IB_SMINFO_PRIO_F);
        if (state <= SmState::kMaster) survey.sms[i].state = state;
      });
  return survey;
}

CounterReading ReadErrorCounters(MadPort& port, const Discovery& fabric) {
  const Topology& topology = fabric.topology;
  std::vector<Port> ports;
  for (const Port& each : topology.ports()) {
    if (each.cabled()) ports.push_back(each);
  }
  // Neighbours in this order are on different nodes, so no agent is swamped.
  std::ranges::stable_sort(ports, {}, &Port::number);
  std::vector<bool> silent(topology.nodes().size());
  CounterReading reading{.tool = kSweepTool, .unix_ms = UnixMilliseconds()};
  port.GetAll(
      ports.size(),
      [&](size_t i) -> std::optional<Get> {
        const NodeId node = ports[i].node;
        const Lid lid = topology.IsSwitch(node) ? topology.PortsOf(node)[0].lid : ports[i].lid;
        if (lid == kNoLid || silent[node]) return std::nullopt;
        return Get{.attribute = IB_GSI_PORT_COUNTERS, .lid = lid, .port_select = ports[i].number};
      },
      [&](size_t i, uint8_t* data) {
        if (data == nullptr) {
          silent[ports[i].node] = topology.IsSwitch(ports[i].node);
          return;
        }
        std::ranges::transform(kCounterFields,
                               reading.ports[{ports[i].guid, kNoLid, ports[i].number}].begin(),
                               [&](MAD_FIELDS field) { return mad_get_field(data, 0, field); });
      });
  reading.ports_unread = ports.size() - reading.ports.size();
  return reading;
}

void FindTwins(MadPort& port, Discovery& fabric) {
  const Topology& topology = fabric.topology;
  DirectedRoute route;
  port.GetAll(
      fabric.silences.size(),
      [&](size_t i) -> std::optional<Get> {
        const Silence& silence = fabric.silences[i];
        if (silence.kind != Silence::Kind::kPeer) return std::nullopt;
        route = fabric.RouteTo(topology.PortOf(topology.FindNode(silence.node), silence.port));
        route.push_back(silence.port);
        return Get{&route, IB_ATTR_NODE_INFO};
      },
      [&](size_t i, uint8_t* data) {
        if (data == nullptr) return;
        const Guid guid{mad_get_field64(data, 0, IB_NODE_GUID_F)};
        const NodeId known = topology.FindNode(guid);
        if (known == kNone) return;
        const PortId end = topology.PortOf(known, mad_get_field(data, 0, IB_NODE_LOCAL_PORT_F));
        if (end != kNone && !topology.port(end).cabled()) return;  // A cable that lost a MAD.
        fabric.silences[i].kind = Silence::Kind::kTwin;
        fabric.silences[i].twin = guid;
      });
}

}  // namespace ibverify
