#include "verify/routing/area.h"

namespace ibverify {

Area RoutingArea() { return {}; }

}  // namespace ibverify
