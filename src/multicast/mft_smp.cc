#include "src/multicast/mft_smp.h"

#include <endian.h>
#include <infiniband/mad.h>

#include <algorithm>
#include <cstring>

namespace ibverify {
namespace {

constexpr uint32_t kPermissiveLid = 0xFFFF;

}  // namespace

Mad EncodeMftSet(const MftSmp& smp, std::span<const PortNum> route, uint64_t m_key) {
  Mad mad{};
  const auto set = [&](MAD_FIELDS field, uint32_t value) {
    mad_set_field(mad.data(), 0, field, value);
  };
  set(IB_MAD_BASEVER_F, 1);
  set(IB_MAD_MGMTCLASS_F, IB_SMI_DIRECT_CLASS);
  set(IB_MAD_CLASSVER_F, 1);
  set(IB_MAD_METHOD_F, IB_MAD_METHOD_SET);
  set(IB_DRSMP_HOPCNT_F, route.size());
  set(IB_MAD_ATTRID_F, IB_ATTR_MULTICASTFORWTBL);
  set(IB_MAD_ATTRMOD_F, smp.address.modifier());
  set(IB_DRSMP_DRSLID_F, kPermissiveLid);
  set(IB_DRSMP_DRDLID_F, kPermissiveLid);
  mad_set_field64(mad.data(), 0, IB_MAD_TRID_F, smp.transaction);
  mad_set_field64(mad.data(), 0, IB_MAD_MKEY_F, m_key);

  std::array<uint8_t, kMaxDirectedHops + 1> path{};  // Its first byte is unused.
  std::ranges::copy(route, path.begin() + 1);
  mad_set_array(mad.data(), 0, IB_DRSMP_PATH_F, path.data());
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

}  // namespace ibverify
