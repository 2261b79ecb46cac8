#pragma once

#include "verify/evidence/area.h"

namespace ibverify {

Area MulticastArea();

}  // namespace ibverify
