#pragma once

#include "verify/evidence/area.h"

namespace ibverify {

Area PerfArea();

}  // namespace ibverify
