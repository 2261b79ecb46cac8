#include "hw_tests/rigs/emulator/sma.h"

#include <endian.h>

#include <algorithm>
#include <cstring>

namespace ibverify::emulator {
namespace {

constexpr uint16_t kDone = UMAD_STATUS_SUCCESS;
constexpr uint16_t kInvalid = UMAD_STATUS_INVALID_ATTR_VALUE;
constexpr uint16_t kUnsupported = UMAD_STATUS_ATTR_NOT_SUPPORTED;

constexpr unsigned kLidsPerBlock = 64;
constexpr unsigned kPKeysPerBlock = 32;

constexpr MAD_FIELDS kEndPortFields[] = {
    IB_PORT_LID_F,  IB_PORT_SMLID_F,          IB_PORT_MKEY_LEASE_F,  IB_PORT_LMC_F,
    IB_PORT_SMSL_F, IB_PORT_MKEY_PROT_BITS_F, IB_PORT_SUBN_TIMEOUT_F};
constexpr MAD_FIELDS kLinkFields[] = {IB_PORT_NEIGHBOR_MTU_F,   IB_PORT_VL_HIGH_LIMIT_F,
                                      IB_PORT_VL_STALL_COUNT_F, IB_PORT_HOQ_LIFE_F,
                                      IB_PORT_PART_EN_INB_F,    IB_PORT_PART_EN_OUTB_F,
                                      IB_PORT_LOCAL_PHYS_ERR_F, IB_PORT_OVERRUN_ERR_F};

// Each member function handles one attribute, and returns the status of the answer.
class Request {
 public:
  Request(Devices& devices, PortId entered_by, const umad_smp& smp)
      : devices_(devices),
        design_(devices.design()),
        entered_by_(entered_by),
        at_(design_.port(entered_by).node),
        on_switch_(design_.IsSwitch(at_)),
        smp_(smp),
        set_(smp.method == UMAD_METHOD_SET),
        modifier_(be32toh(smp.attr_mod)) {
    std::ranges::copy(smp.data, given_.bytes.begin());
  }

  uint16_t Handle() {
    switch (be16toh(smp_.attr_id)) {
      case UMAD_SM_ATTR_NODE_DESC:
        design_.node(at_).description.copy(reinterpret_cast<char*>(answer_.bytes.data()),
                                           answer_.bytes.size());
        return kDone;
      case UMAD_SM_ATTR_NODE_INFO:
        answer_ = devices_.NodeInfo(entered_by_);
        return kDone;
      case UMAD_SM_ATTR_GUID_INFO:
        answer_.Set64(IB_GUID_GUID0_F, Raw(design_.port(entered_by_).guid));
        return modifier_ == 0 ? kDone : kInvalid;
      case UMAD_SM_ATTR_PORT_INFO:
        return PortInfo();
      case UMAD_SM_ATTR_PKEY_TABLE:
        return PKeyTable();
      case UMAD_SM_ATTR_SLVL_TABLE:
        return SlToVlTable();
      case UMAD_SM_ATTR_VL_ARB_TABLE:
        return VlArbitrationTable();
      case UMAD_SM_ATTR_SWITCH_INFO:
        return on_switch_ ? SwitchInfo() : kUnsupported;
      case UMAD_SM_ATTR_LINEAR_FT:
        return on_switch_ ? LinearTable() : kUnsupported;
      case UMAD_SM_ATTR_MCAST_FT:
        return on_switch_ ? MulticastTable() : kUnsupported;
      default:
        return kUnsupported;
    }
  }

  const Attribute& answer() const { return answer_; }

 private:
  // An adapter's tables are those of the port that the SMP came in by.
  PortId TableOwner(unsigned number) const {
    return on_switch_ ? design_.PortOf(at_, number) : entered_by_;
  }

  uint16_t PortInfo() {
    const unsigned number = modifier_ & 0xFF;
    const PortId id = number == 0 ? TableOwner(0) : design_.PortOf(at_, number);
    if (id == kNone) return kInvalid;
    const uint16_t status = set_ ? SetPortInfo(id) : kDone;
    devices_.port(id).vls_just_changed &= set_;
    answer_ = devices_.port(id).info;
    answer_.Set(IB_PORT_LOCAL_PORT_F, design_.port(entered_by_).number);
    if (set_) answer_.Set(IB_PORT_CLIENT_REREG_F, given_.Get(IB_PORT_CLIENT_REREG_F));
    return status;
  }

