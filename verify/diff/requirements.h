// The requirements on a pair of states. Each is defined in the file of its name.
#pragma once

#include "src/fabric/counterparts.h"
#include "src/fabric/fabric.h"
#include "verify/diff/mft_update.h"
#include "verify/evidence/result.h"

namespace ibverify {

// Whether the same cables work in both states, at whatever rate. O(ports).
bool HasSameCables(const Matching& matching);

// Warns of each cable that came, went, changed its rate, or changed between Active and not.
// O(ports).
Result CheckUnchanged(const Matching& matching);

// Pairs the LIDs of the two states once, then compares the tables and groups row by row.
// Where the cabling differs it is skipped, but still counts the entries that
// changed. O(switches x LIDs), plus O(hosts x LIDs) with path SLs.
Result CheckDeterministic(const Fabric& before, const Fabric& after, const Matching& matching,
                          bool same_cabling);

// Both are O(blocks changed or sent).
Result CheckCompleteUpdate(const MftUpdate& update);
Result CheckMinimalUpdate(const MftUpdate& update);

}  // namespace ibverify
