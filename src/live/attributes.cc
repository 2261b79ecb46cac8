#include "src/live/attributes.h"

#include <infiniband/mad.h>

#include <algorithm>
#include <bit>

#include "src/fabric/multicast/mft_block.h"

namespace ibverify {
namespace {

// Bits of PortInfo.CapabilityMask and CapabilityMask2.
constexpr uint32_t kIsSm = 1U << 1;
constexpr uint32_t kHasSlMapping = 1U << 6;
constexpr uint32_t kHasExtendedSpeeds = 1U << 14;
constexpr uint32_t kHasCapabilityMask2 = 1U << 15;
constexpr uint32_t kHasExtendedSpeeds2 = 1U << 11;

// LinkSpeedExtActive2, Supported2 and Enabled2 are newer than Debian's libibmad.
constexpr size_t kExtendedSpeeds2Byte = 56;

unsigned FieldOf(uint8_t* data, MAD_FIELDS field) { return mad_get_field(data, 0, field); }
Guid GuidOf(uint8_t* data, MAD_FIELDS field) { return Guid{mad_get_field64(data, 0, field)}; }

NodeType TypeOf(unsigned code) {
  if (code == IB_NODE_SWITCH) return NodeType::kSwitch;
  return code == IB_NODE_ROUTER ? NodeType::kRouter : NodeType::kCa;
}

unsigned MlidsBelow(unsigned top, unsigned capacity) {
  const unsigned below_first = Raw(kFirstMlid) - 1;
  return top < below_first ? capacity : std::min(top - below_first, capacity);
}

}  // namespace

NodeInfo::NodeInfo(uint8_t* data)
    : guid(GuidOf(data, IB_NODE_GUID_F)),
      port_guid(GuidOf(data, IB_NODE_PORT_GUID_F)),
      system_guid(GuidOf(data, IB_NODE_SYSTEM_GUID_F)),
      type(TypeOf(FieldOf(data, IB_NODE_TYPE_F))),
      port_count(std::min<unsigned>(FieldOf(data, IB_NODE_NPORTS_F), kMaxPortNum)),
      entry_port(FieldOf(data, IB_NODE_LOCAL_PORT_F)),
      device_id(FieldOf(data, IB_NODE_DEVID_F)),
      vendor_id(FieldOf(data, IB_NODE_VENDORID_F)),
      partition_capacity(FieldOf(data, IB_NODE_PARTITION_CAP_F)) {}

SwitchInfo::SwitchInfo(uint8_t* data)
    : unicast_top(static_cast<Lid>(FieldOf(data, IB_SW_LINEAR_FDB_TOP_F))),
      mlid_capacity(std::min(FieldOf(data, IB_SW_MCAST_FDB_CAP_F), kMlidCount)),
      mlids_in_use(MlidsBelow(FieldOf(data, IB_SW_MCAST_FDB_TOP_F), mlid_capacity)),
      partition_capacity(FieldOf(data, IB_SW_PARTITION_ENFORCE_CAP_F)),
      can_enforce{FieldOf(data, IB_SW_PARTITION_ENF_INB_F) != 0,
                  FieldOf(data, IB_SW_PARTITION_ENF_OUTB_F) != 0} {}

PortInfo::PortInfo(const uint8_t* data) { std::copy_n(data, bytes_.size(), bytes_.begin()); }

// libibmad only reads, but takes no const.
unsigned PortInfo::Field(int field) const {
  return FieldOf(const_cast<uint8_t*>(bytes_.data()), static_cast<MAD_FIELDS>(field));
}

Lid PortInfo::lid() const {
  const auto lid = static_cast<Lid>(Field(IB_PORT_LID_F));
  return lid <= kMaxUnicastLid ? lid : kNoLid;
}

uint8_t PortInfo::lmc() const { return Field(IB_PORT_LMC_F); }
Lid PortInfo::sm_lid() const { return static_cast<Lid>(Field(IB_PORT_SMLID_F)); }
bool PortInfo::has_sm() const { return (Field(IB_PORT_CAPMASK_F) & kIsSm) != 0; }
bool PortInfo::maps_sls() const { return (Field(IB_PORT_CAPMASK_F) & kHasSlMapping) != 0; }

bool PortInfo::link_up() const {
  constexpr unsigned kLinkUp = 5;
  return Field(IB_PORT_PHYS_STATE_F) == kLinkUp;
}

// The state after Active is ActiveDefer, which still carries data.
PortState PortInfo::state() const {
  return std::min(static_cast<PortState>(Field(IB_PORT_STATE_F)), PortState::kActive);
}

Enforcement PortInfo::enforces() const {
  return {Field(IB_PORT_PART_EN_INB_F) != 0, Field(IB_PORT_PART_EN_OUTB_F) != 0};
}

uint16_t PortInfo::Speeds(const PortInfo& agent, int base, int extended,
                          unsigned extended_2) const {
  constexpr unsigned kNoneEnabled = 30;  // In LinkSpeedExtEnabled.
  unsigned speeds = (Field(base) & 0b111) << Raw(Speed::kSdr);
  const unsigned mask = agent.Field(IB_PORT_CAPMASK_F);
  if ((mask & kHasExtendedSpeeds) == 0) return speeds;
  if (Field(extended) != kNoneEnabled) speeds |= (Field(extended) & 0b1111) << Raw(Speed::kFdr);
  if ((mask & kHasCapabilityMask2) != 0 &&
      (agent.Field(IB_PORT_CAPMASK2_F) & kHasExtendedSpeeds2) != 0) {
    speeds |= (extended_2 & 1) << Raw(Speed::kXdr);
  }
  return speeds;
}

LinkRate PortInfo::Rate(const PortInfo& agent) const {
  const unsigned speeds =
      Speeds(agent, IB_PORT_LINK_SPEED_ACTIVE_F, IB_PORT_LINK_SPEED_EXT_ACTIVE_F,
             bytes_[kExtendedSpeeds2Byte] >> 5);
  return {LanesOfWidthCode(Field(IB_PORT_LINK_WIDTH_ACTIVE_F)),
          static_cast<Speed>(std::bit_width(speeds >> 1))};
}

RateCodes PortInfo::Supported(const PortInfo& agent) const {
  return {static_cast<uint8_t>(Field(IB_PORT_LINK_WIDTH_SUPPORTED_F)),
          Speeds(agent, IB_PORT_LINK_SPEED_SUPPORTED_F, IB_PORT_LINK_SPEED_EXT_SUPPORTED_F,
                 bytes_[kExtendedSpeeds2Byte] >> 3)};
}

RateCodes PortInfo::Enabled(const PortInfo& agent) const {
  return {static_cast<uint8_t>(Field(IB_PORT_LINK_WIDTH_ENABLED_F)),
          Speeds(agent, IB_PORT_LINK_SPEED_ENABLED_F, IB_PORT_LINK_SPEED_EXT_ENABLED_F,
                 bytes_[kExtendedSpeeds2Byte])};
}

}  // namespace ibverify
