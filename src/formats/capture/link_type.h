// The link types of capture files that can hold RDMA packets, by their LINKTYPE_ numbers.
#pragma once

#include <cstdint>

namespace ibverify::capture {

// A file may have any other number too.
enum class LinkType : uint16_t {
  kEthernet = 1,
  kOldRawIp = 12,
  kRawIp = 101,
  kLinuxCooked = 113,
  kErf = 197,
  kIpv4 = 228,
  kIpv6 = 229,
  kInfiniBand = 247,
  kLinuxCooked2 = 276,
};

}  // namespace ibverify::capture
