// The layer lives in each process, but settings must be the same for all of them. So it
// keeps them in fields that ibsim stores and that have no meaning where they are put.
#include "hw_tests/equipment/layer/devices.h"

#include <algorithm>

namespace ibverify::equipment {
namespace {

// Enforcement bits are kept in the GID prefix, which the outer ports of a switch do not have.
constexpr uint64_t kEnforcementMark = 0x454E'464F'5243'4500;
constexpr uint64_t kInbound = 2;
constexpr uint64_t kOutbound = 1;

// MulticastFDBTop is kept in the last two bytes of port 0's vendor PortInfo.
constexpr unsigned kTopStore = IB_ATTR_MLNX_EXT_PORT_INFO;
constexpr size_t kTopOffset = IB_SMP_DATA_SIZE - 2;

constexpr unsigned kHasMulticastFdbTop = 1U << 30;   // PortInfo.CapabilityMask
constexpr unsigned kHasWideErrorCounters = 1U << 1;  // ClassPortInfo.CapabilityMask2

bool IsSet(Mad mad) { return mad.Header(IB_MAD_METHOD_F) == IB_MAD_METHOD_SET; }

void StoreEnforcement(Mad request) {
  const uint64_t bits = request.Field(IB_PORT_PART_EN_INB_F) * kInbound |
                        request.Field(IB_PORT_PART_EN_OUTB_F) * kOutbound;
  if (bits != 0 && mad_get_field64(request.data(), 0, IB_PORT_GID_PREFIX_F) == 0) {
    mad_set_field64(request.data(), 0, IB_PORT_GID_PREFIX_F, kEnforcementMark | bits);
  }
}

void RestoreEnforcement(Mad answer) {
  const uint64_t stored = mad_get_field64(answer.data(), 0, IB_PORT_GID_PREFIX_F);
  if ((stored & ~(kInbound | kOutbound)) != kEnforcementMark) return;
  mad_set_field64(answer.data(), 0, IB_PORT_GID_PREFIX_F, 0);
  answer.SetField(IB_PORT_PART_EN_INB_F, (stored & kInbound) != 0);
  answer.SetField(IB_PORT_PART_EN_OUTB_F, (stored & kOutbound) != 0);
}

Helper TopHelper(Mad request) {
  if (!IsSet(request)) return {kTopStore};
  Helper store{kTopStore, IB_MAD_METHOD_SET};
  const unsigned top = request.Field(IB_SW_MCAST_FDB_TOP_F);
  store.data[kTopOffset] = top >> 8;
  store.data[kTopOffset + 1] = top;
  return store;
}

void AnswerForPortZero(Mad answer, uint8_t* switch_info) {
  answer.SetField(IB_PORT_CAPMASK_F, answer.Field(IB_PORT_CAPMASK_F) | kHasMulticastFdbTop);
  // A switch that a program runs on is a managed one.
  const bool local = answer.is_directed() && answer.Header(IB_DRSMP_HOPCNT_F) == 0;
  if (local || mad_get_field(switch_info, 0, IB_SW_ENHANCED_PORT0_F) != 0) return;
  answer.SetField(IB_PORT_STATE_F, 0);
  answer.SetField(IB_PORT_PHYS_STATE_F, 0);
}

void AnswerSmp(Mad answer, Exchange& exchange) {
  switch (exchange.attribute) {
    case IB_ATTR_PORT_INFO:
      RestoreEnforcement(answer);
      if (uint8_t* info = exchange.Found(IB_ATTR_SWITCH_INFO)) AnswerForPortZero(answer, info);
      break;
    case IB_ATTR_SWITCH_INFO:
      answer.SetField(IB_SW_PARTITION_ENF_INB_F, 1);
      answer.SetField(IB_SW_PARTITION_ENF_OUTB_F, 1);
      if (const uint8_t* store = exchange.Found(kTopStore)) {
        answer.SetField(IB_SW_MCAST_FDB_TOP_F, store[kTopOffset] << 8 | store[kTopOffset + 1]);
      }
      break;
    case kArInfo:
    case kPrivateLftInfo:
      std::fill_n(answer.data(), IB_SMP_DATA_SIZE, 0);  // Both are off.
      break;
  }
}

// The twelve error counters are in the same order in both attributes.
void AddWideErrorCounters(Mad answer, uint8_t* narrow) {
  constexpr MAD_FIELDS kNarrow[] = {
      IB_PC_ERR_SYM_F,       IB_PC_LINK_RECOVERS_F,  IB_PC_LINK_DOWNED_F,    IB_PC_ERR_RCV_F,
      IB_PC_ERR_PHYSRCV_F,   IB_PC_ERR_SWITCH_REL_F, IB_PC_XMT_DISCARDS_F,   IB_PC_ERR_XMTCONSTR_F,
      IB_PC_ERR_RCVCONSTR_F, IB_PC_ERR_LOCALINTEG_F, IB_PC_ERR_EXCESS_OVR_F, IB_PC_VL15_DROPPED_F};
  int wide = IB_PC_EXT_ERR_SYM_F;
  for (const MAD_FIELDS field : kNarrow) {
    mad_set_field64(answer.data(), 0, MAD_FIELDS(wide++), mad_get_field(narrow, 0, field));
  }
}

}  // namespace

void PrepareForDevice(Mad request, Exchange& exchange) {
  if (request.is_performance() && exchange.attribute == IB_GSI_PORT_COUNTERS_EXT) {
    Helper& narrow = exchange.helpers.emplace_back(Helper{IB_GSI_PORT_COUNTERS});
    mad_set_field(narrow.data.data(), 0, IB_PC_PORT_SELECT_F, request.Field(IB_PC_PORT_SELECT_F));
  }
  if (!request.is_smp()) return;
  switch (exchange.attribute) {
    case IB_ATTR_PORT_INFO:
      if ((exchange.modifier & 0xFF) == 0) {
        exchange.helpers.push_back({IB_ATTR_SWITCH_INFO});
      } else if (IsSet(request)) {
        StoreEnforcement(request);
      }
      break;
    case IB_ATTR_SWITCH_INFO:
      exchange.helpers.push_back(TopHelper(request));
      break;
    case kArInfo:
    case kPrivateLftInfo:
      // ibsim drops these. SwitchInfo goes the same way, and only a switch answers it.
      request.SetHeader(IB_MAD_METHOD_F, IB_MAD_METHOD_GET);
      request.SetHeader(IB_MAD_ATTRID_F, IB_ATTR_SWITCH_INFO);
      break;
  }
}

void AnswerAsDevice(Mad answer, Exchange& exchange) {
  if (answer.is_smp()) return AnswerSmp(answer, exchange);
  if (!answer.is_performance()) return;
  if (exchange.attribute == CLASS_PORT_INFO) {
    answer.SetField(IB_CPI_CAPMASK2_F, kHasWideErrorCounters);
  } else if (uint8_t* narrow = exchange.Found(IB_GSI_PORT_COUNTERS)) {
    AddWideErrorCounters(answer, narrow);
  }
}

}  // namespace ibverify::equipment
