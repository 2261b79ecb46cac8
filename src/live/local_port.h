// Finds the port of this host through which a fabric is read.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "src/fabric/ids.h"

namespace ibverify {

// One port of one RDMA device, as libibumad names it.
struct DevicePort {
  std::string device;
  unsigned number = 0;
  Guid guid{};
  bool takes_smps = true;

  bool operator==(const DevicePort&) const = default;
};

struct LocalPort {
  DevicePort general;  // For the SA and the performance agents.
  DevicePort smi;      // For SMPs. The same, except on an adapter with planes.
  Lid lid = kNoLid;
  Lid sm_lid = kNoLid;
  unsigned sm_sl = 0;
  uint64_t gid_prefix = 0;
  // Where its table has the default P_Key, which is not always first.
  unsigned default_pkey_index = 0;
};

// An empty `device`, and port 0, leave the choice to libibumad. Throws InputError
// if there is no such InfiniBand port.
LocalPort FindLocalPort(const std::string& device, unsigned port);

// An adapter with planes is two devices with one port GUID, of which only one takes
// SMPs. Returns the port of `all` that pairs with `chosen`, or else `chosen`.
DevicePort OtherHalfOf(const DevicePort& chosen, std::span<const DevicePort> all);

}  // namespace ibverify