  bool MayEnter(PortId id, PortState wanted) const {
    const PortState now = devices_.port(id).state();
    const PortId peer = devices_.Peer(id);
    if (wanted == PortState::kArmed) return now == PortState::kInit;
    if (wanted == PortState::kActive) {
      return now == PortState::kArmed &&
             (peer == kNone || devices_.port(peer).state() >= PortState::kArmed);
    }
    return wanted == PortState::kUnknown || wanted == PortState::kDown;
  }

  uint16_t SetPortInfo(PortId id) {
    PortRegisters& port = devices_.port(id);
    const auto state = static_cast<PortState>(given_.Get(IB_PORT_STATE_F));
    const uint32_t vls = given_.Get(IB_PORT_OPER_VLS_F);
    if (!MayEnter(id, state) || vls > port.info.Get(IB_PORT_VL_CAP_F) ||
        given_.Get(IB_PORT_NEIGHBOR_MTU_F) > port.info.Get(IB_PORT_MTU_CAP_F)) {
      return kInvalid;
    }
    for (const MAD_FIELDS field : kLinkFields) port.info.Set(field, given_.Get(field));
    port.vls_just_changed |= vls != 0 && vls != port.info.Get(IB_PORT_OPER_VLS_F);
    if (vls != 0) port.info.Set(IB_PORT_OPER_VLS_F, vls);
    if (!on_switch_ || design_.port(id).number == 0) {
      for (const MAD_FIELDS field : kEndPortFields) port.info.Set(field, given_.Get(field));
      for (const MAD_FIELDS field : {IB_PORT_MKEY_F, IB_PORT_GID_PREFIX_F}) {
        port.info.Set64(field, given_.Get64(field));
      }
      port.told_to_reregister |= given_.Get(IB_PORT_CLIENT_REREG_F) != 0;
    }
    if (state == PortState::kDown) devices_.Retrain(id);
    if (state >= PortState::kArmed) port.set_state(state);
    return kDone;
  }

  uint16_t SwitchInfo() {
    Attribute& info = devices_.switch_at(at_).info;
    if (set_) {
      for (const MAD_FIELDS field : {IB_SW_LINEAR_FDB_TOP_F, IB_SW_LIFE_TIME_F}) {
        info.Set(field, given_.Get(field));
      }
      if (info.Get(IB_SW_ENHANCED_PORT0_F) != 0) {  // Older switches have neither.
        info.Set(IB_SW_MCAST_FDB_TOP_F, given_.Get(IB_SW_MCAST_FDB_TOP_F));
      }
      if (given_.Get(IB_SW_STATE_CHANGE_F) != 0) info.Set(IB_SW_STATE_CHANGE_F, 0);
    }
    answer_ = info;
    return kDone;
  }

  uint16_t PKeyTable() {
    const PortId id = TableOwner(modifier_ >> 16);
    const size_t first = size_t{modifier_ & 0xFFFF} * kPKeysPerBlock;
    if (id == kNone || first >= devices_.port(id).pkeys.size()) return kInvalid;
    PKey* const keys = &devices_.port(id).pkeys[first];
    for (unsigned i = 0; set_ && i < kPKeysPerBlock; ++i) {
      keys[i] = given_.bytes[2 * i] << 8 | given_.bytes[2 * i + 1];
    }
    AnswerWords(keys);
    return kDone;
  }

  uint16_t SlToVlTable() {
    const unsigned input = on_switch_ ? (modifier_ >> 8) & 0xFF : 0;
    const PortId output = TableOwner(modifier_ & 0xFF);
    const bool all_outputs = on_switch_ && (modifier_ & 1U << 16) != 0;
    const bool all_inputs = on_switch_ && (modifier_ & 1U << 17) != 0;
    if (output == kNone || input >= devices_.port(output).sl2vl.size() ||
        ((all_outputs || all_inputs) &&
         devices_.switch_at(at_).info.Get(IB_SW_OPT_SLTOVL_MAPPING_F) == 0)) {
      return kInvalid;
    }
    VlMap map = devices_.port(output).sl2vl[input];
    for (unsigned sl = 0; sl < kSlCount; ++sl) {
      const unsigned shift = sl % 2 == 0 ? 4 : 0;
      if (set_) map.Set(sl, (given_.bytes[sl / 2] >> shift) & 0xF);
      answer_.bytes[sl / 2] |= map.Vl(sl) << shift;
    }
    if (!set_) return kDone;
    const PortId first = all_outputs ? design_.PortOf(at_, 1) : output;
    const PortId last = all_outputs ? design_.PortOf(at_, design_.node(at_).port_count) : output;
    for (PortId id = first; id <= last; ++id) {
      std::vector<VlMap>& maps = devices_.port(id).sl2vl;
      if (all_inputs) std::ranges::fill(maps, map);
      maps[input] = map;
    }
    return kDone;
  }

