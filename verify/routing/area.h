// Cabling and unicast routing.
#pragma once

#include "verify/evidence/area.h"

namespace ibverify {

Area RoutingArea();

}  // namespace ibverify
