// Reads the tables of a running fabric's switches.
#pragma once

#include <optional>

#include "src/fabric/multicast/multicast_tables.h"
#include "src/fabric/service_levels.h"
#include "src/fabric/unicast_tables.h"
#include "src/live/discovery.h"

namespace ibverify {

// Each gives whole tables or none. A node that does not answer is noted in
// `fabric`, and is asked no further. Entries past a switch's top are left out,
// as the switch ignores them.
std::optional<UnicastTables> ReadUnicastTables(MadPort& port, Discovery& fabric);
std::optional<MulticastTables> ReadMulticastTables(MadPort& port, Discovery& fabric);

// By the switch port that packets leave by: the ports that they came in by.
using PortPairs = std::vector<PortNumSet>;

// Adds the SL2VL tables that `tables` lacks, at one SMP each: those of the hosts, and those of the
// `wanted` pairs of cabled ports, or of all pairs if that is null. Returns whether all answered.
bool ReadSl2VlTables(MadPort& port, Discovery& fabric, const PortPairs* wanted,
                     Sl2VlTables& tables);

// The end port to which the tables lead a LID that no physical port has, such as a
// virtual port's; or kNone. Takes one SMP for each switch on the way.
PortId PortBehind(MadPort& port, const Discovery& fabric, Lid lid);

}  // namespace ibverify
