// The subnet management agent of every emulated node.
#pragma once

#include <infiniband/umad_sm.h>

#include "hw_tests/rigs/emulator/devices.h"

namespace ibverify::emulator {

// Follows a directed route and fills in its return path. Gives the port by which the SMP enters its
// last node, or kNone if it is lost on the way.
PortId FollowRoute(const Devices& devices, PortId origin, umad_smp& smp);

// Carries out a Get or a Set, and turns `smp` into its answer. M_Keys are stored but not checked.
void AnswerSmp(Devices& devices, PortId entered_by, umad_smp& smp);

// The masks that a MulticastForwardingTable SMP carries.
MftBlock MftBlockOf(const umad_smp& smp);

}  // namespace ibverify::emulator
