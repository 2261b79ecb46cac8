// The P_Key tables that ports hold, and whether switches enforce them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "src/fabric/ids.h"

namespace ibverify {

// The low 15 bits name a partition. The top bit is set for a full member of it.
using PKey = uint16_t;
inline constexpr PKey kFullMembership = 0x8000;
inline constexpr PKey kDefaultPartition = 0x7FFF;

constexpr PKey PartitionOf(PKey key) { return key & ~kFullMembership; }

// The directions in which a switch port drops packets whose P_Key is not in its table.
struct Enforcement {
  bool inbound = false;
  bool outbound = false;

  bool operator==(const Enforcement&) const = default;
};

// In the words of OpenSM's option part_enforce: "both", "in", "out" or "off".
std::string_view Name(Enforcement enforcement);
std::optional<Enforcement> EnforcementNamed(std::string_view name);

struct PortPKeys {
  // By index, up to the last entry in use. An entry that names partition 0 is free.
  std::vector<PKey> table;
  // NodeInfo.PartitionCap; for the outer ports of a switch, SwitchInfo.PartitionEnforcementCap.
  unsigned capacity = 0;
  // These two are for the outer ports of a switch.
  Enforcement can_enforce;  // SwitchInfo.InboundEnforcementCap and OutboundEnforcementCap.
  Enforcement enforces;     // PortInfo.PartitionEnforcementInbound and Outbound.

  bool operator==(const PortPKeys&) const = default;
};

// A document. A port that is not listed was not read.
struct PKeyTables {
  std::string file;
  std::map<std::pair<Guid, PortNum>, PortPKeys> ports;  // By node GUID and port number.
  Lid sm_lid = kNoLid;                                  // PortInfo.MasterSMLID, if known.
};

}  // namespace ibverify