  uint16_t VlArbitrationTable() {
    const PortId id = TableOwner(modifier_ & 0xFFFF);
    const uint32_t block = modifier_ >> 16;
    if (id == kNone || block < 1 || block > 4) return kInvalid;
    Attribute& table = devices_.port(id).vl_arbitration[block];
    if (set_) table = given_;
    answer_ = table;
    return kDone;
  }

  uint16_t LinearTable() {
    if (modifier_ > Raw(kMaxUnicastLid) / kLidsPerBlock) return kInvalid;
    std::vector<PortNum>& lft = devices_.switch_at(at_).lft;
    const size_t first = size_t{modifier_} * kLidsPerBlock;
    lft.resize(std::max(lft.size(), first + kLidsPerBlock), kNoRoute);
    if (set_) std::ranges::copy(given_.bytes, &lft[first]);
    std::copy_n(&lft[first], kLidsPerBlock, answer_.bytes.begin());
    return kDone;
  }

  uint16_t MulticastTable() {
    SwitchRegisters& registers = devices_.switch_at(at_);
    const BlockAddress address = BlockAddress::OfModifier(modifier_);
    if (address.position >= PositionCount(design_.node(at_).port_count) ||
        address.block * kMlidsPerBlock >= registers.info.Get(IB_SW_MCAST_FDB_CAP_F)) {
      return kInvalid;
    }
    MftBlock& block = registers.mft[address];
    if (set_) {
      block = MftBlockOf(smp_);
      registers.mft_unwritten.erase(address);
    }
    AnswerWords(block.data());
    return kDone;
  }

  void AnswerWords(const uint16_t* words) {
    for (size_t i = 0; i < answer_.bytes.size() / 2; ++i) {
      answer_.bytes[2 * i] = words[i] >> 8;
      answer_.bytes[2 * i + 1] = words[i] & 0xFF;
    }
  }

  Devices& devices_;
  const Topology& design_;
  const PortId entered_by_;
  const NodeId at_;
  const bool on_switch_;
  const umad_smp& smp_;
  const bool set_;
  const uint32_t modifier_;
  Attribute given_;
  Attribute answer_;
};

}  // namespace

PortId FollowRoute(const Devices& devices, PortId origin, umad_smp& smp) {
  const Topology& design = devices.design();
  if (smp.hop_cnt >= UMAD_SMP_MAX_HOPS) return kNone;
  PortId at = origin;
  for (unsigned hop = 1; hop <= smp.hop_cnt; ++hop) {
    const NodeId node = design.port(at).node;
    const PortId exit = design.PortOf(node, smp.initial_path[hop]);
    const bool forwards = hop == 1 ? exit == origin : design.IsSwitch(node) && exit != kNone;
    at = forwards ? devices.Peer(exit) : kNone;
    if (at == kNone) return kNone;
    smp.return_path[hop] = design.port(at).number;
  }
  return at;
}

void AnswerSmp(Devices& devices, PortId entered_by, umad_smp& smp) {
  Request request(devices, entered_by, smp);
  const uint16_t status = request.Handle();
  std::ranges::copy(request.answer().bytes, smp.data);
  smp.method = UMAD_METHOD_GET_RESP;
  smp.status = htobe16(status | UMAD_SMP_DIRECTION);
}

MftBlock MftBlockOf(const umad_smp& smp) {
  MftBlock block;
  std::memcpy(block.data(), smp.data, sizeof block);
  for (uint16_t& mask : block) mask = be16toh(mask);
  return block;
}

}  // namespace ibverify::emulator
