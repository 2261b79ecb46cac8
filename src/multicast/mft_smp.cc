#include "src/multicast/mft_smp.h"

#include <endian.h>
#include <infiniband/mad.h>

#include <algorithm>
#include <cstring>

namespace ibverify {
namespace {

constexpr uint32_t kPermissiveLid = 0xFFFF;

struct Header {
  unsigned method;
  unsigned attribute;
  uint32_t modifier;
  uint32_t transaction;
};

Mad Encode(const Header& header, std::span<const PortNum> route, uint64_t m_key) {
  Mad mad{};
  const auto set = [&](MAD_FIELDS field, uint32_t value) {
    mad_set_field(mad.data(), 0, field, value);
  };
  set(IB_MAD_BASEVER_F, 1);
  set(IB_MAD_MGMTCLASS_F, IB_SMI_DIRECT_CLASS);
  set(IB_MAD_CLASSVER_F, 1);
  set(IB_MAD_METHOD_F, header.method);
  set(IB_DRSMP_HOPCNT_F, route.size());
  set(IB_MAD_ATTRID_F, header.attribute);
  set(IB_MAD_ATTRMOD_F, header.modifier);
  set(IB_DRSMP_DRSLID_F, kPermissiveLid);
  set(IB_DRSMP_DRDLID_F, kPermissiveLid);
  mad_set_field64(mad.data(), 0, IB_MAD_TRID_F, header.transaction);
  mad_set_field64(mad.data(), 0, IB_MAD_MKEY_F, m_key);

  std::array<uint8_t, kMaxDirectedHops + 1> path{};  // Its first byte is unused.
  std::ranges::copy(route, path.begin() + 1);
  mad_set_array(mad.data(), 0, IB_DRSMP_PATH_F, path.data());
  return mad;
}

}  // namespace

Mad EncodeMftSet(const MftSmp& smp, std::span<const PortNum> route, uint64_t m_key) {
  Mad mad =
      Encode({IB_MAD_METHOD_SET, IB_ATTR_MULTICASTFORWTBL, smp.address.modifier(), smp.transaction},
             route, m_key);
  MftBlock wire = smp.masks;
  for (uint16_t& mask : wire) mask = htobe16(mask);
  std::memcpy(&mad[IB_SMP_DATA_OFFS], wire.data(), IB_SMP_DATA_SIZE);
  return mad;
}

MftSmp DecodeMftSmp(Mad mad) {
  MftSmp smp{.transaction = static_cast<uint32_t>(mad_get_field64(mad.data(), 0, IB_MAD_TRID_F)),
             .address = BlockAddress::OfModifier(mad_get_field(mad.data(), 0, IB_MAD_ATTRMOD_F)),
             .status = static_cast<uint16_t>(mad_get_field(mad.data(), 0, IB_DRSMP_STATUS_F))};
  std::memcpy(smp.masks.data(), &mad[IB_SMP_DATA_OFFS], IB_SMP_DATA_SIZE);
  for (uint16_t& mask : smp.masks) mask = be16toh(mask);
  return smp;
}

Mad EncodeSwitchInfoGet(uint32_t transaction, std::span<const PortNum> route, uint64_t m_key) {
  return Encode({IB_MAD_METHOD_GET, IB_ATTR_SWITCH_INFO, 0, transaction}, route, m_key);
}

Mad EncodeTopSet(uint32_t transaction, SwitchInfoBytes held, uint16_t top,
                 std::span<const PortNum> route, uint64_t m_key) {
  mad_set_field(held.data(), 0, IB_SW_MCAST_FDB_TOP_F, top);
  // A 1 would clear the bit, and hide a change of some port's state from the next sweep.
  mad_set_field(held.data(), 0, IB_SW_STATE_CHANGE_F, 0);
  Mad mad = Encode({IB_MAD_METHOD_SET, IB_ATTR_SWITCH_INFO, 0, transaction}, route, m_key);
  std::ranges::copy(held, &mad[IB_SMP_DATA_OFFS]);
  return mad;
}

std::optional<SwitchInfoSmp> DecodeSwitchInfoSmp(Mad mad) {
  if (mad_get_field(mad.data(), 0, IB_MAD_ATTRID_F) != IB_ATTR_SWITCH_INFO) return std::nullopt;
  SwitchInfoSmp smp;
  smp.transaction = mad_get_field64(mad.data(), 0, IB_MAD_TRID_F);
  smp.status = mad_get_field(mad.data(), 0, IB_DRSMP_STATUS_F);
  std::copy_n(&mad[IB_SMP_DATA_OFFS], smp.bytes.size(), smp.bytes.begin());
  smp.top = mad_get_field(smp.bytes.data(), 0, IB_SW_MCAST_FDB_TOP_F);
  return smp;
}

}  // namespace ibverify
