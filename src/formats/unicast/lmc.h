// Settles the LMC, for dumps that do not record it.
#pragma once

#include <span>

#include "src/fabric/topology.h"

namespace ibverify {

// Gives every host that has a LID this LMC. Throws InputError if the topology records another, or
// its LIDs leave no room for it.
Topology WithGivenLmc(const Topology& topology, unsigned lmc);

// An SM gives one LMC to all hosts. It is the largest for which every host's range is aligned and
// holds no other port, and either some host's own switch sends it a LID from the upper half of its
// range, or the highest host's range ends at `listed_top`, the last LID that the SM listed. A
// switch has the LMC that the LIDs which it takes for itself show. `rows` holds each switch's
// table, by LID.
//
// If many hosts all have room for a larger LMC, their `lmc_known` stays false: the tables may have
// lost those LIDs.
Topology WithInferredLmc(const Topology& topology, std::span<const std::vector<PortNum>> rows,
                         Lid listed_top);

// Whether no LMC is recorded, and many hosts' LIDs are all spaced for a higher one than they have.
bool LmcIsInDoubt(const Topology& topology);

}  // namespace ibverify
