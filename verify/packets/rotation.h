// Judges the files into which a tool rotated one capture as that capture.
#pragma once

#include <vector>

#include "verify/packets/tally.h"

namespace ibverify::packets {

// Replaces the tallies of each series with one. A series is files of one folder whose names differ
// only in their numbers, and whose frames follow on in time. Which files those are is known only
// once all have been read, so this reads them again, in order. Throws InputError.
std::vector<Tally> JoinRotatedFiles(std::vector<Tally> tallies);

}  // namespace ibverify::packets
