#pragma once

#include "verify/evidence/area.h"

namespace ibverify {

extern const EvidenceKind kMulticastTables;
extern const EvidenceKind kMulticastGroups;
extern const EvidenceKind kMulticastMembers;

Area MulticastArea();

}  // namespace ibverify
