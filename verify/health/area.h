#pragma once

#include "verify/evidence/area.h"

namespace ibverify {

Area HealthArea();

}  // namespace ibverify
