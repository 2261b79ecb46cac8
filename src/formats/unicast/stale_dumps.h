// OpenSM rewrites opensm-subnet.lst after every heavy sweep, but its other dumps only with routing
// logging on, and the CA order only while ftree succeeds. So old ones stay beside a new topology.
#pragma once

#include <vector>

#include "src/formats/input/read_documents.h"

namespace ibverify {

// Holds the dates of OpenSM's dumps against that of the opensm-subnet.lst in their folder. Throws
// InputError, naming both dates, for old tables. Drops an old CA order with a note, unless the user
// named it.
void RefuseStaleDumps(Documents& documents, std::vector<SourceFile>& sources);

}  // namespace ibverify
