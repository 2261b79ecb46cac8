// One request on its way through the layer, and what is learnt on its behalf.
#pragma once

#include <infiniband/mad.h>
#include <infiniband/umad.h>

#include <array>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

namespace ibverify::equipment {

inline constexpr unsigned kPrivateLftInfo = 0xFF10;
inline constexpr unsigned kArInfo = 0xFF20;

// Whether this process was asked to meet the quirk of that name.
bool HasQuirk(std::string_view name);

// A view of one MAD.
class Mad {
 public:
  explicit Mad(void* umad) : bytes_(static_cast<uint8_t*>(umad_get_mad(umad))) {}

  uint8_t* bytes() const { return bytes_; }
  uint8_t* data() const { return bytes_ + (is_sa() ? IB_SA_DATA_OFFS : IB_SMP_DATA_OFFS); }

  unsigned Header(MAD_FIELDS field) const { return mad_get_field(bytes_, 0, field); }
  void SetHeader(MAD_FIELDS field, unsigned value) const { mad_set_field(bytes_, 0, field, value); }
  unsigned Field(MAD_FIELDS field) const { return mad_get_field(data(), 0, field); }
  void SetField(MAD_FIELDS field, unsigned value) const { mad_set_field(data(), 0, field, value); }

  unsigned management_class() const { return Header(IB_MAD_MGMTCLASS_F); }
  bool is_directed() const { return management_class() == IB_SMI_DIRECT_CLASS; }
  bool is_smp() const { return is_directed() || management_class() == IB_SMI_CLASS; }
  bool is_sa() const { return management_class() == IB_SA_CLASS; }
  bool is_performance() const { return management_class() == IB_PERFORMANCE_CLASS; }
  unsigned attribute() const { return Header(IB_MAD_ATTRID_F); }
  unsigned modifier() const { return Header(IB_MAD_ATTRMOD_F); }
  // Without the direction bit of a directed SMP.
  unsigned status() const { return Header(IB_DRSMP_STATUS_F); }

 private:
  uint8_t* bytes_;
};

using Attribute = std::array<uint8_t, IB_SMP_DATA_SIZE>;

// A further request to the same node, which the layer sends ahead of the caller's.
struct Helper {
  unsigned attribute = 0;  // Never the one that the caller's request goes out with.
  unsigned method = IB_MAD_METHOD_GET;
  Attribute data{};
};

struct Exchange {
  // As the caller sent them. The request may go to ibsim with others.
  unsigned attribute = 0;
  unsigned modifier = 0;
  uint64_t key = 0;  // The M_Key, or the SA's key.

  std::vector<Helper> helpers;          // Those that are not answered yet.
  std::map<unsigned, Attribute> found;  // The helpers' answers, by attribute.
  bool lost = false;                    // The caller gets a timeout.
  bool to_virtual_port = false;

  // Null if the node refused the helper.
  uint8_t* Found(unsigned helper) {
    return found.contains(helper) ? found[helper].data() : nullptr;
  }
};

}  // namespace ibverify::equipment
