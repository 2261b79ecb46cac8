#include "src/live/counters.h"

#include <infiniband/mad.h>

#include <algorithm>

namespace ibverify {
namespace {

constexpr unsigned kHasWideErrorCounters = 1U << 1;  // ClassPortInfo.CapabilityMask2

// In the order of kErrorCounters: in PortCounters, and in PortCountersExtended.
constexpr std::array<std::pair<MAD_FIELDS, MAD_FIELDS>, kErrorCounters.size()> kCounterFields{{
    {IB_PC_ERR_SYM_F, IB_PC_EXT_ERR_SYM_F},
    {IB_PC_LINK_RECOVERS_F, IB_PC_EXT_LINK_RECOVERS_F},
    {IB_PC_LINK_DOWNED_F, IB_PC_EXT_LINK_DOWNED_F},
    {IB_PC_ERR_RCV_F, IB_PC_EXT_ERR_RCV_F},
    {IB_PC_ERR_PHYSRCV_F, IB_PC_EXT_ERR_PHYSRCV_F},
    {IB_PC_ERR_SWITCH_REL_F, IB_PC_EXT_ERR_SWITCH_REL_F},
    {IB_PC_XMT_DISCARDS_F, IB_PC_EXT_XMT_DISCARDS_F},
    {IB_PC_ERR_XMTCONSTR_F, IB_PC_EXT_ERR_XMTCONSTR_F},
    {IB_PC_ERR_RCVCONSTR_F, IB_PC_EXT_ERR_RCVCONSTR_F},
    {IB_PC_ERR_LOCALINTEG_F, IB_PC_EXT_ERR_LOCALINTEG_F},
    {IB_PC_ERR_EXCESS_OVR_F, IB_PC_EXT_ERR_EXCESS_OVR_F},
    {IB_PC_VL15_DROPPED_F, IB_PC_EXT_VL15_DROPPED_F},
}};

int64_t UnixMilliseconds() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

CountedPort NameOf(const Port& port) { return {port.guid, kNoLid, port.number}; }

}  // namespace

CounterReader::CounterReader(MadPort& port, const Discovery& fabric,
                             const std::function<bool(PortId)>& in_reach)
    : port_(port), topology_(fabric.topology), widths_(topology_.ports().size()) {
  std::ranges::copy_if(topology_.ports(), std::back_inserter(ports_), &Port::cabled);
  // Neighbours in this order are on different nodes, so no agent is swamped.
  std::ranges::stable_sort(ports_, {}, &Port::number);
  port_.GetAll(
      widths_.size(),
      [&](size_t id) -> std::optional<Get> {
        const Lid lid = topology_.port(id).lid;
        if (lid == kNoLid || !in_reach(id)) return std::nullopt;
        return Get{.attribute = CLASS_PORT_INFO, .lid = lid};
      },
      [&](size_t id, Answer answer) {
        if (answer.data == nullptr && !answer.refused) return;
        const bool wide = !answer.refused && (mad_get_field(answer.data, 0, IB_CPI_CAPMASK2_F) &
                                              kHasWideErrorCounters) != 0;
        widths_[id] = wide ? Width::kWide : Width::kNarrow;
      });
}

PortId CounterReader::AgentOf(const Port& port) const {
  return topology_.PortOf(port.node, topology_.IsSwitch(port.node) ? 0 : port.number);
}

void CounterReader::ReadPorts(Width width, CounterReading& reading) {
  constexpr unsigned kMostSilences = 3;  // Each takes seconds.
  const bool wide = width == Width::kWide;
  const uint16_t attribute = wide ? IB_GSI_PORT_COUNTERS_EXT : IB_GSI_PORT_COUNTERS;
  std::vector<unsigned> silences(topology_.nodes().size());
  port_.GetAll(
      ports_.size(),
      [&](size_t i) -> std::optional<Get> {
        const PortId agent = AgentOf(ports_[i]);
        if (widths_[agent] < width || reading.ports.contains(NameOf(ports_[i])) ||
            silences[ports_[i].node] >= kMostSilences) {
          return std::nullopt;
        }
        return Get{.attribute = attribute,
                   .lid = topology_.port(agent).lid,
                   .port_select = ports_[i].number};
      },
      [&](size_t i, Answer answer) {
        if (answer.data == nullptr) {
          silences[ports_[i].node] += !answer.refused;
          return;
        }
        if (wide) reading.extended.insert(NameOf(ports_[i]));
        std::ranges::transform(kCounterFields, reading.ports[NameOf(ports_[i])].begin(),
                               [&](std::pair<MAD_FIELDS, MAD_FIELDS> field) -> uint64_t {
                                 return wide ? mad_get_field64(answer.data, 0, field.second)
                                             : mad_get_field(answer.data, 0, field.first);
                               });
      });
}

CounterReading CounterReader::Read() {
  CounterReading reading{.tool = kSweepTool, .unix_ms = UnixMilliseconds()};
  ReadPorts(Width::kWide, reading);
  ReadPorts(Width::kNarrow, reading);
  reading.ports_unread = ports_.size() - reading.ports.size();
  return reading;
}

}  // namespace ibverify
