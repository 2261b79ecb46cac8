#include "verify/health/area.h"

namespace ibverify {

Area HealthArea() { return {}; }

}  // namespace ibverify
