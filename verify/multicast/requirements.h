// The multicast requirements that one state of a fabric can be held to. Each is
// defined in the file of its name.
#pragma once

#include "verify/evidence/evidence.h"
#include "verify/evidence/result.h"

namespace ibverify {

// Senders whose switches are joined by two-way branches reach the same ports,
// so a sound tree is flooded once however many members it has.
// O(bits + members) for sound trees.
Result CheckMulticastDelivers(const Subject& subject);

// Merges the ends of each cable with a bit until one closes a cycle. O(bits).
Result CheckMulticastLoopFree(const Subject& subject);

// Works back from the members, marking each bit that leads to one. O(bits + members).
Result CheckMinimalTree(const Subject& subject);

// Adds each turn that a member's packet takes to the unicast dependencies.
// O(bits x branches at a switch), plus the search for cycles.
Result CheckMulticastCreditLoopFree(const Subject& subject);

// O(groups).
Result CheckSharedMlid(const Subject& subject);

}  // namespace ibverify
