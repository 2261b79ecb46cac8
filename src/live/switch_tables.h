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
// Takes one SMP for each pair of cabled ports on each switch, and one for each host.
std::optional<Sl2VlTables> ReadSl2VlTables(MadPort& port, Discovery& fabric);

// The end port to which the tables lead a LID that no physical port has, such as a
// virtual port's; or kNone. Takes one SMP for each switch on the way.
PortId PortBehind(MadPort& port, const Discovery& fabric, Lid lid);

}  // namespace ibverify
