#pragma once

#include "verify/evidence/area.h"

namespace ibverify {

Area PacketArea();

}  // namespace ibverify
